/* Filters of images with any number of axes, which give the results of scipy.ndimage.
 *
 * A result has the shape of x. Its dtype is that of *out if there is one, else `dtype`, or that of
 * x for FM_DTYPE_AUTO. Any dtype will do, but that a complex x needs a complex result. An integer
 * result is truncated towards 0, and wraps. Weights and footprints are host data, which is read
 * before the call returns. No call waits. */
#ifndef FUSEMAT_NDIMAGE_H
#define FUSEMAT_NDIMAGE_H

#include "manipulation.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most elements that a window has along one axis, and that of a rank filter in all. */
#define FM_MAX_FILTER_SIZE (1 << 20)

/* Along `axis`, the window of element i has `size` elements, from i - size / 2 - origin on. It must
 * include element i. */
typedef struct fm_filter_axis {
    int axis;
    fm_pad_mode mode; /* how x continues past its ends */
    int64_t size, origin;
} fm_filter_axis;

/* The axes to filter, which must differ. */
typedef struct fm_neighbourhood {
    int count;
    fm_filter_axis along[FM_MAX_DIMS];
    fm_scalar constant; /* for FM_PAD_CONSTANT. A real x ignores its imaginary part. */
} fm_neighbourhood;

/* ---- Separable filters ----
 *
 * They filter the axes in turn, and convert to the result's dtype after each. */

/* Sums of elements times weights. `weights` has those of each axis, one axis after another. */
FM_API fm_status fm_separable_filter(fm_array **out, const fm_array *x,
                                     const fm_neighbourhood *window, const double *weights,
                                     fm_dtype dtype);
/* The mean of each window. */
FM_API fm_status fm_uniform_filter(fm_array **out, const fm_array *x,
                                   const fm_neighbourhood *window, fm_dtype dtype);
/* fm_separable_filter by fm_gaussian_weights, with a sigma and an order for each of the window's
 * axes. NULL orders are all 0. */
FM_API fm_status fm_gaussian_filter(fm_array **out, const fm_array *x,
                                    const fm_neighbourhood *window, const double *sigmas,
                                    const int *orders, fm_dtype dtype);
/* The weights -1, 0, 1 along `axis`, and then 1, 2, 1 along each other. It takes a mode for each
 * axis of x. */
FM_API fm_status fm_sobel(fm_array **out, const fm_array *x, int axis, const fm_pad_mode *modes,
                          fm_scalar constant, fm_dtype dtype);

/* Writes an odd number of weights. They smooth by a Gaussian whose samples sum to 1, and take the
 * derivative of this order, from 0 to 100. */
FM_API fm_status fm_gaussian_weights(double *weights, int64_t size, double sigma, int order);

/* ---- Rank filters ---- */

/* Of the elements of each window, in rising order and with NaN last, element `rank`, which counts
 * from the end if it is negative. x is not complex, and the axes have one mode. `footprint` is NULL
 * for a whole window, or says which elements count: it is row-major, with the axes in the window's
 * order. */
FM_API fm_status fm_rank_filter(fm_array **out, const fm_array *x, const fm_neighbourhood *window,
                                const bool *footprint, int64_t rank, fm_dtype dtype);
/* Of n elements, rank n / 2. */
FM_API fm_status fm_median_filter(fm_array **out, const fm_array *x, const fm_neighbourhood *window,
                                  const bool *footprint, fm_dtype dtype);

#ifdef __cplusplus
}
#endif

#endif
