/* The ways to make a correlation other than by its own step, and the choice among them all.
 *
 * They take one that has no empty array; transforms, one that filters some axis. */
#ifndef FM_OPS_CONVOLUTION_METHODS_H
#define FM_OPS_CONVOLUTION_METHODS_H

#include "fusemat/convolution.h"
#include "ops/convolution/direct.h"
#include "ops/scope.h"
#include "ops/views.h"

/* Transforms over the filtered axes, of which the last is the fastest in memory. They count from
 * the end, since blocks add an axis in front. */
typedef struct {
    fm_axes axes;
    int64_t lengths[FM_MAX_DIMS]; /* in the order of `axes` */
    int cut_axis; /* that overlap-save cuts into blocks, counted from the start; or -1 */
    int64_t block_length, hop; /* the points of a block, and how many of them are results */
    int64_t most_blocks;       /* to take at once */
} fm_spectral_plan;

typedef struct {
    fm_convolution_method method; /* not FM_CONVOLVE_AUTO */
    bool sums_windows;            /* for FM_CONVOLVE_DIRECT: that is faster than the step */
    fm_spectral_plan plan;        /* for the others */
} fm_correlation_choice;

/* cost.c: the fastest way that `wanted` allows, from shapes, strides and dtypes alone. */
fm_correlation_choice fm_choose_correlation(const fm_correlation *c, fm_convolution_method wanted);

/* windows.c: pads x, if it must, so that the correlation reads nothing outside it. */
fm_status fm_pad_correlation(fm_scope *scope, fm_correlation *c);
/* A fused product and sum over a view of every window, which has an axis more for each that is
 * filtered. It can share one result's taps among threads. */
fm_status fm_correlate_windows(fm_scope *scope, fm_array **made, const fm_correlation *c);

/* spectral.c: x is continued by zeros, and the target is a new result. Integers are transformed in
 * float64, and rounded. */
fm_status fm_correlate_spectra(fm_scope *scope, fm_array *target, const fm_correlation *c,
                               const fm_spectral_plan *plan);
/* Whether integers would come out exact. It waits for both arrays. */
fm_status fm_spectra_are_exact(bool *are_exact, fm_scope *scope, const fm_correlation *c);

static inline int64_t fm_taps_along(const fm_correlation *c, int axis)
{
    return c->taps->view.shape.dims[axis];
}

/* x with these axes reversed. */
static inline fm_status fm_reversed(fm_array **made, const fm_array *x, unsigned axes)
{
    fm_view view = x->view;
    for (int i = 0; i < view.shape.ndim && view.size > 0; i++) {
        if (axes >> i & 1) {
            view.offset += (view.shape.dims[i] - 1) * view.strides[i];
            view.strides[i] = -view.strides[i];
        }
    }
    return fm_alias(made, x, &view);
}

/* A new array for the result, in the order of x. */
fm_status fm_new_correlation_result(fm_array **made, const fm_correlation *c);

#endif
