#include "ops/map.h"

#include "core/op.h"

#include <math.h>

fm_dtype fm_promoted_dtype(fm_op op, const fm_operand *operands)
{
    const int first = fm_ops[op].rule == FM_RULE_SELECT;
    fm_dtype dtype = FM_BOOL;
    for (int i = first; i < fm_ops[op].arity; i++) {
        if (operands[i].array)
            dtype = fm_promote(dtype, operands[i].array->view.dtype);
    }
    for (int i = first; i < fm_ops[op].arity; i++) {
        if (!operands[i].array)
            dtype = fm_promote_with_scalar(dtype, operands[i].scalar);
    }
    return dtype;
}

static fm_status take_operand(fm_call *call, fm_instruction *map, int number,
                              const fm_operand *operand)
{
    const fm_dtype dtype = fm_op_operand_dtype(map->form.op, number, map->form.dtype);
    map->inputs[number] = fm_input(operand->array);
    if (!operand->array)
        return fm_scalar_value(&map->scalars[number], operand->scalar, dtype, call->name);
    FM_TRY(fm_call_accept(call, operand->array));
    return fm_call_check_conversion(call, operand->array->view.dtype, dtype);
}

static fm_status fail_broadcast(const fm_call *call, const fm_shape *a, const fm_shape *b)
{
    return fm_fail(FM_ERROR_SHAPE, "%s: shapes %s and %s cannot be broadcast together", call->name,
                   fm_shape_text(a).text, fm_shape_text(b).text);
}

/* A new result takes the order of its largest input. */
static fm_status find_output(fm_call *call, fm_array **out, const fm_instruction *map,
                             fm_dtype dtype)
{
    static const fm_view no_array = {.size = -1};
    const fm_view *largest = &no_array;
    const fm_shape *shape = &no_array.shape;
    fm_shape widened;
    for (int i = 0; i < map->form.input_count; i++) {
        if (!map->inputs[i])
            continue;
        const fm_view *view = &map->inputs[i]->view;
        if (view->size > largest->size || (view->size == largest->size && largest->repeats))
            largest = view;
        if (shape->ndim == 0) {
            shape = &view->shape;
        } else if (!fm_same_shape(shape, &view->shape)) {
            widened = *shape;
            if (!fm_broadcast_shapes(&widened, &view->shape))
                return fail_broadcast(call, shape, &view->shape);
            shape = &widened;
        }
    }
    if (*out && fm_broadcasts_to(shape, &(*out)->view.shape))
        shape = &(*out)->view.shape;
    int64_t guide[FM_MAX_DIMS];
    for (int i = 0; i < shape->ndim && !*out; i++)
        guide[i] = fm_broadcast_stride(largest, shape->ndim, i);
    return fm_call_result(call, out, shape, dtype, guide);
}

/* The standard's pow gives 0 for -0.0 and infinity for -infinity, where sqrt does not. */
static fm_status half_power(fm_call *call, fm_array **out, const fm_array *x, fm_dtype compute)
{
    fm_array *root = NULL;
    fm_array *is_lowest = NULL;
    FM_TRY(fm_call_unary(call, &root, FM_OP_SQRT, x, compute));
    FM_TRY(fm_call_unary(call, &root, FM_OP_ABS, root, compute));
    FM_TRY(fm_call_with_scalar(call, &is_lowest, FM_OP_EQUAL, x, fm_real(-INFINITY), compute));
    const fm_operand choice[] = {fm_array_operand(is_lowest), fm_scalar_operand(fm_real(INFINITY)),
                                 fm_array_operand(root)};
    return fm_call_map(call, out, FM_OP_WHERE, choice, compute);
}

