/* Arithmetic that both back ends of backend/filters.h use. It is C and CUDA C at once. */
#ifndef FM_CORE_FORMULA_FILTERS_H
#define FM_CORE_FORMULA_FILTERS_H

#include "formula_boundary.h"

/* ---- Extending a signal ---- */

/* An extension is an fm_boundary or one of these, in the order of fm_padtype. */
enum {
    FM_BOUNDARY_ANTIREFLECT = FM_BOUNDARY_COUNT,
    FM_BOUNDARY_ANTISYMMETRIC,
    FM_BOUNDARY_SMOOTH,
    FM_BOUNDARY_LINE,
};

typedef struct {
    const void *first;
    int64_t length, stride;
    bool is_single;
} fm_signal;

FM_HELPER double fm_sample(fm_signal x, int64_t place)
{
    return x.is_single ? ((const float *)x.first)[place * x.stride]
                       : ((const double *)x.first)[place * x.stride];
}

/* Each period of the extension is the one before, moved by twice the signal's rise. */
FM_HELPER double fm_antireflected(fm_signal x, int64_t place)
{
    const int64_t last = x.length - 1;
    const int64_t phase = fm_within_period(place + last, 2 * last) - last;
    const int64_t periods = (place - phase) / (2 * last);
    const double value =
        phase < 0 ? 2 * fm_sample(x, 0) - fm_sample(x, -phase) : fm_sample(x, phase);
    return periods ? value + 2 * (double)periods * (fm_sample(x, last) - fm_sample(x, 0)) : value;
}

/* What stands at a place outside the signal. */
FM_LONG_HELPER double fm_extended(fm_signal x, int64_t place, int64_t extension, double constant)
{
    const int64_t last = x.length - 1;
    const int64_t end = place < 0 ? 0 : last;
    if (extension == FM_BOUNDARY_CONSTANT)
        return constant;
    if (extension < FM_BOUNDARY_COUNT)
        return fm_sample(x, fm_boundary_source(place, x.length, (fm_boundary)extension));
    if (extension == FM_BOUNDARY_ANTISYMMETRIC) {
        const int64_t phase = fm_within_period(place, 2 * x.length);
        return phase <= last ? fm_sample(x, phase) : -fm_sample(x, 2 * last + 1 - phase);
    }
    if (last == 0)
        return fm_sample(x, 0);
    if (extension == FM_BOUNDARY_ANTIREFLECT)
        return fm_antireflected(x, place);
    const int64_t run = extension == FM_BOUNDARY_LINE ? last : 1;
    const int64_t from = place < 0 ? 0 : last - run;
    const double slope = (fm_sample(x, from + run) - fm_sample(x, from)) / (double)run;
    return fm_sample(x, end) + (double)(place - end) * slope;
}

/* ---- Carrying a recurrence's states ---- */

/* A number in twice the precision of a double. */
typedef struct {
    double high, low;
} fm_twofold;

FM_HELPER fm_twofold fm_exact_sum(double a, double b)
{
    const double sum = a + b;
    const double from_b = sum - a;
    const fm_twofold exact = {sum, (a - (sum - from_b)) + (b - from_b)};
    return exact;
}

FM_HELPER fm_twofold fm_exact_product(double a, double b)
{
    const double product = a * b;
    const fm_twofold exact = {product, fma(a, b, -product)};
    return exact;
}

/* total + factor * state. The terms of a carried state cancel by as much as the filter magnifies an
 * error in it, so in working precision they would square the error of a sequential loop. */
FM_HELPER fm_twofold fm_add_carried(fm_twofold total, fm_twofold factor, double state)
{
    const fm_twofold product = fm_exact_product(factor.high, state);
    fm_twofold sum = fm_exact_sum(total.high, product.high);
    sum.low += total.low + fma(factor.low, state, product.low);
    return sum;
}

/* start + what the first `count` states give to one state. `factors` is that state's column of a
 * power with `size` rows in each plane. With two planes, `partners` are the states' other parts. */
FM_HELPER double fm_carried_state(double start, const fm_twofold *factors, int64_t size, int count,
                                  const double *states, const double *partners, bool is_imaginary)
{
    fm_twofold total = {start, 0};
    for (int from = 0; from < count; from++) {
        total = fm_add_carried(total, factors[from * size], states[from]);
        if (partners)
            total = fm_add_carried(total, factors[(size + from) * size],
                                   is_imaginary ? partners[from] : -partners[from]);
    }
    return fm_isfinite(total.high) ? total.high + total.low : total.high;
}

#endif
