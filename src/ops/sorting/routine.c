#include "ops/sorting/routine.h"

fm_status fm_call_sorting_input(fm_call *call, fm_sorting_work *work, const fm_array *x,
                                fm_dtype dtype, const int64_t *guide)
{
    fm_array **input = &work->inputs[work->input_count++];
    FM_TRY(fm_call_laid_out(call, input, x, dtype, guide));
    return fm_call_copy(call, *input, x);
}

fm_status fm_call_sorting(fm_call *call, fm_array *target, const fm_sorting_work *work,
                          fm_dtype dtype, const int64_t *guide)
{
    fm_instruction routine = {
        .form = {FM_DO_SORTING, (uint8_t)work->variant, (uint8_t)dtype, (uint8_t)work->axis,
                 (uint8_t)work->input_count, false},
        .name = call->name,
    };
    for (int i = 0; i < work->input_count; i++)
        routine.inputs[i] = work->inputs[i];
    FM_TRY(fm_call_laid_out(call, &routine.output, target, dtype, guide));
    FM_TRY(fm_call_emit(call, &routine));
    return fm_call_copy(call, target, routine.output);
}

fm_status fm_call_accept_vector(fm_call *call, const fm_array *x, const char *role)
{
    FM_TRY(fm_call_accept(call, x));
    if (x->view.shape.ndim != 1)
        return fm_fail(FM_ERROR_SHAPE, "%s: %s must be 1-D, not of shape %s", call->name, role,
                       fm_shape_text(&x->view.shape).text);
    return FM_OK;
}

fm_status fm_call_refuse_complex(const fm_call *call, const fm_array *x, const char *role)
{
    if (fm_kind_of(x->view.dtype) == FM_KIND_COMPLEX)
        return fm_fail(FM_ERROR_DTYPE, "%s: %s cannot have dtype %s", call->name, role,
                       fm_dtype_name(x->view.dtype));
    return FM_OK;
}
