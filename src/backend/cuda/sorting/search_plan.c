/* The launches of kernels/search.cu and kernels/histogram.cu. */
#include "backend/cuda/sorting/plan.h"

enum { ITEMS = 4, TILE = FM_CUDA_THREADS * ITEMS };
enum { SHARED_BYTES = 48 * 1024, COUNT_BYTES = 4, LIMBS_BYTES = 16, SUM_BYTES = 24 };
enum { HISTOGRAM_BLOCKS_PER_MULTIPROCESSOR = 8 };

void fm_cuda_plan_search(fm_phased_plan *plan, const fm_step *step)
{
    const int64_t size = fm_sorting_size(step, FM_SORTING_X);
    plan->file = "search.cu";
    plan->rounds = 1;
    plan->words[0] = size;
    plan->words[1] = fm_sorting_size(step, FM_SORTING_TABLE);
    fm_add_phase(plan, "search", fm_divide_up(size, TILE), 0);
    snprintf(plan->definitions, sizeof plan->definitions,
             "using T = %s;\nconstexpr bool TO_RIGHT = %d;\nconstexpr int ITEMS = %d;\n",
             fm_sorting_type(step->operands[FM_SORTING_X].dtype), step->variant == FM_SEARCH_RIGHT,
             ITEMS);
}

static int64_t histogram_blocks(int64_t size, int multiprocessors)
{
    const int64_t tiles = fm_divide_up(size, TILE);
    /* The second term keeps a block's counts within 32 bits. */
    const int64_t most =
        (int64_t)HISTOGRAM_BLOCKS_PER_MULTIPROCESSOR * multiprocessors + size / INT32_MAX;
    return tiles < most ? tiles : most;
}

void fm_cuda_plan_histogram(fm_phased_plan *plan, const fm_step *step, int multiprocessors)
{
    const int64_t size = fm_sorting_size(step, FM_SORTING_X);
    const int64_t bins = fm_sorting_size(step, FM_SORTING_OUT);
    const int64_t blocks = histogram_blocks(size, multiprocessors);
    const bool has_weights = fm_histogram_has_weights(step);
    const bool is_on_chip = bins * (has_weights ? LIMBS_BYTES : COUNT_BYTES) <= SHARED_BYTES;
    const int64_t bins_on_chip = is_on_chip ? bins : 0;
    plan->file = "histogram.cu";
    plan->rounds = 1;
    plan->words[0] = size;
    plan->words[1] = bins;
    plan->words[2] = __builtin_clzll((uint64_t)size) - 1; /* so that `size` limbs fit an int64 */
    if (has_weights) {
        plan->workspace_bytes = plan->zeroed_workspace_bytes = bins * SUM_BYTES;
        fm_add_phase(plan, "measure_weights", blocks, bins_on_chip * COUNT_BYTES);
        fm_add_phase(plan, "sum_weights", blocks, bins_on_chip * LIMBS_BYTES);
        fm_add_phase(plan, "finish_sums", fm_divide_up(bins, FM_CUDA_THREADS), 0);
    } else {
        plan->zeroed_out_bytes = bins * (int64_t)sizeof(int64_t);
        fm_add_phase(plan, "count_elements", blocks, bins_on_chip * COUNT_BYTES);
    }

    const bool has_edges = step->variant == FM_HISTOGRAM;
    const fm_dtype edge = has_edges ? step->operands[FM_SORTING_TABLE].dtype : FM_INT64;
    snprintf(plan->definitions, sizeof plan->definitions,
             "using T = %s;\nusing Edge = %s;\nusing Real = %s;\n"
             "constexpr bool HAS_EDGES = %d, ON_CHIP = %d;\n"
             "constexpr int INPUTS = %d, ITEMS = %d;\n",
             fm_sorting_type(step->operands[FM_SORTING_X].dtype), fm_cuda_type(edge),
             edge == FM_FLOAT32 ? "float" : "double", has_edges, is_on_chip,
             step->operand_count - 1, ITEMS);
}
