/* Plans steps of sparse factors for a GPU and compiles their kernels, with no GPU. */
#include "rendering.h"

#include "backend/cuda/sparse_factors/plan.h"

#include <string.h>

/* Every axis but the first and the last has a factor. */
static void compile(fm_dtype dtype, const fm_shape *shape, int architecture, const char *expected)
{
    const fm_step_operand grid = {dtype, .shape = *shape};
    const fm_step_operand table = {dtype, .shape = {1, {100}}};
    const fm_step step = {FM_STEP_SPARSE_FACTORS, .operand_count = 4,
                          .operands = (fm_step_operand[]){grid, grid, table, table},
                          .axes = (1 << (shape->ndim - 1)) - 2};
    fm_phased_plan plan;
    fm_cuda_plan_sparse_factors(&plan, &step, &(fm_cuda_limits){.multiprocessors = 132});
    CHECK(strstr(plan.definitions, expected) && plan.phases[0].blocks <= INT32_MAX);
    compile_first_phase(&plan, architecture);
}

int main(void)
{
    compile_without_cache();
    compile(FM_FLOAT32, SHAPE(1, 4096, 4096, 1), 90, "FACTORS = 2, FACTORS_OF_LINES = 1");
    compile(FM_FLOAT64, SHAPE(1, 100000, 100000, 1), oldest_architecture(), "Offset = uint64_t");
    compile(FM_COMPLEX64, SHAPE(3, 8, 8, 8, 8, 8, 8, 2), oldest_architecture(), "FACTORS = 6");
    compile(FM_COMPLEX128, SHAPE(1, 5, 1), 90, "LINES = 1, COLUMNS = 1");
    return 0;
}
