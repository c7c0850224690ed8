/* Queues the step of backend/convolution.h. */
#include "ops/convolution/direct.h"

#include "backend/convolution.h"
#include "ops/map.h"

bool fm_continues_with_zeros(const fm_correlation *c)
{
    if (c->boundary != FM_BOUNDARY_CONSTANT)
        return false;
    if (c->fill.kind < FM_SCALAR_REAL)
        return c->fill.as.integer == 0;
    return c->fill.as.parts[0] == 0 && (c->fill.kind == FM_SCALAR_REAL || c->fill.as.parts[1] == 0);
}

/* Narrow integers wrap to the same result from 32 bits, and bools count their true products. Real
 * taps stay real for a complex x, which halves the work. */
static fm_dtype tap_dtype_of(const fm_correlation *c)
{
    if (c->dtype == FM_BOOL && c->taps->view.size > UINT32_MAX)
        return FM_INT64;
    if (fm_item_size(c->dtype) < fm_item_size(FM_INT32))
        return FM_INT32;
    const bool stay_real = fm_kind_of(c->taps->view.dtype) != FM_KIND_COMPLEX &&
                           fm_kind_of(c->x->view.dtype) == FM_KIND_COMPLEX;
    return stay_real ? fm_part_dtype(c->dtype) : c->dtype;
}

/* Gives the step its constant, and x in the same dtype. An empty x is that constant everywhere. */
static fm_status add_constant(fm_call *call, fm_instruction *step, const fm_correlation *c)
{
    fm_array **x = &step->inputs[0];
    fm_array **fill = &step->inputs[step->form.input_count++];
    fm_view one = {.shape.ndim = c->shape.ndim};
    for (int i = 0; i < c->shape.ndim; i++)
        one.shape.dims[i] = 1;
    FM_TRY(fm_call_result(call, fill, &one.shape, c->dtype, one.strides));
    FM_TRY(fm_call_fill(call, *fill, c->fill));
    if (c->x->view.size == 0)
        *x = *fill;
    return fm_call_as_dtype(call, x, *x, c->dtype);
}

static fm_status take_result(fm_call *call, const fm_correlation *c)
{
    FM_TRY(fm_call_accept(call, c->x));
    FM_TRY(fm_call_accept(call, c->taps));
    int64_t guide[FM_MAX_DIMS];
    for (int i = 0; i < c->shape.ndim; i++)
        guide[i] = fm_broadcast_stride(&c->x->view, c->shape.ndim, i);
    return fm_call_result(call, &call->result, &c->shape, c->dtype, guide);
}

static fm_status correlate(fm_call *call, const fm_correlation *c, bool repairs)
{
    FM_TRY(take_result(call, c));
    const bool has_constant = c->boundary == FM_BOUNDARY_CONSTANT && !fm_continues_with_zeros(c);
    if (c->taps->view.size == 0 || (c->x->view.size == 0 && !has_constant))
        return fm_call_fill(call, call->result, (fm_scalar){FM_SCALAR_BOOL, {0}});

    fm_instruction step = {
        .form = {FM_DO_CONVOLUTION,
                 (uint16_t)(c->boundary | (repairs ? FM_CONVOLUTION_REPAIRS : 0)),
                 (uint8_t)c->dtype, (uint8_t)c->axes, .input_count = 2, .reads_output = repairs},
        .name = call->name,
        .output = call->result,
        .inputs = {fm_input(c->x)},
    };
    for (int i = 0; i < c->shape.ndim; i++)
        step.settings[i] = fm_is_filtered(c, i) ? c->origins[i] : 0;
    FM_TRY(fm_call_as_dtype(call, &step.inputs[1], c->taps, tap_dtype_of(c)));
    if (has_constant)
        FM_TRY(add_constant(call, &step, c));
    if (call->result->view.dtype != c->dtype)
        FM_TRY(fm_call_new_like(call, &step.output, call->result, c->dtype));
    FM_TRY(fm_call_emit(call, &step));
    return fm_call_copy(call, call->result, step.output);
}

fm_status fm_correlate_directly(fm_array **out, const char *name, const fm_correlation *c)
{
    fm_call call;
    FM_TRY(fm_call_begin(&call, name, out));
    return fm_call_finish(&call, correlate(&call, c, false));
}

fm_status fm_repair_correlation(fm_array *target, const char *name, const fm_correlation *c)
{
    fm_call call;
    FM_TRY(fm_call_begin_write(&call, name, &target));
    return fm_call_finish(&call, correlate(&call, c, true));
}

fm_status fm_new_correlation_result(fm_array **made, const fm_correlation *c)
{
    fm_call call;
    FM_TRY(fm_call_begin_new(&call, "convolve", made));
    return fm_call_finish(&call, take_result(&call, c));
}
