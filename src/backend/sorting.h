/* The routine FM_DO_SORTING, whose `op` is one of the variants below.
 *
 * Every operand fills a block of memory from its address upwards, so a back end sees flat arrays.
 * Operands that have one shape have one layout. The order of values is that of fusemat/sorting.h.
 */
#ifndef FM_BACKEND_SORTING_H
#define FM_BACKEND_SORTING_H

#include "core/step.h"
#include "core/view.h"

typedef enum {
    /* Operands out and x, in which axis `axes` is the fastest. */
    FM_SORT_ASCENDING,
    FM_SORT_DESCENDING,
    FM_ARGSORT_ASCENDING,
    FM_ARGSORT_DESCENDING,
    /* Operands out, x and a 1-D table of the dtype of x, which may be out of order. */
    FM_SEARCH_LEFT,
    FM_SEARCH_RIGHT,
    /* Operands out, x and maybe float64 weights. out[i] is the int64 count, or the float64 weight,
     * of the elements of x that equal i. x is of integers or bool, with any values. */
    FM_BINCOUNT,
    /* Operands out, x, a table of edges and maybe weights. Likewise for the elements that, in the
     * dtype of the edges, lie from edge i up to edge i + 1, which only the last bin includes. The
     * edges are reals or 64-bit integers, and may be out of order. */
    FM_HISTOGRAM,
} fm_sorting_variant;

enum { FM_SORTING_OUT, FM_SORTING_X, FM_SORTING_TABLE };

static inline int64_t fm_sorting_size(const fm_step *step, int operand)
{
    return fm_shape_size(&step->operands[operand].shape);
}

static inline bool fm_sorting_is_search(const fm_step *step)
{
    return step->variant == FM_SEARCH_LEFT || step->variant == FM_SEARCH_RIGHT;
}

static inline bool fm_sorting_is_histogram(const fm_step *step)
{
    return step->variant == FM_BINCOUNT || step->variant == FM_HISTOGRAM;
}

/* The weights are the last operand. */
static inline bool fm_histogram_has_weights(const fm_step *step)
{
    return step->operands[FM_SORTING_OUT].dtype == FM_FLOAT64;
}

/* What a step of the first four variants asks for. */
typedef struct {
    fm_dtype dtype;
    int64_t lines, length;
    bool descending, gives_indices;
} fm_sort_request;

static inline fm_sort_request fm_sort_request_of(const fm_step *step)
{
    const int64_t length = step->operands[FM_SORTING_X].shape.dims[step->axes];
    return (fm_sort_request){
        .dtype = step->operands[FM_SORTING_X].dtype,
        .lines = fm_sorting_size(step, FM_SORTING_X) / length,
        .length = length,
        .descending = step->variant == FM_SORT_DESCENDING || step->variant == FM_ARGSORT_DESCENDING,
        .gives_indices = step->variant >= FM_ARGSORT_ASCENDING,
    };
}

#endif
