/* The checks of arguments that call.h declares for all families. */
#include "ops/call.h"

fm_status fm_call_check_conversion(const fm_call *call, fm_dtype from, fm_dtype to)
{
    if (fm_kind_of(from) == FM_KIND_COMPLEX && fm_kind_of(to) != FM_KIND_COMPLEX && to != FM_BOOL)
        return fm_fail(FM_ERROR_DTYPE, "%s: converting %s to %s would discard the imaginary part",
                       call->name, fm_dtype_name(from), fm_dtype_name(to));
    return FM_OK;
}

fm_status fm_call_check_order(const fm_call *call, fm_order order)
{
    if (order == FM_ROW_MAJOR || order == FM_COLUMN_MAJOR)
        return FM_OK;
    return fm_fail(FM_ERROR_ARGUMENT, "%s: the order must be row-major or column-major",
                   call->name);
}

fm_status fm_call_axis(const fm_call *call, unsigned *seen, int *axis, const fm_shape *shape)
{
    if (*axis < -shape->ndim || *axis >= shape->ndim)
        return fm_fail(FM_ERROR_AXIS, "%s: axis %d is out of bounds for an array of shape %s",
                       call->name, *axis, fm_shape_text(shape).text);
    *axis += *axis < 0 ? shape->ndim : 0;
    if (*seen >> *axis & 1)
        return fm_fail(FM_ERROR_AXIS, "%s: axis %d is repeated", call->name, *axis);
    *seen |= 1U << *axis;
    return FM_OK;
}

fm_status fm_call_axes(const fm_call *call, unsigned *set, const fm_axes *axes,
                       const fm_shape *shape)
{
    *set = axes ? 0 : (1U << shape->ndim) - 1;
    if (axes && (axes->count < 0 || axes->count > FM_MAX_DIMS))
        return fm_fail(FM_ERROR_AXIS, "%s: cannot take %d axes", call->name, axes->count);
    for (int i = 0; axes && i < axes->count; i++) {
        int axis = axes->axis[i];
        FM_TRY(fm_call_axis(call, set, &axis, shape));
    }
    return FM_OK;
}

/* The highest kind goes first: int16 and uint16 each fit float32, though their promotion does not.
 */
fm_dtype fm_common_dtype(const fm_array *const *arrays, int64_t count, fm_dtype also)
{
    fm_dtype dtype = also;
    for (int64_t i = 0; i < count; i++) {
        if (fm_kind_of(arrays[i]->view.dtype) > fm_kind_of(dtype))
            dtype = arrays[i]->view.dtype;
    }
    for (int64_t i = 0; i < count; i++)
        dtype = fm_promote(dtype, arrays[i]->view.dtype);
    return fm_promote(dtype, also);
}

fm_status fm_holds_anywhere(bool *holds, fm_op comparison, fm_operand a, fm_operand b)
{
    fm_array *each = NULL;
    fm_array *any = NULL;
    fm_status status = fm_map(&each, comparison, (fm_operand[]){a, b}, FM_DTYPE_AUTO);
    if (status == FM_OK)
        status = fm_reduce(&any, FM_REDUCE_ANY, each, NULL, false, FM_DTYPE_AUTO);
    fm_release(each);
    if (status == FM_OK)
        status = fm_read(holds, any, FM_ROW_MAJOR);
    fm_release(any);
    return status;
}
