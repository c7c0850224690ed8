#include "signal/signal.h"

#include "reductions/reductions.h"

#include <inttypes.h>

fm_dtype joint_precision(fm_dtype a, fm_dtype b)
{
    return real_dtype(joint_dtype(a, b));
}

const fm_array *in_precision(const fm_array *x, fm_dtype precision)
{
    return convert(x, is_complex(fm_array_dtype(x)) ? complex_dtype(precision) : precision);
}

void require_vector(const value *v, const char *what)
{
    if (!is_vector(&v->shape))
        refuse("size", "%s must be a vector, not %s", what, shape_text(&v->shape));
}

void require_matrix(const value *v, const char *what)
{
    if (v->shape.ndim > 2)
        refuse("size", "%s must be a vector or a matrix, not %s", what, shape_text(&v->shape));
}

int signal_axis(const call *c, int number, const fm_shape *shape)
{
    if (number >= c->count)
        return first_long_axis(shape);
    const int64_t axis = to_axis(c->arguments[number]);
    if (axis >= shape->ndim)
        refuse("dimension", "a %s array has no dimension %" PRId64, shape_text(shape), axis + 1);
    return (int)axis;
}

const fm_array *as_vector(const fm_array *x, int axis)
{
    fm_shape shape = {2, {1, 1}};
    shape.dims[axis] = fm_array_size(x);
    return with_shape(x, &shape);
}

static int64_t clamped(int64_t x, int64_t most)
{
    return x < 0 ? 0 : x > most ? most : x;
}

const fm_array *zero_extended(const fm_array *x, int axis, int64_t first, int64_t count)
{
    const int64_t length = fm_array_shape(x)->dims[axis];
    const int64_t start = clamped(first, length);
    const int64_t stop = clamped(first + count, length);
    const lines kept = part_of((lines){x, axis}, start, stop, 1);
    const int64_t zeros = count - (stop - start);
    const int64_t before = clamped(-first, zeros);
    return zeros > 0 ? padded(kept, before, zeros - before).x : kept.x;
}

const fm_array *ramp(int64_t count, double first, double step, fm_dtype dtype)
{
    return MAKE(fm_arange, count, fm_real(first), fm_real(step), dtype, NULL);
}
