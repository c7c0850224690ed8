/* Plans sparse steps for a GPU and compiles their kernels, with no GPU. */
#include "rendering.h"

#include "backend/cuda/compiler.h"
#include "backend/cuda/sparse/plan.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCES = 16 };
static const int64_t HUGE_LENGTH = (int64_t)1 << 33;

static char *sources[MAX_SOURCES];
static int source_count;

static fm_step_operand operand(fm_dtype dtype, const fm_shape *shape)
{
    return (fm_step_operand){dtype, FM_MAX_ALIGNMENT, .shape = *shape};
}

/* Keeps the source of the step, which must have that text. */
static void collect(fm_sparse_variant variant, fm_step_operand *operands, const char *text)
{
    const fm_step step = {FM_STEP_SPARSE,
                          1,
                          {fm_shape_size(&operands->shape)},
                          .operand_count = 5,
                          .operands = operands,
                          .variant = (int)variant};
    fm_phased_plan plan;
    fm_cuda_plan_sparse(&plan, &step, &(fm_cuda_limits){0});
    CHECK(plan.phase_count == 1 && plan.phases[0].blocks > 0 && plan.phases[0].blocks <= INT32_MAX);
    fm_text source;
    OK(fm_text_open(&source));
    fm_cuda_render_phase(source.stream, &plan, 0);
    OK(fm_text_close(&source));
    CHECK(source_count < MAX_SOURCES && strstr(source.data, text));
    sources[source_count++] = source.data;
}

static void product(fm_dtype dtype, int64_t rows, const fm_shape *values, int64_t width,
                    const char *text)
{
    const fm_dtype index = values->dims[0] > INT32_MAX ? FM_INT64 : FM_INT32;
    const fm_step_operand dense = operand(dtype, SHAPE(rows, width));
    collect(FM_SPARSE_PRODUCT,
            (fm_step_operand[]){dense, operand(index, SHAPE(rows + 1)),
                                operand(index, SHAPE(values->dims[0])), operand(dtype, values),
                                dense},
            text);
}

static void of_two(fm_sparse_variant variant, fm_dtype dtype, fm_dtype index, const char *text)
{
    const fm_step_operand rows = operand(index, SHAPE(1001));
    const fm_step_operand items = operand(dtype, SHAPE(3000));
    const fm_step_operand out = operand(dtype, SHAPE(index == FM_INT64 ? HUGE_LENGTH : 9000));
    collect(variant, (fm_step_operand[]){out, rows, items, rows, items}, text);
}

int main(void)
{
    compile_without_cache();
    product(FM_FLOAT32, 1000, SHAPE(5000), 1, "LANES = 1,");
    of_two(FM_SPARSE_KRON_PRODUCTS, FM_COMPLEX128, FM_INT64, "ProductCursor");
    of_two(FM_SPARSE_KRONSUM_COLUMNS, FM_INT64, FM_INT64, "SumCursor");
    of_two(FM_SPARSE_MERGE, FM_INT64, FM_INT64, "merge");
    product(FM_INT64, 1000, SHAPE(5000, 3, 1 << 21), 1, "Count = uint64_t");
    product(FM_COMPLEX128, HUGE_LENGTH / 512, SHAPE(HUGE_LENGTH), 1, "LANES = 32,");
    product(FM_FLOAT32, 1000, SHAPE(5000), 400, "COLUMNS = 4,");
    of_two(FM_SPARSE_KRONSUM_VALUES, FM_COMPLEX64, FM_INT32, "SumCursor");

    /* These kernels have no code for one architecture, so each takes half of them. */
    fm_cubin cubins[MAX_SOURCES] = {0};
    const int half = source_count / 2;
    load_nvrtc(oldest_architecture());
    OK(fm_cuda_compile_all(cubins, (const char *const *)sources, half, oldest_architecture()));
    OK(fm_cuda_compile_all(cubins + half, (const char *const *)sources + half, source_count - half,
                           90));
    for (int i = 0; i < source_count; i++) {
        CHECK(memcmp(cubins[i].data, "\177ELF", 4) == 0);
        free(cubins[i].data);
        free(sources[i]);
    }
    return 0;
}
