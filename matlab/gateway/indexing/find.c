/* find waits, since the data decides the size of its results. */
#include "fusemat/indexing.h"
#include "indexing/indexing.h"
#include "reductions/reductions.h"

static const fm_array *asked_places(const call *c, const fm_array *line)
{
    const int64_t most = c->count > 1 ? to_integer(c->arguments[1], "the count", 0) : INT64_MAX;
    const bool is_from_end = c->count > 2 && is_word(c->arguments[2], "last");
    if (c->count > 2 && !is_from_end && !is_word(c->arguments[2], "first"))
        refuse("argument", "the direction must be 'first' or 'last'");
    const fm_array *places = MAKE(fm_flatnonzero, line);
    const int64_t count = fm_array_size(places);
    return count <= most ? places : part_along(places, 0, is_from_end ? count - most : 0, 1, most);
}

static fm_shape found_shape(const fm_shape *whole, int64_t count)
{
    const int64_t columns = folded_extent(whole, 1, 2);
    if (count == 0 && whole->dims[0] == columns && columns <= 1)
        return (fm_shape){2, {0, 0}};
    const bool is_row = whole->ndim == 2 && whole->dims[0] == 1;
    return is_row ? (fm_shape){2, {1, count}} : (fm_shape){2, {count, 1}};
}

void find_nonzeros(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    const fm_array *line = as_line(x);
    const fm_array *found = asked_places(c, line);
    const fm_shape shape = found_shape(fm_array_shape(x), fm_array_size(found));
    if (c->wanted == 1) {
        give_indices(found, &shape);
        return;
    }
    const fm_shape matrix = folded(fm_array_shape(x), 2);
    const fm_array *parts[2];
    unravel(parts, found, &matrix);
    give_indices(parts[0], &shape);
    give_indices(parts[1], &shape);
    if (c->wanted > 2)
        give(with_shape(MAKE(fm_take, line, found, 0, FM_BOUNDS_SKIP), &shape));
}
