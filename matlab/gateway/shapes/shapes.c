#include "shapes/shapes.h"

#include <inttypes.h>
#include <math.h>

bool same_size(const fm_shape *a, const fm_shape *b)
{
    for (int i = 0; i < a->ndim || i < b->ndim; i++) {
        if (extent(a, i) != extent(b, i))
            return false;
    }
    return true;
}

int64_t folded_extent(const fm_shape *shape, int64_t axis, int64_t rank)
{
    int64_t length = extent(shape, axis);
    for (int64_t i = rank; axis == rank - 1 && i < shape->ndim; i++) {
        if (__builtin_mul_overflow(length, shape->dims[i], &length))
            refuse("size", "an array of size %s is too large to fold", shape_text(shape));
    }
    return length;
}

fm_shape folded(const fm_shape *shape, int rank)
{
    fm_shape seen = {.ndim = rank};
    for (int i = 0; i < rank; i++)
        seen.dims[i] = folded_extent(shape, i, rank);
    return seen;
}

void set_extent(fm_shape *shape, int64_t axis, int64_t length)
{
    if (axis >= 0 && axis < FM_MAX_DIMS) {
        while (shape->ndim <= axis)
            shape->dims[shape->ndim++] = 1;
        shape->dims[axis] = length;
    } else if (length != 1) {
        refuse("size", "a gpuArray has at most %d dimensions, not %" PRId64, FM_MAX_DIMS, axis + 1);
    }
}

int only_long_axis(const fm_shape *shape)
{
    const int axis = first_long_axis(shape);
    for (int i = axis + 1; i < shape->ndim; i++) {
        if (shape->dims[i] != 1)
            return -1;
    }
    return shape->dims[axis] != 1 ? axis : -1;
}

fm_shape line_along(int axis, int64_t count)
{
    fm_shape shape = {0};
    set_extent(&shape, axis, count);
    return shape;
}

int64_t *to_integers(const mxArray *const *arguments, int count, const char *what, int64_t *found)
{
    const double **reals = (const double **)scratch((size_t)count, sizeof *reals);
    int64_t *lengths = scratch((size_t)count, sizeof *lengths);
    *found = 0;
    for (int i = 0; i < count; i++) {
        reals[i] = to_reals(arguments[i], what, &lengths[i]);
        *found += lengths[i];
    }
    int64_t *integers = scratch((size_t)*found, sizeof *integers);
    int64_t *next = integers;
    for (int i = 0; i < count; i++) {
        for (const double *real = reals[i]; real < reals[i] + lengths[i]; real++) {
            if (*real != floor(*real) || fabs(*real) > 0x1p62)
                refuse("argument", "%s must be integers, not %g", what, *real);
            *next++ = (int64_t)*real;
        }
    }
    return integers;
}

fm_shape to_size_vector(const mxArray *argument, int least)
{
    int64_t count;
    const int64_t *extents = to_integers(&argument, 1, "the sizes", &count);
    if (count < least)
        refuse("argument", "the size needs at least %d elements, not %" PRId64, least, count);
    fm_shape shape = {0};
    for (int64_t i = 0; i < count; i++) {
        if (extents[i] < 0)
            refuse("argument", "a size must be at least 0, not %" PRId64, extents[i]);
        set_extent(&shape, i, extents[i]);
    }
    return shape;
}

const fm_array *reversed_axes(const fm_array *x)
{
    return fm_array_shape(x)->ndim < 2 ? x : MAKE(fm_transpose, x, NULL);
}

const fm_array *part_along(const fm_array *x, int axis, int64_t first, int64_t step, int64_t count)
{
    if (first == 0 && step == 1 && count == fm_array_shape(x)->dims[axis])
        return x;
    fm_index items[FM_MAX_DIMS];
    for (int i = 0; i < axis; i++)
        items[i] = (fm_index){FM_INDEX_RANGE, INT64_MIN, INT64_MAX, 1};
    const int64_t stop = first + step * count;
    items[axis] = count == 0 ? (fm_index){FM_INDEX_RANGE, 0, 0, 1}
                             : (fm_index){FM_INDEX_RANGE, first, stop < 0 ? INT64_MIN : stop, step};
    return MAKE(fm_slice, x, items, axis + 1);
}

fm_array *new_zeros(const fm_shape *shape, fm_dtype dtype)
{
    return MAKE(fm_full, shape, (fm_scalar){FM_SCALAR_BOOL, {0}}, dtype, FM_COLUMN_MAJOR, NULL);
}
