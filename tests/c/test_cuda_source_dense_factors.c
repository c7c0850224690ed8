/* Plans passes of dense factors for two GPUs and compiles their kernels, with no GPU. */
#include "rendering.h"

#include "backend/cuda/dense_factors/tiling.h"

#include <string.h>

static const fm_cuda_limits TURING = {75, 40, 64 << 10, 64 << 10};
static const fm_cuda_limits HOPPER = {90, 132, 227 << 10, 228 << 10};

/* Every axis but the first and the last is multiplied. False if the pass does not fit. */
static bool plan_pass(fm_phased_plan *plan, const fm_cuda_limits *limits, fm_dtype dtype,
                      const fm_shape *from, const fm_shape *to)
{
    fm_step_operand operands[] = {
        {dtype, 16, .shape = *to}, {dtype, 16, .shape = *from}, {dtype, .alignment = 16}};
    const fm_step step = {FM_STEP_DENSE_FACTORS, .operand_count = 3, .operands = operands,
                          .axes = (1 << (from->ndim - 1)) - 2};
    const fm_factor_pass pass = fm_factor_pass_of(&step);
    fm_tile tile;
    if (!fm_choose_tile(&tile, &pass, limits))
        return false;
    fm_cuda_plan_dense_factors(plan, &step, limits);
    CHECK(plan->phases[0].shared_bytes <= limits->block_shared_bytes);
    CHECK(plan->phases[0].threads > 0 && plan->phases[0].threads <= FM_TILE_MOST_THREADS);
    CHECK(strlen(plan->definitions) + 1 < sizeof plan->definitions);
    return true;
}

static void compile(const fm_cuda_limits *limits, fm_dtype dtype, const fm_shape *from,
                    const fm_shape *to)
{
    fm_phased_plan plan;
    CHECK(plan_pass(&plan, limits, dtype, from, to));
    compile_first_phase(&plan, limits->architecture);
}

/* Whatever is said to fit has a plan within the card's limits. */
static void plans_fit(const fm_cuda_limits *limits)
{
    int fitted = 0;
    for (int64_t i = 0; i < 400; i++) {
        const int64_t after = i % 3 ? 1 + i * i % 77 : 1;
        fm_phased_plan plan;
        fitted += plan_pass(&plan, limits, FM_FLOAT32 + i % 4,
                            SHAPE(1 + i * i, 1 + i * 7 % 131, 1 + i * 11 % 127, after),
                            SHAPE(1 + i * i, 1 + i * 13 % 137, 1 + i * 17 % 113, after));
    }
    CHECK(fitted > 40 && fitted < 400);
}

int main(void)
{
    compile_without_cache();
    plans_fit(&TURING);
    plans_fit(&HOPPER);
    compile(&TURING, FM_FLOAT32, SHAPE(1 << 30, 8, 16, 1), SHAPE(1 << 30, 8, 16, 1));
    compile(&TURING, FM_COMPLEX128, SHAPE(3, 5, 7, 1001), SHAPE(3, 2, 9, 1001));
    compile(&HOPPER, FM_COMPLEX64, SHAPE(1000, 3, 11, 1), SHAPE(1000, 5, 13, 1));
    compile(&HOPPER, FM_FLOAT64, SHAPE(2, 32, 1 << 30), SHAPE(2, 32, 1 << 30));
    return 0;
}
