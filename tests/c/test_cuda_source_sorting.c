/* Plans sorting steps for a GPU and compiles their kernels, with no GPU. */
#include "rendering.h"

#include "backend/cuda/compiler.h"
#include "backend/cuda/sorting/plan.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

enum { MULTIPROCESSORS = 132, MAX_SOURCES = 32 };
static const int64_t HUGE_LENGTH = (int64_t)1 << 33;

static char *sources[MAX_SOURCES];
static int source_count;

/* Keeps the source of each phase, of which the last must be that function. */
static fm_phased_plan collect(fm_sorting_variant variant, fm_step_operand *operands, int count,
                              const char *last_phase)
{
    const fm_step step = {FM_STEP_SORTING, .operand_count = count, .operands = operands,
                          .variant = (int)variant, .axes = 1};
    fm_phased_plan plan;
    fm_cuda_plan_sorting(&plan, &step, &(fm_cuda_limits){.multiprocessors = MULTIPROCESSORS});
    CHECK(strcmp(plan.phases[plan.phase_count - 1].function, last_phase) == 0);
    for (int i = 0; i < plan.phase_count; i++) {
        fm_text source;
        OK(fm_text_open(&source));
        fm_cuda_render_phase(source.stream, &plan, i);
        OK(fm_text_close(&source));
        CHECK(source_count < MAX_SOURCES);
        sources[source_count++] = source.data;
        CHECK(plan.phases[i].blocks > 0 && plan.phases[i].blocks <= INT32_MAX);
    }
    return plan;
}

static fm_step_operand operand(fm_dtype dtype, int64_t lines, int64_t length)
{
    return (fm_step_operand){dtype, .shape = {2, {lines, length}}};
}

static fm_phased_plan sort(fm_sorting_variant variant, fm_step_operand x, const char *last_phase)
{
    return collect(variant, (fm_step_operand[]){x, x}, 2, last_phase);
}

/* The cases with the most shared memory are among these. */
static void sorts(void)
{
    CHECK(sort(FM_SORT_ASCENDING, operand(FM_BOOL, 1000, 3), "sort_tiles").workspace_bytes == 0);
    sort(FM_ARGSORT_DESCENDING, operand(FM_FLOAT64, 10, 10000), "merge_tiles");
    sort(FM_ARGSORT_ASCENDING, operand(FM_COMPLEX128, 1, HUGE_LENGTH), "merge_tiles");
    sort(FM_ARGSORT_ASCENDING, operand(FM_FLOAT32, 5000, 100000), "distribute");
    const fm_phased_plan huge =
        sort(FM_ARGSORT_ASCENDING, operand(FM_INT64, 1, HUGE_LENGTH), "distribute");
    CHECK(huge.workspace_bytes / HUGE_LENGTH == 3 * sizeof(int64_t));
}

static void searches_and_histograms(void)
{
    const fm_step_operand counts = operand(FM_INT64, 1, 100);
    const fm_step_operand reals = operand(FM_FLOAT64, 1, 100000);
    const fm_step_operand bytes = operand(FM_UINT8, 1, 100000);
    const fm_step_operand complexes = operand(FM_COMPLEX64, 1, 100);
    collect(FM_SEARCH_RIGHT, (fm_step_operand[]){counts, complexes, complexes}, 3, "search");
    collect(FM_BINCOUNT, (fm_step_operand[]){counts, bytes}, 2, "count_elements");
    collect(FM_HISTOGRAM, (fm_step_operand[]){reals, bytes, reals, reals}, 4, "finish_sums");
}

static void compile(char **texts, int count, int architecture)
{
    fm_cubin cubins[MAX_SOURCES] = {0};
    load_nvrtc(architecture);
    OK(fm_cuda_compile_all(cubins, (const char *const *)texts, count, architecture));
    for (int i = 0; i < count; i++) {
        CHECK(memcmp(cubins[i].data, "\177ELF", 4) == 0);
        free(cubins[i].data);
        free(texts[i]);
    }
}

int main(void)
{
    compile_without_cache();
    sorts();
    searches_and_histograms();
    /* These kernels have no code for one architecture, so each takes half of them. */
    compile(sources, source_count / 2, oldest_architecture());
    compile(sources + source_count / 2, source_count - source_count / 2, 90);
    return 0;
}
