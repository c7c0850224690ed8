/* The routine FM_DO_SPARSE, whose `op` is one of the variants below.
 *
 * Every operand is row-major and dense. Each variant has four inputs, which start with indices.
 * All indptrs, indices and tables of a step are int32, or all are int64, and wide enough for every
 * place in its output. Back ends trust them: they come from a checked pattern. Values are real,
 * complex or int64, and the places and columns that stand in for them may be int32 too. */
#ifndef FM_BACKEND_SPARSE_H
#define FM_BACKEND_SPARSE_H

#include "core/step.h"
#include "core/view.h"

typedef enum {
    /* Operands out, indptr, indices, values and x: out = matrix @ x. The values are 1-D or blocks,
     * and x is a vector or a matrix. Only the size of out counts, not its shape. A row is summed in
     * the values' dtype by a few threads, so long ones are cut into pieces beforehand. */
    FM_SPARSE_PRODUCT,
    /* The others have operands out, and then two for each of two matrices, outer and inner.
     *
     * An indptr and an item for each entry. For each entry of kron(outer, inner), in the order of
     * CSR, out takes the sum or the product of the two items that it comes from. */
    FM_SPARSE_KRON_SUMS,
    FM_SPARSE_KRON_PRODUCTS,
    /* A table of diagonals and an item for each entry, of canonical square matrices. For each entry
     * of kron(outer, I) + kron(I, inner), out takes the sum of its two items. A missing value is 0.
     * A missing column is that of the diagonal, and outer's are given times the order of inner. */
    FM_SPARSE_KRONSUM_COLUMNS,
    FM_SPARSE_KRONSUM_VALUES,
    /* An indptr and indices, of canonical matrices of one shape. For each entry of either, in their
     * merged order, the rows of out have its place in outer, its place in inner, and its column.
     * The count of a matrix's entries stands for no place. Of two entries that coincide the first
     * has both places, and the second neither. */
    FM_SPARSE_MERGE,
    /* A row of such places, and real or complex values or blocks. Out takes the sum, or the
     * difference, of the two at each pair of places. Only the CPU has these: a GPU's fused kernels
     * gather as fast. */
    FM_SPARSE_MERGED_SUMS,
    FM_SPARSE_MERGED_DIFFERENCES,
} fm_sparse_variant;

enum { FM_SPARSE_OUT, FM_SPARSE_INDPTR, FM_SPARSE_INDICES, FM_SPARSE_VALUES, FM_SPARSE_X };
enum { FM_SPARSE_OUTER = 1, FM_SPARSE_OUTER_ITEMS, FM_SPARSE_INNER, FM_SPARSE_INNER_ITEMS };
enum { FM_MERGED_OUTER, FM_MERGED_INNER, FM_MERGED_COLUMN, FM_MERGED_ROWS };

/* The columns of a table of diagonals, which has a row more than its matrix: the places of a row's
 * first entry, of the first that is not left of the diagonal, and of the first that is right of it;
 * and how many earlier rows have an entry on the diagonal. */
enum { FM_ROW_START, FM_ROW_DIAGONAL, FM_ROW_RIGHT, FM_ROW_DIAGONALS_BEFORE, FM_ROW_FIELDS };

static inline int64_t fm_sparse_operand_size(const fm_step *step, int operand)
{
    return fm_shape_size(&step->operands[operand].shape);
}

/* Of the matrix that has this indptr or table. */
static inline int64_t fm_sparse_operand_rows(const fm_step *step, int operand)
{
    return step->operands[operand].shape.dims[0] - 1;
}

typedef struct {
    int64_t rows, count; /* of blocks */
    int64_t block_rows, block_columns;
    int64_t width; /* the columns of x */
} fm_sparse_product;

static inline fm_sparse_product fm_sparse_product_of(const fm_step *step)
{
    const fm_shape *values = &step->operands[FM_SPARSE_VALUES].shape;
    const fm_shape *x = &step->operands[FM_SPARSE_X].shape;
    return (fm_sparse_product){
        .rows = fm_sparse_operand_rows(step, FM_SPARSE_INDPTR),
        .count = values->dims[0],
        .block_rows = values->ndim == 3 ? values->dims[1] : 1,
        .block_columns = values->ndim == 3 ? values->dims[2] : 1,
        .width = x->ndim == 2 ? x->dims[1] : 1,
    };
}

#endif
