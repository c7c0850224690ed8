/* Checks a segmenting, counts its segments and scales its window. */
#include "ops/spectra/segments.h"

#include <inttypes.h>
#include <math.h>

static fm_status check_window(const char *name, const fm_array *x, const fm_array *window)
{
    fm_call call;
    FM_TRY(fm_call_begin(&call, name, &(fm_array *){NULL}));
    FM_TRY(fm_call_accept(&call, x));
    FM_TRY(fm_call_accept(&call, window));
    if (window->view.shape.ndim != 1 || window->view.size == 0)
        return fm_fail(FM_ERROR_SHAPE, "%s: the window must be 1-D and not empty, but has shape %s",
                       name, fm_shape_text(&window->view.shape).text);
    if (fm_kind_of(window->view.dtype) == FM_KIND_COMPLEX)
        return fm_fail(FM_ERROR_DTYPE, "%s: the window must be real, not %s", name,
                       fm_dtype_name(window->view.dtype));
    return FM_OK;
}

static fm_status check_options(const char *name, const fm_segmenting *s)
{
    const int64_t length = s->window->view.size;
    if (s->overlap >= length || s->overlap < -FM_MAX_ELEMENTS)
        return fm_fail(FM_ERROR_ARGUMENT,
                       "%s: segments of %" PRId64 " samples cannot overlap by %" PRId64, name,
                       length, s->overlap);
    if (s->points != 0 && s->points < length)
        return fm_fail(FM_ERROR_ARGUMENT,
                       "%s: segments of %" PRId64 " samples do not fit FFTs of %" PRId64 " points",
                       name, length, s->points);
    if (s->scaling == FM_SCALING_DENSITY && !(s->sample_rate > 0))
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the sample rate must be positive, not %g", name,
                       s->sample_rate);
    if ((unsigned)s->detrend > FM_DETREND_LINEAR || (unsigned)s->scaling > FM_SCALING_NONE)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: %d is not a trend, or %d is not a scaling", name,
                       s->detrend, s->scaling);
    return FM_OK;
}

fm_status fm_analysis_begin(fm_analysis *a, const char *name, fm_array **out, const fm_array *x,
                            const fm_segmenting *segments, const fm_view *model)
{
    FM_TRY(fm_recipe_begin(&a->recipe, name, out, x));
    if (!segments)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the segmenting is NULL", name);
    FM_TRY(check_window(name, x, segments->window));
    FM_TRY(check_options(name, segments));
    if (model->shape.ndim == FM_MAX_DIMS)
        return fm_fail(FM_ERROR_SHAPE, "%s: the segments of shape %s would need over %d dimensions",
                       name, fm_shape_text(&model->shape).text, FM_MAX_DIMS);
    a->given = *segments;
    a->length = segments->window->view.size;
    a->hop = a->length - segments->overlap;
    a->given.points = segments->points ? segments->points : a->length;
    a->given.is_two_sided |= fm_kind_of(model->dtype) == FM_KIND_COMPLEX;
    a->real = fm_part_dtype(fm_promote(model->dtype, FM_FLOAT32));
    a->device = fm_array_device(x);
    return fm_recipe_axis(&a->recipe, &(unsigned){0}, &a->given.axis, &model->shape);
}

/* One point stands for all those of a broadcast window, which so needs no memory. */
static fm_operand distinct_points(fm_analysis *a)
{
    const fm_array *window = a->given.window;
    return FM_MAKE(&a->recipe, fm_part, window, 0, 0, window->view.repeats ? 1 : a->length);
}

fm_operand fm_analysis_divisor(fm_analysis *a)
{
    fm_recipe *r = &a->recipe;
    if (a->given.scaling == FM_SCALING_NONE)
        return fm_number(1);
    const bool is_density = a->given.scaling == FM_SCALING_DENSITY;
    const double repeats = a->given.window->view.repeats ? (double)a->length : 1;
    const fm_operand total = fm_recipe_reduce(r, is_density ? FM_REDUCE_NORM2 : FM_REDUCE_SUM,
                                              distinct_points(a), NULL, false, FM_FLOAT64);
    return FM_MAP(r, MULTIPLY, FM_MAP(r, ABS, total),
                  fm_number(is_density ? sqrt(a->given.sample_rate * repeats) : repeats));
}

fm_status fm_analysis_cut(fm_analysis *a, const fm_shape *shape, fm_extension extension,
                          bool completes_last)
{
    fm_recipe *r = &a->recipe;
    if ((unsigned)extension > FM_EXTEND_ODD)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: %d is not an extension", r->scope.name, extension);
    if (shape->dims[a->given.axis] < a->length)
        return fm_fail(FM_ERROR_SHAPE,
                       "%s: a window of %" PRId64 " points is longer than axis %d of shape %s",
                       r->scope.name, a->length, a->given.axis, fm_shape_text(shape).text);
    a->extension = extension;
    a->margin = extension == FM_EXTEND_NONE ? 0 : a->length / 2;
    int64_t spare = shape->dims[a->given.axis] + 2 * a->margin - a->length;
    if (completes_last)
        spare += (a->hop - spare % a->hop) % a->hop % a->length;
    a->count = spare / a->hop + 1;
    fm_shape spectra = *shape;
    spectra.dims[a->given.axis] = a->given.points;
    spectra.dims[spectra.ndim++] = a->count;
    FM_TRY(fm_check_shape(&spectra, r->scope.name));

    const fm_operand divisor = fm_analysis_divisor(a);
    const fm_operand scaled = FM_MAP_IN(r, FM_FLOAT64, DIVIDE, distinct_points(a), divisor);
    a->window = fm_recipe_keep_last(
        r, 0,
        fm_recipe_along(r, fm_recipe_convert(r, scaled, a->real), a->given.axis, shape->ndim));
    return FM_OK;
}
