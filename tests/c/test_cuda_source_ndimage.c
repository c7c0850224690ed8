/* Plans image filters for a GPU and compiles their kernels, with no GPU. */
#include "rendering.h"

#include "backend/cuda/compiler.h"
#include "backend/cuda/image_filter/plan.h"
#include "core/text.h"
#include "fusemat/ndimage.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCES = 16 };
/* The least shared memory of any GPU that is supported. */
static const fm_cuda_limits LIMITS = {61, 20, 48 * 1024, 96 * 1024};
static const fm_line_filter UNFILTERED = {.size = 1};

static char *sources[MAX_SOURCES];
static int source_count;

static void collect(const fm_phased_plan *plan)
{
    fm_text source;
    OK(fm_text_open(&source));
    fm_cuda_render_phase(source.stream, plan, 0);
    OK(fm_text_close(&source));
    CHECK(source_count < MAX_SOURCES);
    sources[source_count++] = source.data;
    CHECK(plan->phases[0].blocks > 0 && plan->phases[0].blocks <= INT32_MAX);
    CHECK(plan->phases[0].shared_bytes <= LIMITS.block_shared_bytes);
}

/* The step lasts until the next call. */
static fm_step *step_of(fm_dtype dtype, const fm_shape *shape, const fm_filter_settings *settings,
                        int operand_count)
{
    static fm_step_operand operands[3];
    static fm_step step;
    fm_view view;
    fm_view_dense(&view, shape, dtype, FM_ROW_MAJOR);
    operands[FM_IMAGE_X] = (fm_step_operand){dtype, FM_MAX_ALIGNMENT, .shape = *shape};
    memcpy(operands[FM_IMAGE_X].strides, view.strides, sizeof view.strides);
    operands[FM_IMAGE_OUT] = operands[FM_IMAGE_X];
    step = (fm_step){FM_STEP_IMAGE_FILTER, shape->ndim, .operand_count = operand_count,
                     .operands = operands};
    memcpy(step.extents, shape->dims, sizeof shape->dims);
    memcpy(step.settings, settings->words, sizeof step.settings);
    return &step;
}

static void separable(fm_dtype dtype, const fm_shape *shape, fm_line_filter down,
                      fm_line_filter across, const char *function)
{
    const fm_dtype sums = fm_part_dtype(dtype) == FM_FLOAT32 ? FM_FLOAT32 : FM_FLOAT64;
    const fm_filter_settings settings = {.separable = {down, across, .sums = sums}};
    fm_phased_plan plan;
    fm_cuda_plan_separable(&plan, step_of(dtype, shape, &settings, 3), &LIMITS);
    CHECK(strcmp(plan.phases[0].function, function) == 0);
    collect(&plan);
}

static fm_line_filter window(fm_sum_form form, int size)
{
    return (fm_line_filter){size, size / 2, form, FM_BOUNDARY_SYMMETRIC};
}

static void separable_filters(void)
{
    const int longest = FM_MOST_BYTES_ACROSS / FM_MOST_CHANNELS / (int)sizeof(double);
    separable(FM_FLOAT32, SHAPE(1, 100000, 100000, 1), window(FM_SUM_SYMMETRIC, 5),
              window(FM_SUM_ANTISYMMETRIC, 3), "filter_both");
    separable(FM_UINT8, SHAPE(9, 500, 500, 3), window(FM_SUM_MEAN, 4), window(FM_SUM_MEAN, 3),
              "filter_both");
    separable(FM_UINT64, SHAPE(1, 3, 500, 1), window(FM_SUM_SYMMETRIC, 101), UNFILTERED,
              "filter_down");
    separable(FM_INT32, SHAPE(1, 100000, 2, 1), window(FM_SUM_MEAN, 5000), UNFILTERED,
              "sum_chunks");
    separable(FM_COMPLEX128, SHAPE(1, 7, 9000, 2), UNFILTERED, window(FM_SUM_GENERAL, longest),
              "filter_across");
}

static void small_rank(fm_dtype dtype, const fm_shape *shape, fm_boundary boundary)
{
    const fm_small_window cross = {{3, 3, 1}, {1, 1, 0}, {0272}};
    const fm_filter_settings settings = {.ranking = {0, 2, boundary, .small = cross}};
    fm_phased_plan plan;
    OK(fm_cuda_plan_small_rank(&plan, step_of(dtype, shape, &settings, 2)));
    collect(&plan);
    free((char *)plan.preamble);
}

static int64_t large_rank_workspace(fm_dtype dtype, int capacity)
{
    const fm_filter_settings settings = {.ranking.large = {1000, capacity}};
    fm_phased_plan plan;
    fm_cuda_plan_large_rank(&plan, step_of(dtype, SHAPE(5000, 5000), &settings, 3), &LIMITS);
    collect(&plan);
    return plan.workspace_bytes;
}

static void rank_filters(void)
{
    small_rank(FM_FLOAT32, SHAPE(100, 100), FM_BOUNDARY_WRAP);
    small_rank(FM_FLOAT32, SHAPE(100000, 100000, 3), FM_BOUNDARY_CONSTANT);
    small_rank(FM_FLOAT64, SHAPE(100, 101), FM_BOUNDARY_EDGE);
    small_rank(FM_INT8, SHAPE(100, 100), FM_BOUNDARY_CONSTANT);
    CHECK(large_rank_workspace(FM_UINT8, 4096) == 0);
    CHECK(large_rank_workspace(FM_FLOAT64, 4 * FM_MAX_FILTER_SIZE) < 1 << 29);
}

int main(void)
{
    compile_without_cache();
    separable_filters();
    rank_filters();
    /* Only the networks of float32 have code for one architecture, and each gets one of them. */
    for (int i = 0; i < source_count; i++) {
        const int architecture = i % 2 ? oldest_architecture() : 90;
        fm_cubin cubin = {0};
        load_nvrtc(architecture);
        OK(fm_cuda_compile_all(&cubin, (const char *const *)&sources[i], 1, architecture));
        CHECK(memcmp(cubin.data, "\177ELF", 4) == 0);
        free(cubin.data);
        free(sources[i]);
    }
    return 0;
}