/* The common exponents take a rounding or two, and are far quicker than pow. */
static fm_status try_common_power(bool *is_done, fm_call *call, fm_array **out, const fm_array *x,
                                  fm_scalar scalar, fm_dtype compute)
{
    const bool is_integer = scalar.kind == FM_SCALAR_INT;
    const double exponent = is_integer                      ? (double)scalar.as.integer
                            : scalar.kind == FM_SCALAR_REAL ? scalar.as.parts[0]
                                                            : NAN;
    if (is_integer && exponent < 0 && fm_kind_of(compute) == FM_KIND_INTEGER)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: integers cannot be raised to negative powers",
                       call->name);
    const bool is_real = fm_kind_of(compute) == FM_KIND_REAL;
    *is_done = x && (exponent == 2 ||
                     (is_real && (exponent == 3 || exponent == -1 || fabs(exponent) == 0.5)));
    if (!*is_done)
        return FM_OK;
    if (exponent == 2 || exponent == -1)
        return fm_call_unary(call, out, exponent == 2 ? FM_OP_SQUARE : FM_OP_RECIPROCAL, x,
                             compute);
    if (exponent == 0.5)
        return half_power(call, out, x, compute);
    fm_array *first = NULL;
    if (exponent == 3) {
        FM_TRY(fm_call_unary(call, &first, FM_OP_SQUARE, x, compute));
        return fm_call_binary(call, out, FM_OP_MULTIPLY, first, x, compute);
    }
    FM_TRY(half_power(call, &first, x, compute));
    return fm_call_unary(call, out, FM_OP_RECIPROCAL, first, compute);
}

fm_status fm_call_map(fm_call *call, fm_array **out, fm_op op, const fm_operand *operands,
                      fm_dtype compute)
{
    if (compute == FM_DTYPE_AUTO)
        compute = fm_op_compute_dtype(op, fm_promoted_dtype(op, operands));
    if (!fm_op_is_defined(op, compute))
        return fm_fail(FM_ERROR_DTYPE, "%s: not defined for dtype %s", call->name,
                       fm_dtype_name(compute));
    const int arity = fm_ops[op].arity;
    fm_instruction map;
    map.form = (fm_form){FM_DO_MAP, (uint8_t)op, (uint8_t)compute, .input_count = (uint8_t)arity};
    map.name = fm_ops[op].name;
    for (int i = 0; i < arity; i++)
        FM_TRY(take_operand(call, &map, i, &operands[i]));
    bool is_done = false;
    if (op == FM_OP_POW && !operands[1].array)
        FM_TRY(
            try_common_power(&is_done, call, out, operands[0].array, operands[1].scalar, compute));
    if (is_done)
        return FM_OK;
    FM_TRY(find_output(call, out, &map, fm_op_result_dtype(op, compute)));
    map.output = *out;
    return fm_call_emit(call, &map);
}

fm_status fm_call_unary(fm_call *call, fm_array **out, fm_op op, const fm_array *a,
                        fm_dtype compute)
{
    const fm_operand operands[FM_MAX_ARITY] = {fm_array_operand(a)};
    return fm_call_map(call, out, op, operands, compute);
}

fm_status fm_call_binary(fm_call *call, fm_array **out, fm_op op, const fm_array *a,
                         const fm_array *b, fm_dtype compute)
{
    const fm_operand operands[FM_MAX_ARITY] = {fm_array_operand(a), fm_array_operand(b)};
    return fm_call_map(call, out, op, operands, compute);
}

fm_status fm_call_with_scalar(fm_call *call, fm_array **out, fm_op op, const fm_array *a,
                              fm_scalar b, fm_dtype compute)
{
    const fm_operand operands[FM_MAX_ARITY] = {fm_array_operand(a), fm_scalar_operand(b)};
    return fm_call_map(call, out, op, operands, compute);
}

fm_status fm_call_fill(fm_call *call, fm_array *target, fm_scalar value)
{
    fm_instruction fill = {
        .form = {FM_DO_MAP, FM_OP_POSITIVE, (uint8_t)target->view.dtype, .input_count = 1},
        .name = "fill",
        .output = target,
    };
    FM_TRY(fm_scalar_value(&fill.scalars[0], value, target->view.dtype, call->name));
    return fm_call_emit(call, &fill);
}

fm_status fm_call_assign(fm_call *call, fm_array *target, const fm_array *source)
{
    FM_TRY(fm_call_accept(call, source));
    FM_TRY(fm_call_check_conversion(call, source->view.dtype, target->view.dtype));
    if (!fm_broadcasts_to(&source->view.shape, &target->view.shape))
        return fm_fail(FM_ERROR_SHAPE, "%s: shape %s cannot be broadcast to the target's shape %s",
                       call->name, fm_shape_text(&source->view.shape).text,
                       fm_shape_text(&target->view.shape).text);
    return fm_call_copy(call, target, source);
}

