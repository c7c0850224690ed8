#include "ops/kronecker/spectrum.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* In units of the last place: an asymmetry that is mere rounding, and the error of an eigenvalue
 * for each square root of its factor's order. */
enum { ASYMMETRY_ROUNDINGS = 8, EIGENVALUE_ROUNDINGS = 4 };

void fm_factor_arrays_set(fm_algebra *w, fm_factor_arrays *arrays, const fm_kronecker *k,
                          int number, const fm_array *x)
{
    for (int i = number; i < k->count && fm_la_is_sound(w); i++) {
        if (k->factors[i].twin != number)
            continue;
        fm_release(arrays->of[i]);
        arrays->of[i] = NULL;
        w->recipe.status = fm_slice(&arrays->of[i], x, NULL, 0);
    }
}

void fm_factor_arrays_release(fm_factor_arrays *arrays)
{
    for (int i = 0; i < FM_MAX_KRONECKER_FACTORS; i++)
        fm_release(arrays->of[i]);
}

fm_status fm_kronecker_check_square(const fm_algebra *w, const fm_kronecker *k)
{
    if (k->shape.dims[0] == k->shape.dims[1])
        return FM_OK;
    return fm_fail(FM_ERROR_LINALG, "%s: needs a square operator, not shape %s",
                   w->recipe.scope.name, fm_shape_text(&k->shape).text);
}

static double epsilon_of(fm_dtype dtype)
{
    return fm_part_dtype(dtype) == FM_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
}

/* Relative to the greatest element. NaN passes, for the factorisation to refuse. */
static bool is_hermitian_within(fm_algebra *w, const fm_array *matrix, double tolerance)
{
    const int mark = fm_la_mark(w);
    const fm_array *gaps = fm_la_binary(w, FM_OP_SUBTRACT, matrix, fm_la_adjoint(w, matrix));
    const fm_array *gap = fm_la_vector_norm(w, gaps, INFINITY, 2);
    const fm_array *scale = fm_la_vector_norm(w, matrix, INFINITY, 2);
    const fm_array *ratio = fm_la_binary(w, FM_OP_DIVIDE, gap, scale);
    FM_LA_DROP(w, mark, ratio);
    return !(fm_read_real(w, ratio) > tolerance);
}

fm_array *fm_spectrum_input(fm_algebra *w, bool *is_hermitian, const fm_kronecker *k, int number)
{
    fm_array *matrix = fm_factor_dense(w, &k->factors[number], fm_double_dtype(k->dtype));
    *is_hermitian = is_hermitian_within(w, matrix, ASYMMETRY_ROUNDINGS * DBL_EPSILON);
    return matrix;
}

void fm_spectrum_find(fm_algebra *w, fm_factor_arrays *values, fm_factor_arrays *vectors,
                      const fm_kronecker *k, int number, const fm_array *matrix, bool is_hermitian)
{
    fm_array *own_values = NULL;
    fm_array *own_vectors = NULL;
    fm_array **place = vectors ? &own_vectors : NULL;
    FM_LA_DO(w, is_hermitian ? fm_eigh(&own_values, place, matrix, false)
                             : fm_eig(&own_values, place, matrix));
    fm_factor_arrays_set(w, values, k, number, own_values);
    if (vectors)
        fm_factor_arrays_set(w, vectors, k, number, own_vectors);
    fm_release(own_values);
    fm_release(own_vectors);
}

fm_array *fm_spectrum_combine(fm_algebra *w, const fm_kronecker *k, const fm_factor_arrays *values,
                              fm_dtype dtype)
{
    const int mark = fm_la_mark(w);
    fm_array *all = NULL;
    fm_kronecker_check_room(w, k, &(fm_shape){1, {k->shape.dims[0]}});
    for (int i = 0; i < k->count; i++) {
        fm_array *own = values->of[i] ? FM_LA_MAKE(w, fm_slice, values->of[i], NULL, 0)
                                      : fm_filled(w, (fm_shape){1, {k->factors[i].rows}}, 1, dtype);
        all = fm_kronecker_combine(w, k, all, own);
        FM_LA_DROP(w, mark, all);
    }
    return all;
}

double fm_spectrum_noise(fm_algebra *w, const fm_kronecker *k, const fm_factor_arrays *values)
{
    const int mark = fm_la_mark(w);
    double noise = 0;
    for (int i = 0; i < k->count; i++) {
        const double radius =
            values->of[i] ? fm_read_real(w, fm_la_vector_norm(w, values->of[i], INFINITY, 1)) : 1;
        noise += EIGENVALUE_ROUNDINGS * DBL_EPSILON * sqrt((double)k->factors[i].rows) * radius;
        FM_LA_DROP(w, mark, NULL);
    }
    return noise;
}

/* Unlike fm_eigh it looks at both triangles, since the lower one of a product is not made of those
 * of its factors. */
static void find_hermitian(fm_algebra *w, fm_factor_arrays *values, fm_factor_arrays *vectors,
                           const fm_kronecker *k, int number)
{
    const int mark = fm_la_mark(w);
    const fm_factor *factor = &k->factors[number];
    const fm_array *matrix = fm_factor_dense(w, factor, k->dtype);
    const bool is_hermitian =
        factor->rows == factor->columns &&
        (factor->rows == 0 || is_hermitian_within(w, matrix, sqrt(epsilon_of(k->dtype))));
    if (!is_hermitian)
        FM_LA_DO(w,
                 fm_fail(FM_ERROR_LINALG,
                         "eigh: factor %d, of shape (%" PRId64 ", %" PRId64 "), is not Hermitian",
                         fm_kronecker_number(k, number), factor->rows, factor->columns));
    fm_spectrum_find(w, values, vectors, k, number, matrix, true);
    FM_LA_DROP(w, mark, NULL);
}

fm_status fm_kronecker_eigh(fm_array **values, fm_kronecker **vectors, const fm_kronecker *k)
{
    fm_algebra w;
    FM_TRY(fm_kronecker_begin(&w, "eigh", values, k));
    FM_TRY(fm_kronecker_check_square(&w, k));
    fm_factor_arrays own_values = {0};
    fm_factor_arrays own_vectors = {0};
    for (int i = 0; i < k->count; i++) {
        if (fm_needs_factorising(k, i))
            find_hermitian(&w, &own_values, vectors ? &own_vectors : NULL, k, i);
    }
    fm_array *all = fm_spectrum_combine(&w, k, &own_values, fm_part_dtype(k->dtype));
    if (vectors)
        FM_LA_DO(&w, fm_kronecker_like(vectors, k, own_vectors.of, k->dtype));
    fm_factor_arrays_release(&own_values);
    fm_factor_arrays_release(&own_vectors);
    return fm_la_end(&w, values, all);
}
