/* fm_correlate2d_same: a matrix with a centred kernel, always summed directly. */
#include "ops/call.h"
#include "ops/convolution/direct.h"

fm_status fm_correlate2d_same(fm_array **out, const fm_array *x, const fm_array *kernel)
{
    if (!x || !kernel)
        return fm_fail(FM_ERROR_ARGUMENT, "correlate: an array is NULL");
    const fm_shape *shape = &x->view.shape;
    const fm_shape *taps = &kernel->view.shape;
    if (shape->ndim != 2 || taps->ndim != 2 || taps->dims[0] % 2 == 0 || taps->dims[1] % 2 == 0)
        return fm_fail(
            FM_ERROR_SHAPE,
            "correlate: needs a 2-D array and a 2-D kernel with odd sides, not shapes %s and %s",
            fm_shape_text(shape).text, fm_shape_text(taps).text);
    const fm_dtype dtype = fm_promote(fm_promote(x->view.dtype, kernel->view.dtype), FM_FLOAT32);
    if (fm_kind_of(dtype) != FM_KIND_REAL)
        return fm_fail(FM_ERROR_DTYPE, "correlate: not defined for dtype %s", fm_dtype_name(dtype));
    const fm_correlation centred = {
        .x = x,
        .taps = kernel,
        .axes = 1U << 0 | 1U << 1,
        .origins = {-(taps->dims[0] / 2), -(taps->dims[1] / 2)},
        .shape = *shape,
        .dtype = dtype,
    };
    return fm_correlate_directly(out, "correlate", &centred);
}
