#include "ops/recipe.h"

static fm_status begin(fm_recipe *r, fm_call *call, const char *name, fm_array **out)
{
    fm_recipe_start(r, name);
    return fm_call_begin(call, name, out);
}

fm_status fm_recipe_begin(fm_recipe *r, const char *name, fm_array **out, const fm_array *x)
{
    fm_call call;
    FM_TRY(begin(r, &call, name, out));
    return fm_call_accept(&call, x);
}

fm_status fm_recipe_begin_reduction(fm_recipe *r, fm_reduce_request *request, const char *name,
                                    fm_array **out, fm_reduction reduction, const fm_array *x,
                                    const fm_axes *axes, bool keepdims, fm_dtype compute)
{
    fm_call call;
    FM_TRY(begin(r, &call, name, out));
    return fm_call_request(&call, request, reduction, x, axes, keepdims, compute);
}

static fm_status write_target(const char *name, fm_array *target, const fm_array *result)
{
    fm_call call;
    FM_TRY(fm_call_begin_write(&call, name, &target));
    FM_TRY(fm_call_accept(&call, result));
    FM_TRY(fm_call_result(&call, &target, &result->view.shape, result->view.dtype, NULL));
    return fm_call_finish(&call, fm_call_copy(&call, target, result));
}

fm_status fm_recipe_end(fm_recipe *r, fm_array **out, fm_operand result)
{
    if (r->status == FM_OK)
        r->status = *out ? write_target(r->scope.name, *out, result.array)
                         : fm_slice(out, result.array, NULL, 0);
    return fm_scope_end(&r->scope, r->status);
}

fm_operand fm_recipe_map(fm_recipe *r, fm_op op, const fm_operand *operands, fm_dtype compute)
{
    return FM_MAKE(r, fm_map, op, operands, compute);
}

fm_operand fm_recipe_convert(fm_recipe *r, fm_operand x, fm_dtype dtype)
{
    if (x.array && x.array->view.dtype == dtype)
        return x;
    return FM_MAKE(r, fm_copy, x.array, dtype, FM_KEEP_ORDER);
}

fm_operand fm_recipe_reduce(fm_recipe *r, fm_reduction reduction, fm_operand x, const fm_axes *axes,
                            bool keepdims, fm_dtype compute)
{
    return FM_MAKE(r, fm_reduce, reduction, x.array, axes, keepdims, compute);
}

fm_operand fm_recipe_reshape(fm_recipe *r, fm_operand x, const fm_shape *shape)
{
    return FM_MAKE(r, fm_reshape, x.array, shape, FM_ROW_MAJOR, FM_COPY_IF_NEEDED);
}
