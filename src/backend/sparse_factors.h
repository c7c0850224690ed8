/* The routine FM_DO_SPARSE_FACTORS: a sum of sparse matrices, each applied along its own axis.
 *
 *   out[i, j] = sum of A[i, p] * x[p, j] + sum of B[j, q] * x[i, q]      (for two factors)
 *
 * out and x are dense and row-major, with as many axes as each other and one real or complex dtype.
 * The axes in the bit set `axes` have a factor each, which is square unless it is the only one.
 *
 * The factors come as CSR, packed in the order of their axes into two dense vectors. The int64
 * `indices` hold the rows + 1 starts of each factor in turn, and then the column of every entry.
 * The starts count through the entries of all the factors, and `values` has the dtype of x. */
#ifndef FM_BACKEND_SPARSE_FACTORS_H
#define FM_BACKEND_SPARSE_FACTORS_H

#include "core/step.h"
#include "core/view.h"

enum {
    FM_SPARSE_FACTORS_OUT,
    FM_SPARSE_FACTORS_X,
    FM_SPARSE_FACTORS_INDICES,
    FM_SPARSE_FACTORS_VALUES,
};

typedef struct {
    int axis;
    int64_t rows, columns;
    int64_t stride;      /* along its axis, in both out and x */
    int64_t first_start; /* in the indices */
} fm_sparse_factor;

/* What a step asks for. */
typedef struct {
    fm_dtype dtype;
    int64_t size; /* of out */
    int64_t entries;
    int64_t first_column; /* in the indices */
    int count;
    fm_sparse_factor factors[FM_MAX_DIMS], last;
} fm_sparse_factors;

static inline fm_sparse_factors fm_sparse_factors_of(const fm_step *step)
{
    const fm_shape *out = &step->operands[FM_SPARSE_FACTORS_OUT].shape;
    const fm_shape *x = &step->operands[FM_SPARSE_FACTORS_X].shape;
    fm_sparse_factors all = {
        .dtype = step->operands[FM_SPARSE_FACTORS_OUT].dtype,
        .size = fm_shape_size(out),
        .entries = step->operands[FM_SPARSE_FACTORS_VALUES].shape.dims[0],
    };
    int64_t stride = all.size;
    for (int axis = 0; axis < out->ndim; axis++) {
        stride /= out->dims[axis];
        if (!(step->axes >> axis & 1))
            continue;
        all.factors[all.count++] = all.last =
            (fm_sparse_factor){axis, out->dims[axis], x->dims[axis], stride, all.first_column};
        all.first_column += out->dims[axis] + 1;
    }
    return all;
}

#endif
