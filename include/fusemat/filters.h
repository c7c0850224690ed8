/* Filtering and resampling along an axis, and the design of filters, as scipy.signal defines them.
 *
 * Coefficients may be on any device, and results are on that of x. A result has the dtype of its
 * operands together, and its axes lie in memory in the order that those of x do. */
#ifndef FUSEMAT_FILTERS_H
#define FUSEMAT_FILTERS_H

#include "../fusemat.h"
#include "spectra.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Recursive filters ---- */

/* These read their coefficients on the host, so they wait for any that are on a GPU. If all the
 * operands are integers the result is float64.
 *
 * The states are those of transposed direct form II. A NULL `initial` means zeros, and an axis of
 * length 1 in it serves all lines. Unless `final` is NULL, it receives the states after x.
 *
 * a[0] y[n] + a[1] y[n - 1] + ... = b[0] x[n] + b[1] x[n - 1] + ... The states have the shape of x,
 * but along the axis one element less than the longer of b and a. */
FM_API fm_status fm_lfilter(fm_array **made, fm_array **final, const fm_array *b, const fm_array *a,
                            const fm_array *x, int axis, const fm_array *initial);
/* Such filters in series: each row of `sos` is b[0], b[1], b[2], 1, a[1], a[2]. The states have a
 * first axis for the rows, and then the shape of x with 2 elements along its axis. */
FM_API fm_status fm_sosfilt(fm_array **made, fm_array **final, const fm_array *sos,
                            const fm_array *x, int axis, const fm_array *initial);

/* The states, for one line, in which the response to ones is constant. */
FM_API fm_status fm_lfilter_zi(fm_array **made, const fm_array *b, const fm_array *a,
                               fm_device *device);
FM_API fm_status fm_sosfilt_zi(fm_array **made, const fm_array *sos, fm_device *device);

/* ---- Resampling ---- */

/* What stands past the ends of a signal. */
typedef enum fm_padtype {
    FM_PADTYPE_CONSTANT,
    FM_PADTYPE_EDGE,          /*  1  1 | 1 2 4 |  4  4 */
    FM_PADTYPE_REFLECT,       /*  4  2 | 1 2 4 |  2  1 */
    FM_PADTYPE_SYMMETRIC,     /*  2  1 | 1 2 4 |  4  2 */
    FM_PADTYPE_WRAP,          /*  2  4 | 1 2 4 |  1  2 */
    FM_PADTYPE_ANTIREFLECT,   /* -2  0 | 1 2 4 |  6  7 */
    FM_PADTYPE_ANTISYMMETRIC, /* -2 -1 | 1 2 4 | -4 -2 */
    FM_PADTYPE_SMOOTH,        /* -1  0 | 1 2 4 |  6  8 */
    FM_PADTYPE_LINE,          /* the line through the first element and the last */
    /* For fm_resample_poly alone: it takes this of each line away, and adds it to the result. */
    FM_PADTYPE_MEAN,
    FM_PADTYPE_MEDIAN,
    FM_PADTYPE_MINIMUM,
    FM_PADTYPE_MAXIMUM,
} fm_padtype;

typedef struct fm_resampling {
    int64_t up, down; /* from 1 to 2^31 */
    fm_padtype padtype;
    fm_scalar constant; /* for FM_PADTYPE_CONSTANT */
} fm_resampling;

/* Puts up - 1 zeros between the elements of x, convolves that with the taps in full, and keeps one
 * element in `down`. It computes in float32 at least. */
FM_API fm_status fm_upfirdn(fm_array **made, const fm_array *taps, const fm_array *x, int axis,
                            const fm_resampling *how);
/* x at up / down times its rate, with no delay. The low-pass filter is `taps`, at `up` times the
 * rate of x once the ratio is in lowest terms. If that is NULL it is designed with `window`, or if
 * that is NULL too with a Kaiser window of beta 5, and integers then give float64. */
FM_API fm_status fm_resample_poly(fm_array **made, const fm_array *x, int axis,
                                  const fm_resampling *how, const fm_array *taps,
                                  const fm_window_spec *window);

/* ---- Design ---- */

/* Bands that pass and stop in turn. */
typedef struct fm_bands {
    int64_t cutoff_count;
    const double *cutoffs; /* rising, between 0 and 1, which is half the sampling rate */
    bool passes_zero;      /* whether the first band passes */
} fm_bands;

/* The taps of the ideal filter, times the window. With `scale`, the gain is 1 in the first band
 * that passes: at 0 or 1 if it has either, and else in its middle. The dtype is real, and
 * FM_DTYPE_AUTO is float64. */
FM_API fm_status fm_firwin(fm_array **made, int64_t length, const fm_bands *bands,
                           const fm_window_spec *window, bool scale, fm_dtype dtype,
                           fm_device *device);

#ifdef __cplusplus
}
#endif

#endif
