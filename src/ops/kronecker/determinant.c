/* The determinant of an operator, in double precision: from those of a product's factors, and from
 * the eigenvalues of a sum's. Those are exact for factors that are within rounding of the given
 * ones, however far from normal they are. */
#include "ops/kronecker/spectrum.h"

#include <math.h>

/* The determinant is exp(log_magnitude + i * angle). */
typedef struct {
    fm_array *log_magnitude, *angle;
} logarithm;

static logarithm constant(fm_algebra *w, double log_magnitude)
{
    logarithm all;
    all.log_magnitude = fm_filled(w, (fm_shape){0}, log_magnitude, FM_FLOAT64);
    all.angle = fm_filled(w, (fm_shape){0}, 0, FM_FLOAT64);
    return all;
}

static void add_multiple(fm_algebra *w, fm_array *total, const fm_array *x, int64_t count)
{
    fm_la_update(w, total, FM_OP_ADD, fm_with_integer(w, FM_OP_MULTIPLY, x, count));
}

/* Whole quarter turns are counted exactly, since the power may be too large for a double. */
static void add_power(fm_algebra *w, logarithm all, const fm_array *sign,
                      const fm_array *log_magnitude, int64_t power)
{
    const int mark = fm_la_mark(w);
    const fm_operand quarter = fm_number(acos(0));
    const fm_array *angle = fm_la_unary(w, FM_OP_ANGLE, sign);
    const fm_array *turns =
        fm_la_unary(w, FM_OP_ROUND, fm_la_with(w, FM_OP_DIVIDE, angle, quarter));
    const fm_array *whole = fm_la_with(w, FM_OP_MULTIPLY, turns, quarter);
    add_multiple(w, all.angle, whole, power % 4);
    add_multiple(w, all.angle, fm_la_binary(w, FM_OP_SUBTRACT, angle, whole), power);
    add_multiple(w, all.log_magnitude, log_magnitude, power);
    FM_LA_DROP(w, mark, NULL);
}

/* A factor's determinant has the power of the order of all the others. */
static logarithm of_product(fm_algebra *w, const fm_kronecker *k)
{
    const logarithm all = constant(w, 0);
    const int mark = fm_la_mark(w);
    for (int i = 0; i < k->count && fm_la_is_sound(w); i++) {
        if (!fm_needs_factorising(k, i))
            continue;
        const fm_array *matrix = fm_factor_dense(w, &k->factors[i], fm_double_dtype(k->dtype));
        fm_array **sign = fm_scope_array(&w->recipe.scope);
        fm_array **log_magnitude = fm_scope_array(&w->recipe.scope);
        FM_LA_DO(w, fm_slogdet(sign, log_magnitude, matrix));
        for (const fm_factor *factor = k->factors; factor < k->factors + k->count; factor++) {
            if (factor->twin == i)
                add_power(w, all, *sign, *log_magnitude, k->shape.dims[0] / factor->rows);
        }
        FM_LA_DROP(w, mark, NULL);
    }
    return all;
}

static logarithm of_sum(fm_algebra *w, const fm_kronecker *k)
{
    const int mark = fm_la_mark(w);
    fm_factor_arrays own = {0};
    for (int i = 0; i < k->count; i++) {
        if (!fm_needs_factorising(k, i))
            continue;
        bool is_hermitian;
        const fm_array *matrix = fm_spectrum_input(w, &is_hermitian, k, i);
        fm_spectrum_find(w, &own, NULL, k, i, matrix, is_hermitian);
        FM_LA_DROP(w, mark, NULL);
    }
    const double noise = fm_spectrum_noise(w, k, &own);
    const fm_array *values = fm_spectrum_combine(w, k, &own, FM_FLOAT64);
    fm_factor_arrays_release(&own);

    const fm_array *magnitudes = fm_la_unary(w, FM_OP_ABS, values);
    const fm_array *is_zero = fm_la_with(w, FM_OP_LESS_EQUAL, magnitudes, fm_number(noise));
    magnitudes = fm_la_where(w, is_zero, fm_number(0), fm_array_operand(magnitudes));
    const fm_array *sign = fm_la_reduce(w, FM_REDUCE_PROD, fm_la_unary(w, FM_OP_SIGN, values), 1);
    logarithm all;
    all.log_magnitude = fm_la_reduce(w, FM_REDUCE_SUM, fm_la_unary(w, FM_OP_LOG, magnitudes), 1);
    all.angle = fm_la_unary(w, FM_OP_ANGLE, sign);
    return all;
}

static fm_array *sign_of(fm_algebra *w, logarithm all, fm_dtype dtype)
{
    const fm_array *cosine = fm_la_unary(w, FM_OP_COS, all.angle);
    const fm_array *sign =
        fm_kind_of(dtype) == FM_KIND_REAL
            ? fm_la_unary(w, FM_OP_SIGN, cosine)
            : fm_la_binary(w, FM_OP_COMPLEX, cosine, fm_la_unary(w, FM_OP_SIN, all.angle));
    const fm_array *is_zero = fm_la_with(w, FM_OP_EQUAL, all.log_magnitude, fm_number(-INFINITY));
    return fm_la_as_dtype(w, fm_la_where(w, is_zero, fm_number(0), fm_array_operand(sign)), dtype);
}

fm_status fm_kronecker_slogdet(fm_array **sign, fm_array **log_magnitude, const fm_kronecker *k)
{
    fm_algebra w;
    FM_TRY(fm_kronecker_begin(&w, "slogdet", sign && log_magnitude, k));
    FM_TRY(fm_kronecker_check_square(&w, k));
    logarithm all;
    if (fm_kronecker_is_empty(k))
        all = constant(&w, 0);
    else if (!fm_kronecker_has_square_factors(k)) /* ranks multiply, so its rank falls short */
        all = constant(&w, -INFINITY);
    else
        all = fm_kronecker_is_sum(k) ? of_sum(&w, k) : of_product(&w, k);
    fm_array *own_sign = sign_of(&w, all, k->dtype);
    fm_array *own_log = fm_la_as_dtype(&w, all.log_magnitude, fm_part_dtype(k->dtype));
    fm_la_give(&w, sign, own_sign);
    return fm_la_end(&w, log_magnitude, own_log);
}
