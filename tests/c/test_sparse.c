/* fusemat/sparse.h: results, targets and refusals. */
#include "check.h"

#include <fusemat/sparse.h>

enum { MAX_MATRICES = 32 };
static fm_sparse *matrices[MAX_MATRICES];
static int matrix_count;

/* A matrix from a call less its first argument, which is kept until release_matrices. */
#define MADE(function, ...)                                                                        \
    (OK(function(&matrices[matrix_count], __VA_ARGS__)), matrices[matrix_count++])

static void release_matrices(void)
{
    while (matrix_count > 0)
        fm_sparse_release(matrices[--matrix_count]);
}

static fm_array *dense(const fm_sparse *a)
{
    fm_array *x;
    OK(fm_sparse_to_dense(&x, a));
    return keep(x);
}

/* [[1, 5], [0, 4]], out of order and with a repeat. */
static fm_sparse *untidy(void)
{
    return MADE(fm_sparse_from_compressed, 2, 2, VECTOR(FM_FLOAT32, 2, 1, 3, 4),
                VECTOR(FM_INT64, 1, 0, 1, 1), VECTOR(FM_UINT8, 0, 3, 4));
}

static void makes_and_converts(void)
{
    const fm_sparse *a = untidy();
    const fm_sparse *tidy = MADE(fm_sparse_sum_duplicates, a);
    CHECK(!fm_sparse_is_canonical(a) && fm_sparse_is_canonical(tidy));
    HOLDS(fm_sparse_values(tidy), 1, 5, 4);
    fm_array *parts[2];
    OK(fm_sparse_indices(&parts[0], tidy));
    OK(fm_sparse_indptr(&parts[1], tidy));
    HOLDS(keep(parts[0]), 0, 1, 1);
    HOLDS(keep(parts[1]), 0, 2, 3);

    const fm_sparse *blocks = MADE(fm_sparse_to_bsr, a, 2, 1);
    HOLDS(fm_sparse_values(blocks), 1, 0, 5, 4);
    const fm_sparse *expanded = MADE(fm_sparse_to_csr, blocks);
    HOLDS(fm_sparse_values(expanded), 1, 5, 0, 4);
    HOLDS(fm_sparse_values(MADE(fm_sparse_eliminate_zeros, expanded)), 1, 5, 4);
    HOLDS(dense(MADE(fm_sparse_transpose, blocks)), 1, 0, 5, 4);
    HOLDS(fm_sparse_values(MADE(fm_sparse_from_dense, dense(a))), 1, 5, 4);

    const fm_array *pair = VECTOR(FM_INT32, 1, 0);
    HOLDS(dense(MADE(fm_sparse_from_entries, 2, 2, pair, pair, pair)), 0, 0, 0, 1);
    const fm_array *diagonals[] = {VECTOR(FM_INT8, 7), VECTOR(FM_FLOAT64, 1, 2)};
    HOLDS(dense(MADE(fm_sparse_diags, 2, 3, diagonals, (int64_t[]){1, 0}, 2, FM_DTYPE_AUTO)), 1, 7,
          0, 0, 2, 7);
    release_matrices();
}

static void computes(void)
{
    const fm_sparse *a = untidy();
    const fm_sparse *eye = MADE(fm_sparse_eye, 2, 2, 0, FM_INT8, NULL);
    HOLDS(dense(MADE(fm_sparse_add, a, eye)), 2, 5, 0, 5);
    HOLDS(fm_sparse_values(MADE(fm_sparse_subtract, a, eye)), 5, 3);
    HOLDS(dense(MADE(fm_sparse_scale, a, fm_scalar_operand(fm_real(0.5)))), 0.5, 2.5, 0, 2);
    for (fm_sparse_format format = FM_SPARSE_AUTO; format <= FM_SPARSE_BSR; format++)
        HOLDS(dense(MADE(fm_sparse_kron, eye, a, format)), 1, 5, 0, 0, 0, 4, 0, 0, 0, 0, 1, 5, 0, 0,
              0, 4);
    HOLDS(dense(MADE(fm_sparse_kronsum, eye, a)), 2, 0, 5, 0, 0, 2, 0, 5, 0, 0, 5, 0, 0, 0, 0, 5);
    release_matrices();
}

