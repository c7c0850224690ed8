/* How a block's threads share a stage, and how the tile lies in shared memory between stages. */
#include "backend/cuda/dense_factors/tiling.h"

#include <math.h>

enum { WORD_BYTES = 4, MOST_OUTPUTS = 16, SPARE_REGISTERS = 24 };
/* A multiprocessor issues so many instructions while shared memory serves one line. */
enum { ISSUES_PER_LINE = 4 };
enum { ISSUES_PER_SPILL = 8 };

static int divide_up(int count, int by)
{
    return (count + by - 1) / by;
}

/* Fills in all that follows from the lanes and the groups. */
static void weigh(fm_tile_stage *s, int threads, fm_dtype dtype)
{
    const int item = (int)fm_item_size(dtype);
    const int words = item / WORD_BYTES;
    const int fibres = fm_unit_fibres(s);
    s->outputs = divide_up(s->to, s->groups);
    s->units = divide_up(s->outer * s->inner / fibres, threads / s->groups);
    const int packs = divide_up(s->outputs * item, FM_TILE_PACK_BYTES);
    s->pitch = (s->groups * packs + 1) * FM_TILE_PACK_BYTES / item;
    const int sums = s->units * fibres * s->outputs;
    s->registers = SPARE_REGISTERS + words * (sums + s->units * s->lanes + s->outputs);

    const double reads = (double)s->units * fibres / s->lanes + packs;
    const double lines = words * (s->units * fibres + s->outputs);
    const double arithmetic = sums * words * (fm_kind_of(dtype) == FM_KIND_COMPLEX ? 2 : 1);
    const double spilled = fmax(s->registers - FM_TILE_MOST_REGISTERS, 0);
    s->cycles =
        s->from * (hypot(arithmetic + reads, ISSUES_PER_LINE * lines) + ISSUES_PER_SPILL * spilled);
}

/* A long body hides the wait for its first reads, but in wider dtypes, with a remainder or with no
 * loop around it, it spills (H100, CUDA 13.0). */
static int terms_at_once(int from, fm_dtype dtype)
{
    if (dtype == FM_FLOAT32 && from > 16 && from % 16 == 0)
        return 16;
    return from == 8 ? 8 : 4;
}

fm_tile_stage fm_share_stage(const fm_tile *tile, int stage, int threads, fm_dtype dtype)
{
    const fm_factor_stage *slab = &tile->stages.stages[stage];
    fm_tile_stage s = {(int)slab->outer * tile->rows, (int)slab->from, (int)slab->to,
                       (int)slab->inner * tile->columns, .cycles = INFINITY};
    s.terms_at_once = terms_at_once(s.from, dtype);
    fm_tile_stage best = s;
    for (s.lanes = FM_TILE_PACK_BYTES / tile->item_bytes; s.lanes > 0; s.lanes /= 2) {
        if ((s.inner > 1 ? s.inner : s.from) % s.lanes != 0)
            continue;
        for (s.groups = divide_up(s.to, MOST_OUTPUTS); s.groups <= s.to && s.groups <= threads;
             s.groups++) {
            weigh(&s, threads, dtype);
            if (s.cycles < best.cycles && (s.groups - 1) * s.outputs < s.to &&
                s.pitch <= fm_most_pitch(s.to, tile->item_bytes))
                best = s;
        }
    }
    return best;
}

/* One side of a stage: an axis of `extent`, of which a thread takes `run` neighbours at a time. */
typedef struct {
    const fm_tile_stage *stage;
    int extent, run;
    bool is_written;
} tile_access;

/* The kernel adds up the places of a fibre's start, of a run in it and of an element in that. */
static bool places_add_up(const tile_access *a, int period)
{
    const int inner = a->stage->inner;
    return period % (a->extent * inner) == 0 ||
           (a->extent * inner % period == 0 && fm_sizes_nest(period, inner) &&
            fm_sizes_nest(period, a->run * inner));
}

/* The most addresses in one bank, among the first threads that shared memory serves together. */
static int conflicts(const tile_access *a, fm_tile_layout layout, int item_bytes)
{
    const fm_tile_stage *s = a->stage;
    const int whole_packs = s->to | s->outputs | FM_TILE_PACK_BYTES / item_bytes;
    const int lanes = a->is_written && s->inner == 1 ? whole_packs & -whole_packs : s->lanes;
    const int banks = FM_TILE_LINE_BYTES / item_bytes / lanes;
    int counts[FM_TILE_WARP] = {0};
    int most = 0;
    for (int thread = 0; thread < banks; thread++) {
        const int fibre = thread * fm_unit_fibres(s);
        const int along = fibre / s->inner * a->extent;
        const int place = fm_tile_place(layout, along * s->inner + fibre % s->inner);
        const int count = ++counts[place / lanes % banks];
        most = count > most ? count : most;
    }
    return most;
}

/* In lines of shared memory for each line of the tile; INFINITY if the kernel cannot use it. */
static double layout_cost(const tile_access *accesses, int count, fm_tile_layout layout,
                          int item_bytes)
{
    double cost = (double)layout.padding / layout.period;
    for (const tile_access *a = accesses; a < accesses + count; a++) {
        if (!places_add_up(a, layout.period))
            return INFINITY;
        const int repeats = a->is_written ? 1 : a->stage->groups;
        cost += repeats * conflicts(a, layout, item_bytes);
    }
    return cost;
}

fm_tile_layout fm_lay_out_tile(const fm_tile_stage *writer, const fm_tile_stage *reader, int size,
                               int item_bytes, int most_bytes)
{
    tile_access accesses[2];
    int count = 0;
    if (writer)
        accesses[count++] = (tile_access){writer, writer->to, writer->outputs, true};
    if (reader)
        accesses[count++] = (tile_access){reader, reader->from, reader->terms_at_once, false};
    const int pack = FM_TILE_PACK_BYTES / item_bytes;
    const int line = FM_TILE_LINE_BYTES / item_bytes;
    fm_tile_layout best = {1, 0};
    double least = layout_cost(accesses, count, best, item_bytes);
    for (int period = line; period < size; period += pack) {
        for (int padding = pack; padding < line && padding <= period / 8; padding *= 2) {
            const fm_tile_layout layout = {period, padding};
            const double cost = layout_cost(accesses, count, layout, item_bytes);
            if (cost < least && fm_tile_place(layout, size) * item_bytes <= most_bytes) {
                best = layout;
                least = cost;
            }
        }
    }
    return best;
}
