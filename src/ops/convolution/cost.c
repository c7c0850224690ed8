/* Estimates the time of each way to correlate. Only ratios matter, and only near the crossings. */
#include "ops/convolution/methods.h"

#include <math.h>
#include <stdlib.h>

/* Times are nanoseconds, for float32. */
typedef struct {
    double step;      /* to start one */
    double element;   /* to read one and write one */
    double product;   /* in the direct step, when the device is full */
    double lone_tap;  /* for each tap, when it is not */
    double least_run; /* the results with the same taps that the step takes at once */
    double int32_factor, int64_factor;
    double window_product;
    /* To take a point there and back: for each halving, where a library does it; and where one
     * kernel does it all, which is for one axis and up to so many bytes. */
    double point, point_halving, fused_point;
    int64_t fused_bytes;
    int64_t bytes_at_once; /* of blocks */
} device_costs;

/* An H100. */
static const device_costs GPU = {
    .step = 4000,
    .element = 0.003,
    .product = 4.5e-5,
    .lone_tap = 14,
    .least_run = 16,
    .int32_factor = 2,
    .int64_factor = 8,
    .window_product = 1e-3,
    .point = 0.012,
    .point_halving = 0.001,
    .fused_point = 0.006,
    .fused_bytes = 128 << 10,
    .bytes_at_once = 1 << 28,
};

/* Two cores with AVX2, and FFTW. */
static const device_costs CPU = {
    .step = 2000,
    .element = 0.4,
    .product = 0.03,
    .lone_tap = 4,
    .least_run = 128,
    .int32_factor = 2,
    .int64_factor = 10,
    .window_product = 0.3,
    .point = 1,
    .point_halving = 0.15,
    .bytes_at_once = 1 << 21,
};

/* A block longer than this no longer fits a core's cache, and each halving costs twice as much. */
enum { CACHED_BYTES = 256 << 10 };
enum { LEAST_BLOCK_LENGTH = 256 };
/* Hops are multiples of this where they can be, which keeps all blocks aligned alike. */
enum { HOP_UNIT = 32 };
/* The steps of a product of spectra, and those that blocks add. */
enum { FUSED_STEPS = 2, LIBRARY_STEPS = 9, BLOCK_STEPS = 3, WINDOW_STEPS = 3 };

static const device_costs *costs_of(const fm_correlation *c)
{
    return fm_array_device(c->x)->backend == &fm_cpu_backend ? &CPU : &GPU;
}

static double floats_in(fm_dtype dtype)
{
    return (double)fm_item_size(dtype) / sizeof(float);
}

static double product_factor(const fm_correlation *c)
{
    if (fm_kind_of(c->dtype) < FM_KIND_REAL)
        return floats_in(c->dtype) > 1 ? costs_of(c)->int64_factor : costs_of(c)->int32_factor;
    const bool has_real_taps = fm_kind_of(c->dtype) == FM_KIND_REAL ||
                               (fm_kind_of(c->x->view.dtype) == FM_KIND_COMPLEX &&
                                fm_kind_of(c->taps->view.dtype) != FM_KIND_COMPLEX);
    return floats_in(c->dtype) * (has_real_taps ? 1 : 2);
}

/* Returns the time of the faster direct way. */
static double choose_direct(fm_correlation_choice *choice, const fm_correlation *c)
{
    const device_costs *costs = costs_of(c);
    const double results = (double)fm_shape_size(&c->shape);
    double taps = 1;
    double run = 1;
    for (int i = 0; i < c->shape.ndim; i++) {
        taps *= fm_is_filtered(c, i) ? (double)fm_taps_along(c, i) : 1;
        run *= fm_is_filtered(c, i) || fm_taps_along(c, i) == 1 ? (double)c->shape.dims[i] : 1;
    }
    const double pass = results * costs->element * floats_in(c->dtype);
    const double products = results * taps * fmax(1, costs->least_run / run) * costs->product;
    const double by_step =
        costs->step + fmax(pass, fmax(products, taps * costs->lone_tap) * product_factor(c));
    const double by_windows = WINDOW_STEPS * (costs->step + pass) +
                              results * taps * costs->window_product * product_factor(c);
    choice->method = FM_CONVOLVE_DIRECT;
    choice->sums_windows =
        by_windows < by_step && c->shape.ndim + __builtin_popcount(c->axes) <= FM_MAX_DIMS;
    return choice->sums_windows ? by_windows : by_step;
}

