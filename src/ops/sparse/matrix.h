/* What an fm_sparse is made of, for the families that compute with one. */
#ifndef FM_OPS_SPARSE_MATRIX_H
#define FM_OPS_SPARSE_MATRIX_H

#include "fusemat/sparse.h"
#include "ops/recipe.h"
#include "ops/sparse/pattern.h"

struct fm_sparse {
    fm_pattern *pattern; /* of blocks, in BSR */
    fm_array *values;    /* row-major and dense */
};

static inline bool fm_is_bsr(const fm_sparse *a)
{
    return a->values->view.shape.ndim == 3;
}

/* A block's rows for axis 0, and its columns for axis 1. */
static inline int64_t fm_block_side(const fm_sparse *a, int axis)
{
    return fm_is_bsr(a) ? a->values->view.shape.dims[1 + axis] : 1;
}

static inline fm_dtype fm_sparse_common_dtype(const fm_sparse *a, const fm_sparse *b)
{
    return fm_promote(fm_array_dtype(a->values), fm_array_dtype(b->values));
}

/* These three give a handle that may share the values of `a`, and so is not for a user. Its arrays
 * are made->pattern->indptr, made->pattern->indices and made->values. Only to sum duplicates do
 * they wait. */
fm_status fm_sparse_as_csr(fm_sparse **made, const fm_sparse *a);
fm_status fm_sparse_as_canonical(fm_sparse **made, const fm_sparse *a);
fm_status fm_sparse_as_canonical_csr(fm_sparse **made, const fm_sparse *a);

/* These take their own handles to the pattern and the values. */
fm_status fm_sparse_new(fm_sparse **made, fm_pattern *pattern, const fm_array *values);
/* End a recipe with a matrix of a pattern, or of a draft as for fm_pattern_new. */
fm_status fm_step_end_on(fm_recipe *r, fm_sparse **made, fm_pattern *pattern, fm_operand values);
fm_status fm_step_end_as(fm_recipe *r, fm_sparse **made, const fm_pattern *draft,
                         fm_operand values);
/* CSR with no entries. */
static inline fm_status fm_sparse_empty(fm_sparse **made, fm_shape shape, fm_dtype dtype,
                                        fm_device *device)
{
    return fm_sparse_eye(made, shape.dims[0], shape.dims[1], shape.dims[1], dtype, device);
}
/* fm_sparse_eliminate_zeros for a draft, whose indices are only read where the values are not 0. */
fm_status fm_sparse_pruned(fm_sparse **made, const fm_pattern *draft, const fm_array *values);

/* Checks that there is a place for a result, and a first array. `checks` can then accept more
 * arrays. */
fm_status fm_check_sparse_call(fm_call *checks, const char *name, bool has_place,
                               const fm_array *x);
/* Checks that place, and two matrices on one device, which may be the same. */
fm_status fm_check_matrices(const char *name, bool has_place, const fm_sparse *a,
                            const fm_sparse *b);
fm_status fm_check_sides(const char *name, int64_t rows, int64_t columns);
fm_status fm_check_blocks(const char *name, int64_t rows, int64_t columns, int64_t block_rows,
                          int64_t block_columns);

/* As Python prints its shape. */
static inline fm_shape_string fm_sides_text(int64_t rows, int64_t columns)
{
    return fm_shape_text(&(fm_shape){2, {rows, columns}});
}

static inline fm_shape_string fm_sparse_shape_text(const fm_sparse *a)
{
    const fm_shape shape = fm_sparse_shape(a);
    return fm_shape_text(&shape);
}

#endif
