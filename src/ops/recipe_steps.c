#include "ops/recipe_steps.h"

fm_status fm_recipe_begin_new(fm_recipe *r, const char *name, fm_array **made)
{
    fm_call call;
    fm_recipe_start(r, name);
    return fm_call_begin_new(&call, name, made);
}

fm_status fm_recipe_end_new(fm_recipe *r, fm_array **made, fm_operand result)
{
    return fm_scope_end(&r->scope,
                        r->status == FM_OK ? fm_slice(made, result.array, NULL, 0) : r->status);
}

fm_operand fm_recipe_keep_only(fm_recipe *r, int mark, fm_operand kept, fm_operand also)
{
    fm_scope_drop(&r->scope, mark, (const fm_array *[]){kept.array, also.array}, 2);
    return kept;
}

fm_operand fm_recipe_ramp(fm_recipe *r, int64_t count, double first, fm_device *device)
{
    return FM_MAKE(r, fm_arange, count, fm_real(first), fm_real(1), FM_FLOAT64, device);
}

fm_operand fm_recipe_along(fm_recipe *r, fm_operand vector, int axis, int ndim)
{
    return FM_MAKE(r, fm_with_trailing_axes, vector.array, ndim - 1 - axis);
}

fm_status fm_recipe_axis(const fm_recipe *r, unsigned *seen, int *axis, const fm_shape *shape)
{
    fm_call call;
    call.name = r->scope.name;
    return fm_call_axis(&call, seen, axis, shape);
}

fm_operand fm_recipe_move_axis(fm_recipe *r, fm_operand x, int from, int to)
{
    fm_axes order = {x.array ? x.array->view.shape.ndim : 0, {0}};
    for (int i = 0; i < order.count; i++) {
        const int other = i - (i > to);
        order.axis[i] = i == to ? from : other + (other >= from);
    }
    return FM_MAKE(r, fm_transpose, x.array, &order);
}

fm_status fm_empty_in_order(fm_array **made, const fm_array *model, const fm_shape *shape,
                            fm_dtype dtype)
{
    fm_call call;
    FM_TRY(fm_call_begin_new(&call, "empty", made));
    FM_TRY(fm_call_accept(&call, model));
    FM_TRY(fm_check_shape(shape, call.name));
    return fm_call_finish(&call,
                          fm_call_result(&call, &call.result, shape, dtype, model->view.strides));
}

void fm_recipe_place(fm_recipe *r, fm_operand whole, int axis, int64_t first, int64_t count,
                     fm_operand values)
{
    const fm_operand part = FM_MAKE(r, fm_part, whole.array, axis, first, count);
    FM_DO(r, fm_assign(fm_input(part.array), values));
}
