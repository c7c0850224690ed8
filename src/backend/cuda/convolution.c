/* Plans the launch of kernels/convolution_tiles.cu or kernels/convolution_points.cu. */
#include "backend/cuda/convolution/plan.h"
#include "backend/cuda/routine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VECTOR_BYTES = 16, WARP = 32, TILE_THREADS = 128 };
/* Shared memory serves vectors to this many threads at once, so a row has no fewer. */
enum { LEAST_THREAD_COLUMNS = 8 };

/* With taps across rows, a thread has a column of vectors. A stage keeps to 48 KiB. */
enum { PLANE_OWN_ROWS = 8, PLANE_STAGE_ROWS = 32, PLANE_STAGE_BYTES = 128 };
enum { PLANE_STEP_ROWS = 8, PLANE_STEP_COLUMNS = 4 };
/* Without, it has a run of vectors: an odd number, so that neighbours use different banks. */
enum { REAL_LINE_VECTORS = 5, COMPLEX_LINE_VECTORS = 3 };
enum { LINE_STAGE_BYTES = 4096, LINE_STEP_BYTES = 128 };

/* Up to these, a thread for each result takes about as long as a launch. */
enum { MOST_POINT_TAPS = 128, MOST_POINT_PRODUCTS = 1 << 21 };
/* Picoseconds on an H100: for a tile; for each place in it or each point, and each tap there. */
static const double LEAST_TILE = 1200, TILE_PLACE = 2.2, TILE_TAP = 0.04, POINT = 6,
                    POINT_TAP = 0.8;
/* Tiles whose columns lie far apart use this small a part of each sector. */
enum { MOST_SECTOR_WASTE = 8 };

typedef struct {
    int threads, own, stage, step, last_step;
    int64_t tiles;
} tile_side;

typedef struct {
    tile_side rows, columns;
} tiling;

static int at_most(int64_t count, int most)
{
    return count < most ? (int)count : most;
}

/* The most threads, a power of two, whose tiles overhang the axis by no more than a quarter. */
static void share_axis(tile_side *side, int64_t extent, int least_threads, int most_threads)
{
    for (side->threads = most_threads;; side->threads /= 2) {
        const int64_t span = (int64_t)side->threads * side->own;
        side->tiles = fm_divide_up(extent, span);
        if (side->threads <= least_threads || side->tiles * span <= extent + extent / 4)
            return;
    }
}

/* Taps that are only a few more than a step are one step. */
static void share_taps(tile_side *side, int64_t taps, int most_stage, int step)
{
    side->stage = at_most(taps, most_stage);
    side->step = taps <= step + step / 4 ? side->stage : step;
    side->last_step = (int)(taps % side->step);
}

/* Short lines get shorter runs, so that the narrowest tile does not overhang them. */
static int line_vectors(const fm_convolution_form *form, fm_dtype tap_dtype, int least_threads)
{
    const int64_t bytes = form->columns.extent * fm_item_size(form->sum_dtype);
    int count = fm_kind_of(tap_dtype) == FM_KIND_COMPLEX ? COMPLEX_LINE_VECTORS : REAL_LINE_VECTORS;
    while (count > 1 && (int64_t)least_threads * count * VECTOR_BYTES > bytes + bytes / 4)
        count -= 2;
    return count;
}

static tiling tiling_of(const fm_convolution_form *form, fm_dtype tap_dtype)
{
    const int size = (int)fm_item_size(form->sum_dtype);
    const bool is_plane = form->rows.taps > 1;
    const int least_columns = form->rows.extent > 1 ? LEAST_THREAD_COLUMNS : WARP;
    const int vectors = is_plane ? 1 : line_vectors(form, tap_dtype, least_columns);
    tiling t = {.rows.own = is_plane ? PLANE_OWN_ROWS : 1,
                .columns.own = vectors * VECTOR_BYTES / size};
    share_axis(&t.columns, form->columns.extent, least_columns, is_plane ? WARP : TILE_THREADS);
    share_axis(&t.rows, form->rows.extent, (int)fm_divide_up(WARP, t.columns.threads),
               TILE_THREADS / t.columns.threads);
    share_taps(&t.rows, form->rows.taps, PLANE_STAGE_ROWS, PLANE_STEP_ROWS);
    if (is_plane)
        share_taps(&t.columns, form->columns.taps, PLANE_STAGE_BYTES / size,
                   size == VECTOR_BYTES ? PLANE_STEP_COLUMNS / 2 : PLANE_STEP_COLUMNS);
    else
        share_taps(&t.columns, form->columns.taps, LINE_STAGE_BYTES / t.rows.threads / size,
                   LINE_STEP_BYTES / size);
    return t;
}

static bool suits_tiles(const fm_step *step, const fm_convolution_form *form, const tiling *t)
{
    const int64_t taps = form->outer_taps * form->rows.taps * form->columns.taps;
    if (taps <= MOST_POINT_TAPS && fm_step_size(step) <= MOST_POINT_PRODUCTS / taps)
        return false;
    const int places = t->rows.threads * t->rows.own * t->columns.threads * t->columns.own;
    const double waste = at_most(llabs(form->columns.out_stride), MOST_SECTOR_WASTE);
    const double tile =
        fmax(LEAST_TILE, places * fmax(TILE_PLACE * waste, TILE_TAP * (double)taps));
    return (double)(t->rows.tiles * t->columns.tiles) * tile <
           (double)(form->rows.extent * form->columns.extent) * (POINT + POINT_TAP * (double)taps);
}

