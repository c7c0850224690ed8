/* The arithmetic of a separable filter: how each axis is summed, in which precision, and in which
 * order the axes go. An integer result must have SciPy's bits, and any other may be regrouped. */
#ifndef FM_OPS_NDIMAGE_PASSES_H
#define FM_OPS_NDIMAGE_PASSES_H

#include "ops/ndimage/image.h"

typedef struct {
    int axis;
    fm_line_filter filter;
    const double *weights; /* the caller's; NULL for a mean */
} fm_filter_pass;

typedef struct {
    int count;
    fm_filter_pass pass[FM_MAX_DIMS];
    fm_dtype stored; /* what each pass writes */
    fm_dtype sums;
} fm_filter_passes;

void fm_choose_passes(fm_filter_passes *passes, const fm_image *image, const double *weights);

#endif
