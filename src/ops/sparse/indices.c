#include "ops/sparse/indices.h"

#include "ops/sorting/routine.h"
#include "ops/sparse/steps.h"

#include <inttypes.h>

fm_status fm_call_accept_indices(fm_call *call, const fm_array *x, const char *role)
{
    FM_TRY(fm_call_accept_vector(call, x, role));
    if (fm_kind_of(x->view.dtype) != FM_KIND_INTEGER && x->view.size > 0)
        return fm_fail(FM_ERROR_DTYPE, "%s: %s must be integers, not %s", call->name, role,
                       fm_dtype_name(x->view.dtype));
    return FM_OK;
}

/* A uint64 that int64 cannot hold turns negative, and is refused as that. */
fm_status fm_copy_indices(fm_array **made, const fm_array *x, int64_t count, int64_t extent)
{
    const bool is_narrow = fm_promote(x->view.dtype, FM_INT32) == FM_INT32 && extent <= INT32_MAX;
    fm_recipe r = fm_sparse_recipe();
    const fm_operand used = FM_MAKE(&r, fm_part, x, 0, 0, count);
    return fm_step_end(
        &r, made, FM_MAKE(&r, fm_copy, used.array, is_narrow ? FM_INT32 : FM_INT64, FM_ROW_MAJOR));
}

fm_status fm_check_index_range(const char *name, const fm_array *x, int64_t extent,
                               const char *role)
{
    if (x->view.size == 0)
        return FM_OK;
    fm_recipe r = {.scope.name = name};
    const fm_operand extremes[] = {
        FM_MAKE(&r, fm_reduce, FM_REDUCE_MIN, x, NULL, false, FM_DTYPE_AUTO),
        FM_MAKE(&r, fm_reduce, FM_REDUCE_MAX, x, NULL, false, FM_DTYPE_AUTO)};
    int64_t values[2] = {0};
    FM_DO(&r, fm_read_integers(values, extremes, 2));
    FM_TRY(fm_scope_end(&r.scope, r.status));
    if (values[0] < 0 || values[1] >= extent)
        return fm_fail(FM_ERROR_ARGUMENT,
                       "%s: %s index %" PRId64 " is out of range for %" PRId64 " %ss", name, role,
                       values[values[0] >= 0], extent, role);
    return FM_OK;
}