static int64_t power_of_two_from(int64_t least)
{
    int64_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

/* The least even length from `least` on whose factors are 2, 3 and 5. */
static int64_t smooth_length_from(int64_t least)
{
    int64_t best = power_of_two_from(least);
    for (int64_t fives = 1; fives < best; fives *= 5) {
        for (int64_t odd = fives; odd < best; odd *= 3) {
            const int64_t length = 2 * odd * power_of_two_from((least + 2 * odd - 1) / (2 * odd));
            best = length < best ? length : best;
        }
    }
    return best;
}

/* So many points keep what wraps around clear of the results. */
static int64_t least_length(const fm_correlation *c, int axis)
{
    const int64_t end = c->origins[axis] + fm_taps_along(c, axis) - 1 + c->shape.dims[axis];
    const int64_t tail = c->x->view.shape.dims[axis] - c->origins[axis];
    /* Another boundary is padded first, and then no more than the results' windows is needed. */
    if (!fm_continues_with_zeros(c))
        return c->shape.dims[axis] + fm_taps_along(c, axis) - 1;
    return end > tail ? end : tail;
}

static int64_t point_bytes(const fm_correlation *c)
{
    return fm_item_size(fm_kind_of(c->dtype) < FM_KIND_REAL ? FM_FLOAT64 : c->dtype);
}

static bool fuses(const fm_correlation *c, int64_t length)
{
    return __builtin_popcount(c->axes) == 1 && length == power_of_two_from(length) &&
           length <= costs_of(c)->fused_bytes / point_bytes(c);
}

static fm_spectral_plan plan_whole(const fm_correlation *c)
{
    fm_spectral_plan plan = {.cut_axis = -1};
    const int64_t *strides = c->x->view.strides;
    int *axes = plan.axes.axis;
    for (int axis = 0; axis < c->shape.ndim; axis++) {
        if (!fm_is_filtered(c, axis))
            continue;
        int place = plan.axes.count++;
        for (; place > 0 && llabs(strides[axes[place - 1]]) < llabs(strides[axis]); place--)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    for (int i = 0; i < plan.axes.count; i++) {
        const int64_t least = least_length(c, axes[i]);
        const int64_t power = power_of_two_from(least);
        plan.lengths[i] = fuses(c, power) ? power : smooth_length_from(least);
        axes[i] -= c->shape.ndim;
    }
    return plan;
}

/* Returns its time, and settles how many blocks it takes at once. */
static double weigh(fm_spectral_plan *plan, const fm_correlation *c)
{
    const device_costs *costs = costs_of(c);
    double points = 1;
    double signals = 1;
    double responses = 1;
    for (int i = 0; i < plan->axes.count; i++)
        points *= (double)plan->lengths[i];
    for (int i = 0; i < c->shape.ndim; i++) {
        signals *= fm_is_filtered(c, i) ? 1 : (double)c->shape.dims[i];
        responses *= fm_is_filtered(c, i) ? 1 : (double)fm_taps_along(c, i);
    }
    const double bytes = points * (double)point_bytes(c);
    const bool is_fused = fuses(c, plan->lengths[0]);
    double steps = is_fused ? FUSED_STEPS : LIBRARY_STEPS;
    if (plan->cut_axis >= 0) {
        plan->most_blocks = (int64_t)fmax(1, (double)costs->bytes_at_once / (signals * bytes));
        signals *= ceil((double)c->shape.dims[plan->cut_axis] / (double)plan->hop);
        steps += BLOCK_STEPS;
    }
    const double halvings = log2(points) + fmax(0, log2(bytes / CACHED_BYTES));
    const double each =
        is_fused ? costs->fused_point : costs->point + halvings * costs->point_halving;
    return steps * costs->step + (signals + responses / 2) * bytes / sizeof(float) * each;
}

/* Tries blocks of each length along each axis. Returns the least time, or infinity for none. */
static double choose_blocks(fm_spectral_plan *best, const fm_correlation *c,
                            const fm_spectral_plan *whole)
{
    double least = INFINITY;
    for (int i = 0; i < whole->axes.count && c->shape.ndim < FM_MAX_DIMS; i++) {
        fm_spectral_plan plan = *whole;
        plan.cut_axis = whole->axes.axis[i] + c->shape.ndim;
        const int64_t taps = fm_taps_along(c, plan.cut_axis);
        int64_t length = power_of_two_from(taps + taps / 4 + HOP_UNIT);
        for (length = length > LEAST_BLOCK_LENGTH ? length : LEAST_BLOCK_LENGTH;
             length < whole->lengths[i]; length *= 2) {
            plan.block_length = plan.lengths[i] = length;
            plan.hop = (length - taps + 1) / HOP_UNIT * HOP_UNIT;
            const double time = weigh(&plan, c);
            if (time < least) {
                least = time;
                *best = plan;
            }
        }
    }
    return least;
}

fm_correlation_choice fm_choose_correlation(const fm_correlation *c, fm_convolution_method wanted)
{
    fm_correlation_choice choice = {0};
    const double direct = choose_direct(&choice, c);
    if (wanted == FM_CONVOLVE_DIRECT ||
        (wanted == FM_CONVOLVE_AUTO && direct < FUSED_STEPS * costs_of(c)->step))
        return choice;
    fm_spectral_plan whole = plan_whole(c);
    fm_spectral_plan blocks = whole;
    const double by_whole = weigh(&whole, c);
    const double by_blocks =
        wanted == FM_CONVOLVE_FFT ? INFINITY : choose_blocks(&blocks, c, &whole);
    if (wanted == FM_CONVOLVE_AUTO && direct <= fmin(by_whole, by_blocks))
        return choice;
    choice.plan = wanted == FM_CONVOLVE_OVERLAP_SAVE || by_blocks < by_whole ? blocks : whole;
    choice.method = choice.plan.cut_axis >= 0 ? FM_CONVOLVE_OVERLAP_SAVE : FM_CONVOLVE_FFT;
    return choice;
}
