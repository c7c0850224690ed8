/* Plans the launches of kernels/recurrence.cu, which explains the terms. */
#include "backend/cuda/filters/plan.h"
#include "backend/cuda/routine.h"

/* Measured on an H100: a block, a track's bytes in a tile, and for each multiprocessor the tracks
 * that cutting aims at and the lines that are faster whole. */
enum { THREADS = 128, STEP_BYTES = 128, MOST_TRACKS = 512, LEAST_WHOLE_LINES = 100 };
/* Slightly longer chunks cost less than a second sweep. */
enum { MOST_SKIPPED_LEVELS = 2 };
enum { LEAST_CHUNKS = 4, TRACK_BYTES = 16, SECTOR_BYTES = 32 };

/* The bytes of out that a thread moves at once. */
static int pack_bytes_of(const fm_step *step, const fm_cuda_filter_lines *x)
{
    const fm_step_operand *source = &step->operands[FM_FILTER_X];
    const int pack = FM_MAX_ALIGNMENT / x->item_bytes;
    const bool is_dense = x->inner == 1 && source->strides[1] == 1;
    const bool is_aligned = source->alignment >= pack * fm_item_size(source->dtype) &&
                            step->operands[FM_FILTER_OUT].alignment == FM_MAX_ALIGNMENT;
    const bool stays_aligned =
        x->count == 1 || (source->strides[0] % pack == 0 && x->length % pack == 0);
    return is_dense && is_aligned && stays_aligned ? FM_MAX_ALIGNMENT : x->item_bytes;
}

/* Enough to fill a warp, or those of lines that are interleaved more finely than sectors. */
static int tracks_abreast(const fm_cuda_filter_lines *x, int steps)
{
    if (x->inner > 1 && x->inner * x->item_bytes >= SECTOR_BYTES)
        return FM_FILTER_WARP;
    const int interleaved = x->inner > 2 ? 4 : (int)x->inner;
    return interleaved * steps > FM_FILTER_WARP ? interleaved : FM_FILTER_WARP / steps;
}

/* 0 if lines stay whole. */
static int chunk_bits(const fm_recurrence *r, const fm_cuda_filter_lines *x,
                      const fm_cuda_limits *limits)
{
    if (r->is.levels == 0 || x->count >= (int64_t)LEAST_WHOLE_LINES * limits->multiprocessors)
        return 0;
    const int64_t most_chunks = (int64_t)MOST_TRACKS * limits->multiprocessors / x->count;
    int bits = FM_LEAST_CHUNK_BITS;
    if (r->is.lasting_levels <= MOST_SKIPPED_LEVELS)
        bits += (int)r->is.lasting_levels;
    while (fm_divide_up(x->length, (int64_t)1 << bits) > most_chunks)
        bits++;
    return fm_divide_up(x->length, (int64_t)1 << bits) >= LEAST_CHUNKS ? bits : 0;
}

/* The largest group of nodes, and one more, that has room where the tiles were. */
static int carried_bits(int64_t node_bytes, int64_t shared_bytes)
{
    int bits = 1;
    while (((2 << bits) + 1) * node_bytes <= shared_bytes)
        bits++;
    return bits;
}

void fm_cuda_plan_recurrence(fm_phased_plan *plan, const fm_step *step,
                             const fm_cuda_limits *limits)
{
    const fm_recurrence r = fm_recurrence_of(step);
    const fm_cuda_filter_lines x = fm_cuda_filter_lines_of(step);
    const bool is_long = r.states > FM_MAX_STATES;
    const int bits = chunk_bits(&r, &x, limits);
    const int64_t chunk = bits ? (int64_t)1 << bits : x.length;
    const int64_t chunks = fm_divide_up(x.length, chunk);
    const int64_t node_bytes = r.x.columns / x.inner * r.states * (int64_t)sizeof(double);
    const int pack_bytes = is_long ? x.item_bytes : pack_bytes_of(step, &x);
    const int steps = STEP_BYTES / pack_bytes;
    const int64_t shared_bytes = (int64_t)THREADS * 2 * (TRACK_BYTES + STEP_BYTES + pack_bytes) +
                                 fm_coefficient_count(r.is.stages, r.is.order, 1) * x.item_bytes;
    const int group_bits = is_long ? 1 : carried_bits(node_bytes, shared_bytes);
    int tiers = chunks > 1;
    for (int64_t nodes = chunks - 1; nodes > 1 << group_bits; nodes >>= group_bits)
        tiers++;

    const int sweeps = bits ? fm_sweeps_for(&r, bits) : 0;
    const int64_t sweep_bytes = x.count * (chunks - 1) * node_bytes;

    *plan = (fm_phased_plan){"recurrence.cu", "fm_recurrence", .rounds = sweeps * 2 * tiers + 1};
    fm_add_workspace(plan, sweeps * sweep_bytes);
    fm_phase *phase = is_long ? fm_add_phase(plan, "feed_back",
                                             fm_divide_up(x.count * FM_FILTER_WARP, THREADS), 0)
                              : fm_add_phase(plan, "filter_in_rounds",
                                             fm_divide_up(x.count * chunks, THREADS), shared_bytes);
    phase->threads = THREADS;
    const size_t defined = fm_define_filter_types(plan, step, r.is.planes);
    (void)snprintf(plan->definitions + defined, sizeof plan->definitions - defined,
                   "constexpr int STAGES = %d, ORDER = %d;\n"
                   "constexpr int PACK = %d, STEPS = %d, ABREAST = %d, CARRIED_BITS = %d;\n",
                   (int)r.is.stages, is_long ? 1 : (int)r.is.order, pack_bytes / x.item_bytes,
                   steps, tracks_abreast(&x, steps), group_bits);

    int64_t *word = fm_put_filter_lines(plan->words, step);
    *word++ = r.is.order;
    *word++ = r.is.has_initial;
    *word++ = r.is.keeps_final;
    word = fm_put_divisor(word, chunks);
    *word++ = chunk;
    *word++ = tiers;
    *word++ = sweeps;
    *word++ = sweep_bytes / (int64_t)sizeof(double);
    *word++ = bits - FM_LEAST_CHUNK_BITS;
    *word = r.is.levels - 1;
}

static fm_status prepare(fm_gpu *gpu, fm_step *step)
{
    return fm_cuda_prepare_phased(gpu, step, fm_cuda_plan_recurrence);
}

const fm_cuda_routine fm_cuda_recurrence = {prepare, fm_cuda_discard_phased, fm_cuda_run_phased};
