#include "ops/reductions/reduction_table.h"

const fm_reduction_traits fm_reductions[FM_REDUCTION_COUNT] = {
    [FM_REDUCE_SUM] = {"sum", FM_FAMILY_TOTAL, FM_OP_ADD},
    [FM_REDUCE_PROD] = {"prod", FM_FAMILY_TOTAL, FM_OP_MULTIPLY},
    [FM_REDUCE_MEAN] = {"mean", FM_FAMILY_MEAN, FM_OP_ADD},
    [FM_REDUCE_MIN] = {"min", FM_FAMILY_EXTREME, FM_OP_MINIMUM},
    [FM_REDUCE_MAX] = {"max", FM_FAMILY_EXTREME, FM_OP_MAXIMUM},
    [FM_REDUCE_ARGMIN] = {"argmin", FM_FAMILY_PLACE, FM_OP_MINIMUM},
    [FM_REDUCE_ARGMAX] = {"argmax", FM_FAMILY_PLACE, FM_OP_MAXIMUM},
    [FM_REDUCE_NANMIN] = {"nanmin", FM_FAMILY_EXTREME, FM_OP_FMIN},
    [FM_REDUCE_NANMAX] = {"nanmax", FM_FAMILY_EXTREME, FM_OP_FMAX},
    [FM_REDUCE_NANARGMIN] = {"nanargmin", FM_FAMILY_PLACE, FM_OP_FMIN},
    [FM_REDUCE_NANARGMAX] = {"nanargmax", FM_FAMILY_PLACE, FM_OP_FMAX},
    [FM_REDUCE_ALL] = {"all", FM_FAMILY_TRUTH, FM_OP_LOGICAL_AND},
    [FM_REDUCE_ANY] = {"any", FM_FAMILY_TRUTH, FM_OP_LOGICAL_OR},
    [FM_REDUCE_NORM1] = {"norm", FM_FAMILY_NORM, FM_OP_ADD},
    [FM_REDUCE_NORM2] = {"norm", FM_FAMILY_NORM, FM_OP_ADD},
    [FM_REDUCE_BITWISE_AND] = {"bitwise_and", FM_FAMILY_BITS, FM_OP_BITWISE_AND},
    [FM_REDUCE_BITWISE_OR] = {"bitwise_or", FM_FAMILY_BITS, FM_OP_BITWISE_OR},
    [FM_REDUCE_BITWISE_XOR] = {"bitwise_xor", FM_FAMILY_BITS, FM_OP_BITWISE_XOR},
    [FM_REDUCE_COUNT_NONZERO] = {"count_nonzero", FM_FAMILY_COUNTING, FM_OP_ADD},
    [FM_REDUCE_LOGSUMEXP] = {"logsumexp", FM_FAMILY_LOGSUMEXP, FM_OP_ADD},
};

fm_status fm_check_reduction(fm_reduction reduction, const char *op_name)
{
    return (unsigned)reduction < FM_REDUCTION_COUNT
               ? FM_OK
               : fm_fail(FM_ERROR_ARGUMENT, "%s: %d is not a reduction", op_name, reduction);
}

static bool needs_floating(fm_reduction_family family)
{
    return family == FM_FAMILY_MEAN || family == FM_FAMILY_NORM || family == FM_FAMILY_LOGSUMEXP;
}

static fm_dtype default_dtype(fm_reduction_family family, fm_dtype dtype)
{
    if (family == FM_FAMILY_TRUTH)
        return FM_BOOL;
    if (family == FM_FAMILY_COUNTING)
        return FM_INT64;
    if (fm_kind_of(dtype) >= FM_KIND_REAL)
        return dtype;
    if (family == FM_FAMILY_TOTAL)
        return dtype == FM_BOOL || fm_dtypes[dtype].is_signed ? FM_INT64 : FM_UINT64;
    return needs_floating(family) ? FM_FLOAT64 : dtype;
}

fm_status fm_call_reduction_dtype(const fm_call *call, fm_dtype *compute, fm_reduction reduction,
                                  const fm_array *x)
{
    const fm_reduction_family family = fm_reductions[reduction].family;
    if (*compute == FM_DTYPE_AUTO)
        *compute = default_dtype(family, x->view.dtype);
    FM_TRY(fm_check_dtype(*compute, call->name));
    if (!fm_op_is_defined(fm_reductions[reduction].combine, *compute) ||
        (needs_floating(family) && fm_kind_of(*compute) < FM_KIND_REAL))
        return fm_fail(FM_ERROR_DTYPE, "%s: not defined for dtype %s", call->name,
                       fm_dtype_name(*compute));
    return family == FM_FAMILY_COUNTING ? FM_OK
                                        : fm_call_check_conversion(call, x->view.dtype, *compute);
}

fm_status fm_call_reduction_terms(fm_call *call, fm_array **terms, fm_reduction reduction,
                                  const fm_array *x)
{
    if (fm_reductions[reduction].family == FM_FAMILY_COUNTING)
        return fm_call_as_dtype(call, terms, x, FM_BOOL);
    *terms = fm_input(x);
    return FM_OK;
}
