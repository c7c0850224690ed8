/* Systems whose matrix is an operator. */
#include "ops/kronecker/inverse.h"
#include "ops/kronecker/spectrum.h"

#include <float.h>
#include <math.h>

/* Refinement ends at the backward error of a stable method, in units of the last place. */
enum { BACKWARD_ROUNDINGS = 8, MOST_REFINEMENTS = 30 };
/* Below the normal numbers errors are absolute, and the eigenvectors magnify them. */
static const double UNDERFLOW_ERROR = 4096 * DBL_TRUE_MIN;

typedef struct {
    const fm_kronecker *k;
    const fm_kronecker_inverse *inverse;
    int axis; /* of the right-hand sides */
} system_of_equations;

/* The result has the dtype of b. */
static fm_array *apply_inverse(fm_algebra *w, const system_of_equations *s, const fm_array *b)
{
    const fm_kronecker_inverse *inverse = s->inverse;
    fm_array *x = fm_kronecker_apply(w, inverse->first, b, s->axis);
    if (!x || !inverse->second)
        return fm_times_power_of_two(w, x, inverse->exponent);
    const bool is_vector = b->view.shape.ndim == 1;
    fm_la_update(w, x, FM_OP_DIVIDE,
                 is_vector ? inverse->values : fm_la_as_column(w, inverse->values));
    x = fm_kronecker_apply(w, inverse->second, x, s->axis);
    if (!x || x->view.dtype == b->view.dtype)
        return x;
    return fm_la_unary(w, FM_OP_REAL, x);
}

static fm_array *greatest_magnitudes(fm_algebra *w, const system_of_equations *s, const fm_array *x)
{
    return FM_LA_MAKE(w, fm_vector_norm, x, INFINITY, &(fm_axes){1, {s->axis}}, false,
                      FM_DTYPE_AUTO);
}

/* A right-hand side with NaN or infinity has nothing to gain. One that is smaller than the rounding
 * of k @ x says nothing about x: the operator is singular to within rounding. */
static bool is_solved(fm_algebra *w, const system_of_equations *s, const fm_array *x,
                      const fm_array *residual, const fm_array *b_sizes)
{
    const double norm = s->inverse->norm;
    const fm_array *rounding = fm_la_with(w, FM_OP_MULTIPLY, greatest_magnitudes(w, s, x),
                                          fm_number(BACKWARD_ROUNDINGS * DBL_EPSILON * norm));
    const fm_array *bound =
        fm_la_with(w, FM_OP_ADD, rounding, fm_number((1 + norm) * UNDERFLOW_ERROR));
    const fm_array *is_small =
        fm_la_binary(w, FM_OP_LESS_EQUAL, greatest_magnitudes(w, s, residual), bound);
    is_small = fm_la_binary(w, FM_OP_LOGICAL_AND, is_small,
                            fm_la_binary(w, FM_OP_LESS_EQUAL, rounding, b_sizes));
    const fm_array *is_finite = fm_la_unary(w, FM_OP_ISFINITE, b_sizes);
    return !fm_la_has_any(w, fm_la_binary(w, FM_OP_GREATER, is_finite, is_small));
}

static fm_array *refined_solution(fm_algebra *w, const system_of_equations *s, const fm_array *b)
{
    const fm_array *b_sizes = greatest_magnitudes(w, s, b);
    const int mark = fm_la_mark(w);
    fm_array *x = apply_inverse(w, s, b);
    for (int step = 0; step < MOST_REFINEMENTS; step++) {
        FM_LA_DROP(w, mark, x);
        const fm_array *residual =
            fm_la_binary(w, FM_OP_SUBTRACT, b, fm_kronecker_apply(w, s->k, x, s->axis));
        if (is_solved(w, s, x, residual, b_sizes))
            return x;
        fm_la_update(w, x, FM_OP_ADD, apply_inverse(w, s, residual));
    }
    FM_LA_DO(w, fm_fail(FM_ERROR_LINALG,
                        "solve: no accurate solution was found for this sum, of shape %s: it is "
                        "singular to within rounding, the solution overflows, or the factors are "
                        "too far from normal, which an iterative method allows",
                        fm_shape_text(&s->k->shape).text));
    return NULL;
}

fm_status fm_kronecker_solve(fm_array **made, const fm_kronecker *k, const fm_array *b)
{
    fm_algebra w;
    system_of_equations s = {k, NULL, 0};
    FM_TRY(fm_kronecker_begin(&w, "solve", made, k));
    FM_TRY(fm_kronecker_check_square(&w, k));
    FM_TRY(fm_kronecker_accept(&w, &s.axis, k, b, true));
    if (b->view.size == 0)
        return fm_la_end(&w, made, fm_filled(&w, b->view.shape, 0, w.dtype));
    s.inverse = fm_kronecker_invert(&w, k);
    if (!s.inverse)
        return fm_la_end(&w, made, NULL);
    if (!s.inverse->is_approximate)
        return fm_la_end(&w, made, apply_inverse(&w, &s, fm_la_as_dtype(&w, b, w.dtype)));
    const fm_array *x = refined_solution(&w, &s, fm_la_as_dtype(&w, b, fm_double_dtype(w.dtype)));
    return fm_la_end(&w, made, fm_la_as_dtype(&w, x, w.dtype));
}
