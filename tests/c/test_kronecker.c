/* fusemat/kronecker.h: results, ownership and refusals. */
#include "check.h"

#include <fusemat/kronecker.h>
#include <math.h>

static fm_kronecker *of_two(fm_kronecker_kind kind, const fm_array *a, const fm_array *b)
{
    fm_sparse *sparse;
    fm_kronecker *k;
    OK(fm_sparse_from_dense(&sparse, b));
    OK(fm_kronecker_new(&k, kind, (fm_kronecker_factor[]){{a, NULL}, {NULL, sparse}}, 2));
    fm_sparse_release(sparse);
    return k;
}

static fm_array *two_by_two(double a, double b, double c, double d)
{
    return reshaped(VECTOR(FM_FLOAT64, a, b, c, d), SHAPE(2, 2));
}

static void a_product(void)
{
    fm_kronecker *k = of_two(FM_KRONECKER_PRODUCT, reshaped(VECTOR(FM_INT8, 1, 2), SHAPE(1, 2)),
                             two_by_two(1, 3, 2, 4));
    CHECK(fm_kronecker_shape(k)->dims[1] == 4 && fm_kronecker_dtype(k) == FM_FLOAT64);
    CHECK(fm_kronecker_factor_count(k) == 2);
    fm_array *y;
    OK(fm_kronecker_to_dense(&y, k));
    HOLDS(keep(y), 1, 3, 2, 6, 2, 4, 4, 8);
    CHECK(fm_kronecker_device(k) == fm_array_device(y));
    OK(fm_kronecker_rmatmul(&y, VECTOR(FM_FLOAT32, 1, 10), k));
    HOLDS(keep(y), 21, 43, 42, 86);
    OK(fm_kronecker_total(&y, k, AXES(1)));
    HOLDS(keep(y), 12, 18);
    OK(fm_kronecker_diagonal(&y, k, 1));
    HOLDS(keep(y), 3, 4);
    OK(fm_kronecker_trace(&y, k, INT64_MIN));
    HOLDS(keep(y), 0);

    /* A transpose outlives its original, and queued work outlives both. */
    fm_kronecker *transpose;
    fm_kronecker *again;
    OK(fm_kronecker_transpose(&transpose, k));
    fm_kronecker_release(k);
    OK(fm_kronecker_transpose(&again, transpose));
    fm_kronecker_release(transpose);
    OK(fm_kronecker_matmul(&y, again, counting(SHAPE(4), FM_FLOAT64)));
    fm_kronecker_release(again);
    HOLDS(keep(y), 25, 36);
}

static void a_sum(void)
{
    fm_kronecker *k = of_two(FM_KRONECKER_SUM, two_by_two(2, 1, 1, 2), two_by_two(10, 0, 0, 20));
    fm_array *x;
    fm_array *sign;
    fm_sparse *sparse;
    fm_kronecker *vectors;
    OK(fm_kronecker_solve(&x, k, VECTOR(FM_FLOAT64, 1, 12, 47, 68)));
    for (int i = 0; i < 4; i++)
        CHECK(fabs(element(x, i) - i) < 1e-13);
    keep(x);
    OK(fm_kronecker_slogdet(&sign, &x, k));
    HOLDS(keep(sign), 1);
    CHECK(fabs(element(keep(x), 0) - log(11 * 13 * 21 * 23)) < 1e-13);
    OK(fm_kronecker_eigh(&x, &vectors, k));
    CHECK(fabs(element(keep(x), 1) - 13) < 1e-13);
    fm_kronecker_release(vectors);
    OK(fm_kronecker_copy_factor(&x, &sparse, k, 1));
    CHECK(!x);
    HOLDS(fm_sparse_values(sparse), 10, 20);
    fm_sparse_release(sparse);
    fm_kronecker_release(k);

    k = of_two(FM_KRONECKER_SUM, two_by_two(1, 1, 0, 1), two_by_two(1, 0, 1, 1));
    OK(fm_kronecker_solve(&x, k, VECTOR(FM_FLOAT64, 1, 2, 7, 7)));
    CHECK(fabs(element(keep(x), 3) - 3) < 1e-13);
    fm_kronecker_release(k);
}

static void refusals(void)
{
    const fm_array *ones = two_by_two(1, 1, 1, 1);
    const fm_kronecker_factor factors[] = {{ones, NULL}, {NULL, NULL}};
    fm_kronecker *k = NULL;
    fm_array *x = NULL;
    fm_sparse *sparse;
    REFUSED(fm_kronecker_new(NULL, FM_KRONECKER_SUM, factors, 1), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_kronecker_new(&k, FM_KRONECKER_SUM, NULL, 1), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_kronecker_new(&k, FM_KRONECKER_SUM, factors, -1), FM_ERROR_ARGUMENT, "not -1");
    REFUSED(fm_kronecker_new(&k, FM_KRONECKER_SUM, factors, 2), FM_ERROR_ARGUMENT, "factor 1");
    REFUSED(fm_kronecker_matmul(&x, NULL, ones), FM_ERROR_ARGUMENT, "matmul: ");
    CHECK(!k);
    fm_kronecker_release(NULL);

    k = of_two(FM_KRONECKER_PRODUCT, ones, two_by_two(1, 2, 0, 1));
    fm_kronecker *vectors = NULL;
    REFUSED(fm_kronecker_matmul(&x, k, NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_kronecker_rmatmul(&x, ones, k), FM_ERROR_SHAPE, "(2, 2) and (4, 4)");
    REFUSED(fm_kronecker_to_dense(NULL, k), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_kronecker_total(&x, k, AXES(0, -2)), FM_ERROR_AXIS, "repeated");
    REFUSED(fm_kronecker_copy_factor(&x, &sparse, k, 2), FM_ERROR_INDEX, "out of range");
    REFUSED(fm_kronecker_solve(&x, k, counting(SHAPE(4), FM_INT8)), FM_ERROR_LINALG, "Singular");
    REFUSED(fm_kronecker_slogdet(&x, NULL, k), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_kronecker_eigh(&x, &vectors, k), FM_ERROR_LINALG, "factor 1");
    CHECK(!x && !vectors);
    fm_kronecker_release(k);
}

int main(void)
{
    find_libraries();
    RUN(a_product);
    RUN(a_sum);
    RUN(refusals);
    return 0;
}
