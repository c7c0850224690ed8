/* A call of fm_fft whose arguments have been checked, and the instructions that it becomes. */
#ifndef FM_OPS_FFT_REQUEST_H
#define FM_OPS_FFT_REQUEST_H

#include "backend/fft_step.h"
#include "ops/call.h"

typedef struct {
    fm_fft_kind kind;
    fm_axes axes;                 /* counted from the start; a real transform halves the last */
    int64_t lengths[FM_MAX_DIMS]; /* for each of those */
    fm_shape in_shape, out_shape; /* the first is that of x, once it is cropped and padded */
    fm_dtype in_dtype, out_dtype;
    /* What is done to the spectrum: before an inverse, or after a forward transform. */
    double scale;
    bool conjugates;
} fm_fft_request;

/* The result is a temporary of the call. It must not be empty. */
fm_status fm_call_fft(fm_call *call, fm_array **result, const fm_fft_request *request,
                      const fm_array *x);

/* The two ways to do that, but for adjusting the result of a forward transform. */
bool fm_suits_line_ffts(const fm_device *device, const fm_fft_request *request, const fm_array *x);
fm_status fm_call_line_ffts(fm_call *call, fm_array **result, const fm_fft_request *request,
                            const fm_array *x);
fm_status fm_call_fft_passes(fm_call *call, fm_array **result, const fm_fft_request *request,
                             const fm_array *x);

static inline bool fm_is_inverse(fm_fft_kind kind)
{
    return kind == FM_COMPLEX_INVERSE || kind == FM_REAL_INVERSE;
}

bool fm_adjusts_spectrum(const fm_fft_request *request);
fm_status fm_adjust_spectrum(fm_call *call, fm_array **out, const fm_fft_request *request,
                             const fm_array *x);
/* x itself, or the corner of it that fits in `most`. */
fm_status fm_call_crop(fm_call *call, fm_array **cropped, const fm_array *x, const fm_shape *most);

#endif
