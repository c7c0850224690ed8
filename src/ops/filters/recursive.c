#include "ops/filters/recursive.h"

#include <stdlib.h>

static bool fits_states(const fm_shape *shape, const fm_line_layout *states)
{
    if (shape->ndim != states->shape.ndim || !fm_broadcasts_to(shape, &states->shape))
        return false;
    for (int i = states->first; i < states->end; i++) {
        const int axis = states->order.axis[i];
        if (shape->dims[axis] != states->shape.dims[axis])
            return false;
    }
    return true;
}

static fm_status accept_initial(fm_recursive_call *call, const fm_array *x, const fm_array *initial)
{
    const fm_line_layout *states = &call->state_layout;
    fm_call checks;
    FM_TRY(fm_call_begin_new(&checks, call->scope.name, &call->y));
    FM_TRY(fm_call_accept(&checks, x));
    FM_TRY(fm_call_accept(&checks, initial));
    if (!fits_states(&initial->view.shape, states))
        return fm_fail(FM_ERROR_SHAPE, "%s: for x of shape %s, zi must have shape %s, not %s",
                       checks.name, fm_shape_text(&x->view.shape).text,
                       fm_shape_text(&states->shape).text,
                       fm_shape_text(&initial->view.shape).text);
    fm_array **stretched = fm_scope_array(&call->scope);
    FM_TRY(fm_broadcast_to(stretched, initial, &states->shape));
    return fm_to_lines(&call->scope, &call->initial, *stretched, states);
}

fm_status fm_recursive_accept(fm_recursive_call *call, const fm_array *x, const fm_array *initial,
                              bool wants_final)
{
    if (initial)
        FM_TRY(accept_initial(call, x, initial));
    FM_TRY(fm_to_lines(&call->scope, &call->x, x, &call->layout));
    if (wants_final) {
        const fm_line_layout *states = &call->state_layout;
        int64_t count = 1;
        for (int i = states->first; i < states->end; i++)
            count *= states->shape.dims[states->order.axis[i]];
        const fm_shape shape = fm_lines_shape(call->x, count);
        fm_array **final = fm_scope_array(&call->scope);
        FM_TRY(fm_empty_deferred(final, &shape, call->dtype, FM_ROW_MAJOR, x->buffer->device));
        call->final = *final;
    }
    if (x->view.size > 0)
        return FM_OK;
    if (wants_final)
        FM_TRY(fm_assign(call->final,
                         initial ? fm_array_operand(call->initial) : fm_scalar_operand(fm_int(0))));
    return fm_empty_like(&call->y, call->x, call->dtype, FM_ROW_MAJOR);
}

static fm_status hand_over(fm_recursive_call *call, fm_array **made, fm_array **final)
{
    fm_array **y = fm_scope_array(&call->scope);
    if (!made)
        return fm_fail(FM_ERROR_ARGUMENT, "the place for the result is NULL");
    FM_TRY(fm_from_lines(&call->scope, y, call->y, &call->layout));
    if (final)
        FM_TRY(fm_from_lines(&call->scope, final, call->final, &call->state_layout));
    *made = *y;
    *y = NULL;
    return FM_OK;
}

fm_status fm_recursive_end(fm_recursive_call *call, fm_array **made, fm_array **final,
                           fm_status status)
{
    if (status == FM_OK)
        status = hand_over(call, made, final);
    fm_release(call->y);
    free(call->forward);
    free(call->feedback);
    free(call->cascade);
    return fm_scope_end(&call->scope, status);
}

fm_status fm_recursive_cascade(fm_recursive_call *call, int64_t stages, int64_t order,
                               bool is_complex)
{
    free(call->cascade);
    return fm_cascade_new(&call->cascade, stages, order, is_complex ? 2 : 1);
}

void fm_cascade_set(fm_cascade *c, int64_t stage, fm_side_of_stage side, int64_t k,
                    double complex value)
{
    memcpy(c->coefficients + fm_cascade_place(c, stage, side, k), &value,
           (size_t)c->planes * sizeof(double));
}
