/* Products other than fm_matmul. Each is the NumPy function of that name, in any dtype. They become
 * matrix products and fused sums, and none of them waits. */
#ifndef FUSEMAT_PRODUCTS_H
#define FUSEMAT_PRODUCTS_H

#include "../fusemat.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FM_MAX_EINSUM_OPERANDS 64

/* Sums products over pairs of axes of equal length. The result has the other axes of a, and then
 * those of b. */
FM_API fm_status fm_tensordot(fm_array **out, const fm_array *a, const fm_array *b,
                              const fm_axes *a_axes, const fm_axes *b_axes);
/* fm_tensordot over the last axis of a and, of b, the last but one (dot) or the last (inner). If
 * either is 0-d, they multiply. */
FM_API fm_status fm_dot(fm_array **out, const fm_array *a, const fm_array *b);
FM_API fm_status fm_inner(fm_array **out, const fm_array *a, const fm_array *b);

/* sum(conj(a) * b) along `axis` of each, with their other axes broadcast together. */
FM_API fm_status fm_vecdot(fm_array **out, const fm_array *a, const fm_array *b, int axis);
/* These two take the elements of each operand in row-major order, whatever its shape. */
FM_API fm_status fm_vdot(fm_array **out, const fm_array *a, const fm_array *b);
FM_API fm_status fm_outer(fm_array **out, const fm_array *a, const fm_array *b);

/* The Kronecker product: a block for each element of a, holding that element times b. The one with
 * fewer dimensions gains leading ones of length 1. */
FM_API fm_status fm_kron(fm_array **out, const fm_array *a, const fm_array *b);

/* Cross products of the vectors of 3 elements along the given axes; the others are broadcast. */
FM_API fm_status fm_cross(fm_array **out, const fm_array *a, const fm_array *b, int a_axis,
                          int b_axis, int out_axis);

/* Sums the elements whose place along axis2 is `offset` more than along axis1, as FM_REDUCE_SUM
 * does. The result has the other axes. */
FM_API fm_status fm_trace(fm_array **out, const fm_array *x, int64_t offset, int axis1, int axis2,
                          fm_dtype compute);

/* Einstein summation, with subscripts such as "ij,jk->ik" or "...ii". FM_DTYPE_AUTO computes in the
 * common dtype of the operands and of *out. A new result is a view of the operand if there is only
 * one, and nothing is summed or converted. */
FM_API fm_status fm_einsum(fm_array **out, const char *subscripts, const fm_array *const *operands,
                           int count, fm_dtype compute);

#ifdef __cplusplus
}
#endif

#endif
