/* How a kernel walks a fused step. It is all that the source takes from the step's sizes and
 * strides, so steps with the same graph and the same walk share a binary. */
#ifndef FM_BACKEND_CUDA_WALK_H
#define FM_BACKEND_CUDA_WALK_H

#include "core/step.h"

enum { FM_CUDA_TILE_WIDTH = 8 };

/* The templates in kernels/ of those names. */
typedef enum { FM_WALK_MAP, FM_WALK_ROWS, FM_WALK_SWEEP } fm_cuda_walk_kind;

/* The names are those of kernels/access.cuh and the templates. */
typedef struct {
    fm_cuda_walk_kind kind;
    int step_axes[FM_MAX_RANK]; /* the step's axis for each of the kernel's: the kept ones first */
    int kept_rank;
    int lane_axis;
    int tile_axis; /* -1 if it is not tiled */
    int run_axis;  /* -1 if a sweep's rounds are not runs */
    int lanes, threads;
    int reducers, unroll, kept_unroll;
    int full_rounds; /* of the `unroll`, those in which every reducer has an item */
    bool is_ragged;
    bool is_wide;    /* offsets need 64 bits */
    bool settles;    /* it may stop once its answers are known */
    char word_fold;  /* &, | or ^, if all that a sweep does can be done to whole words; else 0 */
    uint32_t packed; /* a bit for each operand */

    /* These go in the arguments, not the source. */
    int64_t axis_items[FM_MAX_RANK];
    int64_t kept_items, reduced_items;
    int team_items;
} fm_cuda_walk;

fm_cuda_walk fm_cuda_choose_walk(const fm_step *step);
/* For a pipeline or a product, whose template has its own way through the axes. `kept_items` counts
 * the lines along the last. */
fm_cuda_walk fm_cuda_plain_walk(const fm_step *step, int threads, int lanes);

/* Sets the kind, and how threads share the items. An item moves `item_bytes`, and a thread should
 * hold no more than `most_items` of them. */
void fm_cuda_choose_teams(fm_cuda_walk *walk, const fm_step *step, int64_t item_bytes,
                          int most_items);

static inline bool fm_cuda_lanes_are_reduced(const fm_cuda_walk *walk)
{
    return walk->lane_axis >= walk->kept_rank;
}

/* How many words of the arguments' `constants` a node has. They lie in the order of the nodes. */
int fm_cuda_constant_words(const fm_node *node);
/* The dtype in which a reduction keeps its total. */
fm_dtype fm_cuda_total_dtype(const fm_step *step, const fm_cuda_walk *walk,
                             const fm_node *reduction);
/* No less than the size of any stage's ItemTotals. */
int fm_cuda_item_totals_bytes(const fm_step *step, const fm_cuda_walk *walk);

#endif
