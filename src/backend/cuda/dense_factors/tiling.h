/* How kernels/dense_factors.cu cuts up a pass, chosen from its sizes and the card's limits.
 *
 * A tile has the axes (rows, slab, columns). To a stage it is (outer, from, inner): a fibre of
 * `from` terms at each place on the other two. A unit is the fibres that one access reads. The
 * threads form groups, each of which makes some of the outputs of every fibre. */
#ifndef FM_BACKEND_CUDA_DENSE_FACTORS_TILING_H
#define FM_BACKEND_CUDA_DENSE_FACTORS_TILING_H

#include "backend/cuda/phased.h"
#include "backend/dense_factors.h"

enum {
    FM_TILE_WARP = 32,
    FM_TILE_PACK_BYTES = 16,    /* the widest access */
    FM_TILE_LINE_BYTES = 128,   /* of the cache, and across the banks of shared memory */
    FM_TILE_SECTOR_BYTES = 32,  /* the least that memory moves */
    FM_TILE_MOST_THREADS = 512, /* with the next, all of a multiprocessor's registers */
    FM_TILE_MOST_REGISTERS = 128,
    FM_TILE_SUM_BYTES = 256, /* half of those */
};

typedef struct {
    fm_factor_stages stages; /* of one slab */
    int item_bytes;
    bool is_whole; /* its columns are all of `after`; otherwise it has one row */
    int rows, columns;
    int64_t count;    /* of tiles */
    int weight_bytes; /* no less than the matrices take in shared memory */
} fm_tile;

/* False if no tile fits the card. This is quick, unlike what follows. */
bool fm_choose_tile(fm_tile *tile, const fm_factor_pass *pass, const fm_cuda_limits *limits);

typedef struct {
    int outer, from, to, inner;
    int lanes;          /* in a read: fibres, or if `inner` is 1, terms */
    int groups;         /* of threads */
    int units, outputs; /* of a thread */
    int terms_at_once;  /* the unrolling of its loop */
    int pitch;          /* of the weights, from one term to the next */
    int registers;      /* that a thread needs, roughly */
    double cycles;      /* likewise, for each warp */
} fm_tile_stage;

static inline int fm_unit_fibres(const fm_tile_stage *stage)
{
    return stage->inner > 1 ? stage->lanes : 1;
}

/* Whether one divides the other. */
static inline bool fm_sizes_nest(int a, int b)
{
    return a > 0 && b > 0 && (a % b == 0 || b % a == 0);
}

/* The longest row of weights that a stage may choose, with a pack to shift the next one's banks. */
static inline int64_t fm_most_pitch(int64_t to, int item_bytes)
{
    return fm_divide_up(to, 16) * 16 + FM_TILE_PACK_BYTES / item_bytes;
}

/* The best way for so many threads to share a stage. */
fm_tile_stage fm_share_stage(const fm_tile *tile, int stage, int threads, fm_dtype dtype);

/* In shared memory each `period` elements of a tile are followed by `padding`. */
typedef struct {
    int period, padding;
} fm_tile_layout;

static inline int fm_tile_place(fm_tile_layout layout, int element)
{
    return element + element / layout.period * layout.padding;
}

/* The layout with the fewest bank conflicts between two stages, of which either may be NULL. */
fm_tile_layout fm_lay_out_tile(const fm_tile_stage *writer, const fm_tile_stage *reader, int size,
                               int item_bytes, int most_bytes);

fm_phased_planner fm_cuda_plan_dense_factors;

#endif
