/* What fm_lfilter and fm_sosfilt share: a request in lines, and its results. */
#ifndef FM_OPS_FILTERS_RECURSIVE_H
#define FM_OPS_FILTERS_RECURSIVE_H

#include "ops/filters/cascade.h"
#include "ops/filters/coefficients.h"

typedef struct {
    fm_scope scope;
    fm_dtype dtype;
    fm_line_layout layout, state_layout;
    /* The scope's, in lines. The states are NULL unless they are given, or wanted. */
    fm_array *x, *initial, *final;
    /* These are freed at the end. */
    fm_array *y;
    double complex *forward, *feedback;
    fm_cascade *cascade;
} fm_recursive_call;

/* Sets the lines, once the dtype and the layouts are set. `initial` may be NULL, or must broadcast
 * to the states' shape without gaining an axis or stretching along the lines. If x is empty, it
 * sets the results too. */
fm_status fm_recursive_accept(fm_recursive_call *call, const fm_array *x, const fm_array *initial,
                              bool wants_final);
/* Hands the results over if `status` is FM_OK, and frees all else. */
fm_status fm_recursive_end(fm_recursive_call *call, fm_array **made, fm_array **final,
                           fm_status status);

/* Replaces the call's cascade with one of zeros, and sets a coefficient of it. */
fm_status fm_recursive_cascade(fm_recursive_call *call, int64_t stages, int64_t order,
                               bool is_complex);
void fm_cascade_set(fm_cascade *c, int64_t stage, fm_side_of_stage side, int64_t k,
                    double complex value);

static inline bool fm_is_complex_array(const fm_array *x)
{
    return fm_kind_of(x->view.dtype) == FM_KIND_COMPLEX;
}

#endif
