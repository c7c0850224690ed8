/* The imaginary part is irfft(-i * rfft(x)), which is half the work of two complex transforms. The
 * inverse drops frequency 0 and the Nyquist frequency by itself, as they have become imaginary. */
#include "fusemat/fft.h"
#include "fusemat/manipulation.h"
#include "ops/spectra/steps.h"

#include <inttypes.h>

static fm_operand fit_to_length(fm_recipe *r, const fm_array *x, int64_t length, int axis)
{
    fm_padding paddings[FM_MAX_DIMS] = {0};
    paddings[axis].widths[1] = length - x->view.shape.dims[axis];
    return paddings[axis].widths[1] > 0 ? FM_MAKE(r, fm_pad, x, paddings, FM_PAD_CONSTANT)
                                        : FM_MAKE(r, fm_part, x, axis, 0, length);
}

fm_status fm_hilbert(fm_array **out, const fm_array *x, int64_t length, int axis)
{
    fm_recipe recipe;
    fm_recipe *r = &recipe;
    FM_TRY(fm_recipe_begin(r, "hilbert", out, x));
    FM_TRY(fm_recipe_axis(r, &(unsigned){0}, &axis, &x->view.shape));
    if (fm_kind_of(x->view.dtype) == FM_KIND_COMPLEX)
        return fm_fail(FM_ERROR_ARGUMENT, "hilbert: x must be real, not %s",
                       fm_dtype_name(x->view.dtype));
    length = length == -1 ? x->view.shape.dims[axis] : length;
    if (length < 1)
        return fm_fail(FM_ERROR_SHAPE,
                       "hilbert: cannot transform %" PRId64 " points along axis %d of shape %s",
                       length, axis, fm_shape_text(&x->view.shape).text);
    fm_shape shape = x->view.shape;
    shape.dims[axis] = length;
    FM_TRY(fm_check_shape(&shape, "hilbert"));

    const fm_axes along = {1, {axis}};
    const fm_dtype real = x->view.dtype == FM_FLOAT32 ? FM_FLOAT32 : FM_FLOAT64;
    const fm_operand signal = fit_to_length(r, x, length, axis);
    const int mark = r->scope.count;
    const fm_operand spectrum =
        FM_MAKE(r, fm_fft, FM_RFFT, signal.array, &along, &length, FM_FFT_BACKWARD);
    const double scale = 1 / (double)length;
    const fm_operand re = FM_MAP(r, MULTIPLY, FM_MAP(r, IMAG, spectrum), fm_number(scale));
    const fm_operand im = FM_MAP(r, MULTIPLY, FM_MAP(r, REAL, spectrum), fm_number(-scale));
    const fm_operand turned = fm_recipe_keep_last(r, mark, FM_MAP(r, COMPLEX, re, im));
    const fm_operand quadrature = fm_recipe_keep_last(
        r, mark, FM_MAKE(r, fm_fft, FM_IRFFT, turned.array, &along, &length, FM_FFT_FORWARD));
    return fm_recipe_end(r, out,
                         FM_MAP(r, COMPLEX, fm_recipe_convert(r, signal, real), quadrature));
}
