/* The plans of backend/filters.h on a GPU, and the words that kernels/filter_lines.cuh reads. */
#ifndef FM_BACKEND_CUDA_FILTERS_PLAN_H
#define FM_BACKEND_CUDA_FILTERS_PLAN_H

#include "backend/cuda/phased.h"
#include "backend/filters.h"

enum { FM_FILTER_WARP = 32 };

fm_phased_planner fm_cuda_plan_polyphase, fm_cuda_plan_recurrence;

/* A GPU takes complex numbers whole, so these count elements. */
typedef struct {
    int64_t count, length, inner;
    int item_bytes; /* of out */
} fm_cuda_filter_lines;

static inline fm_cuda_filter_lines fm_cuda_filter_lines_of(const fm_step *step)
{
    const int64_t *dims = step->operands[FM_FILTER_X].shape.dims;
    return (fm_cuda_filter_lines){dims[0] * dims[2], dims[1], dims[2],
                                  (int)fm_item_size(step->operands[FM_FILTER_OUT].dtype)};
}

/* These two return the next word. */
static inline int64_t *fm_put_divisor(int64_t *word, int64_t divisor)
{
    word[0] = divisor;
    word[1] = fm_cuda_divider(divisor);
    return word + 2;
}

static inline int64_t *fm_put_filter_lines(int64_t *word, const fm_step *step)
{
    const fm_cuda_filter_lines lines = fm_cuda_filter_lines_of(step);
    *word++ = lines.count;
    *word++ = lines.length;
    word = fm_put_divisor(word, lines.inner);
    memcpy(word, step->operands[FM_FILTER_X].strides, 3 * sizeof *word);
    return word + 3;
}

/* Starts the plan's definitions, and returns their length. */
static inline size_t fm_define_filter_types(fm_phased_plan *plan, const fm_step *step,
                                            int64_t planes)
{
    const fm_dtype dtype = step->operands[FM_FILTER_OUT].dtype;
    return (size_t)snprintf(plan->definitions, sizeof plan->definitions,
                            "using OutType = %s;\nusing XType = %s;\nusing FactorType = %s;\n",
                            fm_cuda_type(dtype), fm_cuda_type(step->operands[FM_FILTER_X].dtype),
                            fm_cuda_type(planes == 2 ? dtype : fm_part_dtype(dtype)));
}

#endif
