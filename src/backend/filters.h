/* The routines FM_DO_RECURRENCE and FM_DO_POLYPHASE, which filter the lines of an array.
 *
 * Their operands are out, x and coefficients. x is (outer, length, inner) with any strides, and has
 * the dtype of out or its single-precision form. out is dense. The CPU sees only reals: the
 * parts of a complex x are neighbouring columns, so its inner stride is 1. Complex coefficients
 * have two `planes`, and mix each pair of columns. */
#ifndef FM_BACKEND_FILTERS_H
#define FM_BACKEND_FILTERS_H

#include "core/step.h"
#include "core/view.h"

#include <string.h>

enum { FM_FILTER_OUT, FM_FILTER_X, FM_FILTER_COEFFICIENTS, FM_FILTER_INITIAL };

/* In reals. */
typedef struct {
    int64_t outer, length, columns;
    int64_t outer_stride, stride, column_stride;
} fm_filter_lines;

static inline fm_filter_lines fm_filter_lines_of(const fm_step *step)
{
    const fm_step_operand *x = &step->operands[FM_FILTER_X];
    const int64_t parts = fm_kind_of(x->dtype) == FM_KIND_COMPLEX ? 2 : 1;
    const int64_t *dims = x->shape.dims;
    return (fm_filter_lines){dims[0],
                             dims[1],
                             dims[2] * parts,
                             x->strides[0] * parts,
                             x->strides[1] * parts,
                             parts == 2 ? 1 : x->strides[2]};
}

static inline fm_dtype fm_filter_real(const fm_step *step, int operand)
{
    return fm_part_dtype(step->operands[operand].dtype);
}

/* ---- FM_DO_POLYPHASE ---- */

/* out[m] is the sum over k of taps[k] * u[m * down + offset - k], where u[i * up] is x[i], extended
 * past its ends, and the rest of u is absent. The taps are dense, in the precision of out. */
typedef struct {
    int64_t up, down, offset; /* the last is not negative */
    int64_t extension;        /* see core/formula_filters.h */
    double constants[2];      /* of even and odd columns */
} fm_polyphase_settings;

typedef struct {
    fm_filter_lines x;
    fm_polyphase_settings is;
    int64_t outputs, taps;
    int64_t depth; /* the most elements of x that an output uses */
    int64_t planes;
} fm_polyphase;

static inline fm_polyphase fm_polyphase_of(const fm_step *step)
{
    const fm_step_operand *taps = &step->operands[FM_FILTER_COEFFICIENTS];
    fm_polyphase p = {.x = fm_filter_lines_of(step),
                      .outputs = step->operands[FM_FILTER_OUT].shape.dims[1],
                      .taps = taps->shape.dims[0],
                      .planes = fm_kind_of(taps->dtype) == FM_KIND_COMPLEX ? 2 : 1};
    memcpy(&p.is, step->settings, sizeof p.is);
    p.depth = (p.taps - 1) / p.is.up + 1;
    return p;
}

/* ---- FM_DO_RECURRENCE ---- */

enum {
    /* A filter of higher order is one stage whose b is 1, and has no states or powers. */
    FM_MAX_STATES = 64,
    FM_LEAST_CHUNK_BITS = 6,
};

/* Stages in series, each in transposed direct form II with `order` states.
 *
 * out is flat: the filtered lines, and then if wanted the final states as (outer, states, inner).
 * A fourth operand has the initial states likewise, and is otherwise not read.
 *
 * The coefficients are float64: (stages, b or a, order + 1, planes), where a[0] is 1. Then come
 * `levels` matrices, each (planes, from, to, high or low part), of which number k takes the states
 * over 2^(FM_LEAST_CHUNK_BITS + k) zeros. They reach the length of x, or end with a matrix of
 * zeros. With them a back end may cut lines into chunks: it filters each from rest for its last
 * states, carries those from chunk to chunk, and filters each again from its true first states.
 *
 * A start from rest is a step in the input, whose response may be far larger than the true one, and
 * so are its rounding errors. They outlast a chunk of one of the first `lasting_levels`. Such
 * chunks take a second sweep, from the states that the first one estimated, which finds and carries
 * only the corrections to them. */
typedef struct {
    int64_t stages, order, planes, levels, lasting_levels;
    int64_t has_initial, keeps_final;
} fm_recurrence_settings;

typedef struct {
    fm_filter_lines x;
    fm_recurrence_settings is;
    int64_t states;
} fm_recurrence;

static inline int64_t fm_coefficient_count(int64_t stages, int64_t order, int64_t planes)
{
    return stages * 2 * (order + 1) * planes;
}

static inline int64_t fm_power_count(int64_t states, int64_t planes)
{
    return planes * states * states * 2;
}

static inline int fm_sweeps_for(const fm_recurrence *r, int chunk_bits)
{
    return chunk_bits - FM_LEAST_CHUNK_BITS < r->is.lasting_levels ? 2 : 1;
}

static inline fm_recurrence fm_recurrence_of(const fm_step *step)
{
    fm_recurrence r = {.x = fm_filter_lines_of(step)};
    memcpy(&r.is, step->settings, sizeof r.is);
    r.states = r.is.stages * r.is.order;
    return r;
}

#endif
