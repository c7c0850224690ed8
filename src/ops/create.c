#include "ops/create.h"

#include "ops/map.h"
#include "schedule/submit.h"

fm_status fm_call_dense(fm_call *call, fm_array **made, const fm_shape *shape, fm_dtype dtype,
                        fm_order order)
{
    FM_TRY(fm_check_shape(shape, call->name));
    FM_TRY(fm_check_dtype(dtype, call->name));
    FM_TRY(fm_call_check_order(call, order));
    fm_view view;
    fm_view_dense(&view, shape, dtype, order);
    return fm_call_new(call, made, &view);
}

/* Begins a call, and makes its result. */
static fm_status begin_dense(fm_call *call, const char *name, fm_array **made,
                             const fm_shape *shape, fm_dtype dtype, fm_order order,
                             fm_device *device)
{
    FM_TRY(fm_call_begin_new(call, name, made));
    call->device = device;
    return fm_call_dense(call, &call->result, shape, dtype, order);
}

fm_status fm_empty(fm_array **made, const fm_shape *shape, fm_dtype dtype, fm_order order,
                   fm_device *device)
{
    fm_call call;
    FM_TRY(begin_dense(&call, "empty", made, shape, dtype, order, device));
    return fm_call_finish(&call, fm_allocate_now(call.result));
}

fm_status fm_empty_deferred(fm_array **made, const fm_shape *shape, fm_dtype dtype, fm_order order,
                            fm_device *device)
{
    fm_call call;
    FM_TRY(begin_dense(&call, "empty", made, shape, dtype, order, device));
    return fm_call_finish(&call, FM_OK);
}

fm_status fm_full(fm_array **made, const fm_shape *shape, fm_scalar value, fm_dtype dtype,
                  fm_order order, fm_device *device)
{
    fm_call call;
    FM_TRY(begin_dense(&call, "full", made, shape, dtype, order, device));
    return fm_call_finish(&call, fm_call_fill(&call, call.result, value));
}

static fm_status begin_like(fm_call *call, const char *name, fm_array **made, const fm_array *x,
                            fm_dtype dtype, fm_order order)
{
    FM_TRY(fm_call_begin_new(call, name, made));
    FM_TRY(fm_call_accept(call, x));
    dtype = dtype == FM_DTYPE_AUTO ? x->view.dtype : dtype;
    if (order != FM_KEEP_ORDER)
        return fm_call_dense(call, &call->result, &x->view.shape, dtype, order);
    FM_TRY(fm_check_dtype(dtype, call->name));
    return fm_call_new_like(call, &call->result, x, dtype);
}

fm_status fm_empty_like(fm_array **made, const fm_array *x, fm_dtype dtype, fm_order order)
{
    fm_call call;
    FM_TRY(begin_like(&call, "empty_like", made, x, dtype, order));
    return fm_call_finish(&call, FM_OK);
}

fm_status fm_copy(fm_array **made, const fm_array *x, fm_dtype dtype, fm_order order)
{
    fm_call call;
    FM_TRY(begin_like(&call, "copy", made, x, dtype, order));
    return fm_call_finish(&call, fm_call_assign(&call, call.result, x));
}

static fm_status fill_with_range(fm_call *call, fm_scalar start, fm_scalar step)
{
    const fm_view *range = &call->result->view;
    fm_array *places;
    FM_TRY(fm_call_index(call, &places, &range->shape, range->strides));
    const fm_operand operands[] = {fm_scalar_operand(start), fm_array_operand(places),
                                   fm_scalar_operand(step)};
    fm_array *values = NULL;
    FM_TRY(fm_call_map(call, &values, FM_OP_ADD_SCALED, operands, FM_DTYPE_AUTO));
    return fm_call_assign(call, call->result, values);
}

fm_status fm_arange(fm_array **made, int64_t count, fm_scalar start, fm_scalar step, fm_dtype dtype,
                    fm_device *device)
{
    fm_call call;
    const fm_shape shape = {1, {count}};
    FM_TRY(begin_dense(&call, "arange", made, &shape, dtype, FM_ROW_MAJOR, device));
    FM_TRY(fm_call_finish(&call, fill_with_range(&call, start, step)));
    const bool counts_up = start.kind == FM_SCALAR_INT && start.as.integer == 0 &&
                           step.kind == FM_SCALAR_INT && step.as.integer == 1;
    if (counts_up && dtype == FM_INT64)
        fm_promise_indices(*made, count);
    return FM_OK;
}

fm_status fm_call_mark_diagonals(fm_call *call, fm_array *target, fm_op relation, int64_t diagonal)
{
    const fm_shape *shape = &target->view.shape;
    int64_t column_minus_row[FM_MAX_DIMS] = {0};
    column_minus_row[shape->ndim - 2] = -1;
    column_minus_row[shape->ndim - 1] = 1;
    fm_array *diagonals;
    FM_TRY(fm_call_index(call, &diagonals, shape, column_minus_row));
    return fm_call_with_scalar(call, &target, relation, diagonals, fm_int(diagonal), FM_INT64);
}

fm_status fm_eye(fm_array **made, int64_t rows, int64_t columns, int64_t diagonal, fm_dtype dtype,
                 fm_device *device)
{
    fm_call call;
    const fm_shape shape = {2, {rows, columns}};
    FM_TRY(begin_dense(&call, "eye", made, &shape, dtype, FM_ROW_MAJOR, device));
    return fm_call_finish(&call, fm_call_mark_diagonals(&call, call.result, FM_OP_EQUAL, diagonal));
}
