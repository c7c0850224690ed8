/* x(i, j, ...), and its `end`. */
#include "creation/creation.h"
#include "fusemat/indexing.h"
#include "indexing/indexing.h"

enum { SMALL_PART_RATIO = 4, LEAST_LARGE_SIZE = 1 << 14 };

/* The result has the shape of a lone subscript, but a vector of a vector lies as that does. */
static fm_shape linear_shape(const subscripts *s, int64_t count)
{
    const subscript *item = s->items;
    if (item->is_colon)
        return line_along(0, count);
    fm_shape shape = item->shape;
    if (item->is_logical) {
        const int axis = only_long_axis(&shape);
        shape = element_count(&shape) == 1 ? (fm_shape){2, {count, count}}
                                           : line_along(axis < 0 ? 0 : axis, count);
    }
    const int axis = only_long_axis(&s->whole);
    return axis >= 0 && only_long_axis(&shape) >= 0 ? line_along(axis, count) : shape;
}

static const fm_array *marked_elements(const fm_array *x, const subscripts *s)
{
    const fm_subscript mask = {FM_SUBSCRIPT_ARRAY, .as.array = s->items->mask};
    return MAKE(fm_gather, selected_window(x, s), &mask, 1, FM_BOUNDS_SKIP);
}

static bool is_small_part(int64_t count, const fm_array *x)
{
    return fm_array_size(x) >= LEAST_LARGE_SIZE && count <= fm_array_size(x) / SMALL_PART_RATIO;
}

/* Linear indexing that does not first copy all of x into one line. */
static const fm_array *scattered_elements(const fm_array *x, const fm_array *places)
{
    const fm_shape *shape = fm_array_shape(x);
    fm_subscript key[FM_MAX_DIMS];
    const fm_array *parts[FM_MAX_DIMS];
    unravel(parts, places, shape);
    for (int i = 0; i < shape->ndim; i++)
        key[i] = (fm_subscript){FM_SUBSCRIPT_ARRAY, .as.array = parts[i]};
    return MAKE(fm_gather, x, key, shape->ndim, FM_BOUNDS_SKIP);
}

static bool has_list(const subscripts *s)
{
    for (int i = 0; i < s->count; i++) {
        if (s->items[i].places)
            return true;
    }
    return false;
}

static const fm_array *selected_elements(const fm_array *x, subscripts *s)
{
    if (s->count == 1 && s->items->mask && is_in_bounds(s))
        return marked_elements(x, s);
    count_marks(s);
    check_bounds(s);
    if (s->count == 1 && is_small_part(s->items->count, x) && only_long_axis(&s->whole) < 0 &&
        !fm_is_contiguous(x, FM_COLUMN_MAJOR))
        return scattered_elements(x, listed_places(s->items));
    const fm_array *part = read_selection(x, s);
    if (has_list(s) || !is_small_part(fm_array_size(part), x))
        return part;
    /* A view would keep all of x alive, and the next x(i) = v would have to copy it. This fuses. */
    return MAKE(fm_copy, part, FM_DTYPE_AUTO, FM_COLUMN_MAJOR);
}

void read_subscripted(const call *c)
{
    if (give_static_call(c->arguments[1]))
        return;
    const value v = to_value(c->arguments[0]);
    const fm_array *x = to_indexed_array(&v);
    const size_t levels = count_levels(c->arguments[1]);
    for (size_t level = 0; level < levels; level++) {
        subscripts s;
        fm_shape whole = *fm_array_shape(x);
        set_extent(&whole, 1, extent(&whole, 1));
        while (whole.ndim > 2 && whole.dims[whole.ndim - 1] == 1)
            whole.ndim--;
        read_subscripts(&s, c->arguments[1], level, &whole);
        if (s.count == 0)
            continue;
        x = selected_elements(x, &s);
        if (s.count == 1) {
            const fm_shape shape = linear_shape(&s, fm_array_size(x));
            x = with_shape(x, &shape);
        }
    }
    give(x);
}

void last_subscript(const call *c)
{
    const fm_shape shape = to_value(c->arguments[0]).shape;
    const int64_t length = folded_extent(&shape, to_axis(c->arguments[1]),
                                         to_integer(c->arguments[2], "the subscripts' count", 1));
    give_host(mxCreateDoubleScalar((double)length));
}
