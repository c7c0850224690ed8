/* Convolution and correlation over any axes, as scipy.signal defines them. */
#ifndef FUSEMAT_CONVOLUTION_H
#define FUSEMAT_CONVOLUTION_H

#include "manipulation.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Which results to keep along an axis where a has n elements and b has k. */
typedef enum fm_convolution_mode {
    FM_CONVOLVE_FULL,       /* all n + k - 1 */
    FM_CONVOLVE_SAME,       /* n, from number (k - 1) / 2 on */
    FM_CONVOLVE_SAME_LATER, /* n, from number k / 2 on, as in correlate2d and in MATLAB */
    FM_CONVOLVE_VALID, /* those that need no padding; one array must be the longer on every axis */
} fm_convolution_mode;

typedef enum fm_convolution_method {
    /* The fastest for these sizes on this device. Integers are exact: where transforms would be
     * faster, the call waits to see whether the values are small enough for them. */
    FM_CONVOLVE_AUTO,
    FM_CONVOLVE_DIRECT,
    FM_CONVOLVE_FFT,          /* the faster of the next two */
    FM_CONVOLVE_SINGLE_FFT,   /* one transform of each array */
    FM_CONVOLVE_OVERLAP_SAVE, /* transforms of blocks of the larger, if it has room for several */
} fm_convolution_method;

/* All zeros, or a NULL pointer, ask for the full result over all axes with zeros around a. */
typedef struct fm_convolution {
    fm_convolution_mode mode;
    fm_convolution_method method;
    const fm_axes *axes;  /* NULL for all; along the others a and b are broadcast */
    fm_pad_mode boundary; /* how a is continued past its ends */
    fm_scalar fill;       /* for FM_PAD_CONSTANT */
    /* Transforms spread a NaN or an infinity over all of a block. With this, results that are not
     * finite are made again directly, which costs a pass over them even if there are none. */
    bool confines_nonfinite;
} fm_convolution;

/* a and b have the same rank. They are converted to `compute`, which is the result's dtype and of
 * no lower kind than either; FM_DTYPE_AUTO promotes them. Integers wrap, and a bool is true where
 * any product is. If either is empty, all sums are 0. A new result has the order of the larger. */
FM_API fm_status fm_convolve(fm_array **out, const fm_array *a, const fm_array *b,
                             const fm_convolution *options, fm_dtype compute);
/* The same, with b reversed along the axes and conjugated. */
FM_API fm_status fm_correlate(fm_array **out, const fm_array *a, const fm_array *b,
                              const fm_convolution *options, fm_dtype compute);

/* The method that those two would use: never FM_CONVOLVE_AUTO or FM_CONVOLVE_FFT. */
FM_API fm_status fm_choose_convolution_method(fm_convolution_method *method, const fm_array *a,
                                              const fm_array *b, const fm_convolution *options,
                                              fm_dtype compute);

#ifdef __cplusplus
}
#endif

#endif
