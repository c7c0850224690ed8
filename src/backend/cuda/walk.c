#include "backend/cuda/walk.h"

#include "backend/cuda/launch.h"

#include <stdlib.h>

enum {
    VECTOR_BYTES = 16,
    /* Nodes times lanes times unrolling. Beyond it arithmetic hides latency, and compiles drag. */
    MAX_UNROLLED_NODES = 512,
    LONGEST_RUN = 16, /* on an H100, runs of 8 take a quarter longer, and runs of 32 no less */
    SHORTEST_RUN = 4,
    MAX_ITEM_TOTALS_BYTES = 64, /* in each thread's registers, and again in shared memory */
};

/* Leaves room for a grid to overshoot without wrapping. */
static const int64_t NARROW_LIMIT = (int64_t)1 << 30;

static bool is_access(const fm_node *node)
{
    return node->kind == FM_NODE_LOAD || node->kind == FM_NODE_STORE;
}

static int lane_axis(const fm_step *step)
{
    return step->rank > 1 ? step->rank - 1 : 0;
}

static int64_t lane_stride(const fm_step *step, const fm_node *node)
{
    return step->operands[node->source].strides[lane_axis(step)];
}

static bool streams(const fm_step *step, const fm_node *node)
{
    return is_access(node) && !fm_is_result_node(node) && lane_stride(step, node) != 0;
}

static bool can_pack(const fm_step *step, const fm_node *node, int lanes)
{
    const fm_step_operand *operand = &step->operands[node->source];
    for (int i = 0; i < step->rank - 1; i++) {
        if (operand->strides[i] % lanes != 0)
            return false;
    }
    const int64_t bytes = lanes * fm_item_size(operand->dtype);
    const bool is_aligned =
        node->kind == FM_NODE_INDEX
            ? operand->start % lanes == 0
            : operand->alignment >= (bytes < VECTOR_BYTES ? bytes : VECTOR_BYTES);
    return is_aligned && lane_stride(step, node) == 1;
}

/* Lanes pay only if they pack some stream, and leave no stream of stores scattered. */
static bool lanes_pay(const fm_step *step, const fm_cuda_walk *walk)
{
    bool packs = false;
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if (!streams(step, node) || lane_stride(step, node) != 1)
            continue;
        if (can_pack(step, node, walk->lanes))
            packs = true;
        else if (node->kind == FM_NODE_STORE)
            return false;
    }
    return packs && walk->lanes <= step->extents[lane_axis(step)] &&
           walk->lanes * step->node_count <= MAX_UNROLLED_NODES &&
           (fm_cuda_lanes_are_reduced(walk) ||
            fm_cuda_item_totals_bytes(step, walk) <= MAX_ITEM_TOTALS_BYTES);
}

static void pack_operands(fm_cuda_walk *walk, const fm_step *step)
{
    walk->is_ragged = step->extents[lane_axis(step)] % walk->lanes != 0;
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if ((is_access(node) || node->kind == FM_NODE_INDEX) && can_pack(step, node, walk->lanes))
            walk->packed |= 1U << node->source;
    }
}

static void choose_lanes(fm_cuda_walk *walk, const fm_step *step)
{
    int64_t widest = 1;
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if (streams(step, node) && fm_item_size(node->dtype) > widest)
            widest = fm_item_size(node->dtype);
    }
    walk->lanes = (int)(VECTOR_BYTES / widest);
    while (walk->lanes > 1 && !lanes_pay(step, walk))
        walk->lanes /= 2;
    pack_operands(walk, step);
}

/* An axis along which some operand that is scattered across the lanes is contiguous. */
static int find_tile_axis(const fm_step *step, int lanes)
{
    if (step->reduced_axes || step->extents[lane_axis(step)] < (int64_t)lanes * FM_CUDA_TILE_WIDTH)
        return -1;
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if (!is_access(node) || llabs(lane_stride(step, node)) <= 1)
            continue;
        for (int i = 0; i < step->rank - 1; i++) {
            if (llabs(step->operands[node->source].strides[i]) == 1 &&
                step->extents[i] >= FM_CUDA_TILE_WIDTH)
                return i;
        }
    }
    return -1;
}

static bool streams_stay(const fm_step *step, int axis)
{
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if (streams(step, node) && step->operands[node->source].strides[axis] != 0)
            return false;
    }
    return true;
}

/* The longest reduced axis along which the streams stay where they are, as in an outer product. */
static int find_run_axis(const fm_step *step, const fm_cuda_walk *walk)
{
    int found = -1;
    int64_t longest = SHORTEST_RUN - 1;
    for (int i = walk->kept_rank; i < step->rank; i++) {
        const int axis = walk->step_axes[i];
        if (i != walk->lane_axis && step->extents[axis] > longest && streams_stay(step, axis)) {
            found = i;
            longest = step->extents[axis];
        }
    }
    return found;
}

static bool needs_wide_offsets(const fm_step *step)
{
    for (int operand = 0; operand < step->operand_count; operand++) {
        int64_t reach = 0;
        for (int i = 0; i < step->rank; i++)
            reach += llabs(step->operands[operand].strides[i]) * (step->extents[i] - 1);
        if (reach >= NARROW_LIMIT)
            return true;
    }
    return fm_step_size(step) >= NARROW_LIMIT;
}

static bool can_settle(const fm_step *step)
{
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        const bool tests_truth = node->op == FM_OP_LOGICAL_AND || node->op == FM_OP_LOGICAL_OR;
        if (fm_node_reduces(node) ? !tests_truth
                                  : node->kind == FM_NODE_STORE && !fm_is_result_node(node))
            return false;
    }
    return true;
}

