/* cat, horzcat and vertcat. */
#include "elementwise/elementwise.h"
#include "shapes/shapes.h"

#include <inttypes.h>

static bool is_0_by_0(const fm_shape *shape)
{
    return shape->ndim == 2 && shape->dims[0] == 0 && shape->dims[1] == 0;
}

static bool is_empty_vector(const fm_shape *shape)
{
    return is_vector(shape) && element_count(shape) == 0;
}

static bool extend(fm_shape *joined, const fm_shape *next, int64_t axis)
{
    for (int i = 0; i < joined->ndim || i < next->ndim; i++) {
        if (i != axis && extent(joined, i) != extent(next, i))
            return false;
    }
    int64_t length;
    if (__builtin_add_overflow(extent(joined, axis), extent(next, axis), &length))
        refuse("size", "the result would be too large");
    set_extent(joined, axis, length);
    return true;
}

/* A 0x0 array that does not fit is left out. Between brackets, so is an empty vector. */
static fm_shape joined_shape(const value *parts, int count, int64_t axis, bool is_in_brackets)
{
    int first = 0;
    while (axis >= 2 && first < count && is_0_by_0(&parts[first].shape))
        first++;
    first = first < count ? first : 0;
    fm_shape joined = parts[first].shape;
    for (const value *part = parts + first + 1; part < parts + count; part++) {
        const fm_shape *next = &part->shape;
        if (extend(&joined, next, axis) || is_0_by_0(next))
            continue;
        const bool is_lenient = is_in_brackets && joined.ndim == 2 && next->ndim == 2;
        if (is_0_by_0(&joined))
            joined = *next;
        else if (is_lenient && is_empty_vector(&joined))
            joined = is_empty_vector(next) ? (fm_shape){2, {0, 0}} : *next;
        else if (!is_lenient || !is_empty_vector(next))
            refuse("size", "cannot join %s and %s along dimension %" PRId64, shape_text(&joined),
                   shape_text(next), axis + 1);
    }
    return joined;
}

/* As in arithmetic, but the first of two integer classes wins, and logicals stay so. */
static fm_dtype joined_dtype(const value *parts, int count)
{
    fm_dtype dtype = parts->dtype;
    for (const value *part = parts + 1; part < parts + count; part++) {
        if (part->dtype != dtype && !(is_integer(dtype) && is_integer(part->dtype)))
            dtype = arithmetic_dtype(dtype, part->dtype);
    }
    return dtype;
}

static void join(const mxArray *const *arguments, int count, int64_t axis, bool is_in_brackets)
{
    value *parts = scratch((size_t)count, sizeof *parts);
    for (int i = 0; i < count; i++) {
        parts[i] = to_value(arguments[i]);
        if (parts[i].host && mxIsChar(parts[i].host))
            refuse("class", "a gpuArray cannot be joined with text");
    }
    const fm_shape shape = joined_shape(parts, count, axis, is_in_brackets);
    const fm_dtype dtype = joined_dtype(parts, count);
    const fm_array *joined = MAKE(fm_empty_deferred, &shape, dtype, FM_COLUMN_MAJOR, NULL);
    int64_t first = 0;
    for (const value *part = parts; part < parts + count; part++) {
        term own = as_dtype(to_term(part), dtype);
        if (element_count(&part->shape) == 0)
            continue;
        if (same_size(&part->shape, &shape)) {
            give_term(own);
            return;
        }
        if (own.operand.array)
            own.operand.array = with_rank(own.operand.array, shape.ndim);
        const int64_t length = extent(&part->shape, axis);
        check(fm_assign((fm_array *)part_along(joined, (int)axis, first, 1, length), own.operand));
        first += length;
    }
    give(joined);
}

void join_along(const call *c)
{
    const int64_t axis = to_axis(c->arguments[0]);
    if (c->count > 1)
        join(c->arguments + 1, c->count - 1, axis, false);
    else
        give(new_zeros(&(fm_shape){2, {0, 0}}, FM_FLOAT64));
}

/* The variant is the axis. */
void join_in_brackets(const call *c)
{
    join(c->arguments, c->count, c->variant, true);
}