static void writes_products_over_their_operands(void)
{
    const fm_sparse *a = untidy();
    fm_array *x = VECTOR(FM_FLOAT32, 1, 2);
    OK(fm_sparse_matmul(&x, a, x));
    HOLDS(x, 11, 8);
    OK(fm_sparse_rmatmul(&x, x, a));
    HOLDS(x, 11, 87);
    fm_array *strided = transposed(counting(SHAPE(2, 2), FM_FLOAT64));
    OK(fm_sparse_matmul(&strided, a, counting(SHAPE(2, 2), FM_INT8)));
    HOLDS(strided, 10, 16, 8, 12);

    const fm_sparse *long_row = MADE(fm_sparse_from_dense, counting(SHAPE(1, 3000), FM_INT32));
    fm_array *total = range_of(counting(SHAPE(3), FM_INT64), 1, 2, 1);
    OK(fm_sparse_matmul(&total, long_row, counting(SHAPE(3000), FM_INT64)));
    HOLDS(total, 2999.0 * 3000 * 5999 / 6);
    release_matrices();
}

static void refuses(void)
{
    const fm_sparse *a = untidy();
    const fm_array *one = VECTOR(FM_INT32, 1);
    fm_sparse *made = NULL;
    fm_array *x = NULL;
    fm_array *target = VECTOR(FM_INT32, 8, 9);
    REFUSED(fm_sparse_from_compressed(&made, 1, 1, one, one, VECTOR(FM_INT32, 0, 1)),
            FM_ERROR_ARGUMENT, "index 1 is out of range");
    REFUSED(fm_sparse_from_compressed(&made, 1, 1, NULL, one, one), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_sparse_from_entries(&made, 2, 2, one, one, NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_sparse_from_dense(NULL, dense(a)), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_sparse_eye(&made, 1, INT64_MAX, 0, FM_BOOL, NULL), FM_ERROR_SHAPE, "2^54");
    REFUSED(fm_sparse_eye(&made, 1, 1, 0, FM_DTYPE_COUNT, NULL), FM_ERROR_DTYPE, "eye");
    REFUSED(fm_sparse_diags(&made, 1, 1, &one, (int64_t[]){INT64_MIN}, 1, FM_DTYPE_AUTO),
            FM_ERROR_ARGUMENT, "out of bounds");
    REFUSED(fm_sparse_diags(&made, 1, 1, NULL, NULL, 1, FM_INT8), FM_ERROR_ARGUMENT, "diags");
    REFUSED(fm_sparse_to_bsr(&made, a, 0, 1), FM_ERROR_SHAPE, "do not tile");
    REFUSED(fm_sparse_with_values(&made, a, one), FM_ERROR_SHAPE, "(4,)");
    REFUSED(fm_sparse_scale(&made, a, fm_array_operand(one)), FM_ERROR_SHAPE, "scalar");
    REFUSED(fm_sparse_add(&made, a, NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_sparse_kron(&made, a, a, (fm_sparse_format)7), FM_ERROR_ARGUMENT, "format");
    REFUSED(fm_sparse_indices(&x, NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_sparse_matmul(&x, a, NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_sparse_matmul(&target, a, target), FM_ERROR_DTYPE, "matmul");
    REFUSED(fm_sparse_rmatmul(&target, target, a), FM_ERROR_DTYPE, "matmul");
    CHECK(!made && !x);
    HOLDS(target, 8, 9);
    fm_sparse_release(NULL);
    release_matrices();
}

int main(void)
{
    RUN(makes_and_converts);
    RUN(computes);
    RUN(writes_products_over_their_operands);
    RUN(refuses);
    return 0;
}
