/* Factors are factorised in double precision, and the results are rounded once. */
#include "ops/kronecker/inverse.h"

#include "ops/kronecker/spectrum.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Condition numbers of eigenvectors: above the first, refinement would be slow or fail for the
 * whole sum; and the factors above the second are then held to blame. */
static const double WORST_CONDITION = 1e13, POOR_CONDITION = 1e4;

static void dispose(fm_kept *kept)
{
    fm_kronecker_inverse *inverse = (fm_kronecker_inverse *)kept;
    fm_kronecker_release(inverse->first);
    fm_kronecker_release(inverse->second);
    fm_release(inverse->values);
    free(inverse);
}

static void refuse_singular(fm_algebra *w, const fm_kronecker *k, const char *reason)
{
    w->recipe.status =
        fm_fail(FM_ERROR_LINALG, "Singular matrix: the operator, of shape %s, has %s",
                fm_shape_text(&k->shape).text, reason);
}

/* Sets the binary exponent of each factor's greatest element, if together they could take partial
 * products of the inverses out of range. */
static void find_exponents(fm_algebra *w, int *exponents, const fm_kronecker *k)
{
    const int mark = fm_la_mark(w);
    const int harmless = (fm_part_dtype(k->dtype) == FM_FLOAT32 ? FLT_MAX_EXP : DBL_MAX_EXP) / 4;
    int own[FM_MAX_KRONECKER_FACTORS] = {0};
    int reach = 0;
    for (int i = 0; i < k->count; i++) {
        own[i] = own[k->factors[i].twin];
        if (fm_needs_factorising(k, i)) {
            const fm_array *matrix = fm_factor_dense(w, &k->factors[i], k->dtype);
            const double greatest = fm_read_real(w, fm_la_vector_norm(w, matrix, INFINITY, 2));
            own[i] = isfinite(greatest) && greatest > 0 ? ilogb(greatest) : 0;
            FM_LA_DROP(w, mark, NULL);
        }
        reach += abs(own[i]);
    }
    for (int i = 0; i < k->count && reach > harmless; i++)
        exponents[i] = own[i];
}

fm_array *fm_times_power_of_two(fm_algebra *w, fm_array *x, int exponent)
{
    const int mark = fm_la_mark(w);
    while (exponent != 0 && x) {
        const int most =
            1 - (fm_part_dtype(x->view.dtype) == FM_FLOAT32 ? FLT_MIN_EXP : DBL_MIN_EXP);
        const int step = exponent > most ? most : exponent < -most ? -most : exponent;
        x = fm_la_with(w, FM_OP_MULTIPLY, x, fm_number(ldexp(1, step)));
        exponent -= step;
        FM_LA_DROP(w, mark, x);
    }
    return x;
}

static void invert_product(fm_algebra *w, fm_kronecker_inverse *inverse, const fm_kronecker *k)
{
    const int mark = fm_la_mark(w);
    fm_factor_arrays inverses = {0};
    if (!fm_kronecker_has_square_factors(k))
        refuse_singular(w, k, "factors that are not square");
    int exponents[FM_MAX_KRONECKER_FACTORS] = {0};
    find_exponents(w, exponents, k);
    for (int i = 0; i < k->count && fm_la_is_sound(w); i++) {
        inverse->exponent -= exponents[i];
        if (!fm_needs_factorising(k, i))
            continue;
        fm_array *matrix = fm_factor_dense(w, &k->factors[i], fm_double_dtype(k->dtype));
        matrix = fm_times_power_of_two(w, matrix, -exponents[i]);
        fm_factor_arrays_set(w, &inverses, k, i, FM_LA_MAKE(w, fm_inv, matrix));
        if (w->recipe.status == FM_ERROR_LINALG)
            refuse_singular(w, k, "a singular factor");
        FM_LA_DROP(w, mark, NULL);
    }
    FM_LA_DO(w, fm_kronecker_like(&inverse->first, k, inverses.of, w->dtype));
    fm_factor_arrays_release(&inverses);
}

/* Each factor is vectors @ diag(values) @ inverses. */
typedef struct {
    fm_factor_arrays values, vectors, inverses;
    double conditions[FM_MAX_KRONECKER_FACTORS], norms[FM_MAX_KRONECKER_FACTORS];
    bool are_hermitian;
} diagonalisation;

static double row_norm(fm_algebra *w, const fm_array *matrix)
{
    return fm_read_real(w, FM_LA_MAKE(w, fm_matrix_norm, matrix, FM_NORM_INFINITY));
}

static void diagonalise(fm_algebra *w, diagonalisation *d, const fm_kronecker *k, int number,
                        const fm_array *matrix, bool is_hermitian)
{
    fm_spectrum_find(w, &d->values, &d->vectors, k, number, matrix, is_hermitian);
    const fm_array *vectors = d->vectors.of[number];
    d->conditions[number] = 1;
    if (is_hermitian || !fm_la_is_sound(w)) {
        fm_factor_arrays_set(w, &d->inverses, k, number, fm_la_adjoint(w, vectors));
        return;
    }
    d->are_hermitian = false;
    const fm_array *inverse = FM_LA_MAKE(w, fm_inv, vectors);
    if (w->recipe.status == FM_ERROR_LINALG) { /* the matrix is defective */
        w->recipe.status = FM_OK;
        d->conditions[number] = INFINITY;
        inverse = fm_filled(w, vectors->view.shape, NAN, FM_FLOAT64);
    } else { /* the vectors have length 1, so this is near enough */
        d->conditions[number] = fm_read_real(w, fm_la_vector_norm(w, inverse, INFINITY, 2));
    }
    fm_factor_arrays_set(w, &d->inverses, k, number, inverse);
}

