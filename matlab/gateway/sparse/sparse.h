/* Sparse gpuArrays, for the operators of other families. Each is in canonical CSR, and is double,
 * complex double or logical. It may store zeros, which a download leaves out. */
#ifndef GATEWAY_SPARSE_SPARSE_H
#define GATEWAY_SPARSE_SPARSE_H

#include "gateway.h"

/* ---- Conversions (conversions.c) ---- */

bool is_sparse(const value *v);        /* on the device or on the host */
fm_dtype sparse_dtype(fm_dtype dtype); /* the nearest that a sparse matrix can have */
/* Each takes a value of either kind. */
const fm_array *as_full(const value *v);
const fm_sparse *as_sparse(const value *v);
/* Likewise, but logicals become double. */
const fm_sparse *as_numeric_sparse(const value *v);

/* ---- Arithmetic (arithmetic.c) ---- */

/* Gives a + b, a - b, a .* b or a ./ b, where one or both are sparse. It refuses any other op. */
void give_sparse_binary(fm_op op, const value *a, const value *b);
/* Gives op(a) for FM_OP_NEGATIVE, POSITIVE, CONJ, REAL, IMAG or ABS, and refuses any other. */
void give_sparse_unary(fm_op op, const value *a);
/* Gives a * b, where one or both are sparse. Their inner sides agree, or a sparse one is 1x1. */
void give_sparse_product(const value *a, const value *b);

#endif