static bool has_dtype_of_sign(const fm_operand *operand, bool is_signed)
{
    const fm_dtype dtype = operand->array ? operand->array->view.dtype : FM_BOOL;
    return fm_kind_of(dtype) == FM_KIND_INTEGER && fm_dtypes[dtype].is_signed == is_signed;
}

/* No dtype holds both a uint64 and a signed integer. If the signed one is negative, the answer is
 * that for -1 and 0. */
static fm_status compare_across_signs(fm_call *call, fm_op op, const fm_operand *operands,
                                      int signed_one)
{
    const bool is_less = signed_one == 0 ? op == FM_OP_LESS || op == FM_OP_LESS_EQUAL
                                         : op == FM_OP_GREATER || op == FM_OP_GREATER_EQUAL;
    fm_array *is_negative = NULL;
    fm_array *as_unsigned = NULL;
    FM_TRY(fm_call_map(call, &as_unsigned, op, operands, FM_UINT64));
    FM_TRY(fm_call_with_scalar(call, &is_negative, FM_OP_LESS, operands[signed_one].array,
                               fm_int(0), FM_DTYPE_AUTO));
    const fm_operand choice[] = {fm_array_operand(is_negative),
                                 fm_scalar_operand(fm_int(is_less || op == FM_OP_NOT_EQUAL)),
                                 fm_array_operand(as_unsigned)};
    return fm_call_map(call, &call->result, FM_OP_WHERE, choice, FM_BOOL);
}

/* Integers compare exactly, even where promotion would round them or a scalar does not fit. */
static fm_status compare(fm_call *call, fm_op op, const fm_operand *given)
{
    fm_operand operands[FM_MAX_ARITY] = {given[0], given[1]};
    const fm_dtype promoted = fm_promoted_dtype(op, operands);
    for (int i = 0; i < 2; i++) {
        const fm_scalar scalar = operands[i].scalar;
        if (!operands[i].array && fm_is_scalar(scalar) && !fm_scalar_fits(scalar, promoted)) {
            const bool is_below = scalar.kind == FM_SCALAR_INT && scalar.as.integer < 0;
            operands[i].scalar = fm_real(is_below ? -INFINITY : INFINITY);
        }
        if (promoted == FM_FLOAT64 && has_dtype_of_sign(&operands[i], true) &&
            has_dtype_of_sign(&operands[1 - i], false))
            return compare_across_signs(call, op, operands, i);
    }
    return fm_call_map(call, &call->result, op, operands, FM_DTYPE_AUTO);
}

fm_status fm_map(fm_array **out, fm_op op, const fm_operand *operands, fm_dtype compute)
{
    if (!fm_op_name(op))
        return fm_fail(FM_ERROR_ARGUMENT, "map: %d is not an op", op);
    fm_call call;
    FM_TRY(fm_call_begin(&call, fm_ops[op].name, out));
    if (!operands)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the operands are NULL", call.name);
    if (compute != FM_DTYPE_AUTO)
        FM_TRY(fm_check_dtype(compute, call.name));
    else if (fm_ops[op].rule == FM_RULE_TEST && fm_ops[op].arity == 2)
        return fm_call_finish(&call, compare(&call, op, operands));
    return fm_call_finish(&call, fm_call_map(&call, &call.result, op, operands, compute));
}

static fm_status map_arrays(fm_array **out, fm_op op, int count, const fm_array *a,
                            const fm_array *b)
{
    if (fm_op_name(op) && fm_op_arity(op) != count)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: takes %d operands, not %d", fm_op_name(op),
                       fm_op_arity(op), count);
    const fm_operand operands[FM_MAX_ARITY] = {fm_array_operand(a), fm_array_operand(b)};
    return fm_map(out, op, operands, FM_DTYPE_AUTO);
}

fm_status fm_unary(fm_array **out, fm_op op, const fm_array *a)
{
    return map_arrays(out, op, 1, a, NULL);
}

fm_status fm_binary(fm_array **out, fm_op op, const fm_array *a, const fm_array *b)
{
    return map_arrays(out, op, 2, a, b);
}

fm_status fm_assign(fm_array *target, fm_operand source)
{
    fm_call call;
    FM_TRY(fm_call_begin_write(&call, "assign", &target));
    return fm_call_finish(&call, source.array ? fm_call_assign(&call, target, source.array)
                                              : fm_call_fill(&call, target, source.scalar));
}
