/* Passes of dense factors in each instruction set, on integers small enough to be exact. */
#include "check.h"

#include "backend/cpu/loops.h"
#include "ops/kronecker/dense_factors.h"

#include <complex.h>
#include <stdlib.h>

typedef double complex number;

enum { FACTORS = 2 };

static number value_at(int64_t place, bool is_complex)
{
    return (double)(place * place % 7 - 3) + (is_complex ? (double)(place % 5 - 2) * I : 0);
}

static fm_array *filled(const fm_shape *shape, fm_dtype dtype)
{
    const bool is_complex = dtype == FM_COMPLEX64 || dtype == FM_COMPLEX128;
    int64_t size = 1;
    for (int i = 0; i < shape->ndim; i++)
        size *= shape->dims[i];
    number *values = malloc((size_t)size * sizeof *values);
    CHECK(values);
    for (int64_t i = 0; i < size; i++)
        ((double *)values)[i] = creal(value_at(i, false));
    for (int64_t i = 0; i < size && is_complex; i++)
        values[i] = value_at(i, true);
    fm_array *wide;
    fm_array *made;
    OK(fm_from_host(&wide, values, shape, is_complex ? FM_COMPLEX128 : FM_FLOAT64, FM_ROW_MAJOR,
                    NULL));
    free(values);
    OK(fm_copy(&made, keep(wide), dtype, FM_ROW_MAJOR));
    return keep(made);
}

/* kron(a, b) along the middle axis of x, where a is m by n and b is p by q. */
static void check_pair(fm_dtype dtype, int64_t before, const int64_t *sides, int64_t after)
{
    const int64_t m = sides[0], n = sides[1], p = sides[2], q = sides[3]; /* NOLINT */
    const bool is_complex = dtype == FM_COMPLEX64 || dtype == FM_COMPLEX128;
    const fm_array *matrices[FACTORS] = {filled(SHAPE(m, n), dtype), filled(SHAPE(p, q), dtype)};
    fm_dense_factors *factors;
    OK(fm_dense_factors_new(&factors, matrices, FACTORS, dtype));
    fm_array *result;
    OK(fm_dense_factors_apply(&result, factors, NULL, filled(SHAPE(before, n * q, after), dtype), 1,
                              false));
    fm_dense_factors_free(factors); /* while the work is queued */
    OK(fm_copy(&result, keep(result), FM_COMPLEX128, FM_ROW_MAJOR));
    number *got = malloc((size_t)(before * m * p * after) * sizeof *got);
    CHECK(got);
    OK(fm_read(got, keep(result), FM_ROW_MAJOR));
    for (int64_t place = 0; place < before * m * p * after; place++) {
        const int64_t i = place / after % (m * p);
        const int64_t first = place / after / (m * p) * n * q * after + place % after;
        number sum = 0;
        for (int64_t j = 0; j < n * q; j++)
            sum += value_at(i / p * n + j / q, is_complex) *
                   value_at(i % p * q + j % q, is_complex) *
                   value_at(first + j * after, is_complex);
        CHECK(got[place] == sum);
    }
    free(got);
    release_all();
}

/* Between them they have rows of each width of vector, and blocks of each height. */
static void pairs(void)
{
    for (fm_dtype dtype = FM_FLOAT32; dtype <= FM_COMPLEX128; dtype++) {
        for (int64_t width = 1; width < 64; width += width / 2 + 1)
            check_pair(dtype, 3, (int64_t[]){13, 3, width, 4}, 1);
        check_pair(dtype, 2, (int64_t[]){2, 5, 7, 2}, 3);
        check_pair(dtype, 2, (int64_t[]){3, 4, 5, 3}, 301);
    }
}

int main(void)
{
    find_libraries();
    RUN(pairs);
#ifdef __x86_64__
    if (fm_cpu_switch_loops(&fm_cpu_avx2_loops))
        RUN(pairs);
#endif
    CHECK(fm_cpu_switch_loops(&fm_cpu_baseline_loops));
    RUN(pairs);
    return 0;
}
