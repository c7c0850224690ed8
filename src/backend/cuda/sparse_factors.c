/* Plans the launch of kernels/sparse_factors.cu. */
#include "backend/cuda/routine.h"
#include "backend/cuda/sparse_factors/plan.h"

/* A line is this wide if it can be, so that a warp has neighbours for each of its columns. */
enum { LEAST_WIDTH = 128 };
/* A thread's tile: square ones do best on an H100. Below so many elements for each multiprocessor,
 * a thread takes only one. */
enum { TILE_LINES = 4, TILE_BYTES = 64, LEAST_ELEMENTS_TO_TILE = 4096 };

/* Positions are 32-bit if those of a last, partly idle block stay below 2^31 too. */
static const int64_t MOST_NARROW_ELEMENTS = INT32_MAX / 2;

static int64_t *add_divisor(int64_t *word, int64_t divisor)
{
    *word++ = divisor;
    *word++ = fm_cuda_divider(divisor);
    return word;
}

static bool is_narrow(const fm_step *step)
{
    for (int i = 0; i < step->operand_count; i++) {
        if (fm_shape_size(&step->operands[i].shape) > MOST_NARROW_ELEMENTS)
            return false;
    }
    return true;
}

void fm_cuda_plan_sparse_factors(fm_phased_plan *plan, const fm_step *step,
                                 const fm_cuda_limits *limits)
{
    const fm_sparse_factors all = fm_sparse_factors_of(step);
    const fm_shape *shape = &step->operands[FM_SPARSE_FACTORS_OUT].shape;
    int line_axes = shape->ndim;
    int64_t width = 1;
    int64_t x_width = 1;
    while (line_axes > 0 && width < LEAST_WIDTH) {
        width *= shape->dims[--line_axes];
        x_width *= step->operands[FM_SPARSE_FACTORS_X].shape.dims[line_axes];
    }
    const int64_t lines = all.size / width;

    const bool is_tiled = all.size >= (int64_t)LEAST_ELEMENTS_TO_TILE * limits->multiprocessors;
    const int tile_lines = is_tiled && lines >= TILE_LINES ? TILE_LINES : 1;
    const int tile_columns = is_tiled ? TILE_BYTES / TILE_LINES / (int)fm_item_size(all.dtype) : 1;
    const int64_t across = fm_divide_up(width, tile_columns);

    *plan = (fm_phased_plan){"sparse_factors.cu", "fm_sparse_factors", .rounds = 1};
    const int64_t threads = fm_divide_up(lines, tile_lines) * across;
    fm_add_phase(plan, "add_factors", fm_divide_up(threads, FM_CUDA_THREADS), 0);
    int64_t *word = plan->words;
    *word++ = lines;
    *word++ = width;
    *word++ = x_width;
    *word++ = all.first_column;
    *word++ = all.last.columns - all.last.rows;
    word = add_divisor(word, across);
    int factors_of_lines = 0;
    for (const fm_sparse_factor *factor = all.factors; factor < all.factors + all.count; factor++) {
        const bool is_of_lines = factor->axis < line_axes;
        factors_of_lines += is_of_lines;
        word = add_divisor(word, is_of_lines ? factor->stride / width : factor->stride);
        word = add_divisor(word, factor->rows);
    }
    (void)snprintf(plan->definitions, sizeof plan->definitions,
                   "using T = %s;\nusing Offset = %s;\n"
                   "constexpr int LINES = %d, COLUMNS = %d, FACTORS = %d, FACTORS_OF_LINES = %d;\n",
                   fm_cuda_type(all.dtype), is_narrow(step) ? "uint32_t" : "uint64_t", tile_lines,
                   tile_columns, all.count, factors_of_lines);
}

static fm_status prepare(fm_gpu *gpu, fm_step *step)
{
    return fm_cuda_prepare_phased(gpu, step, fm_cuda_plan_sparse_factors);
}

const fm_cuda_routine fm_cuda_sparse_factors = {prepare, fm_cuda_discard_phased,
                                                fm_cuda_run_phased};
