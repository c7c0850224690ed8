/* The source and the launch of kernels/dense_factors.cu. */
#include "backend/cuda/dense_factors/tiling.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { LEAST_THREADS = 128, REGISTERS = FM_TILE_MOST_THREADS * FM_TILE_MOST_REGISTERS };
enum { RESERVED_SHARED_BYTES = 1024, MOST_RESIDENT_THREADS = 1024 };

typedef struct {
    fm_factor_pass pass;
    fm_tile tile;
    int threads;
    fm_tile_stage stages[FM_MAX_PASS_AXES];
    fm_tile_layout layouts[FM_MAX_PASS_AXES + 1];
    int load_lanes, store_lanes, weight_lanes;
    bool writes_directly;              /* from the last stage's registers */
    int weights[FM_MAX_PASS_AXES + 1]; /* where each stage's start in shared memory, and its end */
} design;

/* The elements in the largest power of two that divides these bytes. */
static int lanes_within(int64_t bytes, fm_dtype dtype)
{
    return (int)fm_divide_up(bytes & -bytes, fm_item_size(dtype));
}

/* The widest pack that is aligned, and all inside or all outside the array. */
static int pack_lanes(const design *d, const fm_step_operand *operand, int64_t slab)
{
    const int64_t row = slab * d->pass.after;
    const int64_t sizes = d->tile.is_whole ? row * d->tile.rows | row * d->pass.before
                                           : d->pass.after | d->tile.columns;
    return lanes_within(sizes * d->tile.item_bytes | operand->alignment, d->pass.dtype);
}

/* Odd sizes leave some threads idle, so this tries up to twice as many as the sums need. */
static void choose_threads(design *d)
{
    const fm_tile *tile = &d->tile;
    const int64_t bytes = tile->stages.largest_slab * tile->rows * tile->columns * tile->item_bytes;
    int64_t fewest = fm_divide_up(bytes, FM_TILE_SUM_BYTES);
    fewest = fewest > LEAST_THREADS ? fewest : LEAST_THREADS;
    fewest = fewest > FM_TILE_MOST_THREADS ? FM_TILE_MOST_THREADS : fewest;
    double least = INFINITY;
    for (int threads = (int)fm_divide_up(fewest, FM_TILE_WARP) * FM_TILE_WARP;
         threads <= 2 * fewest && threads <= FM_TILE_MOST_THREADS; threads += FM_TILE_WARP) {
        if (!tile->is_whole && !fm_sizes_nest(threads, tile->columns))
            continue;
        fm_tile_stage stages[FM_MAX_PASS_AXES] = {0};
        double cycles = 0;
        for (int i = 0; i < tile->stages.count; i++) {
            stages[i] = fm_share_stage(tile, i, threads, d->pass.dtype);
            cycles += stages[i].cycles * threads;
        }
        if (cycles < least) {
            least = cycles;
            d->threads = threads;
            memcpy(d->stages, stages, sizeof stages);
        }
    }
}

/* Its threads must write whole sectors. */
static bool can_write_directly(const design *d)
{
    const fm_tile_stage *last = &d->stages[d->tile.stages.count - 1];
    return last->inner > 1 && last->inner * d->tile.item_bytes >= FM_TILE_SECTOR_BYTES &&
           last->lanes <= d->store_lanes;
}

static void lay_out(design *d, int shared_bytes)
{
    const int count = d->tile.stages.count;
    const int item = d->tile.item_bytes;
    const int room = shared_bytes - d->tile.weight_bytes - FM_TILE_PACK_BYTES;
    int end = 0;
    for (int i = 0; i <= count; i++) {
        const fm_tile_stage *writer = i > 0 ? &d->stages[i - 1] : NULL;
        const fm_tile_stage *reader = i < count ? &d->stages[i] : NULL;
        const int size = i < count ? d->stages[i].outer * d->stages[i].from * d->stages[i].inner
                                   : (int)d->tile.stages.last_slab * d->tile.rows * d->tile.columns;
        d->layouts[i] = fm_lay_out_tile(writer, reader, size, item, room);
        const int padded = fm_tile_place(d->layouts[i], size);
        if (padded > end && (reader || !d->writes_directly))
            end = padded;
    }
    const int pack = FM_TILE_PACK_BYTES / item;
    d->weights[0] = (int)fm_divide_up(end, pack) * pack;
    for (int i = 0; i < count; i++)
        d->weights[i + 1] = d->weights[i] + d->stages[i].from * d->stages[i].pitch;
}

