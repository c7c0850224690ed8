/* repmat, repelem and circshift. */
#include "fusemat/manipulation.h"
#include "shapes/shapes.h"

#include <inttypes.h>

void repeat_array(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    fm_shape copies = {0};
    int64_t axis = 0;
    for (int i = 1; i < c->count; i++) {
        int64_t count;
        const int64_t *numbers = to_integers(c->arguments + i, 1, "the counts", &count);
        for (int64_t j = 0; j < count; j++)
            set_extent(&copies, axis++, numbers[j] < 0 ? 0 : numbers[j]);
        if (count == 0)
            set_extent(&copies, axis++, 1);
    }
    if (axis == 1)
        set_extent(&copies, 1, copies.dims[0]);
    if (copies.ndim > fm_array_shape(x)->ndim)
        x = with_rank(x, copies.ndim);
    const int rank = fm_array_shape(x)->ndim;
    int64_t reversed[FM_MAX_DIMS];
    for (int i = 0; i < rank; i++)
        reversed[rank - 1 - i] = extent(&copies, i);
    give(reversed_axes(MAKE(fm_tile, reversed_axes(x), reversed)));
}

/* The counts are one for all the elements along the axis, or one for each. */
static const fm_array *repeated_along(const fm_array *x, int axis, const mxArray *argument)
{
    const int64_t length = extent(fm_array_shape(x), axis);
    int64_t count;
    const int64_t *counts = to_integers(&argument, 1, "the counts", &count);
    if (count != 1 && count != length)
        refuse("size", "%" PRId64 " counts do not fit the %" PRId64 " elements of dimension %d",
               count, length, axis + 1);
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        if (counts[i] < 0)
            refuse("argument", "a count must be at least 0, not %" PRId64, counts[i]);
        if (__builtin_add_overflow(total, counts[i], &total))
            refuse("size", "the result would be too large");
    }
    if (count == 1 && total == 1)
        return x;
    x = reversed_axes(axis < fm_array_shape(x)->ndim ? x : with_rank(x, axis + 1));
    const fm_operand repeats =
        count == 1 ? fm_scalar_operand(fm_int(total))
                   : fm_array_operand(MAKE(fm_from_host, counts, &(fm_shape){1, {count}}, FM_INT64,
                                           FM_ROW_MAJOR, NULL));
    return reversed_axes(MAKE(fm_repeat, x, repeats, -1 - axis));
}

void repeat_elements(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    const fm_shape *shape = fm_array_shape(x);
    if (c->count == 2) {
        if (!is_vector(shape))
            refuse("size", "a %s array needs counts for each dimension", shape_text(shape));
        give(repeated_along(x, shape->dims[0] == 1, c->arguments[1]));
        return;
    }
    for (int i = 1; i < c->count; i++)
        x = repeated_along(x, i - 1, c->arguments[i]);
    give(x);
}

void shift_circularly(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    const fm_shape *shape = fm_array_shape(x);
    int64_t count;
    const int64_t *given = to_integers(c->arguments + 1, 1, "the shifts", &count);
    if (c->count > 2 && count != 1)
        refuse("argument", "with a dimension, the shift must be a scalar");
    if (count == 0)
        refuse("argument", "there must be a shift");
    const int64_t first = c->count > 2 ? to_axis(c->arguments[2])
                          : count == 1 ? first_long_axis(shape)
                                       : 0;
    int64_t shifts[FM_MAX_DIMS] = {0};
    for (int64_t i = 0; i < count && first + i < shape->ndim; i++)
        shifts[first + i] = given[i];
    give(MAKE(fm_roll, x, shifts));
}
