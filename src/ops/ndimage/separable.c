/* Each step sees the array as a stack of images, and takes one pass or two. */
#include "ops/ndimage/separable.h"

#include "ops/create.h"
#include "ops/ndimage/passes.h"
#include "ops/views.h"

#include <stdlib.h>

/* A smaller image would leave most of a GPU's tile idle. */
enum { LEAST_SHARED_ROWS = 16, LEAST_SHARED_WIDTH = 96 };

static const fm_line_filter UNFILTERED = {.size = 1, .form = FM_SUM_NONE};

/* The reals in one element of `axis`. */
static int64_t reals_within(const fm_view *view, int axis)
{
    int64_t count = fm_kind_of(view->dtype) == FM_KIND_COMPLEX ? 2 : 1;
    for (int i = axis + 1; i < view->shape.ndim; i++)
        count *= view->shape.dims[i];
    return count;
}

static bool runs_across(const fm_filter_pass *pass, const fm_view *view, fm_dtype sums)
{
    const int64_t channels = reals_within(view, pass->axis);
    return channels <= FM_MOST_CHANNELS &&
           channels * pass->filter.size * fm_item_size(sums) <= FM_MOST_BYTES_ACROSS &&
           (pass->filter.form != FM_SUM_MEAN || pass->filter.size <= FM_LONGEST_MEAN_ACROSS);
}

static bool can_share_step(const fm_filter_pass *pair, const fm_view *view, fm_dtype sums)
{
    const int rows = pair[0].axis;
    return pair[1].axis == rows + 1 && runs_across(&pair[1], view, sums) &&
           view->shape.dims[rows] >= LEAST_SHARED_ROWS &&
           reals_within(view, rows) >= LEAST_SHARED_WIDTH && fm_is_short_filter(&pair[0].filter) &&
           fm_is_short_filter(&pair[1].filter);
}

/* Merges the axes before `rows`, which may be -1, and those after the next. False if the strides do
 * not allow that, or leave gaps in a row. */
static bool view_as_stack(fm_view *stack, const fm_view *view, int rows, bool has_channels)
{
    const int ndim = view->shape.ndim;
    const int ends[FM_IMAGE_AXES] = {rows, rows + 1, has_channels ? rows + 2 : ndim, ndim};
    *stack = (fm_view){view->dtype, .offset = view->offset};
    for (int axis = 0, group = 0; group < FM_IMAGE_AXES; group++) {
        fm_view merged = {view->dtype, .offset = 0};
        for (; axis < ends[group]; axis++)
            fm_view_append(&merged, view->shape.dims[axis], view->strides[axis]);
        int64_t stride;
        if (!fm_view_flat_stride(&stride, &merged))
            return false;
        fm_view_append(stack, fm_shape_size(&merged.shape), stride);
    }
    const int64_t channels = stack->shape.dims[FM_CHANNELS];
    return (channels == 1 || stack->strides[FM_CHANNELS] == 1) &&
           (stack->shape.dims[FM_COLUMNS] == 1 || stack->strides[FM_COLUMNS] == channels);
}

static fm_status as_stack(fm_call *call, fm_array **made, const fm_array *x, int rows,
                          bool has_channels)
{
    fm_view stack;
    if (!view_as_stack(&stack, &x->view, rows, has_channels)) {
        fm_array *dense;
        FM_TRY(fm_call_dense(call, &dense, &x->view.shape, x->view.dtype, FM_ROW_MAJOR));
        FM_TRY(fm_call_copy(call, dense, x));
        x = dense;
        (void)view_as_stack(&stack, &x->view, rows, has_channels);
    }
    return fm_call_alias(call, made, x, &stack);
}

static fm_status upload_weights(fm_array **made, fm_image *image, const fm_call *call,
                                const fm_filter_passes *passes)
{
    int64_t count = 0;
    for (int i = 0; i < passes->count; i++)
        count += fm_weight_count(&passes->pass[i].filter);
    if (count == 0)
        return FM_OK;
    void *table = malloc((size_t)(count * fm_item_size(passes->sums)));
    if (!table)
        return fm_fail_host_memory();
    for (int i = 0, place = 0; i < passes->count; i++) {
        const fm_filter_pass *pass = &passes->pass[i];
        for (int32_t j = 0; j < pass->filter.size; j++, place++) {
            if (passes->sums == FM_FLOAT32)
                ((float *)table)[place] = (float)pass->weights[j];
            else
                ((double *)table)[place] = pass->weights[j];
        }
    }
    const fm_status status = fm_image_table(made, image, call, table, count, passes->sums);
    free(table);
    return status;
}

static fm_status filter_image(fm_image *image, fm_call *call, const double *weights)
{
    if (image->x->view.size == 0)
        return FM_OK;
    fm_filter_passes passes;
    fm_choose_passes(&passes, image, weights);
    fm_array *table = NULL;
    FM_TRY(upload_weights(&table, image, call, &passes));

    fm_filter_settings settings = {0};
    fm_separable *step = &settings.separable;
    step->sums = passes.sums;
    memcpy(step->constant, image->constant, sizeof step->constant);
    fm_array *current = image->x;
    for (int done = 0; done < passes.count;) {
        const fm_filter_pass *pass = &passes.pass[done];
        const bool is_pair =
            done + 1 < passes.count && can_share_step(pass, &current->view, passes.sums);
        const bool is_down = is_pair || !runs_across(pass, &current->view, passes.sums);
        const bool is_across = is_pair || !is_down;
        const int rows = is_down ? pass->axis : pass->axis - 1;
        step->down = is_down ? pass[0].filter : UNFILTERED;
        step->across = is_across ? pass[is_pair].filter : UNFILTERED;
        done += 1 + is_pair;

        fm_array *x;
        fm_array *out;
        FM_TRY(as_stack(call, &x, current, rows, is_across));
        FM_TRY(fm_step_output(&current, call, image, passes.stored, done == passes.count));
        FM_TRY(as_stack(call, &out, current, rows, is_across));
        FM_TRY(fm_emit_filter(call, FM_FILTER_SEPARABLE, out, x, table, &settings));
        step->first_weight += fm_weight_count(&step->down) + fm_weight_count(&step->across);
    }
    return fm_store_image(call, image, current);
}

fm_status fm_filter_axes(const char *name, fm_array **out, const fm_array *x,
                         const fm_neighbourhood *window, const double *weights, fm_dtype dtype)
{
    fm_call call;
    fm_image image = {0};
    FM_TRY(fm_call_begin(&call, name, out));
    fm_status status = fm_open_image(&image, &call, x, window, dtype);
    if (status == FM_OK)
        status = filter_image(&image, &call, weights);
    return fm_finish_image(&image, &call, status);
}

fm_status fm_separable_filter(fm_array **out, const fm_array *x, const fm_neighbourhood *window,
                              const double *weights, fm_dtype dtype)
{
    if (!weights)
        return fm_fail(FM_ERROR_ARGUMENT, "separable_filter: the weights are NULL");
    return fm_filter_axes("separable_filter", out, x, window, weights, dtype);
}

fm_status fm_uniform_filter(fm_array **out, const fm_array *x, const fm_neighbourhood *window,
                            fm_dtype dtype)
{
    return fm_filter_axes("uniform_filter", out, x, window, NULL, dtype);
}
