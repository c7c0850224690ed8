/* A transform as line FFTs, one for each axis, which fuse with the ops around them. An inverse
 * takes the axes in the opposite order, so that it starts on the lines where a forward one ends. */
#include "ops/fft/request.h"

typedef struct {
    fm_instruction fft;
    fm_view out;
} line_pass;

/* Whether the device would rather write each line of the last pass contiguously. */
static bool turns(const fm_device *device, const fm_fft_request *request)
{
    return request->kind >= FM_REAL_FORWARD && request->axes.count == 2 &&
           device->backend->turns_fft &&
           device->backend->turns_fft(request->lengths[0], request->lengths[1]);
}

/* Pass `number`, of an input of this shape. A result is dense, and in the order of x unless it
 * turns. */
static line_pass describe_pass(const fm_device *device, const fm_fft_request *request,
                               const fm_array *x, fm_shape shape, int number)
{
    const int last = request->axes.count - 1;
    const int place = fm_is_inverse(request->kind) ? number : last - number;
    const int axis = request->axes.axis[place];
    fm_fft_kind kind = fm_is_inverse(request->kind) ? FM_COMPLEX_INVERSE : FM_COMPLEX_FORWARD;
    kind = place == last ? request->kind : kind;
    const fm_dtype real = fm_part_dtype(request->in_dtype);
    const fm_dtype whole = real == FM_FLOAT32 ? FM_COMPLEX64 : FM_COMPLEX128;
    line_pass p = {.fft = {.form = {FM_DO_LINE_FFT, (uint16_t)kind,
                                    (uint8_t)(kind == FM_REAL_FORWARD ? real : whole),
                                    (uint8_t)axis, .input_count = 1}}};
    shape.dims[axis] = request->out_shape.dims[axis];
    fm_view_dense_like(&p.out, &shape, kind == FM_REAL_INVERSE ? real : whole, x->view.strides);
    p.fft.settings[FM_LINE_POINTS] = request->lengths[place];
    p.fft.settings[FM_LINE_ABREAST] = device->backend->lines_abreast(
        device->context, kind, real, request->lengths[place], p.out.strides[axis]);
    if (number == last && turns(device, request)) {
        int64_t guide[FM_MAX_DIMS];
        for (int i = 0; i < shape.ndim; i++)
            guide[i] = i == axis ? 1 : 1 + p.out.strides[i];
        fm_view_dense_like(&p.out, &shape, p.out.dtype, guide);
    }
    return p;
}

bool fm_suits_line_ffts(const fm_device *device, const fm_fft_request *request, const fm_array *x)
{
    fm_shape shape = x->view.shape;
    for (int i = 0; i < shape.ndim; i++) {
        if (shape.dims[i] > request->in_shape.dims[i])
            shape.dims[i] = request->in_shape.dims[i];
    }
    for (int i = 0; i < request->axes.count; i++) {
        const line_pass p = describe_pass(device, request, x, shape, i);
        if (p.fft.settings[FM_LINE_POINTS] < 2 || p.fft.settings[FM_LINE_ABREAST] == 0)
            return false;
        shape = p.out.shape;
    }
    return true;
}

fm_status fm_call_line_ffts(fm_call *call, fm_array **result, const fm_fft_request *request,
                            const fm_array *x)
{
    FM_TRY(fm_call_crop(call, result, x, &request->in_shape));
    if (fm_is_inverse(request->kind) && fm_adjusts_spectrum(request)) {
        const fm_array *spectrum = *result;
        *result = NULL;
        FM_TRY(fm_adjust_spectrum(call, result, request, spectrum));
    }
    for (int i = 0; i < request->axes.count; i++) {
        line_pass p = describe_pass(call->device, request, x, (*result)->view.shape, i);
        p.fft.name = call->name;
        p.fft.inputs[0] = *result;
        FM_TRY(fm_call_new(call, result, &p.out));
        p.fft.output = *result;
        FM_TRY(fm_call_emit(call, &p.fft));
    }
    return FM_OK;
}
