/* Matrix norms and condition numbers. */
#include "ops/linalg/factors.h"

#include <math.h>

static fm_status check_norm(const char *name, fm_norm_kind norm)
{
    return (unsigned)norm <= FM_NORM_MINUS_INFINITY
               ? FM_OK
               : fm_fail(FM_ERROR_ARGUMENT, "%s: %d is not a norm", name, norm);
}

static bool needs_singular_values(fm_norm_kind norm)
{
    return norm == FM_NORM_NUCLEAR || norm == FM_NORM_2 || norm == FM_NORM_MINUS_2;
}

/* Each matrix norm is a vector norm of the singular values, the elements or the sums of lines. */
static double vector_order(fm_norm_kind norm)
{
    static const double orders[] = {
        [FM_NORM_FROBENIUS] = 2,       [FM_NORM_NUCLEAR] = 1,
        [FM_NORM_2] = INFINITY,        [FM_NORM_MINUS_2] = -INFINITY,
        [FM_NORM_1] = INFINITY,        [FM_NORM_MINUS_1] = -INFINITY,
        [FM_NORM_INFINITY] = INFINITY, [FM_NORM_MINUS_INFINITY] = -INFINITY,
    };
    return orders[norm];
}

static fm_array *matrix_norm(fm_algebra *w, const fm_array *x, fm_norm_kind norm)
{
    if (needs_singular_values(norm))
        x = fm_la_svd(w, x, FM_NO_VECTORS, false).values;
    else if (norm == FM_NORM_1 || norm == FM_NORM_MINUS_1)
        x = fm_la_vector_norm(w, fm_la_transposed(w, x), 1, 1);
    else if (norm != FM_NORM_FROBENIUS)
        x = fm_la_vector_norm(w, x, 1, 1);
    return fm_la_vector_norm(w, x, vector_order(norm), norm == FM_NORM_FROBENIUS ? 2 : 1);
}

fm_status fm_matrix_norm(fm_array **made, const fm_array *x, fm_norm_kind norm)
{
    fm_algebra w;
    FM_TRY(check_norm("matrix_norm", norm));
    FM_TRY(fm_la_begin(&w, "matrix_norm", made, x, FM_LA_MATRICES));
    return fm_la_end(&w, made, matrix_norm(&w, x, norm));
}

/* The singular values of the inverse are the reciprocals, so it is not formed. */
static fm_array *cond_by_svd(fm_algebra *w, const fm_array *x, fm_norm_kind norm)
{
    const fm_array *s = fm_la_svd(w, x, FM_NO_VECTORS, false).values;
    const fm_array *size = fm_la_vector_norm(w, s, vector_order(norm), 1);
    const fm_array *ratios = fm_la_binary(w, FM_OP_DIVIDE, fm_la_as_column(w, size), s);
    if (norm == FM_NORM_MINUS_2) /* NaN is 0 / 0, which matters only if all are */
        return fm_la_reduce(w, FM_REDUCE_NANMIN, ratios, 1);
    return fm_la_vector_norm(w, ratios, vector_order(norm), 1);
}

static fm_array *cond_by_inverse(fm_algebra *w, const fm_array *x, fm_norm_kind norm)
{
    fm_array *info;
    const fm_array *inverse_size = matrix_norm(w, fm_la_invert(w, &info, x), norm);
    const fm_array *cond = fm_la_binary(w, FM_OP_MULTIPLY, matrix_norm(w, x, norm), inverse_size);
    return fm_la_where(w, info, fm_number(NAN), fm_array_operand(cond));
}

fm_status fm_cond(fm_array **made, const fm_array *x, fm_norm_kind norm)
{
    fm_algebra w;
    const bool is_spectral = norm == FM_NORM_2 || norm == FM_NORM_MINUS_2;
    FM_TRY(check_norm("cond", norm));
    FM_TRY(fm_la_begin(&w, "cond", made, x, is_spectral ? FM_LA_MATRICES : FM_LA_SQUARE_MATRICES));
    if (fm_la_shorter_side(x) == 0)
        return fm_fail(FM_ERROR_LINALG, "cond: the empty matrices of shape %s have none",
                       fm_shape_text(&x->view.shape).text);
    const fm_array *cond =
        needs_singular_values(norm) ? cond_by_svd(&w, x, norm) : cond_by_inverse(&w, x, norm);
    /* A NaN that was not in x comes of a singular matrix. */
    const fm_array *had_nan = fm_la_reduce(&w, FM_REDUCE_ANY, fm_la_unary(&w, FM_OP_ISNAN, x), 2);
    const fm_array *is_singular =
        fm_la_binary(&w, FM_OP_GREATER, fm_la_unary(&w, FM_OP_ISNAN, cond), had_nan);
    return fm_la_end(&w, made,
                     fm_la_where(&w, is_singular, fm_number(INFINITY), fm_array_operand(cond)));
}
