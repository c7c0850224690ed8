/* Kronecker products and sums of matrices, as operators that are never formed.
 *
 * An operator has its own copy of its factors, and never changes. Its dtype is their promotion, or
 * float64 if that is neither real nor complex. Every result is a new handle, as with `made`, and
 * may have any layout. */
#ifndef FUSEMAT_KRONECKER_H
#define FUSEMAT_KRONECKER_H

#include "sparse.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FM_MAX_KRONECKER_FACTORS 64

typedef struct fm_kronecker fm_kronecker;

typedef enum fm_kronecker_kind {
    FM_KRONECKER_PRODUCT, /* of A, B and C: kron(kron(A, B), C) */
    /* Of square A and B: kron(I, A) + kron(B, I), as SciPy's kronsum. And so on from the left, so
     * that the first factor acts on the axis that is fastest in row-major order. */
    FM_KRONECKER_SUM,
} fm_kronecker_kind;

/* A matrix: one of the two is NULL. A sparse identity costs a product nothing. */
typedef struct fm_kronecker_factor {
    const fm_array *dense;
    const fm_sparse *sparse;
} fm_kronecker_factor;

/* ---- Operators: the caller passes each that it receives to fm_kronecker_release ---- */

/* Takes one factor or more, all on one device. */
FM_API fm_status fm_kronecker_new(fm_kronecker **made, fm_kronecker_kind kind,
                                  const fm_kronecker_factor *factors, int count);
FM_API fm_status fm_kronecker_transpose(fm_kronecker **made, const fm_kronecker *k);
/* Accepts NULL. Queued work that uses the operator still runs. */
FM_API void fm_kronecker_release(fm_kronecker *k);

/* The shape has two dimensions, and lasts as long as the operator. */
FM_API const fm_shape *fm_kronecker_shape(const fm_kronecker *k);
FM_API fm_dtype fm_kronecker_dtype(const fm_kronecker *k);
FM_API fm_device *fm_kronecker_device(const fm_kronecker *k);
FM_API int fm_kronecker_factor_count(const fm_kronecker *k);
/* A copy of a factor, in the operator's dtype. The other of the two results is set to NULL. */
FM_API fm_status fm_kronecker_copy_factor(fm_array **dense, fm_sparse **sparse,
                                          const fm_kronecker *k, int number);

/* ---- Products: k @ x and x @ k, by the rules of fm_matmul ---- */

FM_API fm_status fm_kronecker_matmul(fm_array **made, const fm_kronecker *k, const fm_array *x);
FM_API fm_status fm_kronecker_rmatmul(fm_array **made, const fm_array *x, const fm_kronecker *k);

/* ---- Elements ---- */

/* Sums over `axes`, or over both if that is NULL. */
FM_API fm_status fm_kronecker_total(fm_array **made, const fm_kronecker *k, const fm_axes *axes);
/* The elements where column - row == offset, and their sum. */
FM_API fm_status fm_kronecker_diagonal(fm_array **made, const fm_kronecker *k, int64_t offset);
FM_API fm_status fm_kronecker_trace(fm_array **made, const fm_kronecker *k, int64_t offset);
/* The whole matrix, whose memory is allocated now. */
FM_API fm_status fm_kronecker_to_dense(fm_array **made, const fm_kronecker *k);

/* ---- As in linalg.h, by factorising dense copies of the factors ---- */

/* The operator keeps its factorisation for later calls. FM_ERROR_LINALG is for one that is
 * singular, and for a sum of factors so far from normal that no accurate solution is found. */
FM_API fm_status fm_kronecker_solve(fm_array **made, const fm_kronecker *k, const fm_array *b);
FM_API fm_status fm_kronecker_slogdet(fm_array **sign, fm_array **log_magnitude,
                                      const fm_kronecker *k);
/* Every factor must be Hermitian. The values are not sorted: they are the products, or the sums, of
 * the factors' ascending ones, and each belongs to that column of `vectors`. That is a Kronecker
 * product, and its place may be NULL. */
FM_API fm_status fm_kronecker_eigh(fm_array **values, fm_kronecker **vectors,
                                   const fm_kronecker *k);

#ifdef __cplusplus
}
#endif

#endif
