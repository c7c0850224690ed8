/* fusemat/ndimage.h: results in every instruction set, and refusals. */
#include "check.h"

#include "backend/cpu/loops.h"

#include <fusemat/ndimage.h>
#include <math.h>
#include <stdlib.h>

static fm_neighbourhood square(int64_t size, fm_pad_mode mode)
{
    return (fm_neighbourhood){2, {{0, mode, size, 0}, {1, mode, size, 0}}, fm_int(0)};
}

static void small_results(void)
{
    const fm_array *x = VECTOR(FM_INT16, 4, -8, 1, 7, 3);
    fm_neighbourhood line = {1, {{-1, FM_PAD_CONSTANT, 3, 0}}, fm_int(9)};
    fm_array *out = NULL;
    OK(fm_uniform_filter(&out, x, &line, FM_DTYPE_AUTO));
    HOLDS(keep(out), 1, -1, 0, 3, 6);
    OK(fm_separable_filter(&out, x, &line, (double[]){1, 0, 10}, FM_DTYPE_AUTO));
    HOLDS(out, -71, 14, 62, 31, 97);
    OK(fm_median_filter(&out, x, &line, NULL, FM_DTYPE_AUTO));
    HOLDS(out, 4, 1, 1, 3, 7);
    line.along[0].origin = 1;
    OK(fm_rank_filter(&out, x, &line, (bool[]){true, false, true}, -1, FM_DTYPE_AUTO));
    HOLDS(out, 9, 9, 4, 7, 3);

    fm_array *edges = NULL;
    OK(fm_sobel(&edges, counting(SHAPE(2, 3), FM_UINT8), -1,
                (fm_pad_mode[]){FM_PAD_EDGE, FM_PAD_WRAP}, fm_int(0), FM_FLOAT32));
    HOLDS(keep(edges), -4, 8, -4, -4, 8, -4);
}

/* Away from its edges, a plane is its own mean and median, and its slope is its derivative. */
static void planes(void)
{
    enum { ROWS = 45, COLUMNS = 131, MIDDLE = ROWS / 2 * COLUMNS + COLUMNS / 2 };
    const fm_dtype dtypes[] = {FM_UINT16, FM_FLOAT32, FM_INT64};
    const int64_t sizes[] = {3, 11, 41};
    for (int i = 0; i < COUNT_OF(dtypes) * COUNT_OF(sizes); i++) {
        const fm_array *x = counting(SHAPE(ROWS, COLUMNS), dtypes[i / COUNT_OF(sizes)]);
        const fm_neighbourhood window = square(sizes[i % COUNT_OF(sizes)], (fm_pad_mode)(i % 5));
        fm_array *out[3] = {0};
        OK(fm_uniform_filter(&out[0], x, &window, FM_DTYPE_AUTO));
        OK(fm_median_filter(&out[1], x, &window, NULL, FM_DTYPE_AUTO));
        OK(fm_gaussian_filter(&out[2], x, &window, (double[]){1, 2}, NULL, FM_FLOAT64));
        for (int j = 0; j < COUNT_OF(out); j++)
            CHECK(fabs(element(keep(out[j]), MIDDLE) - MIDDLE) < 1e-3);
        release_all();
    }
    const fm_neighbourhood window = square(21, FM_PAD_REFLECT);
    fm_array *slope = NULL;
    OK(fm_gaussian_filter(&slope, counting(SHAPE(ROWS, COLUMNS), FM_FLOAT64), &window,
                          (double[]){1.5, 1.5}, (int[]){1, 0}, FM_DTYPE_AUTO));
    CHECK(fabs(element(keep(slope), MIDDLE) - COLUMNS) < 1e-6);
}

static void refusals(void)
{
    const fm_array *x = counting(SHAPE(4, 5), FM_FLOAT32);
    const fm_array *z = counting(SHAPE(4, 5), FM_COMPLEX64);
    const fm_dtype same = FM_DTYPE_AUTO;
    fm_neighbourhood window = square(3, FM_PAD_EDGE);
    fm_array *out = NULL;
    REFUSED(fm_uniform_filter(NULL, x, &window, same), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_uniform_filter(&out, NULL, &window, same), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_median_filter(&out, x, NULL, NULL, same), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_separable_filter(&out, x, &window, NULL, same), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_gaussian_filter(&out, x, &window, NULL, NULL, same), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_sobel(&out, x, 0, NULL, fm_int(0), same), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_gaussian_weights(NULL, 3, 1, 0), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_gaussian_weights((double[4]){0}, 4, 1, 0), FM_ERROR_ARGUMENT, "odd");
    REFUSED(fm_gaussian_filter(&out, x, &window, (double[]){1, NAN}, NULL, same), FM_ERROR_ARGUMENT,
            "sigma");
    REFUSED(fm_uniform_filter(&out, z, &window, FM_FLOAT32), FM_ERROR_DTYPE, "complex64");
    REFUSED(fm_median_filter(&out, z, &window, NULL, same), FM_ERROR_DTYPE, "complex64");
    REFUSED(fm_rank_filter(&out, x, &window, NULL, 9, same), FM_ERROR_ARGUMENT, "rank 9");
    REFUSED(fm_median_filter(&out, x, &window, (bool[9]){0}, same), FM_ERROR_ARGUMENT,
            "0 elements");
    window.along[1].mode = FM_PAD_WRAP;
    REFUSED(fm_median_filter(&out, x, &window, NULL, same), FM_ERROR_ARGUMENT, "same mode");
    window.along[1].axis = -2;
    REFUSED(fm_uniform_filter(&out, x, &window, same), FM_ERROR_AXIS, "repeated");
    window.along[1].origin = 2;
    REFUSED(fm_uniform_filter(&out, x, &window, same), FM_ERROR_ARGUMENT, "origin 2");
    window = square(FM_MAX_FILTER_SIZE + 1, FM_PAD_EDGE);
    REFUSED(fm_uniform_filter(&out, x, &window, same), FM_ERROR_ARGUMENT, "size");
    window.count = FM_MAX_DIMS + 1;
    REFUSED(fm_uniform_filter(&out, x, &window, same), FM_ERROR_AXIS, "9 axes");
    CHECK(!out);
}

int main(void)
{
    find_libraries();
    RUN(small_results);
    RUN(refusals);
    RUN(planes);
#ifdef __x86_64__
    const fm_cpu_loop_set *const sets[] = {&fm_cpu_baseline_loops, &fm_cpu_avx2_loops};
    for (int i = 0; i < COUNT_OF(sets) && fm_cpu_switch_loops(sets[i]); i++)
        RUN(planes);
#endif
    return 0;
}
