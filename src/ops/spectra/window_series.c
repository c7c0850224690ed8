/* Windows that are sums of many terms. */
#include "ops/spectra/windows.h"

#include "fusemat/fft.h"
#include "fusemat/manipulation.h"

#include <float.h>
#include <math.h>

static const fm_index REVERSED = {FM_INDEX_RANGE, INT64_MAX, INT64_MIN, -1};

/* The sum of weights[k] * cos(k * angle). Clenshaw's recurrence needs only the one cosine. */
static fm_operand sum_cosines(fm_recipe *r, fm_operand angle, const double *weights, int count)
{
    const fm_operand cosine = FM_MAP(r, COS, angle);
    const fm_operand twice = FM_MAP(r, ADD, cosine, cosine);
    const int mark = r->scope.count;
    fm_operand sum = fm_number(count > 1 ? weights[count - 1] : 0);
    fm_operand earlier = fm_number(0);
    for (int k = count > 1 ? count - 2 : 0; k >= 0; k--) {
        const fm_operand start = earlier.array ? FM_MAP(r, SUBTRACT, fm_number(weights[k]), earlier)
                                               : fm_number(weights[k] - earlier.scalar.as.parts[0]);
        earlier = sum;
        sum = FM_MAP(r, ADD_SCALED, start, k > 0 ? twice : cosine, sum);
        fm_recipe_keep_only(r, mark, sum, earlier);
    }
    return sum;
}

fm_operand fm_cosine_sum_window(fm_recipe *r, const fm_window_request *w)
{
    /* The ends are then at exactly pi, where a Hann window is 0. */
    const fm_operand angle = FM_MAP(r, MULTIPLY, fm_window_places(r, w), fm_number(M_PI));
    return sum_cosines(r, angle, w->parameters, w->parameter_count);
}

fm_operand fm_general_hamming_window(fm_recipe *r, const fm_window_request *w)
{
    fm_window_request terms = *w;
    terms.parameters = (const double[]){w->parameters[0], 1 - w->parameters[0]};
    terms.parameter_count = 2;
    return fm_cosine_sum_window(r, &terms);
}

/* The first zeros of a uniform aperture's pattern move to where an ideal Chebyshev pattern has its
 * own, stretched so that the two meet. The weights are that pattern at the whole numbers. */
fm_operand fm_taylor_window(fm_recipe *r, const fm_window_request *w)
{
    const int count = (int)w->parameters[0];
    const double spread = acosh(pow(10, w->parameters[1] / 20)) / M_PI;
    const double stretch = count / hypot(spread, count - 0.5);
    double weights[FM_MAX_COSINE_TERMS] = {1};
    for (int m = 1; m < count; m++)
        weights[m] = m % 2 ? 1 : -1;
    for (int n = 1; n < count; n++) {
        const double zero = stretch * hypot(spread, n - 0.5);
        for (int m = 1; m < count; m++)
            weights[m] *= (1 - m * m / (zero * zero)) / (m == n ? 1 : 1 - (double)m * m / (n * n));
    }
    double middle = 0;
    for (int m = 0; m < count; m++)
        middle += weights[m];
    for (int m = 0; m < count && w->parameters[2] != 0; m++)
        weights[m] /= middle;
    return sum_cosines(r, fm_window_distances(r, w, (double)w->whole / (2 * M_PI)), weights, count);
}

