#include "gateway.h"

#include <inttypes.h>
#include <stdio.h>

int64_t element_count(const fm_shape *shape)
{
    uint64_t count = 1; /* it can wrap on its way to an extent of 0 */
    for (int i = 0; i < shape->ndim; i++)
        count *= (uint64_t)shape->dims[i];
    return (int64_t)count;
}

int64_t extent(const fm_shape *shape, int64_t axis)
{
    return axis < shape->ndim ? shape->dims[axis] : 1;
}

bool is_vector(const fm_shape *shape)
{
    return shape->ndim <= 2 && (extent(shape, 0) == 1 || extent(shape, 1) == 1);
}

int first_long_axis(const fm_shape *shape)
{
    for (int i = 0; i < shape->ndim; i++) {
        if (shape->dims[i] != 1)
            return i;
    }
    return 0;
}

const char *shape_text(const fm_shape *shape)
{
    enum { BYTES = FM_MAX_DIMS * sizeof "x-9223372036854775808" };
    char *text = scratch(BYTES, 1);
    size_t length = 0;
    for (int i = 0; i < shape->ndim; i++)
        length += (size_t)snprintf(text + length, BYTES - length, "%s%" PRId64, i ? "x" : "",
                                   shape->dims[i]);
    return text;
}

const fm_array *with_shape(const fm_array *x, const fm_shape *shape)
{
    return MAKE(fm_reshape, x, shape, FM_COLUMN_MAJOR, FM_COPY_IF_NEEDED);
}

const fm_array *with_rank(const fm_array *x, int64_t rank)
{
    const fm_shape *old = fm_array_shape(x);
    if (old->ndim == rank)
        return x;
    if (rank > FM_MAX_DIMS)
        refuse("size", "a gpuArray has at most %d dimensions, not %" PRId64, FM_MAX_DIMS, rank);
    fm_shape shape = {.ndim = (int)rank};
    for (int i = 0; i < rank; i++)
        shape.dims[i] = extent(old, i);
    return with_shape(x, &shape);
}

const fm_array *as_line(const fm_array *x)
{
    return with_shape(x, &(fm_shape){1, {fm_array_size(x)}});
}
