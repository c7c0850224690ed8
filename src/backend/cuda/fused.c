/* The grid and the arguments of a fused step's kernel, as kernels/access.cuh declares them. */
#include "backend/cuda/launch.h"
#include "backend/cuda/render.h"
#include "backend/cuda/walk.h"

#include <limits.h>

/* A split costs about 2 us on an H100: as long as this many rounds of a sweep. */
enum { ROUNDS_WORTH_A_SPLIT = 3 };
enum { LEAST_WAVES = 3, LEAST_ROUNDS_IN_WAVES = 8 };

static const char *render(FILE *source, const fm_step *step)
{
    fputs("#include \"values.cuh\"\n", source);
    fm_cuda_write_step(source, step, 0);
    fputs("#include \"lone.cu\"\n", source);
    return "fm_fused";
}

static int64_t sweep_rounds(const fm_cuda_walk *walk)
{
    const int64_t items_each = walk->run_axis < 0 ? walk->unroll : 1;
    return fm_divide_up(walk->reduced_items, items_each * (walk->threads / walk->team_items));
}

/* A sweep goes forwards if it looks for the first of a tie, or may stop early. */
static int64_t mirror(const fm_cuda_launch *launch, const fm_step *step, const fm_cuda_walk *walk)
{
    if (!launch->is_backwards || walk->settles)
        return 0;
    if (walk->kind != FM_WALK_SWEEP)
        return launch->blocks[0] - 1;
    for (int i = 0; i < step->node_count; i++) {
        if (step->nodes[i].kind == FM_NODE_ARG_REDUCE)
            return 0;
    }
    return sweep_rounds(walk) - 1;
}

/* The blocks should fill the GPU once, or so often that the last wave's gaps matter little. */
static int64_t count_splits(const fm_cuda_walk *walk, int64_t blocks, int resident_blocks)
{
    const int64_t rounds = sweep_rounds(walk);
    int64_t splits = resident_blocks / blocks;
    if (splits < 2) {
        splits = fm_divide_up((int64_t)LEAST_WAVES * resident_blocks, blocks);
        splits = splits * LEAST_ROUNDS_IN_WAVES < rounds ? splits : rounds / LEAST_ROUNDS_IN_WAVES;
    }
    if (splits < 2 || rounds <= ROUNDS_WORTH_A_SPLIT || blocks * splits > FM_CUDA_TICKETS)
        return 1;
    return fm_divide_up(rounds, fm_divide_up(rounds, splits));
}

static void size_grid(fm_cuda_launch *launch, const fm_step *step, const fm_cuda_walk *walk,
                      int resident_blocks)
{
    const int totals_bytes = fm_cuda_item_totals_bytes(step, walk);
    launch->threads = walk->threads;
    launch->shared_bytes = walk->reducers == 1 ? 0 : walk->threads * totals_bytes;
    if (walk->kind != FM_WALK_SWEEP) {
        const int per_block =
            walk->tile_axis >= 0 ? 1 : walk->threads / walk->reducers * walk->kept_unroll;
        launch->blocks[0] = fm_divide_up(walk->kept_items, per_block);
        return;
    }
    launch->blocks[0] = fm_divide_up(walk->kept_items, walk->team_items);
    launch->blocks[1] = count_splits(walk, launch->blocks[0], resident_blocks);
    if (launch->blocks[1] > 1)
        launch->workspace_bytes =
            2 * launch->blocks[0] * launch->blocks[1] * walk->team_items * totals_bytes;
}

/* Granlund and Montgomery's division by a multiplication, for dividends below 2^31. */
int64_t fm_cuda_divider(int64_t divisor)
{
    if (divisor > INT_MAX)
        return 0;
    int shift = 0;
    while ((int64_t)1 << shift < divisor)
        shift++;
    const uint64_t magic =
        ((uint64_t)(((int64_t)1 << shift) - divisor) << 32) / (uint64_t)divisor + 1;
    return (int64_t)((uint64_t)shift << 32 | magic);
}

void fm_cuda_add_constants(fm_cuda_launch *launch, const fm_step *step)
{
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if (node->kind == FM_NODE_SCALAR) {
            const int words = fm_cuda_constant_words(node);
            launch->scalars[launch->scalar_count++] = (fm_cuda_scalar){
                (int16_t)node->source, (int16_t)launch->word_count, (int16_t)words};
            launch->word_count += words;
        } else if (node->kind == FM_NODE_GATHER) {
            fm_cuda_add_word(launch, step->operands[node->source].indexed_extent);
            fm_cuda_add_word(launch, step->operands[node->source].indexed_stride);
        } else if (node->kind == FM_NODE_INDEX) {
            launch->fixed_operands |= 1U << node->source;
            launch->words[node->source] = step->operands[node->source].start;
        }
    }
}

void fm_cuda_add_arguments(fm_cuda_launch *launch, const fm_step *step, const fm_gpu *gpu,
                           const fm_cuda_walk *walk)
{
    fm_cuda_add_word(launch, (intptr_t)gpu->tickets);
    fm_cuda_add_word(launch, walk->kept_items);
    fm_cuda_add_word(launch, walk->reduced_items);
    fm_cuda_add_word(launch, walk->team_items);
    fm_cuda_add_word(launch, launch->blocks[1]);
    fm_cuda_add_word(launch, mirror(launch, step, walk));
    for (int i = 0; i < step->rank; i++) {
        fm_cuda_add_word(launch, step->extents[walk->step_axes[i]]);
        fm_cuda_add_word(launch, walk->axis_items[i]);
        fm_cuda_add_word(launch, fm_cuda_divider(walk->axis_items[i]));
    }
    for (int operand = 0; operand < step->operand_count; operand++) {
        for (int i = 0; i < step->rank; i++)
            fm_cuda_add_word(launch, step->operands[operand].strides[walk->step_axes[i]]);
    }
    fm_cuda_add_constants(launch, step);
}

static void configure(fm_cuda_launch *launch, const fm_step *step, const fm_gpu *gpu,
                      int resident_blocks)
{
    const fm_cuda_walk walk = fm_cuda_choose_walk(step);
    size_grid(launch, step, &walk, resident_blocks);
    fm_cuda_add_arguments(launch, step, gpu, &walk);
}

const fm_cuda_template fm_cuda_fused = {render, configure};