/* I0(beta * sqrt(t)) is a power series in t with positive terms, so Horner's rule is accurate. */
fm_operand fm_kaiser_window(fm_recipe *r, const fm_window_request *w)
{
    enum { MAX_TERMS = 512 }; /* a beta of 700 needs 470 */
    const double half_beta = w->parameters[0] / 2;
    double terms[MAX_TERMS] = {1};
    double total = 1;
    int last = 0;
    do {
        last++;
        terms[last] = terms[last - 1] * (half_beta / last) * (half_beta / last);
        total += terms[last];
    } while (terms[last] > total * DBL_EPSILON && last < MAX_TERMS - 1);

    const int mark = r->scope.count;
    const fm_operand x = fm_window_places(r, w);
    const fm_operand t = FM_MAP(r, SUBTRACT, fm_number(1), FM_MAP(r, SQUARE, x));
    fm_operand sum = fm_number(terms[last]);
    double middle = terms[last]; /* summed as the window is, so that its middle is exactly 1 */
    for (int k = last - 1; k >= 0; k--) {
        sum = FM_MAP(r, ADD_SCALED, fm_number(terms[k]), t, sum);
        fm_recipe_keep_only(r, mark, sum, t);
        middle += terms[k];
    }
    return FM_MAP(r, DIVIDE, sum, fm_number(middle));
}

fm_operand fm_kaiser_bessel_derived_window(fm_recipe *r, const fm_window_request *w)
{
    const int64_t half = w->length / 2;
    fm_window_request kernel = *w;
    kernel.length = kernel.whole = half + 1;
    const fm_operand kaiser = fm_kaiser_window(r, &kernel);
    const fm_operand sums =
        FM_MAKE(r, fm_accumulate, FM_REDUCE_SUM, kaiser.array, 0, false, FM_FLOAT64);
    const fm_operand partial = FM_MAKE(r, fm_part, sums.array, 0, 0, half);
    const fm_operand total = FM_MAKE(r, fm_part, sums.array, 0, half, 1);
    const fm_operand rise = FM_MAP(r, SQRT, FM_MAP(r, DIVIDE, partial, total));
    const fm_operand fall = FM_MAKE(r, fm_slice, rise.array, &REVERSED, 1);
    return FM_MAKE(r, fm_concat, (const fm_array *[]){rise.array, fall.array}, 2, 0, FM_FLOAT64);
}

/* Its spectrum is a Chebyshev polynomial of a cosine, with the phase of a delay to the middle. */
fm_operand fm_chebyshev_window(fm_recipe *r, const fm_window_request *w)
{
    const double degree = (double)(w->whole - 1);
    const double reach = cosh(acosh(pow(10, fabs(w->parameters[0]) / 20)) / degree);
    const fm_operand k = fm_recipe_ramp(r, w->whole / 2 + 1, 0, w->device);
    const fm_operand angle = FM_MAP(r, MULTIPLY, k, fm_number(M_PI / (double)w->whole));
    const fm_operand x = FM_MAP(r, MULTIPLY, FM_MAP(r, COS, angle), fm_number(reach));
    const fm_operand peak =
        FM_MAP(r, COSH, FM_MAP(r, MULTIPLY, FM_MAP(r, ACOSH, x), fm_number(degree)));
    const fm_operand ripple =
        FM_MAP(r, COS, FM_MAP(r, MULTIPLY, FM_MAP(r, ACOS, x), fm_number(degree)));
    const fm_operand gain = FM_MAP(r, WHERE, FM_MAP(r, GREATER, x, fm_number(1)), peak, ripple);
    const fm_operand sign =
        FM_MAP(r, SUBTRACT, fm_number(1), FM_MAP(r, FMOD, FM_MAP(r, ADD, k, k), fm_number(4)));
    const fm_operand delay = FM_MAP(r, EXP, FM_MAP(r, COMPLEX, fm_number(0), angle));
    const fm_operand spectrum = FM_MAP(r, MULTIPLY, FM_MAP(r, MULTIPLY, gain, sign), delay);

    const fm_operand rough =
        FM_MAKE(r, fm_fft, FM_IRFFT, spectrum.array, NULL, &w->whole, FM_FFT_FORWARD);
    const fm_operand even = FM_MAP(r, ADD, rough, FM_MAKE(r, fm_slice, rough.array, &REVERSED, 1));
    const fm_operand top = fm_recipe_reduce(r, FM_REDUCE_MAX, even, NULL, false, FM_FLOAT64);
    return FM_MAP(r, DIVIDE, FM_MAKE(r, fm_part, even.array, 0, 0, w->length), top);
}