/* A defective matrix has no basis of eigenvectors, but a random one at a distance e from it has one
 * whose condition is about 1 / e (Davies's approximate diagonalisation). The distance here balances
 * that error against rounding, and refinement then removes both. */
static void disturb_poor_factors(fm_algebra *w, diagonalisation *d, const fm_kronecker *k)
{
    const int mark = fm_la_mark(w);
    double condition = 1;
    int poor = 0;
    for (int i = 0; i < k->count; i++) {
        const double own = k->factors[i].is_identity ? 1 : d->conditions[k->factors[i].twin];
        condition *= own;
        poor += !(own <= POOR_CONDITION);
    }
    for (int i = 0; i < k->count && !(condition <= WORST_CONDITION); i++) {
        if (!fm_needs_factorising(k, i) || d->conditions[i] <= POOR_CONDITION)
            continue;
        const int64_t order = k->factors[i].rows;
        const double size = pow(DBL_EPSILON, 1.0 / (poor + 1)) * d->norms[i] / (double)order;
        fm_array *noise = fm_filled(w, (fm_shape){2, {order, order}}, 0, FM_FLOAT64);
        FM_LA_DO(w, fm_fill_normal(noise, &(fm_random_stream){(uint64_t)i, 0}, FM_ROW_MAJOR));
        const fm_array *matrix = fm_factor_dense(w, &k->factors[i], fm_double_dtype(k->dtype));
        matrix = fm_la_binary(w, FM_OP_ADD, matrix,
                              fm_la_with(w, FM_OP_MULTIPLY, noise, fm_number(size)));
        diagonalise(w, d, k, i, matrix, false);
        FM_LA_DROP(w, mark, NULL);
    }
}

static void refuse_zero_eigenvalues(fm_algebra *w, const fm_kronecker *k,
                                    const fm_factor_arrays *own)
{
    const int mark = fm_la_mark(w);
    const double noise = fm_spectrum_noise(w, k, own);
    const fm_array *values = fm_spectrum_combine(w, k, own, FM_FLOAT64);
    const fm_array *least = fm_la_vector_norm(w, values, -INFINITY, 1);
    FM_LA_DROP(w, mark, least);
    if (fm_read_real(w, least) <= noise && fm_la_is_sound(w))
        refuse_singular(w, k, "an eigenvalue that is 0 to within rounding");
}

static fm_dtype widest_dtype(const fm_factor_arrays *arrays, fm_dtype dtype)
{
    for (int i = 0; i < FM_MAX_KRONECKER_FACTORS; i++)
        dtype = arrays->of[i] ? fm_promote(dtype, arrays->of[i]->view.dtype) : dtype;
    return dtype;
}

static void invert_sum(fm_algebra *w, fm_kronecker_inverse *inverse, const fm_kronecker *k)
{
    const int mark = fm_la_mark(w);
    diagonalisation d = {.are_hermitian = true};
    for (int i = 0; i < k->count; i++) {
        if (fm_needs_factorising(k, i)) {
            bool is_hermitian;
            const fm_array *matrix = fm_spectrum_input(w, &is_hermitian, k, i);
            d.norms[i] = row_norm(w, matrix);
            diagonalise(w, &d, k, i, matrix, is_hermitian);
            FM_LA_DROP(w, mark, NULL);
        }
        inverse->norm += k->factors[i].is_identity ? 1 : d.norms[k->factors[i].twin];
    }
    refuse_zero_eigenvalues(w, k, &d.values);
    disturb_poor_factors(w, &d, k);

    inverse->is_approximate = !d.are_hermitian;
    const fm_dtype dtype = d.are_hermitian ? w->dtype : widest_dtype(&d.vectors, w->dtype);
    const fm_array *values = fm_spectrum_combine(w, k, &d.values, FM_FLOAT64);
    FM_LA_DO(w, fm_copy(&inverse->values, values, d.are_hermitian ? fm_part_dtype(dtype) : dtype,
                        FM_ROW_MAJOR));
    FM_LA_DO(w, fm_kronecker_like(&inverse->first, k, d.inverses.of, dtype));
    FM_LA_DO(w, fm_kronecker_like(&inverse->second, k, d.vectors.of, dtype));
    fm_factor_arrays_release(&d.values);
    fm_factor_arrays_release(&d.vectors);
    fm_factor_arrays_release(&d.inverses);
}

static fm_status make(fm_kept **made, const fm_kronecker *k)
{
    fm_algebra w;
    FM_TRY(fm_kronecker_begin(&w, "solve", true, k));
    fm_kronecker_inverse *inverse = calloc(1, sizeof *inverse);
    if (!inverse)
        return fm_fail_host_memory();
    inverse->kept.dispose = dispose;
    *made = &inverse->kept;
    (fm_kronecker_is_sum(k) ? invert_sum : invert_product)(&w, inverse, k);
    return fm_la_end(&w, NULL, NULL);
}

const fm_kronecker_inverse *fm_kronecker_invert(fm_algebra *w, const fm_kronecker *k)
{
    const void *kept = NULL;
    k = fm_kronecker_as_precise(w, k, w->dtype);
    FM_LA_DO(w, fm_kronecker_keep(&kept, k, FM_KEPT_INVERSE, make));
    return kept;
}
