/* x(i) = [] and x(:, j) = [] */
#include "fusemat/indexing.h"
#include "fusemat/manipulation.h"
#include "indexing/indexing.h"

/* Whether the places are neighbours, in either direction. */
static bool is_run(const subscript *item)
{
    return !item->places && (item->count == 1 || item->step == 1 || item->step == -1);
}

static const fm_array *without_run(const fm_array *x, int axis, const subscript *item)
{
    const fm_shape *shape = fm_array_shape(x);
    const int64_t before = item->reach - item->count;
    const int64_t after = shape->dims[axis] - item->reach;
    const fm_array *parts[] = {part_along(x, axis, 0, 1, before),
                               part_along(x, axis, item->reach, 1, after)};
    if (before == 0 || after == 0)
        return parts[before == 0];
    for (int i = 0; i < 2; i++)
        parts[i] = reversed_axes(parts[i]);
    return reversed_axes(MAKE(fm_concat, parts, 2, -1 - axis, FM_DTYPE_AUTO));
}

static const fm_array *other_places(const subscript *item, int64_t length)
{
    if (item->places && !item->host_places) {
        fm_array *goes = new_zeros(&(fm_shape){1, {length}}, FM_BOOL);
        write_selection(goes, &(subscripts){.count = 1, .items = {*item}},
                        fm_scalar_operand((fm_scalar){FM_SCALAR_BOOL, {1}}));
        return MAKE(fm_flatnonzero, MAKE(fm_unary, FM_OP_LOGICAL_NOT, goes));
    }
    bool *goes = scratch((size_t)length, sizeof *goes);
    for (int64_t i = 0; i < item->count; i++)
        goes[item->places ? item->host_places[i] : item->first + i * item->step] = true;
    int64_t *places = scratch((size_t)length, sizeof *places);
    int64_t count = 0;
    for (int64_t i = 0; i < length; i++) {
        if (!goes[i])
            places[count++] = i;
    }
    return MAKE(fm_from_host, places, &(fm_shape){1, {count}}, FM_INT64, FM_ROW_MAJOR, NULL);
}

static const fm_array *without_places(const fm_array *x, int axis, const subscript *item)
{
    if (is_run(item))
        return without_run(x, axis, item);
    const fm_array *kept = other_places(item, fm_array_shape(x)->dims[axis]);
    return reversed_axes(MAKE(fm_take, reversed_axes(x), kept, -1 - axis, FM_BOUNDS_SKIP));
}

/* A column stays one, and anything else is left as a row by a rising run. Otherwise the result is
 * as if a column had selected what is left. */
static const fm_array *without_elements(const fm_array *x, const subscripts *s)
{
    const subscript *item = s->items;
    if (item->is_colon)
        return new_zeros(&(fm_shape){2, {0, 0}}, fm_array_dtype(x));
    if (item->count == 0)
        return x;
    check_bounds(s);
    x = without_places(as_line(x), 0, item);
    const int axis = only_long_axis(&s->whole);
    const bool is_rising = is_run(item) && item->step > 0 && (!item->is_logical || !item->first);
    const bool is_row = element_count(&s->whole) == 1 || (is_rising && axis != 0);
    const fm_shape shape = line_along(is_row ? 1 : axis < 0 ? 0 : axis, fm_array_size(x));
    return with_shape(x, &shape);
}

static bool spans(const subscript *item, int64_t length)
{
    return is_run(item) && item->count == length && item->reach == length;
}

/* Every subscript but one must span its dimension. */
static int deleted_axis(const subscripts *s)
{
    int axis = -1;
    int first_list = -1;
    for (int i = 0; i < s->count; i++) {
        if (s->items[i].is_colon)
            continue;
        first_list = first_list < 0 ? i : first_list;
        if (spans(&s->items[i], extent(&s->whole, i)))
            continue;
        if (axis >= 0)
            refuse("index", "to delete from a %s array, all subscripts but one must be colons",
                   shape_text(&s->whole));
        axis = i;
    }
    return axis >= 0 ? axis : first_list >= 0 ? first_list : 0;
}

const fm_array *without_selection(const fm_array *x, subscripts *s)
{
    /* As on the host, the last subscript does not take in the dimensions that follow it. */
    for (int i = 0; s->count > 1 && i < s->count; i++)
        s->seen.dims[i] = extent(&s->whole, i);
    count_marks(s);
    if (s->count == 1)
        return without_elements(x, s);
    int lists = 0;
    for (int i = 0; i < s->count; i++) {
        if (s->items[i].is_colon)
            s->items[i].count = s->items[i].reach = s->seen.dims[i];
        else if (s->items[i].count == 0)
            return x;
        else
            lists++;
    }
    const fm_shape selected = selected_shape(s);
    if (lists > 1 && element_count(&selected) == 0)
        return x;
    const int axis = deleted_axis(s);
    check_bounds(s);
    return without_places(axis < s->whole.ndim ? x : with_rank(x, axis + 1), axis, &s->items[axis]);
}
