/* Plans steps of sparse factors for a GPU and compiles their kernels, with no GPU. */
#include "check.h"

#include "backend/cuda/compiler.h"
#include "backend/cuda/sparse_factors/plan.h"
#include "core/settings.h"
#include "core/text.h"

#include <stdlib.h>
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

    fm_text source;
    fm_cubin cubin = {0};
    OK(fm_text_open(&source));
    fm_cuda_render_phase(source.stream, &plan, 0);
    OK(fm_text_close(&source));
    OK(fm_cuda_load_nvrtc(FM_NEWEST_CUDA, architecture));
    OK(fm_cuda_compile_all(&cubin, (const char *[]){source.data}, 1, architecture));
    CHECK(cubin.data);
    free(cubin.data);
    free(source.data);
}

int main(void)
{
    find_libraries();
    OK(fm_settings_load());
    free(fm_settings.cache_folder);
    fm_settings.cache_folder = NULL;
    compile(FM_FLOAT32, SHAPE(1, 4096, 4096, 1), 90, "FACTORS = 2, FACTORS_OF_LINES = 1");
    compile(FM_FLOAT64, SHAPE(1, 100000, 100000, 1), 75, "Offset = uint64_t");
    compile(FM_COMPLEX64, SHAPE(3, 8, 8, 8, 8, 8, 8, 2), 75, "FACTORS = 6");
    compile(FM_COMPLEX128, SHAPE(1, 5, 1), 90, "LINES = 1, COLUMNS = 1");
    return 0;
}
