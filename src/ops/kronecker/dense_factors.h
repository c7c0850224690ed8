/* Multiplies by a Kronecker product of dense matrices and identities, without forming it.
 *
 * One axis of an array is read as several, in row-major order, and each of those is multiplied by
 * its own matrix or left alone. A set of factors is a copy, and never changes, so any thread may
 * use it. Nothing here checks its arguments, and callers add their name to its errors. */
#ifndef FM_OPS_KRONECKER_DENSE_FACTORS_H
#define FM_OPS_KRONECKER_DENSE_FACTORS_H

#include "fusemat/kronecker.h"

enum { FM_MAX_DENSE_FACTORS = FM_MAX_KRONECKER_FACTORS };

typedef struct fm_dense_factors fm_dense_factors;

/* Takes up to FM_MAX_DENSE_FACTORS matrices of any layout, on one device, with NULL for each axis
 * that is left alone. One at least is not NULL, and all convert to `dtype`, which is real or
 * complex. */
fm_status fm_dense_factors_new(fm_dense_factors **made, const fm_array *const *matrices, int count,
                               fm_dtype dtype);
/* NULL is allowed. Work that is queued keeps what it needs. */
void fm_dense_factors_free(fm_dense_factors *factors);

/* Multiplies each vector along `axis` of x, which counts from 0, by the product or its transpose:
 * so K @ x is along the first axis of a matrix, and x @ K along the last, transposed.
 *
 * `extents` has an entry for each factor, but only those of the axes that are left alone are read.
 * x may have any layout, and may be empty. The result is a new array with its axes ordered in
 * memory as those of x are, whose dtype is the promotion of both. */
fm_status fm_dense_factors_apply(fm_array **made, const fm_dense_factors *factors,
                                 const int64_t *extents, const fm_array *x, int axis,
                                 bool is_transposed);

#endif
