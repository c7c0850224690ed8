/* An instruction: one checked operation, waiting in a queue. It counts as a use of its arrays.
 *
 * No array of an instruction is empty. Its output is disjoint from each input, except that a map
 * may read exactly the elements that it writes. */
#ifndef FM_CORE_INSTRUCTION_H
#define FM_CORE_INSTRUCTION_H

#include "core/array.h"
#include "core/step.h"

enum { FM_MAX_INPUTS = 4 };

typedef enum {
    /* `op` of the inputs, which are broadcast to the output and converted to their operand dtypes.
     * This and the next three convert their result to the output's dtype, and can be fused. */
    FM_DO_MAP,
    /* Input 0 at the places that input 1, broadcast to the output, gives along axis `axes`. */
    FM_DO_GATHER,
    /* Input 0, converted to `dtype` and combined by `op` over the bit set `axes`, which spans two
     * elements at least. The output keeps or lacks all those axes. */
    FM_DO_REDUCE,
    FM_DO_ARG_REDUCE, /* likewise, giving the value of the index array, input 1, at the extreme */
    /* Inputs a, b, alpha and beta, in `dtype`; a, b and the output suit a BLAS. `op` is an
     * fm_product_way. */
    FM_DO_PRODUCT,
    /* Inputs: 1-D int64 indices along axis `axes`, and values of the output's dtype. */
    FM_DO_SCATTER,
    /* Input 0, converted to the output's dtype and combined by `op` along axis `axes`: every
     * running total, or the total of each segment that input 1, dense int64 offsets, marks out. */
    FM_DO_SCAN,
    FM_DO_SEGMENTS,
    /* Routines: they take whole arrays of any shapes, and no scalars. The family's header in
     * backend/ says what `op`, `axes` and `settings` mean, and which layouts it takes. */
    FM_DO_SORTING,
    FM_DO_SELECTION,
    FM_DO_FFT,
    FM_DO_LINE_FFT, /* core/pipeline.h */
    FM_DO_SPARSE,
    FM_DO_DENSE_FACTORS,
    FM_DO_SPARSE_FACTORS,
    FM_DO_CONVOLUTION,
    FM_DO_POLYPHASE,
    FM_DO_RECURRENCE,
    FM_DO_IMAGE_FILTER,
} fm_instruction_kind;

enum { FM_INPUT_A, FM_INPUT_B, FM_INPUT_ALPHA, FM_INPUT_BETA }; /* of a product */

/* The last two are for what a back end's `fuses_product` accepts; the last if beta is 1. */
typedef enum { FM_PRODUCT_ALONE, FM_PRODUCT_FUSED, FM_PRODUCT_FUSED_ADDING } fm_product_way;

/* All of an instruction that a plan depends on, but for its operands. It goes into a key as it is,
 * so every bit has a name. */
typedef struct __attribute__((packed)) {
    uint8_t kind;
    uint16_t op;
    uint8_t dtype, axes;
    uint8_t input_count : 7;
    bool reads_output : 1; /* it adds to its output, or writes only a part */
} fm_form;

typedef struct {
    fm_form form;
    bool ends_call;
    const char *name; /* for explanations */
    fm_array *output;
    fm_array *inputs[FM_MAX_INPUTS]; /* NULL for a scalar */
    union {
        int64_t settings[FM_MAX_SETTINGS]; /* of a routine; a plan depends on them */
        fm_value scalars[FM_MAX_INPUTS];   /* in the operand's dtype */
    };
} fm_instruction;

static inline bool fm_is_fusible(fm_form form)
{
    return form.kind <= FM_DO_ARG_REDUCE;
}

static inline bool fm_is_fused_product(fm_form form)
{
    return form.kind == FM_DO_PRODUCT && form.op != FM_PRODUCT_ALONE;
}

static inline bool fm_is_routine(fm_form form)
{
    return form.kind >= FM_DO_SORTING;
}

static inline bool fm_is_reduction(fm_form form)
{
    return form.kind == FM_DO_REDUCE || form.kind == FM_DO_ARG_REDUCE;
}

#endif
