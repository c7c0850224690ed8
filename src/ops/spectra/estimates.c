/* What is made of the spectra of segments: fm_stft, fm_spectrogram and fm_welch. */
#include "fusemat/manipulation.h"
#include "fusemat/statistics.h"
#include "ops/spectra/segments.h"

#include <math.h>

static fm_status end_with_segments_last(fm_analysis *a, fm_array **out, fm_operand spectra,
                                        const fm_array *x)
{
    fm_recipe *r = &a->recipe;
    return fm_recipe_end(r, out, fm_recipe_move_axis(r, spectra, 0, x->view.shape.ndim));
}

fm_status fm_stft(fm_array **out, const fm_array *x, const fm_segmenting *segments,
                  fm_extension extension, bool completes_last)
{
    fm_analysis a;
    FM_TRY(fm_analysis_begin(&a, "stft", out, x, segments, x ? &x->view : NULL));
    FM_TRY(fm_analysis_cut(&a, &x->view.shape, extension, completes_last));
    return end_with_segments_last(&a, out, fm_analysis_spectra(&a, x), x);
}

static fm_operand power_of(fm_recipe *r, fm_operand z)
{
    const fm_operand re = FM_MAP(r, SQUARE, FM_MAP(r, REAL, z));
    return FM_MAP(r, ADD, re, FM_MAP(r, SQUARE, FM_MAP(r, IMAG, z)));
}

/* In a one-sided power spectrum, each frequency but 0 and Nyquist's stands for its negative too. */
static fm_operand frequency_weights(fm_analysis *a, int ndim)
{
    fm_recipe *r = &a->recipe;
    if (a->given.is_two_sided)
        return fm_number(1);
    const int mark = r->scope.count;
    const double quarter = (double)a->given.points / 4;
    const fm_operand offsets = fm_recipe_ramp(r, a->given.points / 2 + 1, -quarter, a->device);
    const fm_operand is_paired = FM_MAP(r, LESS, FM_MAP(r, ABS, offsets), fm_number(quarter));
    const fm_operand weights = FM_MAP_IN(r, a->real, ADD, is_paired, fm_number(1));
    return fm_recipe_keep_last(r, mark, fm_recipe_along(r, weights, a->given.axis, ndim));
}

static fm_operand weigh(fm_recipe *r, fm_operand power, fm_operand weights)
{
    return weights.array ? FM_MAP(r, MULTIPLY, power, weights) : power;
}

static fm_operand unwrap(fm_recipe *r, fm_operand angles, int axis)
{
    const fm_operand steps = FM_MAKE(r, fm_diff, angles.array, 1, axis);
    const fm_operand jumps = FM_MAP(r, ROUND, FM_MAP(r, DIVIDE, steps, fm_number(2 * M_PI)));
    const fm_operand turns =
        FM_MAKE(r, fm_accumulate, FM_REDUCE_SUM, jumps.array, axis, true, FM_DTYPE_AUTO);
    return FM_MAP(r, ADD_SCALED, angles, turns, fm_number(-2 * M_PI));
}

fm_status fm_spectrogram(fm_array **out, const fm_array *x, const fm_segmenting *segments,
                         fm_spectrogram_mode mode)
{
    fm_analysis a;
    fm_recipe *r = &a.recipe;
    FM_TRY(fm_analysis_begin(&a, "spectrogram", out, x, segments, x ? &x->view : NULL));
    if ((unsigned)mode > FM_SPECTROGRAM_PHASE)
        return fm_fail(FM_ERROR_ARGUMENT, "spectrogram: %d is not a mode", mode);
    FM_TRY(fm_analysis_cut(&a, &x->view.shape, FM_EXTEND_NONE, false));
    const fm_operand weights =
        mode == FM_SPECTROGRAM_POWER ? frequency_weights(&a, x->view.shape.ndim) : fm_number(1);
    fm_operand values = fm_analysis_spectra(&a, x);
    if (mode == FM_SPECTROGRAM_POWER)
        values = weigh(r, power_of(r, values), weights);
    else if (mode == FM_SPECTROGRAM_MAGNITUDE)
        values = FM_MAP(r, ABS, values);
    else if (mode != FM_SPECTROGRAM_COMPLEX)
        values = FM_MAP(r, ANGLE, values);
    if (mode == FM_SPECTROGRAM_PHASE)
        values = unwrap(r, fm_recipe_keep_last(r, 0, values), a.given.axis + 1);
    return end_with_segments_last(&a, out, values, x);
}

/* The expected median of so many exponential variables of mean 1: 1 - 1/2 + 1/3 ..., to the
 * greatest odd number of terms. The tail of a long series has a closed form that is as accurate. */
