/* What a product takes in, whose memory a result takes over, and when products are submitted early.
 */
#include "check.h"

#include "core/array.h"
#include "schedule/device.h"

#include <math.h>

/* Its square is 2, 3, 6, 11. */
static fm_array *matrix(void)
{
    return counting(SHAPE(2, 2), FM_FLOAT32);
}

static fm_array *square_of(const fm_array *a)
{
    fm_array *square = NULL;
    OK(fm_matmul(&square, a, a));
    return square;
}

static void scalings_and_a_difference_are_taken_in(void)
{
    const fm_array *a = matrix();
    fm_array *c = matrix();
    OK(map_scalar(&c, FM_OP_MULTIPLY, c, 0.5));
    fm_array *square = square_of(a);
    OK(map_scalar(&square, FM_OP_MULTIPLY, square, 2));
    OK(fm_binary(&c, FM_OP_SUBTRACT, c, square));
    fm_release(square);
    CHECK(kernels_run() == 1);
    HOLDS(c, -4, -5.5, -11, -20.5);
}

static void a_product_that_is_held_stays_apart(void)
{
    const fm_array *a = matrix();
    fm_array *c = matrix();
    fm_array *square = keep(square_of(a));
    OK(fm_binary(&c, FM_OP_ADD, c, square));
    CHECK(kernels_run() == 2);
    HOLDS(c, 2, 4, 8, 14);
    HOLDS(square, 2, 3, 6, 11);
}

static void a_sum_into_a_factor_stays_apart(void)
{
    fm_array *a = matrix();
    fm_array *square = square_of(a);
    OK(fm_binary(&a, FM_OP_ADD, a, square));
    fm_release(square);
    CHECK(kernels_run() == 2);
    HOLDS(a, 2, 4, 8, 14);
}

static void a_scaling_that_something_reads_stays_apart(void)
{
    const fm_array *a = matrix();
    fm_array *c = matrix();
    fm_array *doubled;
    OK(map_scalar(&c, FM_OP_MULTIPLY, c, 2));
    OK(fm_copy(&doubled, c, FM_DTYPE_AUTO, FM_KEEP_ORDER));
    OK(fm_gemm(c, fm_int(1), a, a, fm_int(1)));
    CHECK(kernels_run() == 2);
    HOLDS(keep(doubled), 0, 2, 4, 6);
    HOLDS(c, 2, 5, 10, 17);
}

/* A BLAS given a beta of 0 would not read the target, and would lose its NaN. */
static void a_scaling_by_zero_stays_apart(void)
{
    const fm_array *a = matrix();
    fm_array *c = reshaped(VECTOR(FM_FLOAT32, NAN, 1, 1, 1), SHAPE(2, 2));
    OK(map_scalar(&c, FM_OP_MULTIPLY, c, 0));
    OK(fm_gemm(c, fm_int(1), a, a, fm_int(1)));
    CHECK(kernels_run() == 2);
    CHECK(isnan(element(c, 0)) && element(c, 1) == 3);
}

static fm_array *scaled(const fm_array *x, double factor)
{
    fm_array *result = NULL;
    OK(map_scalar(&result, FM_OP_MULTIPLY, x, factor));
    return result;
}

/* It releases a and b. */
static fm_array *combine(fm_op op, fm_array *a, fm_array *b)
{
    fm_array *result = NULL;
    OK(fm_binary(&result, op, a, b));
    fm_release(a);
    fm_release(b);
    return result;
}

/* A copy with memory of its own, which the caller releases. */
static fm_array *stored(const fm_array *x)
{
    fm_array *copy;
    OK(fm_copy(&copy, x, FM_DTYPE_AUTO, FM_KEEP_ORDER));
    CHECK(kernels_run() == 1);
    return copy;
}

/* Two products that the back end's own kernel takes run as one. */
static bool pairs_squares_of(const fm_array *a)
{
    const fm_device *device = fm_array_device(a);
    const int64_t side = a->view.shape.dims[0];
    return device->backend->fuses_product &&
           device->backend->fuses_product(device->context, (fm_product_sizes){1, side, side, side});
}

/* The larger size is one at which the first product could be submitted before v has died. */
static void a_sum_takes_over_an_addend_that_dies(void)
{
    for (int64_t side = 2; side <= 512; side *= 256) {
        const fm_array *a = counting(SHAPE(side, side), FM_FLOAT32);
        fm_array *v = stored(a);
        const void *memory = fm_array_address(v);
        fm_array *sum = combine(FM_OP_ADD, scaled(v, 0.5), square_of(a));
        sum = keep(combine(FM_OP_SUBTRACT, sum, square_of(a)));
        fm_release(v);
        CHECK(kernels_run() == (pairs_squares_of(a) ? 1 : 2) && fm_array_address(sum) == memory);
        CHECK(side > 2 || element(sum, 3) == 1.5);
    }
}

static void a_large_result_overwrites_an_input_that_dies(void)
{
    const fm_array *x = counting(SHAPE(512, 512), FM_FLOAT32);
    fm_array *w = stored(x);
    const void *memory = fm_array_address(w);
    w = keep(combine(FM_OP_SUBTRACT, w, scaled(x, 3)));
    CHECK(kernels_run() == 1 && fm_array_address(w) == memory);
    CHECK(element(w, 1000) == -2000);
}

/* The kernels that have run once a product, and another of its result, are queued. */
static int64_t kernels_before_a_wait(int64_t side)
{
    const fm_array *a = counting(SHAPE(side, side), FM_FLOAT32);
    const int64_t before = fm_counter_value(FM_COUNT_KERNELS);
    keep(square_of(keep(square_of(a))));
    const int64_t early = fm_counter_value(FM_COUNT_KERNELS) - before;
    CHECK(kernels_run() == 2);
    return early;
}

static void a_large_product_is_submitted_when_the_next_arrives(void)
{
    CHECK(kernels_before_a_wait(16) == 0);
    CHECK(kernels_before_a_wait(512) == 1);
}

static void early_submission_leaves_a_scaling_for_a_later_product(void)
{
    const fm_array *a = counting(SHAPE(512, 512), FM_FLOAT32);
    fm_array *c = counting(SHAPE(512, 512), FM_FLOAT32);
    OK(map_scalar(&c, FM_OP_MULTIPLY, c, 0.5));
    keep(square_of(a));
    OK(fm_gemm(c, fm_int(1), a, a, fm_int(1)));
    CHECK(kernels_run() == 2);
}

int main(void)
{
    find_libraries();
    RUN(scalings_and_a_difference_are_taken_in);
    RUN(a_product_that_is_held_stays_apart);
    RUN(a_sum_into_a_factor_stays_apart);
    RUN(a_scaling_that_something_reads_stays_apart);
    RUN(a_scaling_by_zero_stays_apart);
    RUN(a_sum_takes_over_an_addend_that_dies);
    RUN(a_large_result_overwrites_an_input_that_dies);
    RUN(a_large_product_is_submitted_when_the_next_arrives);
    RUN(early_submission_leaves_a_scaling_for_a_later_product);
    return 0;
}
