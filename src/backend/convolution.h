/* Direct correlation: what FM_STEP_CONVOLUTION means, and the form in which back ends take it.
 *
 * out, x and taps have one rank, and any strides. Along each axis in the bit set `axes`,
 *
 *     out[i] = sum over q of x[i + settings[axis] + q] * taps[q]
 *
 * with x continued by the boundary rule. Along the others, x and taps are broadcast to out. A
 * fourth operand, if there is one, is the boundary's constant in place of 0, and has the dtype of
 * x.
 *
 * The taps are reals, complex numbers or integers of 32 or 64 bits. Sums have their dtype, but are
 * complex if x is. x is converted to that as it is read, and the sums to the dtype of out. */
#ifndef FM_BACKEND_CONVOLUTION_H
#define FM_BACKEND_CONVOLUTION_H

#include "core/formula_boundary.h"
#include "core/step.h"

enum { FM_CONVOLUTION_OUT, FM_CONVOLUTION_X, FM_CONVOLUTION_TAPS, FM_CONVOLUTION_FILL };

/* The step's variant is an fm_boundary, plus this if out already has the sums, from transforms, and
 * only those that are not finite must be made again. They then have the dtype of out. */
enum { FM_CONVOLUTION_REPAIRS = 8 };

/* kernels/convolution.cuh has this too. An axis that is not filtered has one tap, an origin of 0,
 * and a length equal to its extent. */
typedef struct {
    int64_t extent, length, taps; /* of out, x and the taps */
    int64_t origin;
    int64_t out_stride, x_stride;
    int64_t tap_stride; /* from one tap to the next; with one tap, from one result to the next */
} fm_convolution_axis;

/* Results are made a plane at a time, and all those of a plane have the same taps. */
typedef struct {
    fm_convolution_axis rows, columns;
    fm_convolution_axis outer[FM_MAX_DIMS]; /* the fastest first */
    int outer_count;
    int interleaved_count; /* the outer axes that are faster than the columns, as channels are */
    int64_t planes, outer_taps;
    fm_dtype sum_dtype;
    fm_boundary boundary;
    bool repairs;
} fm_convolution_form;

fm_convolution_form fm_convolution_form_of(const fm_step *step);

#endif
