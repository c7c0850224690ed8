/* Windows, spectral estimates and detection, as scipy.signal defines them. They wait only where
 * fm_fft does. */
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
    FM_WINDOW_DPSS,                  /* the standardised half bandwidth; up to 2^24 points */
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

/* ---- The analytic signal ---- */

/* A real x, cropped or padded with zeros to `length` along `axis`, plus i times its Hilbert
 * transform. A length of -1 is that of x. The precision is that of fm_fft. */
FM_API fm_status fm_hilbert(fm_array **out, const fm_array *x, int64_t length, int axis);

/* ---- Spectra of segments ----
 *
 * x has up to 7 dimensions. Its precision is single if float32 holds all values of its dtype, and
 * else double, whatever the window's. In a result, frequencies take the place of the samples, as in
 * fm_fftfreq or fm_rfftfreq, and any axis of segments comes last. */

typedef enum fm_detrend { FM_DETREND_NONE, FM_DETREND_CONSTANT, FM_DETREND_LINEAR } fm_detrend;

typedef enum fm_spectrum_scaling {
    FM_SCALING_DENSITY,  /* the window is divided by sqrt(sample_rate * sum(window^2)) */
    FM_SCALING_SPECTRUM, /* by |sum(window)| */
    FM_SCALING_NONE,
} fm_spectrum_scaling;

typedef struct fm_segmenting {
    const fm_array *window; /* a real vector, as long as a segment and no longer than x */
    int axis;
    int64_t overlap; /* less than a segment; if negative, samples are skipped */
    int64_t points;  /* of each FFT: no fewer than a segment has, or 0 for as many */
    double sample_rate;
    fm_detrend detrend; /* what is taken from each segment */
    fm_spectrum_scaling scaling;
    bool is_two_sided; /* complex data always is */
} fm_segmenting;

/* How a signal is continued by half a segment at each end. */
typedef enum fm_extension {
    FM_EXTEND_NONE,
    FM_EXTEND_ZEROS,
    FM_EXTEND_CONSTANT, /* a a | a b c | c c */
    FM_EXTEND_EVEN,     /* c b | a b c | b a */
    FM_EXTEND_ODD,      /* twice the end, less that */
} fm_extension;

/* With `completes_last`, zeros follow the extension to fill the last segment. */
FM_API fm_status fm_stft(fm_array **out, const fm_array *x, const fm_segmenting *segments,
                         fm_extension extension, bool completes_last);
/* The least-squares inverse. `segments->axis` is that of the frequencies, and goes; samples take
 * the place of `time_axis`. There is no detrending. The precision is that of fm_fft. */
FM_API fm_status fm_istft(fm_array **out, const fm_array *spectra, const fm_segmenting *segments,
                          int time_axis, bool was_extended);

typedef enum fm_spectrogram_mode {
    FM_SPECTROGRAM_POWER, /* if it is one-sided, that of the negative frequencies too */
    FM_SPECTROGRAM_COMPLEX,
    FM_SPECTROGRAM_MAGNITUDE,
    FM_SPECTROGRAM_ANGLE,
    FM_SPECTROGRAM_PHASE, /* the angle, unwrapped along the frequencies */
} fm_spectrogram_mode;

FM_API fm_status fm_spectrogram(fm_array **out, const fm_array *x, const fm_segmenting *segments,
                                fm_spectrogram_mode mode);

typedef enum fm_segment_average {
    FM_AVERAGE_MEAN,
    FM_AVERAGE_MEDIAN, /* of each part, corrected for its bias on noise */
} fm_segment_average;

/* The average power of the segments of x. Or, if y is not NULL, the average of conj(X) * Y: the
 * shorter signal is then padded with zeros, and the other axes are broadcast. */
FM_API fm_status fm_welch(fm_array **out, const fm_array *x, const fm_array *y,
                          const fm_segmenting *segments, fm_segment_average average);

/* ---- Detection at a constant false-alarm rate ---- */

/* What a cell does whose window passes an end of the axis. */
typedef enum fm_cfar_edges {
    FM_CFAR_SHRINK, /* it uses the training cells that there are */
    FM_CFAR_WRAP,   /* the axis is a circle, which the window must fit */
    FM_CFAR_SKIP,   /* it has no threshold */
} fm_cfar_edges;

/* The cells on each side of the one under test: first the guard, and then the training cells. */
typedef struct fm_cfar_axis {
    int axis;
    fm_cfar_edges edges;
    int64_t guard, training;
} fm_cfar_axis;

/* Over several axes, the training cells are the box of both kinds less the box of guard cells. */
typedef struct fm_cfar {
    int count;
    fm_cfar_axis along[FM_MAX_DIMS];
    /* One of these is 0. A threshold is `factor` times the mean of the training cells, or the level
     * that exponentially distributed noise passes with the probability `false_alarms`. */
    double factor, false_alarms;
} fm_cfar;

/* Cell averaging over real powers. It makes the thresholds, which are NaN where there is none, and
 * whether each power is above its own; either place may be NULL. Thresholds are in float32 for that
 * dtype, and else in float64. No cell has any effect on a threshold that it does not train. */
FM_API fm_status fm_ca_cfar(fm_array **made_thresholds, fm_array **made_detections,
                            const fm_array *power, const fm_cfar *detector);

#ifdef __cplusplus
}
#endif

#endif