static char find_word_fold(const fm_step *step, const fm_cuda_walk *walk)
{
    const fm_node *reduction = NULL;
    int element_nodes = 0;
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        element_nodes += !fm_is_result_node(node);
        if (fm_node_reduces(node) && reduction)
            return 0;
        reduction = fm_node_reduces(node) ? node : reduction;
    }
    if (!reduction || element_nodes != 1 || step->nodes[reduction->args[0]].kind != FM_NODE_LOAD ||
        walk->lanes * fm_item_size(reduction->dtype) < 4)
        return 0;
    switch (reduction->op) {
    case FM_OP_LOGICAL_AND:
    case FM_OP_BITWISE_AND:
        return '&';
    case FM_OP_LOGICAL_OR:
    case FM_OP_BITWISE_OR:
        return '|';
    default:
        return reduction->op == FM_OP_BITWISE_XOR ? '^' : 0;
    }
}

static void order_axes(fm_cuda_walk *walk, const fm_step *step)
{
    walk->kept_rank = step->rank - __builtin_popcount(step->reduced_axes);
    int next[] = {0, walk->kept_rank};
    for (int i = 0; i < step->rank; i++) {
        walk->lane_axis = next[step->reduced_axes >> i & 1]++;
        walk->step_axes[walk->lane_axis] = i;
    }
}

static void count_items(fm_cuda_walk *walk, const fm_step *step)
{
    walk->kept_items = walk->reduced_items = 1;
    for (int i = 0; i < step->rank; i++) {
        int64_t per_item = i == walk->tile_axis ? FM_CUDA_THREADS / FM_CUDA_TILE_WIDTH : 1;
        if (i == walk->run_axis)
            per_item = walk->unroll;
        if (i == walk->lane_axis)
            per_item = (int64_t)walk->lanes * (walk->tile_axis >= 0 ? FM_CUDA_TILE_WIDTH : 1);
        walk->axis_items[i] = fm_divide_up(step->extents[walk->step_axes[i]], per_item);
        *(i < walk->kept_rank ? &walk->kept_items : &walk->reduced_items) *= walk->axis_items[i];
    }
}

static void choose_runs(fm_cuda_walk *walk, const fm_step *step, int most_items)
{
    if (most_items < SHORTEST_RUN || walk->word_fold)
        return;
    walk->run_axis = find_run_axis(step, walk);
    if (walk->run_axis < 0)
        return;
    const int64_t extent = step->extents[walk->step_axes[walk->run_axis]];
    walk->unroll = LONGEST_RUN;
    while (walk->unroll > most_items || walk->unroll > extent)
        walk->unroll /= 2;
    count_items(walk, step);
}

fm_cuda_walk fm_cuda_choose_walk(const fm_step *step)
{
    /* The lanes are chosen for a sweep, whose totals are the widest. */
    fm_cuda_walk walk = {
        .kind = FM_WALK_SWEEP, .run_axis = -1, .is_wide = needs_wide_offsets(step)};
    order_axes(&walk, step);
    choose_lanes(&walk, step);
    walk.tile_axis = find_tile_axis(step, walk.lanes);
    count_items(&walk, step);
    int64_t item_bytes = 0;
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++)
        item_bytes += streams(step, node) ? walk.lanes * fm_item_size(node->dtype) : 0;
    const int most_items = MAX_UNROLLED_NODES / (walk.lanes * step->node_count);
    fm_cuda_choose_teams(&walk, step, item_bytes ? item_bytes : 1, most_items ? most_items : 1);
    if (walk.kind == FM_WALK_SWEEP) {
        walk.settles = can_settle(step);
        walk.word_fold = find_word_fold(step, &walk);
        choose_runs(&walk, step, most_items);
    }
    return walk;
}

fm_cuda_walk fm_cuda_plain_walk(const fm_step *step, int threads, int lanes)
{
    fm_cuda_walk walk = {.kind = FM_WALK_MAP,
                         .lanes = lanes,
                         .tile_axis = -1,
                         .run_axis = -1,
                         .threads = threads,
                         .is_wide = needs_wide_offsets(step)};
    order_axes(&walk, step);
    pack_operands(&walk, step);
    count_items(&walk, step);
    walk.kept_items = fm_step_size(step) / step->extents[lane_axis(step)];
    return walk;
}

int fm_cuda_constant_words(const fm_node *node)
{
    if (node->kind == FM_NODE_SCALAR)
        return node->dtype == FM_COMPLEX128 ? 2 : 1;
    return node->kind == FM_NODE_GATHER ? 2 : 0;
}

/* A sweep adds any number of terms in turn; rows add a few, and then a tree. */
fm_dtype fm_cuda_total_dtype(const fm_step *step, const fm_cuda_walk *walk,
                             const fm_node *reduction)
{
    const fm_dtype dtype = step->nodes[reduction->args[0]].dtype;
    return walk->kind == FM_WALK_SWEEP ? fm_op_total_dtype(reduction->op, dtype) : dtype;
}

int fm_cuda_item_totals_bytes(const fm_step *step, const fm_cuda_walk *walk)
{
    int count = 0;
    int64_t largest = 1;
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if (!fm_node_reduces(node))
            continue;
        int64_t bytes = fm_item_size(fm_cuda_total_dtype(step, walk, node));
        if (node->kind == FM_NODE_ARG_REDUCE)
            bytes = walk->is_wide || bytes > 4 ? 16 : 8;
        largest = bytes > largest ? bytes : largest;
        count++;
    }
    return count * (int)largest * (fm_cuda_lanes_are_reduced(walk) ? 1 : walk->lanes);
}
