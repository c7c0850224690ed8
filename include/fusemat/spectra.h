/* Windows, spectral estimates and detection, as scipy.signal defines them. None of them waits. */
#ifndef FUSEMAT_SPECTRA_H
#define FUSEMAT_SPECTRA_H

#include "../fusemat.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Windows ---- */

/* After each come its parameters, and the defaults of those that may be left out. */
typedef enum fm_window_kind {
    FM_WINDOW_BOXCAR,
    FM_WINDOW_HANN,
    FM_WINDOW_HAMMING,
    FM_WINDOW_BLACKMAN,
    FM_WINDOW_BLACKMAN_HARRIS,
    FM_WINDOW_NUTTALL,
    FM_WINDOW_FLAT_TOP,
    FM_WINDOW_GENERAL_HAMMING, /* alpha */
    FM_WINDOW_GENERAL_COSINE,  /* the weights of 1 to 1024 terms */
    FM_WINDOW_TAYLOR,          /* level sidelobes = 4, decibels = 30, is normalised = 1 */
    FM_WINDOW_BARTLETT,
    FM_WINDOW_TRIANGLE,
    FM_WINDOW_BARTLETT_HANN,
    FM_WINDOW_BOHMAN,
    FM_WINDOW_PARZEN,
    FM_WINDOW_COSINE,
    FM_WINDOW_LANCZOS,
    FM_WINDOW_TUKEY,                 /* the tapered fraction = 0.5 */
    FM_WINDOW_GAUSSIAN,              /* the standard deviation */
    FM_WINDOW_GENERAL_GAUSSIAN,      /* the power, the standard deviation */
    FM_WINDOW_EXPONENTIAL,           /* the centre = NaN, for the middle; the decay length = 1 */
    FM_WINDOW_KAISER,                /* beta, up to 700 */
    FM_WINDOW_KAISER_BESSEL_DERIVED, /* likewise; it is symmetric, and its length is even */
    FM_WINDOW_CHEBYSHEV,             /* the attenuation in decibels */
    FM_WINDOW_DPSS,                  /* the standardised half bandwidth */
} fm_window_kind;

typedef struct fm_window_spec {
    fm_window_kind kind;
    bool is_periodic; /* the symmetric window of one more point, less its last */
    int parameter_count;
    const double *parameters;
} fm_window_spec;

/* Computed in double precision. The dtype is real, and FM_DTYPE_AUTO is float64. */
FM_API fm_status fm_get_window(fm_array **made, const fm_window_spec *window, int64_t length,
                               fm_dtype dtype, fm_device *device);

#ifdef __cplusplus
}
#endif

#endif