/* As many blocks as there is room for. The compiler then knows how many registers it may use. */
static int resident_blocks(const design *d, int shared_bytes, const fm_cuda_limits *limits)
{
    int registers = REGISTERS / MOST_RESIDENT_THREADS;
    for (int i = 0; i < d->tile.stages.count; i++)
        registers = d->stages[i].registers > registers ? d->stages[i].registers : registers;
    const int by_registers = REGISTERS / (registers * d->threads);
    const int by_memory =
        limits->multiprocessor_shared_bytes / (shared_bytes + RESERVED_SHARED_BYTES);
    const int blocks = by_registers < by_memory ? by_registers : by_memory;
    return blocks > 1 ? blocks : 1;
}

/* New blocks keep memory a tenth busier than old ones that loop (H100), but load the weights anew.
 */
static bool is_persistent(const design *d)
{
    const int weights = d->weights[d->tile.stages.count] - d->weights[0];
    return 3 * weights > d->weights[0] || d->tile.count > INT32_MAX;
}

__attribute__((format(printf, 2, 3))) static void define(fm_phased_plan *plan, const char *format,
                                                         ...)
{
    const size_t length = strlen(plan->definitions);
    va_list values;
    va_start(values, format);
    vsnprintf(plan->definitions + length, sizeof plan->definitions - length, format, values);
    va_end(values);
}

static void render(fm_phased_plan *plan, const design *d, int resident)
{
    const fm_tile *tile = &d->tile;
    define(plan,
           "using T = %s;\n"
           "constexpr bool IS_TRANSPOSED = %d, IS_WHOLE = %d, WRITES_DIRECTLY = %d;\n"
           "constexpr int ROWS = %d, COLUMNS = %d, FIRST_SLAB = %d, LAST_SLAB = %d;\n"
           "constexpr int LOAD_LANES = %d, STORE_LANES = %d, WEIGHT_LANES = %d;\n"
           "constexpr int RESIDENT_BLOCKS = %d;\nconstexpr bool IS_PERSISTENT = %d, PREFETCHES = "
           "%d;\n#define LAYOUT_LIST",
           fm_cuda_type(d->pass.dtype), d->pass.is_transposed, tile->is_whole, d->writes_directly,
           tile->rows, tile->columns, (int)tile->stages.first_slab, (int)tile->stages.last_slab,
           d->load_lanes, d->store_lanes, d->weight_lanes, resident, plan->phases[0].is_persistent,
           resident == 1 && tile->is_whole);
    for (int i = 0; i <= tile->stages.count; i++)
        define(plan, " {%d, %d},", d->layouts[i].period, d->layouts[i].padding);
    define(plan, "\n#define STAGE_LIST");
    for (int i = 0; i < tile->stages.count; i++) {
        const fm_tile_stage *s = &d->stages[i];
        define(plan, " {%d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d},", s->outer, s->from, s->to,
               s->inner, (int)tile->stages.stages[i].first, s->lanes, s->groups, s->units,
               s->outputs, s->terms_at_once, d->weights[i], s->pitch);
    }
    define(plan, "\n");
}

void fm_cuda_plan_dense_factors(fm_phased_plan *plan, const fm_step *step,
                                const fm_cuda_limits *limits)
{
    design d = {.pass = fm_factor_pass_of(step)};
    fm_choose_tile(&d.tile, &d.pass, limits);
    d.load_lanes = pack_lanes(&d, &step->operands[FM_FACTORS_X], d.tile.stages.first_slab);
    d.store_lanes = pack_lanes(&d, &step->operands[FM_FACTORS_OUT], d.tile.stages.last_slab);
    d.weight_lanes = lanes_within(step->operands[FM_FACTORS_MATRICES].alignment, d.pass.dtype);
    choose_threads(&d);
    d.writes_directly = can_write_directly(&d);
    lay_out(&d, limits->block_shared_bytes);
    const int shared_bytes = d.weights[d.tile.stages.count] * d.tile.item_bytes;

    *plan = (fm_phased_plan){
        "dense_factors.cu", "fm_dense_factors", .rounds = 1,
        .words = {d.pass.before, d.pass.after, d.tile.count, limits->multiprocessors}};
    fm_phase *phase = fm_add_phase(plan, "multiply_tiles", d.tile.count, shared_bytes);
    phase->threads = d.threads;
    phase->is_persistent = is_persistent(&d);
    render(plan, &d, resident_blocks(&d, shared_bytes, limits));
}
