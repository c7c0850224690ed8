/* Direct correlation, for the families that filter. It checks devices and targets; the caller has
 * checked shapes and dtypes. */
#ifndef FM_OPS_CONVOLUTION_DIRECT_H
#define FM_OPS_CONVOLUTION_DIRECT_H

#include "core/formula_boundary.h"
#include "fusemat.h"

/* Along each filtered axis, result[i] = sum over q of x[i + origin + q] * taps[q], with x continued
 * by the boundary rule. Along the other axes, x and the taps are broadcast to the result. So a
 * causal filter has its taps reversed, by a view, and an origin of 1 - their count. */
typedef struct {
    const fm_array *x, *taps; /* with the result's rank, in any layout */
    unsigned axes;            /* a bit for each that is filtered */
    int64_t origins[FM_MAX_DIMS];
    fm_shape shape; /* of the result, whatever that of x */
    fm_dtype dtype; /* of the result and its sums; of no lower kind than x or the taps */
    fm_boundary boundary;
    fm_scalar fill; /* for FM_BOUNDARY_CONSTANT */
} fm_correlation;

/* It takes `out` as fusemat.h defines it. A new result has the order of x. */
fm_status fm_correlate_directly(fm_array **out, const char *name, const fm_correlation *c);
/* Makes again those results that are not finite. The target has c->dtype, which is not an integer,
 * and memory of its own. */
fm_status fm_repair_correlation(fm_array *target, const char *name, const fm_correlation *c);
/* An unwritten array for the result, in the order of x. */
fm_status fm_new_correlation_result(fm_array **made, const fm_correlation *c);

static inline bool fm_is_filtered(const fm_correlation *c, int axis)
{
    return c->axes >> axis & 1;
}

/* Whether x is continued by zeros, of either sign. */
bool fm_continues_with_zeros(const fm_correlation *c);

#endif