static double median_bias(int64_t count)
{
    enum { MOST_TERMS_SUMMED = 1000 };
    const int64_t last = count - 1 + count % 2;
    if (last > MOST_TERMS_SUMMED) {
        const double half_term = 1 / (2 * (double)last + 1);
        return M_LN2 + half_term - half_term * half_term * half_term;
    }
    double sum = 0;
    for (int64_t k = last; k > 0; k--)
        sum += (k % 2 ? 1 : -1) / (double)k;
    return sum;
}

static fm_operand unbiased_median(fm_analysis *a, fm_operand values)
{
    fm_recipe *r = &a->recipe;
    const fm_operand median = FM_MAKE(r, fm_median, values.array, false, &(fm_axes){1, {0}}, false);
    return FM_MAP(r, DIVIDE, median, fm_number(median_bias(a->count)));
}

static fm_operand average_of(fm_analysis *a, fm_operand values, bool is_complex,
                             fm_segment_average average)
{
    fm_recipe *r = &a->recipe;
    if (average == FM_AVERAGE_MEAN)
        return fm_recipe_reduce(r, FM_REDUCE_MEAN, values, &(fm_axes){1, {0}}, false,
                                FM_DTYPE_AUTO);
    if (!is_complex)
        return unbiased_median(a, values);
    const fm_operand re = unbiased_median(a, FM_MAP(r, REAL, values));
    return FM_MAP(r, COMPLEX, re, unbiased_median(a, FM_MAP(r, IMAG, values)));
}

/* The shape and the dtype that two signals have together. */
static fm_status pair_signals(fm_view *model, const fm_array *x, const fm_array *y, int axis)
{
    fm_shape shapes[] = {x->view.shape, y->view.shape};
    const int ndim = shapes[shapes[0].ndim < shapes[1].ndim].ndim;
    const int from_end = axis < 0 ? axis : axis - ndim;
    if (from_end >= 0 || shapes[0].ndim + from_end < 0 || shapes[1].ndim + from_end < 0)
        return fm_fail(FM_ERROR_AXIS, "csd: axis %d is out of bounds for shapes %s and %s", axis,
                       fm_shape_text(&shapes[0]).text, fm_shape_text(&shapes[1]).text);
    int64_t *lengths[] = {&shapes[0].dims[shapes[0].ndim + from_end],
                          &shapes[1].dims[shapes[1].ndim + from_end]};
    *lengths[0] = *lengths[1] = *lengths[*lengths[0] < *lengths[1]];
    *model = (fm_view){.shape = shapes[0],
                       .dtype = fm_promote(fm_promote(x->view.dtype, FM_FLOAT32), y->view.dtype)};
    if (!fm_broadcast_shapes(&model->shape, &shapes[1]))
        return fm_fail(FM_ERROR_SHAPE, "csd: shapes %s and %s cannot be broadcast together",
                       fm_shape_text(&x->view.shape).text, fm_shape_text(&y->view.shape).text);
    return FM_OK;
}

static fm_operand spectra_with_rank(fm_analysis *a, const fm_array *x, int ndim)
{
    fm_index new_axes[FM_MAX_DIMS];
    for (int i = 0; i < ndim; i++)
        new_axes[i] = (fm_index){.kind = FM_INDEX_NEW_AXIS};
    const fm_operand ranked = FM_MAKE(&a->recipe, fm_slice, x, new_axes, ndim - x->view.shape.ndim);
    return ranked.array ? fm_analysis_spectra(a, ranked.array) : ranked;
}

fm_status fm_welch(fm_array **out, const fm_array *x, const fm_array *y,
                   const fm_segmenting *segments, fm_segment_average average)
{
    fm_analysis a;
    fm_recipe *r = &a.recipe;
    if (!x)
        return fm_fail(FM_ERROR_ARGUMENT, "welch: the array is NULL");
    fm_view model = x->view;
    if (y && segments)
        FM_TRY(pair_signals(&model, x, y, segments->axis));
    FM_TRY(fm_analysis_begin(&a, y ? "csd" : "welch", out, x, segments, &model));
    if ((unsigned)average > FM_AVERAGE_MEDIAN)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: %d is not an average", r->scope.name, average);
    FM_TRY(fm_analysis_cut(&a, &model.shape, FM_EXTEND_NONE, false));

    const int ndim = model.shape.ndim;
    const int mark = r->scope.count;
    fm_operand values = spectra_with_rank(&a, x, ndim);
    if (y) {
        const fm_operand second = spectra_with_rank(&a, y, ndim);
        values = FM_MAP(r, MULTIPLY, FM_MAP(r, CONJ, values), second);
    } else {
        values = power_of(r, values);
    }
    values = fm_recipe_keep_last(r, mark, values);
    values = fm_recipe_keep_last(r, mark, average_of(&a, values, y != NULL, average));
    return fm_recipe_end(r, out, weigh(r, values, frequency_weights(&a, ndim)));
}
