/* FM_DO_FFT and FM_STEP_FFT: an unscaled transform over the bit set `axes`, of the kind in `op`.
 *
 * The operands are out and x, of one precision. Both have an fm_fft_layout, and out is dense with
 * its axes in the order of x, or the other way where the back end `turns_fft`. In a real transform
 * the last axis of the layout is the halved one, and has a stride of 1. Both start where a complex
 * element could, and real input is dense or has even strides otherwise. The x of a real
 * inverse is a dense temporary, which it overwrites. */
#ifndef FM_BACKEND_FFT_STEP_H
#define FM_BACKEND_FFT_STEP_H

#include "core/step.h"

enum { FM_FFT_OUT, FM_FFT_IN };
enum { FM_MAX_FFT_RANK = 3 };

typedef struct {
    int64_t extent, stride;
} fm_fft_axis;

/* Signals that lie in memory as cuFFT can address them. From slowest to fastest there are a batch
 * of them, their own axes, and another batch. Strides are positive, each clears the whole axis
 * after it, and within a signal it is a multiple of the next. */
typedef struct {
    int rank;
    int numbers[FM_MAX_FFT_RANK]; /* of `signal`, among the array's axes */
    fm_fft_axis outer, signal[FM_MAX_FFT_RANK], inner;
    bool is_dense;
} fm_fft_layout;

/* False if the array has no such layout. A signal has 1 to 3 axes, of 2 elements at
 * least. A batch that is absent has an extent of 1. */
bool fm_find_fft_layout(fm_fft_layout *layout, const fm_shape *shape, const int64_t *strides,
                        unsigned axes);

static inline fm_fft_layout fm_fft_layout_of(const fm_step *step, int operand)
{
    fm_fft_layout layout;
    fm_find_fft_layout(&layout, &step->operands[operand].shape, step->operands[operand].strides,
                       (unsigned)step->axes);
    return layout;
}

/* The operand whose extents are the transform's lengths. */
static inline int fm_fft_whole_operand(const fm_step *step)
{
    return step->variant == FM_REAL_INVERSE ? FM_FFT_OUT : FM_FFT_IN;
}

#endif
