/* Users' reductions. Their expressions become ops, and are queued as the library's own are. */
#include "fusemat/kernels.h"

#include "backend/user_kernels.h"
#include "core/wait.h"
#include "ops/kernels/checks.h"
#include "ops/reductions/reduce.h"

#include <math.h>
#include <stdlib.h>

static const char OP_NAME[] = "ReductionKernel";

struct fm_reduction_kernel {
    fm_device *device;
    fm_dtype dtype;
    fm_op combine, map; /* FM_OP_POSITIVE if there is no map */
};

static fm_status convert_identity(fm_value *value, fm_scalar identity, fm_dtype dtype)
{
    FM_TRY(fm_check_dtype(dtype, OP_NAME));
    FM_TRY(fm_scalar_value(value, identity, dtype, OP_NAME));
    if (identity.kind == FM_SCALAR_REAL && fm_kind_of(dtype) < FM_KIND_REAL &&
        identity.as.parts[0] != trunc(identity.as.parts[0]))
        return fm_fail(FM_ERROR_DTYPE, "%s: the identity %g is not a value of dtype %s", OP_NAME,
                       identity.as.parts[0], fm_dtype_name(dtype));
    return FM_OK;
}

/* An op is tried alone first: in a queued step it would hold up whatever had fused with it. */
static fm_status admit(fm_op *number, const fm_user_op *op, const fm_device *device)
{
    fm_wait_begin();
    fm_status status = device->backend->user_kernels->check_op(device->context, op);
    fm_wait_end();
    if (status == FM_OK)
        status = fm_number_user_op(number, op);
    return status == FM_OK ? FM_OK
                           : fm_fail(status, "%s in dtype %s: %s", OP_NAME,
                                     fm_dtype_name(op->dtype), fm_last_error());
}

fm_status fm_reduction_kernel_compile(fm_reduction_kernel **made, const char *combine,
                                      fm_scalar identity, const char *map, fm_dtype dtype,
                                      fm_device *device)
{
    if (!made || !combine)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the expression or the place for the result is NULL",
                       OP_NAME);
    fm_user_op combining = {.expression = combine, .arity = 2, .dtype = dtype};
    const fm_user_op mapping = {.expression = map, .arity = 1, .dtype = dtype};
    FM_TRY(fm_check_expression(combine, "combine", OP_NAME));
    if (map)
        FM_TRY(fm_check_expression(map, "map", OP_NAME));
    FM_TRY(convert_identity(&combining.identity, identity, dtype));
    FM_TRY(fm_choose_kernel_device(&device, OP_NAME));

    fm_reduction_kernel kernel = {.device = device, .dtype = dtype, .map = FM_OP_POSITIVE};
    FM_TRY(admit(&kernel.combine, &combining, device));
    if (map)
        FM_TRY(admit(&kernel.map, &mapping, device));
    fm_reduction_kernel *kept = malloc(sizeof *kept);
    if (!kept)
        return fm_fail_host_memory();
    *kept = kernel;
    *made = kept;
    return FM_OK;
}

void fm_reduction_kernel_release(fm_reduction_kernel *kernel)
{
    free(kernel);
}

static fm_status map_terms(fm_call *call, fm_array **terms, const fm_reduction_kernel *kernel,
                           const fm_array *x)
{
    *terms = fm_input(x);
    if (!fm_is_user_op(kernel->map))
        return FM_OK;
    FM_TRY(fm_call_new_like(call, terms, x, kernel->dtype));
    const fm_instruction map = {
        .form = {FM_DO_MAP, (uint16_t)kernel->map, (uint8_t)kernel->dtype, .input_count = 1},
        .name = call->name,
        .output = *terms,
        .inputs = {fm_input(x)},
    };
    return fm_call_emit(call, &map);
}

static fm_status reduce(fm_call *call, const fm_reduce_request *r,
                        const fm_reduction_kernel *kernel)
{
    fm_array *terms;
    FM_TRY(fm_call_reduced_result(call, &call->result, r, kernel->dtype));
    FM_TRY(map_terms(call, &terms, kernel, r->x));
    return fm_call_reduce(call, &call->result, r, kernel->combine, terms, kernel->dtype);
}

fm_status fm_reduction_kernel_apply(fm_array **out, const fm_reduction_kernel *kernel,
                                    const fm_array *x, const fm_axes *axes, bool keepdims)
{
    fm_call call;
    fm_reduce_request r;
    if (!kernel)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the kernel is NULL", OP_NAME);
    FM_TRY(fm_call_begin(&call, OP_NAME, out));
    /* A sum's rules fit: it is defined for every dtype, and for no elements. */
    FM_TRY(fm_call_request(&call, &r, FM_REDUCE_SUM, x, axes, keepdims, kernel->dtype));
    if (call.device != kernel->device)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the array is on %s, but the kernel is on %s",
                       OP_NAME, call.device->name, kernel->device->name);
    return fm_call_finish(&call, reduce(&call, &r, kernel));
}
