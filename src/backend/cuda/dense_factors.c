/* Runs passes of dense factors by the plans of dense_factors/, and says what they cost. */
#include "backend/cuda/dense_factors/tiling.h"
#include "backend/cuda/routine.h"

#include <math.h>

static fm_status prepare(fm_gpu *gpu, fm_step *step)
{
    return fm_cuda_prepare_phased(gpu, step, fm_cuda_plan_dense_factors);
}

const fm_cuda_routine fm_cuda_dense_factors = {prepare, fm_cuda_discard_phased, fm_cuda_run_phased};

/* Measured on an H100, for each multiprocessor and nanosecond: bytes of memory, when all share it
 * and when one has it alone; and multiply-adds in float32, of this kernel and of cuBLAS. */
static const double SHARED_BYTES = 22;
static const double LONE_BYTES = 50;
static const double MULTIPLY_ADDS = 170;
static const double BLAS_MULTIPLY_ADDS = 140;
/* These include the time of the host. */
static const double LAUNCH_NANOSECONDS = 7000;
static const double BLAS_LAUNCH_NANOSECONDS = 12000;
/* Passing an element on to the next stage takes as long as so many multiply-adds, and starting a
 * run of memory as long as so many bytes. */
enum { STAGE_MULTIPLY_ADDS = 6, RUN_BYTES = 24 };
/* The part of the shorter of moving and computing that is not hidden: among blocks, and in one. */
static const double UNHIDDEN_AMONG_BLOCKS = 0.1;
static const double UNHIDDEN_ALONE = 0.45;
/* cuBLAS moves data this much slower than a copy does. */
static const double BLAS_MOVES = 1.2;
/* It takes as long for a shorter side. */
enum { LEAST_BLAS_SIDE = 32 };

/* Only the cards for data centres are fast in double precision, and there cuBLAS has tensor cores.
 */
static double slowdown(const fm_gpu *gpu, fm_dtype dtype, bool is_blas)
{
    if (fm_part_dtype(dtype) == FM_FLOAT32)
        return 1;
    return gpu->architecture % 10 != 0 || gpu->architecture > 100 ? 32 : is_blas ? 1 : 2;
}

static double routine_cost(const void *context, const fm_factor_pass *pass)
{
    const fm_cuda_limits limits = fm_cuda_limits_of(context);
    fm_tile tile;
    if (!fm_choose_tile(&tile, pass, &limits))
        return INFINITY;
    const fm_factor_stages *slab = &tile.stages;
    const double slabs = (double)tile.rows * tile.columns;
    const double run = tile.is_whole ? INFINITY : (double)tile.columns * tile.item_bytes;
    const double bytes = slabs * (double)(slab->first_slab + slab->last_slab) * tile.item_bytes *
                         (1 + RUN_BYTES / run);
    const double each = (double)tile.count / limits.multiprocessors;
    const double moving =
        fmax(bytes * each / SHARED_BYTES, (bytes + tile.weight_bytes) / LONE_BYTES);
    const double work = slab->multiply_adds * slowdown(context, pass->dtype, false) +
                        (double)slab->largest_slab * slab->count * STAGE_MULTIPLY_ADDS;
    const double computing = ceil(each) * slabs * work / MULTIPLY_ADDS;
    /* One block moves data while another computes, if there is room for two. */
    const double held = slabs * (double)slab->largest_slab * tile.item_bytes;
    const bool overlaps = each > 1 && 2 * held <= FM_TILE_MOST_THREADS * FM_TILE_SUM_BYTES &&
                          2 * (held + tile.weight_bytes) < limits.multiprocessor_shared_bytes;
    return LAUNCH_NANOSECONDS + fmax(moving, computing) +
           fmin(moving, computing) * (overlaps ? UNHIDDEN_AMONG_BLOCKS : UNHIDDEN_ALONE);
}

static double product_cost(const void *context, const fm_factor_pass *pass)
{
    const fm_gpu *gpu = context;
    const double from = fmax((double)pass->axes[0].from, LEAST_BLAS_SIDE);
    const double to = fmax((double)pass->axes[0].to, LEAST_BLAS_SIDE);
    const double vectors = (double)pass->before / gpu->multiprocessors *
                           (pass->after > 1 ? fmax((double)pass->after, LEAST_BLAS_SIDE) : 1);
    const double moving = (from + to) * (double)fm_item_size(pass->dtype) / SHARED_BYTES;
    const double computing = from * to * (fm_kind_of(pass->dtype) == FM_KIND_COMPLEX ? 4 : 1) *
                             slowdown(gpu, pass->dtype, true) / BLAS_MULTIPLY_ADDS;
    return BLAS_LAUNCH_NANOSECONDS + vectors * fmax(BLAS_MOVES * moving, computing);
}

const fm_factor_costs fm_cuda_factor_costs = {routine_cost, product_cost};
