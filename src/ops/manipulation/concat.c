/* Each array is copied to its part of a new one, so whatever computes it writes there directly. */
#include "fusemat/manipulation.h"
#include "ops/scope.h"
#include "ops/views.h"

#include <inttypes.h>

typedef struct {
    const fm_array *const *arrays;
    int64_t count;
    int axis;
} parts;

static fm_status find_shape(fm_call *call, fm_shape *shape, parts *p)
{
    if (!p->arrays || p->count < 1)
        return fm_fail(FM_ERROR_ARGUMENT, "there must be at least one array");
    FM_TRY(fm_call_accept(call, p->arrays[0]));
    const fm_shape *first = &p->arrays[0]->view.shape;
    unsigned seen = 0;
    FM_TRY(fm_call_axis(call, &seen, &p->axis, first));
    *shape = *first;
    for (int64_t i = 1; i < p->count; i++) {
        FM_TRY(fm_call_accept(call, p->arrays[i]));
        const fm_shape *own = &p->arrays[i]->view.shape;
        fm_shape expected = *first;
        if (own->ndim == first->ndim)
            expected.dims[p->axis] = own->dims[p->axis];
        if (!fm_same_shape(own, &expected))
            return fm_fail(FM_ERROR_SHAPE,
                           "array %" PRId64 ", of shape %s, cannot join shape %s along axis %d", i,
                           fm_shape_text(own).text, fm_shape_text(first).text, p->axis);
        shape->dims[p->axis] += own->dims[p->axis];
        FM_TRY(fm_check_shape(shape, call->name));
    }
    return FM_OK;
}

static bool are_all_in_order(const parts *p, fm_order order)
{
    for (int64_t i = 0; i < p->count; i++) {
        if (!fm_is_contiguous(p->arrays[i], order))
            return false;
    }
    return true;
}

static fm_status copy_parts(const fm_array *joined, const parts *p)
{
    int64_t first = 0;
    for (int64_t i = 0; i < p->count; i++) {
        const int64_t length = p->arrays[i]->view.shape.dims[p->axis];
        fm_array *part;
        FM_TRY(fm_part(&part, joined, p->axis, first, length));
        const fm_status status = fm_assign(part, fm_array_operand(p->arrays[i]));
        fm_release(part);
        FM_TRY(status);
        first += length;
    }
    return FM_OK;
}

static fm_status concat(fm_scope *scope, fm_array **out, parts *p, fm_dtype dtype)
{
    fm_call call;
    fm_shape shape;
    FM_TRY(fm_call_begin(&call, scope->name, out));
    FM_TRY(find_shape(&call, &shape, p));
    dtype = dtype == FM_DTYPE_AUTO ? fm_common_dtype(p->arrays, p->count, FM_BOOL) : dtype;
    FM_TRY(fm_check_dtype(dtype, call.name));
    if (call.result)
        FM_TRY(fm_call_result(&call, &call.result, &shape, dtype, NULL));

    const bool by_columns =
        call.result ? !fm_is_contiguous(call.result, FM_ROW_MAJOR) &&
                          fm_is_contiguous(call.result, FM_COLUMN_MAJOR)
                    : !are_all_in_order(p, FM_ROW_MAJOR) && are_all_in_order(p, FM_COLUMN_MAJOR);
    fm_array **joined = fm_scope_array(scope);
    FM_TRY(fm_empty_deferred(joined, &shape, dtype, by_columns ? FM_COLUMN_MAJOR : FM_ROW_MAJOR,
                             call.device));
    FM_TRY(copy_parts(*joined, p));
    /* A target may overlap the parts. If it fills its buffer, it takes over the new one's memory.
     */
    return call.result ? fm_assign(call.result, fm_array_operand(*joined))
                       : fm_alias(out, *joined, &(*joined)->view);
}

fm_status fm_concat(fm_array **out, const fm_array *const *arrays, int64_t count, int axis,
                    fm_dtype dtype)
{
    fm_scope scope;
    fm_scope_begin(&scope, "concat");
    return fm_scope_end(&scope, concat(&scope, out, &(parts){arrays, count, axis}, dtype));
}
