/* What both ways to transform share. It is the spectrum that is scaled, because that is where
 * there usually are ops to fuse with. */
#include "ops/fft/request.h"

#include "ops/map.h"

bool fm_adjusts_spectrum(const fm_fft_request *request)
{
    return request->scale != 1 || request->conjugates;
}

/* The parts are scaled apart: a complex product would spread a NaN or an infinity to both. */
fm_status fm_adjust_spectrum(fm_call *call, fm_array **out, const fm_fft_request *request,
                             const fm_array *x)
{
    const fm_dtype real = fm_part_dtype(request->out_dtype);
    if (fm_kind_of(x->view.dtype) != FM_KIND_COMPLEX)
        return fm_call_with_scalar(call, out, FM_OP_MULTIPLY, x, fm_real(request->scale), real);
    const double factors[] = {request->scale,
                              request->conjugates ? -request->scale : request->scale};
    fm_array *parts[2] = {NULL, NULL};
    for (int i = 0; i < 2; i++) {
        fm_array *part = NULL;
        FM_TRY(fm_call_unary(call, &part, i ? FM_OP_IMAG : FM_OP_REAL, x, FM_DTYPE_AUTO));
        FM_TRY(
            fm_call_with_scalar(call, &parts[i], FM_OP_MULTIPLY, part, fm_real(factors[i]), real));
    }
    return fm_call_binary(call, out, FM_OP_COMPLEX, parts[0], parts[1], FM_DTYPE_AUTO);
}

fm_status fm_call_crop(fm_call *call, fm_array **cropped, const fm_array *x, const fm_shape *most)
{
    fm_view view = x->view;
    for (int i = 0; i < most->ndim; i++) {
        if (view.shape.dims[i] > most->dims[i])
            view.shape.dims[i] = most->dims[i];
    }
    *cropped = fm_input(x);
    return fm_same_shape(&view.shape, &x->view.shape) ? FM_OK
                                                      : fm_call_alias(call, cropped, x, &view);
}

fm_status fm_call_fft(fm_call *call, fm_array **result, const fm_fft_request *request,
                      const fm_array *x)
{
    FM_TRY(fm_suits_line_ffts(call->device, request, x)
               ? fm_call_line_ffts(call, result, request, x)
               : fm_call_fft_passes(call, result, request, x));
    if (fm_is_inverse(request->kind) || !fm_adjusts_spectrum(request))
        return FM_OK;
    const fm_array *raw = *result;
    *result = NULL;
    return fm_adjust_spectrum(call, result, request, raw);
}