static bool stores_vectors(const fm_step_operand *out, const fm_convolution_form *form,
                           const tiling *t)
{
    const int64_t vector = VECTOR_BYTES / fm_item_size(form->sum_dtype);
    int64_t multiples = form->columns.extent | form->rows.out_stride;
    for (int i = 0; i < form->outer_count; i++)
        multiples |= form->outer[i].out_stride;
    return t->columns.own == vector && out->dtype == form->sum_dtype &&
           out->alignment == VECTOR_BYTES && form->columns.out_stride == 1 &&
           multiples % vector == 0;
}

#define DEFINE(plan, ...)                                                                          \
    (void)snprintf((plan)->definitions + strlen((plan)->definitions),                              \
                   sizeof(plan)->definitions - strlen((plan)->definitions), __VA_ARGS__)

static void define_side(fm_phased_plan *plan, const char *name, const tile_side *side)
{
    DEFINE(plan,
           "constexpr int THREAD_%s = %d, OWN_%s = %d, STAGE_%s = %d, STEP_%s = %d, "
           "LAST_STEP_%s = %d;\n",
           name, side->threads, name, side->own, name, side->stage, name, side->step, name,
           side->last_step);
}

static void plan_tiles(fm_phased_plan *plan, const fm_step *step, const fm_convolution_form *form,
                       const tiling *t)
{
    plan->file = "convolution_tiles.cu";
    plan->kernel = "fm_correlate_tiles";
    fm_add_phase(plan, plan->kernel, form->planes * t->rows.tiles * t->columns.tiles, 0)->threads =
        t->rows.threads * t->columns.threads;
    DEFINE(plan, "using Index = int64_t;\n");
    define_side(plan, "ROWS", &t->rows);
    define_side(plan, "COLUMNS", &t->columns);
    DEFINE(plan, "constexpr bool IS_ONE_STAGE = %d, X_HAS_UNIT_STRIDE = %d, STORES_VECTORS = %d;\n",
           t->rows.stage == form->rows.taps && t->columns.stage == form->columns.taps,
           form->columns.x_stride == 1,
           stores_vectors(&step->operands[FM_CONVOLUTION_OUT], form, t));
}

/* Whether 32 bits hold every count, place and offset, with room for their sums. */
static bool is_narrow(const fm_step *step)
{
    int64_t most = fm_step_size(step);
    for (int i = 0; i < step->operand_count; i++) {
        const fm_step_operand *operand = &step->operands[i];
        int64_t span = 0;
        for (int axis = 0; axis < operand->shape.ndim; axis++) {
            const int64_t extent = operand->shape.dims[axis];
            span += extent > 1 ? (extent - 1) * llabs(operand->strides[axis]) : 0;
            most |= extent | llabs(step->settings[axis]);
        }
        most |= span;
    }
    return most <= INT32_MAX / 4;
}

static void plan_points(fm_phased_plan *plan, const fm_step *step)
{
    plan->file = "convolution_points.cu";
    plan->kernel = "fm_correlate_points";
    fm_add_phase(plan, plan->kernel, fm_divide_up(fm_step_size(step), FM_CUDA_THREADS), 0);
    DEFINE(plan, "using Index = %s;\n", is_narrow(step) ? "int32_t" : "int64_t");
}

/* Integers are unsigned, and so may wrap. */
static const char *type_of(fm_dtype dtype)
{
    return fm_cuda_type(dtype == FM_INT32 ? FM_UINT32 : dtype == FM_INT64 ? FM_UINT64 : dtype);
}

static void add_words(fm_phased_plan *plan, const fm_convolution_form *form)
{
    enum { AXIS_WORDS = sizeof(fm_convolution_axis) / sizeof(int64_t) };
    _Static_assert(1 + (2 + FM_MAX_DIMS) * AXIS_WORDS <= FM_MAX_PHASED_WORDS, "the axes fit");
    plan->words[0] = form->boundary;
    memcpy(&plan->words[1], &form->rows, sizeof form->rows);
    memcpy(&plan->words[1 + AXIS_WORDS], &form->columns, sizeof form->columns);
    memcpy(&plan->words[1 + 2 * AXIS_WORDS], form->outer,
           (size_t)form->outer_count * sizeof *form->outer);
}

void fm_cuda_plan_convolution(fm_phased_plan *plan, const fm_step *step,
                              const fm_cuda_limits *limits)
{
    (void)limits;
    const fm_convolution_form form = fm_convolution_form_of(step);
    const fm_dtype x_dtype = step->operands[FM_CONVOLUTION_X].dtype;
    const fm_dtype tap_dtype = step->operands[FM_CONVOLUTION_TAPS].dtype;
    *plan = (fm_phased_plan){.rounds = 1};
    add_words(plan, &form);
    DEFINE(plan,
           "using Out = %s;\nusing X = %s;\nusing Tap = %s;\nusing T = %s;\n"
           "constexpr int OUTER = %d, INTERLEAVED = %d, REPAIRS = %d;\n#define HAS_FILL %d\n",
           type_of(step->operands[FM_CONVOLUTION_OUT].dtype),
           x_dtype == form.sum_dtype ? type_of(x_dtype) : fm_cuda_type(x_dtype), type_of(tap_dtype),
           type_of(form.sum_dtype), form.outer_count, form.interleaved_count, form.repairs,
           step->operand_count > FM_CONVOLUTION_FILL);
    const tiling t = tiling_of(&form, tap_dtype);
    if (suits_tiles(step, &form, &t))
        plan_tiles(plan, step, &form, &t);
    else
        plan_points(plan, step);
}

static fm_status prepare(fm_gpu *gpu, fm_step *step)
{
    return fm_cuda_prepare_phased(gpu, step, fm_cuda_plan_convolution);
}

const fm_cuda_routine fm_cuda_convolution = {prepare, fm_cuda_discard_phased, fm_cuda_run_phased};
