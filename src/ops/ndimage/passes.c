#include "ops/ndimage/passes.h"

#include <float.h>

/* A longer mean is summed in float64. */
enum { MOST_FLOAT32_TERMS = 256 };
/* Below this, whole sums are exact in float32, and no quotient rounds up to a whole number. */
static const double SMALL_WHOLE_SUM = 0x1p23;
/* Weights within this factor of 1 leave float32 sums most of their range. */
static const double MODEST_GAIN = 0x1p40;

static bool mirrors(const double *weights, int32_t size, double sign, double tolerance)
{
    bool is_mirrored = size % 2 == 1;
    for (int32_t i = 0; i < size / 2 && is_mirrored; i++)
        is_mirrored = fabs(weights[i] - sign * weights[size - 1 - i]) <= tolerance;
    return is_mirrored;
}

static fm_sum_form form_of(const double *weights, int32_t size, fm_dtype stored)
{
    const double tolerance = fm_kind_of(stored) == FM_KIND_INTEGER ? DBL_EPSILON : 0;
    if (!weights)
        return FM_SUM_MEAN;
    if (mirrors(weights, size, 1, tolerance))
        return FM_SUM_SYMMETRIC;
    return mirrors(weights, size, -1, tolerance) ? FM_SUM_ANTISYMMETRIC : FM_SUM_GENERAL;
}

/* The most by which a sum can exceed its largest element. */
static double gain_of(const fm_filter_pass *pass)
{
    double gain = pass->weights ? 0 : pass->filter.size;
    for (int32_t i = 0; i < fm_weight_count(&pass->filter); i++)
        gain += fabs(pass->weights[i]);
    return gain;
}

static bool has_whole_weights(const fm_filter_pass *pass)
{
    bool is_whole = true;
    for (int32_t i = 0; i < fm_weight_count(&pass->filter) && is_whole; i++)
        is_whole = pass->weights[i] == trunc(pass->weights[i]);
    return is_whole;
}

static double largest_integer(fm_dtype dtype)
{
    return ldexp(1, 8 * (int)fm_item_size(dtype));
}

static bool has_small_whole_sums(const fm_filter_passes *passes, fm_dtype x, double constant)
{
    if (fm_kind_of(x) > FM_KIND_INTEGER || constant != trunc(constant))
        return false;
    const double wrapped = largest_integer(passes->stored);
    double largest = largest_integer(x);
    for (int i = 0; i < passes->count; i++) {
        const double sum = fmax(largest, fabs(constant)) * gain_of(&passes->pass[i]);
        if (!has_whole_weights(&passes->pass[i]) || !(sum < SMALL_WHOLE_SUM))
            return false;
        largest = fm_dtypes[passes->stored].is_signed ? fmin(sum, wrapped) : wrapped;
    }
    return true;
}

static bool suits_float32(const fm_filter_passes *passes, fm_dtype x, const double *constant)
{
    bool suits = fm_part_dtype(fm_promote(x, passes->stored)) == FM_FLOAT32 &&
                 !(fabs(constant[0]) + fabs(constant[1]) > MODEST_GAIN);
    for (int i = 0; i < passes->count && suits; i++) {
        const double gain = gain_of(&passes->pass[i]);
        suits = passes->pass[i].weights ? gain > 1 / MODEST_GAIN && gain < MODEST_GAIN
                                        : gain <= MOST_FLOAT32_TERMS;
    }
    return suits;
}

static void sort_by_axis(fm_filter_passes *passes)
{
    for (int i = 1; i < passes->count; i++) {
        for (int j = i; j > 0 && passes->pass[j].axis < passes->pass[j - 1].axis; j--) {
            const fm_filter_pass later = passes->pass[j - 1];
            passes->pass[j - 1] = passes->pass[j];
            passes->pass[j] = later;
        }
    }
}

static fm_dtype stored_dtype(fm_dtype x, fm_dtype result)
{
    if (result == FM_BOOL)
        return FM_UINT8;
    return fm_kind_of(x) == FM_KIND_COMPLEX ? result : fm_part_dtype(result);
}

void fm_choose_passes(fm_filter_passes *passes, const fm_image *image, const double *weights)
{
    const fm_dtype x = image->x->view.dtype;
    double constant[2] = {0, 0}; /* if any pass meets it */
    *passes = (fm_filter_passes){image->window.count,
                                 .stored = stored_dtype(x, image->result->view.dtype)};
    for (int i = 0; i < passes->count; i++) {
        const fm_filter_axis *along = &image->window.along[i];
        const int32_t size = (int32_t)along->size;
        const fm_line_filter filter = {size, fm_reach_before(along),
                                       form_of(weights, size, passes->stored),
                                       (fm_boundary)along->mode};
        passes->pass[i] = (fm_filter_pass){along->axis, filter, weights};
        weights = weights ? weights + size : NULL;
        if (along->mode == FM_PAD_CONSTANT)
            memcpy(constant, image->constant, sizeof constant);
    }
    const bool is_integer = fm_kind_of(passes->stored) == FM_KIND_INTEGER;
    const bool is_single = is_integer ? has_small_whole_sums(passes, x, constant[0])
                                      : suits_float32(passes, x, constant);
    passes->sums = is_single ? FM_FLOAT32 : FM_FLOAT64;

    /* Linear passes commute, and so do whole sums that wrap. In memory's order two can share a
     * step, unless the order changes the sums' bound. */
    if (constant[0] != 0 || constant[1] != 0 || (is_integer && !(is_single && weights)))
        return;
    fm_filter_passes sorted = *passes;
    sort_by_axis(&sorted);
    if (!is_integer || has_small_whole_sums(&sorted, x, 0))
        *passes = sorted;
}
