#include "ops/ndimage/image.h"

#include "ops/create.h"
#include "ops/map.h"
#include "ops/views.h"

#include <inttypes.h>
#include <stdlib.h>

fm_status fm_check_neighbourhood(const fm_neighbourhood *window, const char *name)
{
    if (!window)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the window is NULL", name);
    if (window->count < 0 || window->count > FM_MAX_DIMS)
        return fm_fail(FM_ERROR_AXIS, "%s: a window cannot have %d axes", name, window->count);
    for (int i = 0; i < window->count; i++) {
        const fm_filter_axis *along = &window->along[i];
        if ((unsigned)along->mode > FM_PAD_WRAP)
            return fm_fail(FM_ERROR_ARGUMENT, "%s: %d is not a mode", name, along->mode);
        if (along->size < 1 || along->size > FM_MAX_FILTER_SIZE)
            return fm_fail(FM_ERROR_ARGUMENT,
                           "%s: a window's size must be from 1 to %d, not %" PRId64, name,
                           FM_MAX_FILTER_SIZE, along->size);
        if (along->origin < -(along->size / 2) || along->origin > (along->size - 1) / 2)
            return fm_fail(FM_ERROR_ARGUMENT,
                           "%s: the origin %" PRId64 " lies outside a window of size %" PRId64,
                           name, along->origin, along->size);
    }
    return FM_OK;
}

/* An axis that does not move through memory goes first, out of the others' way. */
static int64_t pace(const fm_view *view, int axis)
{
    const int64_t stride = fm_broadcast_stride(view, view->shape.ndim, axis);
    return stride ? llabs(stride) : INT64_MAX;
}

static void find_places(int *places, const fm_view *view)
{
    for (int i = 0; i < view->shape.ndim; i++) {
        places[i] = 0;
        for (int j = 0; j < view->shape.ndim; j++)
            places[i] += j < i ? pace(view, j) >= pace(view, i) : pace(view, j) > pace(view, i);
    }
}

static fm_status rearrange(fm_call *call, fm_array **made, const fm_array *x, const int *places)
{
    fm_view view = x->view;
    for (int i = 0; i < view.shape.ndim; i++) {
        view.shape.dims[places[i]] = x->view.shape.dims[i];
        view.strides[places[i]] = x->view.strides[i];
    }
    if (view.shape.ndim == 0)
        fm_view_append(&view, 1, 1);
    return fm_call_alias(call, made, x, &view);
}

static fm_status prepare_result(fm_call *call, const fm_view *x, const int *places, fm_dtype dtype)
{
    dtype = dtype == FM_DTYPE_AUTO ? x->dtype : dtype;
    FM_TRY(fm_check_dtype(dtype, call->name));
    dtype = call->result ? call->result->view.dtype : dtype;
    if (fm_kind_of(x->dtype) == FM_KIND_COMPLEX && fm_kind_of(dtype) != FM_KIND_COMPLEX)
        return fm_fail(FM_ERROR_DTYPE, "%s: an image of dtype %s needs a complex result, not %s",
                       call->name, fm_dtype_name(x->dtype), fm_dtype_name(dtype));
    int64_t guide[FM_MAX_DIMS] = {0};
    for (int i = 0; i < x->shape.ndim; i++)
        guide[i] = FM_MAX_DIMS - places[i];
    return fm_call_result(call, &call->result, &x->shape, dtype, guide);
}

