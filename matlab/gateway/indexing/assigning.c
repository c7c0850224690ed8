/* x(i, j, ...) = v writes a copy of x, which takes over the memory of x if that has died. */
#include "elementwise/elementwise.h"
#include "indexing/indexing.h"

/* The array keeps its class if that can hold complex values, or need not. It is Octave's rule that
 * singles make a logical array double. */
static fm_dtype assigned_dtype(fm_dtype array, fm_dtype values)
{
    if (is_complex(values))
        return is_integer(array) ? values : complex_dtype(array);
    return array == FM_BOOL && values == FM_FLOAT32 ? FM_FLOAT64 : array;
}

static fm_shape without_ones(const fm_shape *shape)
{
    fm_shape rest = {0};
    for (int i = 0; i < shape->ndim; i++) {
        if (shape->dims[i] != 1)
            rest.dims[rest.ndim++] = shape->dims[i];
    }
    return rest;
}

static bool has_no_extent(const fm_shape *shape)
{
    for (int i = 0; i < shape->ndim; i++) {
        if (shape->dims[i] != 0)
            return false;
    }
    return true;
}

/* In an array with no extent, colons take theirs from the values. Those extents go in turn to the
 * subscripts that are no scalars: all of them if they are as many, and else those that are not 1.
 */
static void stretch_colons(subscripts *s, const fm_shape *values)
{
    int colons = 0;
    int lists = 0;
    for (const subscript *item = s->items; item < s->items + s->count; item++) {
        colons += item->is_colon;
        lists += item->is_colon || item->count != 1;
    }
    const fm_shape extents =
        colons == s->count || lists == values->ndim ? *values : without_ones(values);
    int next = 0;
    for (subscript *item = s->items; item < s->items + s->count; item++) {
        if (item->is_colon)
            item->count = item->reach = extent(&extents, next++);
        else
            next += item->count != 1;
    }
}

static bool values_fit(const subscripts *s, const fm_shape *values)
{
    if (element_count(values) == 1)
        return true;
    if (s->count == 1)
        return element_count(values) == s->items->count;
    const fm_shape selected = selected_shape(s);
    const fm_shape left = without_ones(&selected);
    const fm_shape right = without_ones(values);
    return same_size(&left, &right);
}

static fm_shape grown_shape(const subscripts *s)
{
    const fm_shape *old = &s->whole;
    if (is_in_bounds(s))
        return *old;
    if (s->count == 1 && old->ndim == 2 && old->dims[0] <= 1)
        return (fm_shape){2, {1, s->items->reach}};
    if (s->count == 1 && old->ndim == 2 && old->dims[1] == 1)
        return (fm_shape){2, {s->items->reach, 1}};
    if (s->count < old->ndim)
        check_bounds(s); /* it is not clear which dimension would grow */
    fm_shape shape = s->seen;
    for (int i = 0; i < s->count; i++)
        shape.dims[i] = s->items[i].reach > shape.dims[i] ? s->items[i].reach : shape.dims[i];
    return shape;
}

static fm_array *writable_copy(const fm_array *x, const fm_shape *shape, fm_dtype dtype)
{
    if (same_size(fm_array_shape(x), shape))
        return MAKE(fm_copy, x, dtype, FM_COLUMN_MAJOR);
    return resized(x, shape, dtype);
}

/* Whether one value can go where masks say, with no need to count their marks. */
static bool can_blend(const subscripts *s, const fm_shape *values)
{
    bool has_mask = false;
    for (const subscript *item = s->items; item < s->items + s->count; item++) {
        if (item->places)
            return false;
        has_mask |= item->mask != NULL;
    }
    return has_mask && element_count(values) == 1 && is_in_bounds(s);
}

static void blend(fm_array *target, const subscripts *s, fm_operand values)
{
    const fm_array *marks = NULL;
    for (int i = 0; i < s->count; i++) {
        if (!s->items[i].mask)
            continue;
        const fm_array *own = with_rank(s->items[i].mask, s->count - i);
        marks = marks ? MAKE(fm_binary, FM_OP_LOGICAL_AND, marks, own) : own;
    }
    values.array = values.array ? with_rank(values.array, 0) : NULL;
    fm_array *window = (fm_array *)selected_window(target, s);
    const fm_operand choice[] = {fm_array_operand(marks), values, fm_array_operand(window)};
    check(fm_map(&window, FM_OP_WHERE, choice, fm_array_dtype(target)));
}

static const fm_array *with_values(const fm_array *x, subscripts *s, const value *v, fm_dtype dtype)
{
    const fm_operand values = as_dtype(to_term(v), dtype).operand;
    if (can_blend(s, &v->shape)) {
        fm_array *copy = writable_copy(x, &s->whole, dtype);
        blend(copy, s, values);
        return copy;
    }
    count_marks(s);
    if (s->count > 1 && has_no_extent(&s->whole)) {
        stretch_colons(s, &v->shape);
        s->seen = (fm_shape){.ndim = s->count};
    }
    const fm_shape selected = selected_shape(s);
    if (!values_fit(s, &v->shape)) {
        if (element_count(&selected) == 0 && element_count(&v->shape) == 0)
            return convert(x, dtype);
        refuse("size", "cannot assign %s values to %s elements", shape_text(&v->shape),
               shape_text(&selected));
    }
    const fm_shape shape = grown_shape(s);
    fm_array *copy = writable_copy(x, &shape, dtype);
    if (element_count(&selected) > 0)
        write_selection(copy, s, values);
    return copy;
}

static bool is_empty_brackets(const value *v)
{
    return v->host && v->dtype == FM_FLOAT64 && v->shape.ndim == 2 && has_no_extent(&v->shape);
}

void assign_subscripted(const call *c)
{
    const value array = to_value(c->arguments[0]);
    const value v = to_value(c->arguments[2]);
    const fm_array *x = to_indexed_array(&array);
    if (count_levels(c->arguments[1]) != 1)
        refuse("index", "an assignment takes one pair of parentheses");
    subscripts s;
    read_subscripts(&s, c->arguments[1], 0, &array.shape);
    if (s.count == 0)
        refuse("index", "an assignment needs a subscript");
    if (is_empty_brackets(&v)) {
        give(without_selection(x, &s));
        return;
    }
    const bool is_undefined = is_empty_brackets(&array);
    give(with_values(x, &s, &v, is_undefined ? v.dtype : assigned_dtype(array.dtype, v.dtype)));
}
