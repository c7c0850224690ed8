/* One pass of the routine of backend/sparse_factors.h: some neighbouring factors, packed. */
#ifndef FM_OPS_KRONECKER_SPARSE_PASS_H
#define FM_OPS_KRONECKER_SPARSE_PASS_H

#include "ops/kronecker/operator.h"

/* The other two axes are those before and after the factors'. */
enum { FM_MAX_PASS_FACTORS = FM_MAX_DIMS - 2 };

typedef struct {
    fm_array *indices, *values; /* NULL if it is not packed */
    int count;
    int64_t rows[FM_MAX_PASS_FACTORS], columns[FM_MAX_PASS_FACTORS];
} fm_sparse_pass;

/* These fill a pass of zeros, which needs releasing even if they fail: with one CSR matrix; and
 * with all the factors of a sum, of which those that are not `in_pass` count as 0. */
void fm_sparse_pass_of_factor(fm_algebra *w, fm_sparse_pass *pass, const fm_sparse *csr);
void fm_sparse_pass_of_sum(fm_algebra *w, fm_sparse_pass *pass, const fm_kronecker *k,
                           bool (*in_pass)(const fm_factor *));
void fm_sparse_pass_release(fm_sparse_pass *pass);

/* Reads `axis` of x, which is not empty, as (any, columns..., after), and multiplies along the
 * factors' axes. The result has the promoted dtype, and its axes are ordered as those of x are. */
fm_status fm_sparse_pass_apply(fm_array **made, const fm_sparse_pass *pass, const fm_array *x,
                               int axis, int64_t after);

#endif
