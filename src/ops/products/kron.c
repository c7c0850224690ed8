/* Kronecker products of dense arrays. Each axis of the result is split in two, one for each factor,
 * which makes the product a broadcast multiplication that fuses like any other. */
#include "fusemat/manipulation.h"
#include "fusemat/products.h"
#include "ops/map.h"
#include "ops/scope.h"
#include "ops/views.h"

#include <stdlib.h>

static const char ADVICE[] = "linalg.KroneckerProduct applies a product without forming it";

static int64_t padded_extent(const fm_array *x, int ndim, int axis)
{
    const int own = axis - (ndim - x->view.shape.ndim);
    return own < 0 ? 1 : x->view.shape.dims[own];
}

static fm_status product_shape(fm_shape *shape, const fm_array *a, const fm_array *b)
{
    const int ndim = shape->ndim =
        a->view.shape.ndim > b->view.shape.ndim ? a->view.shape.ndim : b->view.shape.ndim;
    bool overflows = false;
    for (int i = 0; i < ndim; i++)
        overflows |= __builtin_mul_overflow(padded_extent(a, ndim, i), padded_extent(b, ndim, i),
                                            &shape->dims[i]);
    if (overflows || fm_check_shape(shape, "kron") != FM_OK)
        return fm_fail(
            FM_ERROR_SHAPE, "kron: the product of shapes %s and %s is too large to form; %s",
            fm_shape_text(&a->view.shape).text, fm_shape_text(&b->view.shape).text, ADVICE);
    return FM_OK;
}

static int count_long_axes(const fm_array *x)
{
    int count = 0;
    for (int i = 0; i < x->view.shape.ndim; i++)
        count += x->view.shape.dims[i] > 1;
    return count;
}

static fm_status multiply_split(fm_call *call, const fm_array *a, const fm_array *b)
{
    const fm_array *const whole[] = {a, b, call->result};
    const fm_view *out = &call->result->view;
    const int ndim = out->shape.ndim;
    fm_view views[3];
    for (int i = 0; i < 3; i++)
        views[i] = (fm_view){.dtype = whole[i]->view.dtype, .offset = whole[i]->view.offset};
    for (int axis = 0; axis < ndim; axis++) {
        for (int own = 0; own < 2; own++) {
            const int64_t extent = padded_extent(whole[own], ndim, axis);
            if (extent == 1)
                continue;
            fm_view_append(&views[own], extent, fm_broadcast_stride(&whole[own]->view, ndim, axis));
            fm_view_append(&views[1 - own], 1, 0);
            fm_view_append(&views[2], extent,
                           out->strides[axis] * (own == 0 ? padded_extent(b, ndim, axis) : 1));
        }
    }
    fm_array *split[3];
    for (int i = 0; i < 3; i++)
        FM_TRY(fm_call_alias(call, &split[i], whole[i], &views[i]));
    return fm_call_binary(call, &split[2], FM_OP_MULTIPLY, split[0], split[1], FM_DTYPE_AUTO);
}

static fm_status write_product(fm_call *call, const fm_shape *shape, const fm_array *a,
                               const fm_array *b)
{
    int64_t guide[FM_MAX_DIMS];
    for (int i = 0; i < shape->ndim; i++)
        guide[i] = llabs(fm_broadcast_stride(&b->view, shape->ndim, i));
    FM_TRY(fm_call_result(call, &call->result, shape, fm_promote(a->view.dtype, b->view.dtype),
                          guide));
    if (call->out)
        call->result->buffer->advice = ADVICE;
    return call->result->view.size == 0 ? FM_OK : multiply_split(call, a, b);
}

/* Where the split would have more axes than an array may, each factor is spread to the whole. */
static fm_status multiply_spread(fm_scope *scope, fm_array **out, const fm_shape *shape,
                                 const fm_array *a, const fm_array *b)
{
    fm_shape of_a = *shape, of_b = *shape;
    for (int i = 0; i < shape->ndim; i++) {
        of_a.dims[i] = padded_extent(a, shape->ndim, i);
        of_b.dims[i] = padded_extent(b, shape->ndim, i);
    }
    fm_array **repeated = fm_scope_array(scope);
    FM_TRY(fm_broadcast_to(repeated, a, &of_a));
    for (int i = 0; i < shape->ndim; i++) {
        const fm_array *earlier = *repeated;
        repeated = fm_scope_array(scope);
        FM_TRY(fm_repeat(repeated, earlier, fm_scalar_operand(fm_int(of_b.dims[i])), i));
    }
    fm_array **block = fm_scope_array(scope);
    fm_array **tiled = fm_scope_array(scope);
    FM_TRY(fm_broadcast_to(block, b, &of_b));
    FM_TRY(fm_tile(tiled, *block, of_a.dims));
    return fm_binary(out, FM_OP_MULTIPLY, *repeated, *tiled);
}

fm_status fm_kron(fm_array **out, const fm_array *a, const fm_array *b)
{
    fm_call call;
    fm_shape shape;
    FM_TRY(fm_call_begin(&call, "kron", out));
    FM_TRY(fm_call_accept(&call, a));
    FM_TRY(fm_call_accept(&call, b));
    FM_TRY(product_shape(&shape, a, b));
    if (fm_shape_size(&shape) == 0 || count_long_axes(a) + count_long_axes(b) <= FM_MAX_DIMS)
        return fm_call_finish(&call, write_product(&call, &shape, a, b));
    if (call.result)
        FM_TRY(fm_call_result(&call, out, &shape, fm_promote(a->view.dtype, b->view.dtype), NULL));
    fm_scope scope;
    fm_scope_begin(&scope, call.name);
    return fm_scope_end(&scope, multiply_spread(&scope, out, &shape, a, b));
}
