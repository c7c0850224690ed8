/* What the files of this folder share. */
#ifndef GATEWAY_LINALG_MATRICES_H
#define GATEWAY_LINALG_MATRICES_H

#include "gateway.h"

#include "fusemat/linalg.h"
#include "shapes/shapes.h"

/* ---- Arguments (matrices.c) ---- */

/* As arithmetic_dtype, but it refuses integers, as Octave's matrix operators do. */
fm_dtype operator_dtype(const value *a, const value *b);
/* Octave's operators take the pages of an array as more columns. */
value pages_as_columns(value v);
const fm_array *operator_matrix(const value *v, fm_dtype dtype);

/* A 2-D array in its floating dtype. To the last, as in Octave, any empty one is []. */
const fm_array *value_matrix(const value *v);
const fm_array *to_matrix(const mxArray *argument);
const fm_array *to_square_matrix(const mxArray *argument);

/* ---- Small steps (matrices.c) ---- */

int64_t row_count(const fm_array *x);
int64_t column_count(const fm_array *x);
double epsilon_of(const fm_array *x);
const fm_array *filled_matrix(int64_t rows, int64_t columns, double number, fm_dtype dtype);
const fm_array *diagonal_matrix(const fm_array *diagonal, int64_t rows, int64_t columns);
/* A view of the first rows of some columns. */
const fm_array *block_of(const fm_array *x, int64_t rows, int64_t first_column, int64_t columns);
const fm_array *adjoint_of(const fm_array *x);

/* These wait. The first reads a real array of one element. */
double number_in(const fm_array *x);
bool is_hermitian(const fm_array *x);
/* False for FM_ERROR_LINALG. Any other failure is refused. */
bool has_succeeded(fm_status status);
/* For the eigenvalues or singular values of x. The second is false if x has NaN or Inf. */
void check_converged(fm_status status, const fm_array *x);
bool has_converged(fm_status status, const fm_array *x);

/* ---- Products (products.c) and inverses (systems.c) ---- */

/* The product of each pair of pages, in column-major order. */
const fm_array *matrix_product(const fm_array *a, const fm_array *b);
/* It warns of a singular matrix, unless it has a place for the rcond. */
const fm_array *inverse_of(const fm_array *x, double *reciprocal_condition);

#endif
