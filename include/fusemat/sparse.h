/* Sparse matrices, in compressed rows of single entries (CSR) or of dense blocks (BSR).
 *
 * A matrix's pattern, which says where it has entries, is checked when it is made and never
 * changes. Its values have any dtype, and can be written. Entries may be out of order within a row,
 * and those that share a place add up. No matrix shares values with another, or with an argument.
 *
 * `fm_sparse **made` receives a new handle, which the caller passes to fm_sparse_release(). */
#ifndef FUSEMAT_SPARSE_H
#define FUSEMAT_SPARSE_H

#include "../fusemat.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct fm_sparse fm_sparse;

typedef enum fm_sparse_format {
    FM_SPARSE_AUTO = -1, /* where allowed */
    FM_SPARSE_CSR,
    FM_SPARSE_BSR,
} fm_sparse_format;

/* ---- Making. All but fm_sparse_eye wait for their arrays. ---- */

/* Row i has the items from indptr[i] up to indptr[i + 1] of `indices`, which are its columns, and
 * of `values`. Those are 1-D for CSR. For BSR they have the shape (count, block rows, block
 * columns), and the other two count blocks. Items after the last row's are dropped. */
FM_API fm_status fm_sparse_from_compressed(fm_sparse **made, int64_t rows, int64_t columns,
                                           const fm_array *values, const fm_array *indices,
                                           const fm_array *indptr);
/* CSR from three vectors of one length, in any order. */
FM_API fm_status fm_sparse_from_entries(fm_sparse **made, int64_t rows, int64_t columns,
                                        const fm_array *values, const fm_array *row_indices,
                                        const fm_array *column_indices);
/* CSR with the elements of a 2-D array that are not 0. */
FM_API fm_status fm_sparse_from_dense(fm_sparse **made, const fm_array *x);
/* CSR with ones where column - row == diagonal. */
FM_API fm_status fm_sparse_eye(fm_sparse **made, int64_t rows, int64_t columns, int64_t diagonal,
                               fm_dtype dtype, fm_device *device);
/* CSR with what is not 0 of diagonals[i] where column - row == offsets[i], for one or more distinct
 * offsets. A diagonal has one element, which is repeated, or is a vector that is long enough. */
FM_API fm_status fm_sparse_diags(fm_sparse **made, int64_t rows, int64_t columns,
                                 const fm_array *const *diagonals, const int64_t *offsets,
                                 int64_t count, fm_dtype dtype);

/* Accepts NULL. Queued work that uses the matrix still runs. */
FM_API void fm_sparse_release(fm_sparse *a);

/* ---- Inspecting ---- */

FM_API fm_shape fm_sparse_shape(const fm_sparse *a);
/* The matrix's own values, in a shape that fm_sparse_from_compressed takes, which tells its format,
 * its blocks, its count of entries, its dtype and its device. The handle lasts as long as `a`, and
 * is not to be released. */
FM_API fm_array *fm_sparse_values(const fm_sparse *a);
/* Read-only copies of the pattern. They are int32 if that holds the counts of rows, of columns and
 * of entries, or for BSR of blocks, and otherwise int64. */
FM_API fm_status fm_sparse_indices(fm_array **made, const fm_sparse *a);
FM_API fm_status fm_sparse_indptr(fm_array **made, const fm_sparse *a);
/* Whether each row is known to have its columns in order, and none twice. */
FM_API bool fm_sparse_is_canonical(const fm_sparse *a);

/* ---- Converting ---- */

/* The pattern of `a` with other values, which have the shape of its own and any dtype. */
FM_API fm_status fm_sparse_with_values(fm_sparse **made, const fm_sparse *a,
                                       const fm_array *values);
/* The same matrix in canonical form. Unless it has that already, this waits. */
FM_API fm_status fm_sparse_sum_duplicates(fm_sparse **made, const fm_sparse *a);
/* The same matrix without its entries, or blocks, that are 0. It waits. */
FM_API fm_status fm_sparse_eliminate_zeros(fm_sparse **made, const fm_sparse *a);
FM_API fm_status fm_sparse_to_csr(fm_sparse **made, const fm_sparse *a);
/* The sides of a block divide those of the matrix. It waits to form new blocks but for 1 by 1. */
FM_API fm_status fm_sparse_to_bsr(fm_sparse **made, const fm_sparse *a, int64_t block_rows,
                                  int64_t block_columns);
FM_API fm_status fm_sparse_to_dense(fm_array **made, const fm_sparse *a);
/* In the format of `a`. */
FM_API fm_status fm_sparse_transpose(fm_sparse **made, const fm_sparse *a);

/* ---- Arithmetic, in the common dtype ---- */

/* These have the format and the blocks of `a`, and keep no entry or block that is 0. They wait. */
FM_API fm_status fm_sparse_add(fm_sparse **made, const fm_sparse *a, const fm_sparse *b);
FM_API fm_status fm_sparse_subtract(fm_sparse **made, const fm_sparse *a, const fm_sparse *b);
/* The factor is a scalar or a 0-d array. */
FM_API fm_status fm_sparse_scale(fm_sparse **made, const fm_sparse *a, fm_operand factor);

/* a @ x and x @ a, for a vector or a matrix x. */
FM_API fm_status fm_sparse_matmul(fm_array **out, const fm_sparse *a, const fm_array *x);
FM_API fm_status fm_sparse_rmatmul(fm_array **out, const fm_array *x, const fm_sparse *a);

/* These two allocate at the call, and fail with FM_ERROR_MEMORY if the result is too large.
 *
 * The Kronecker product. If half of b or more is entries, BSR has blocks of the shape of b, and
 * FM_SPARSE_AUTO means BSR. Otherwise BSR has the blocks of b, and FM_SPARSE_AUTO means CSR. */
FM_API fm_status fm_sparse_kron(fm_sparse **made, const fm_sparse *a, const fm_sparse *b,
                                fm_sparse_format format);
/* kron(I, a) + kron(b, I) in CSR, for square a and b. That order is SciPy's. */
FM_API fm_status fm_sparse_kronsum(fm_sparse **made, const fm_sparse *a, const fm_sparse *b);

#ifdef __cplusplus
}
#endif

#endif
