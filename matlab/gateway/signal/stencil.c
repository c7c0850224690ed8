#include "signal/signal.h"

/* A 3x3 kernel. With more, the core's tiles win, as they read each element once. */
enum { MOST_TAPS = 9 };

static double tap_at(const value *kernel, int64_t place)
{
    const void *taps = mxGetData(kernel->host);
    return kernel->dtype == FM_FLOAT32 ? ((const float *)taps)[place]
                                       : ((const double *)taps)[place];
}

/* The elements of x that one tap multiplies. */
static const fm_array *under_tap(const fm_array *x, const fm_shape *kernel, int64_t place,
                                 const fm_shape *shape)
{
    fm_index items[FM_MAX_DIMS];
    for (int i = 0; i < shape->ndim; i++) {
        const int64_t length = extent(kernel, i);
        const int64_t first = length - 1 - place % length;
        items[i] = (fm_index){FM_INDEX_RANGE, first, first + shape->dims[i], 1};
        place /= length;
    }
    return MAKE(fm_slice, x, items, shape->ndim);
}

const fm_array *convolved_by_stencil(const fm_array *x, const value *kernel, const fm_shape *shape)
{
    const int64_t count = element_count(&kernel->shape);
    if (!kernel->host || mxIsSparse(kernel->host) || mxIsChar(kernel->host) || count > MOST_TAPS ||
        !is_floating(kernel->dtype) || is_complex(kernel->dtype))
        return NULL;
    x = convert(x, joint_dtype(fm_array_dtype(x), kernel->dtype));
    const fm_array *sum = NULL;
    for (int64_t place = 0; place < count; place++) {
        const double tap = tap_at(kernel, place);
        if (tap == 0)
            continue;
        const fm_array *term = under_tap(x, &kernel->shape, place, shape);
        if (tap == 1)
            sum = sum ? MAP2(ADD, sum, term) : term;
        else
            sum = sum ? MAP3(ADD_SCALED, sum, term, tap) : MAP2(MULTIPLY, term, tap);
    }
    return sum;
}