fm_status fm_open_image(fm_image *image, fm_call *call, const fm_array *x,
                        const fm_neighbourhood *window, fm_dtype dtype)
{
    FM_TRY(fm_call_accept(call, x));
    FM_TRY(fm_check_neighbourhood(window, call->name));
    fm_value constant;
    FM_TRY(fm_scalar_value(&constant, window->constant, FM_COMPLEX128, call->name));
    image->constant[0] = constant.f64[0];
    image->constant[1] = fm_kind_of(x->view.dtype) == FM_KIND_COMPLEX ? constant.f64[1] : 0;

    int places[FM_MAX_DIMS] = {0};
    find_places(places, &x->view);
    image->window = *window;
    unsigned seen = 0;
    for (int i = 0; i < window->count; i++) {
        int *axis = &image->window.along[i].axis;
        FM_TRY(fm_call_axis(call, &seen, axis, &x->view.shape));
        *axis = places[*axis];
    }
    FM_TRY(prepare_result(call, &x->view, places, dtype));
    FM_TRY(rearrange(call, &image->x, x, places));
    return rearrange(call, &image->result, call->result, places);
}

fm_status fm_finish_image(fm_image *image, fm_call *call, fm_status status)
{
    status = fm_call_finish(call, status);
    for (int i = 0; i < image->table_count; i++)
        fm_release(image->tables[i]);
    return status;
}

fm_status fm_image_table(fm_array **made, fm_image *image, const fm_call *call, const void *data,
                         int64_t count, fm_dtype dtype)
{
    FM_TRY(fm_from_host(made, data, &(fm_shape){1, {count}}, dtype, FM_ROW_MAJOR, call->device));
    image->tables[image->table_count++] = *made;
    return FM_OK;
}

fm_status fm_step_output(fm_array **made, fm_call *call, const fm_image *image, fm_dtype dtype,
                         bool is_last)
{
    const fm_view *result = &image->result->view;
    *made = image->result;
    if (is_last && result->dtype == dtype && fm_view_is_contiguous(result, FM_ROW_MAJOR))
        return FM_OK;
    return fm_call_dense(call, made, &result->shape, dtype, FM_ROW_MAJOR);
}

fm_status fm_emit_filter(fm_call *call, fm_image_filter_variant variant, fm_array *out, fm_array *x,
                         fm_array *table, const fm_filter_settings *settings)
{
    fm_instruction instruction = {
        .form = {FM_DO_IMAGE_FILTER, (uint16_t)variant, (uint8_t)out->view.dtype,
                 .input_count = table ? 2 : 1},
        .name = call->name,
        .output = out,
        .inputs = {x, table},
    };
    memcpy(instruction.settings, settings->words, sizeof instruction.settings);
    return fm_call_emit(call, &instruction);
}

/* Replaces reals with 64-bit integers, which a copy then wraps: it would saturate the reals. */
static fm_status truncate_reals(fm_call *call, fm_array **x, fm_dtype result)
{
    fm_array *reals = *x;
    FM_TRY(fm_call_as_dtype(call, x, reals, FM_INT64));
    if (result != FM_UINT64)
        return FM_OK;
    fm_array *is_negative = NULL;
    fm_array *wrapped;
    fm_array *natural;
    FM_TRY(fm_call_with_scalar(call, &is_negative, FM_OP_LESS, reals, fm_int(0), FM_DTYPE_AUTO));
    FM_TRY(fm_call_as_dtype(call, &wrapped, *x, FM_UINT64));
    FM_TRY(fm_call_as_dtype(call, &natural, reals, FM_UINT64));
    const fm_operand operands[] = {fm_array_operand(is_negative), fm_array_operand(wrapped),
                                   fm_array_operand(natural)};
    *x = NULL;
    return fm_call_map(call, x, FM_OP_WHERE, operands, FM_DTYPE_AUTO);
}

/* SciPy holds a bool as a byte. */
fm_status fm_store_image(fm_call *call, const fm_image *image, fm_array *filtered)
{
    const fm_dtype dtype = image->result->view.dtype;
    if (fm_kind_of(filtered->view.dtype) == FM_KIND_REAL && fm_kind_of(dtype) < FM_KIND_REAL)
        FM_TRY(truncate_reals(call, &filtered, dtype));
    if (dtype == FM_BOOL && filtered->view.dtype != FM_BOOL)
        FM_TRY(fm_call_as_dtype(call, &filtered, filtered, FM_UINT8));
    return fm_call_copy(call, image->result, filtered);
}
