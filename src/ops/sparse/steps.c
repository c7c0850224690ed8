#include "ops/sparse/steps.h"

#include "core/system.h"
#include "schedule/device.h"

/* Asking the system costs next to nothing beside writing this much. */
enum { LEAST_CHECKED_BYTES = 256 << 20 };

bool fm_is_on_cpu(const fm_array *x)
{
    return fm_array_device(x)->backend == &fm_cpu_backend;
}

fm_status fm_check_room(const fm_array *like, double bytes)
{
    if (bytes < LEAST_CHECKED_BYTES || !fm_is_on_cpu(like))
        return FM_OK;
    /* The memory of queued results only counts once it is written. */
    FM_TRY(fm_flush());
    if (bytes <= (double)fm_available_host_bytes())
        return FM_OK;
    fm_pool_empty(&fm_array_device(like)->pool);
    const double available = (double)fm_available_host_bytes();
    if (bytes > available)
        return fm_fail(FM_ERROR_MEMORY,
                       "out of memory on cpu: %.0f bytes are needed, and %.0f are available", bytes,
                       available);
    return FM_OK;
}

fm_status fm_packed(fm_array **made, const fm_array *x, fm_dtype dtype)
{
    if (fm_array_dtype(x) == dtype && fm_is_contiguous(x, FM_ROW_MAJOR))
        return fm_slice(made, x, NULL, 0);
    return fm_copy(made, x, dtype, FM_ROW_MAJOR);
}

fm_status fm_read_integers(int64_t *values, const fm_operand *scalars, int count)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_operand all = fm_step_zeros(&r, (fm_shape){1, {count}}, FM_INT64, scalars[0].array);
    for (int i = 0; i < count; i++) {
        const fm_operand place = FM_MAKE(&r, fm_part, all.array, 0, i, 1);
        FM_DO(&r, fm_assign(fm_input(place.array), scalars[i]));
    }
    FM_DO(&r, fm_read(values, all.array, FM_ROW_MAJOR));
    return fm_scope_end(&r.scope, r.status);
}

fm_status fm_call_sparse(fm_call *call, fm_array *target, fm_sparse_variant variant,
                         const fm_array *const inputs[FM_MAX_INPUTS])
{
    fm_instruction routine = {
        .form = {FM_DO_SPARSE, (uint16_t)variant, (uint8_t)target->view.dtype,
                 .input_count = FM_MAX_INPUTS},
        .name = call->name,
        .output = target,
    };
    for (int i = 0; i < FM_MAX_INPUTS; i++)
        routine.inputs[i] = fm_input(inputs[i]);
    return fm_call_emit(call, &routine);
}

/* No input of an instruction may be empty, so an item that is never read stands in for none. */
static fm_operand suited(fm_recipe *r, const fm_array *x, fm_dtype dtype)
{
    if (fm_array_size(x) == 0)
        return fm_step_zeros(r, (fm_shape){1, {1}}, dtype, x);
    return FM_MAKE(r, fm_packed, x, dtype);
}

fm_status fm_combine_sides(fm_array *target, const char *name, fm_sparse_variant variant,
                           fm_sparse_side outer, fm_sparse_side inner, fm_dtype index_dtype)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_dtype dtype = fm_array_dtype(target);
    const fm_array *const inputs[] = {
        suited(&r, outer.rows, index_dtype).array, suited(&r, outer.items, dtype).array,
        suited(&r, inner.rows, index_dtype).array, suited(&r, inner.items, dtype).array};
    fm_call call;
    FM_DO(&r, fm_call_begin_write(&call, name, &target));
    FM_DO(&r, fm_call_finish(&call, fm_call_sparse(&call, target, variant, inputs)));
    return fm_scope_end(&r.scope, r.status);
}
