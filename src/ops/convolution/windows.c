/* Correlations as ordinary ops on a padded x. */
#include "ops/convolution/methods.h"

_Static_assert((int)FM_BOUNDARY_CONSTANT == FM_PAD_CONSTANT &&
                   (int)FM_BOUNDARY_EDGE == FM_PAD_EDGE &&
                   (int)FM_BOUNDARY_REFLECT == FM_PAD_REFLECT &&
                   (int)FM_BOUNDARY_SYMMETRIC == FM_PAD_SYMMETRIC &&
                   (int)FM_BOUNDARY_WRAP == FM_PAD_WRAP,
               "a boundary is a mode of padding");

static fm_status convert(fm_scope *scope, const fm_array **x, fm_dtype dtype)
{
    if ((*x)->view.dtype == dtype)
        return FM_OK;
    fm_array **converted = fm_scope_array(scope);
    FM_TRY(fm_copy(converted, *x, dtype, FM_KEEP_ORDER));
    *x = *converted;
    return FM_OK;
}

fm_status fm_pad_correlation(fm_scope *scope, fm_correlation *c, unsigned axes)
{
    const fm_scalar zero = {FM_SCALAR_BOOL, {0}};
    const fm_scalar fill = fm_continues_with_zeros(c) ? zero : c->fill;
    fm_padding paddings[FM_MAX_DIMS];
    bool reads_outside = false;
    for (int i = 0; i < c->shape.ndim; i++) {
        paddings[i] = (fm_padding){.constants = {fill, fill}};
        if (!(axes >> i & 1))
            continue;
        const int64_t end = c->origins[i] + c->shape.dims[i] + fm_taps_along(c, i) - 1;
        const int64_t length = c->x->view.shape.dims[i];
        paddings[i].widths[0] = c->origins[i] < 0 ? -c->origins[i] : 0;
        paddings[i].widths[1] = end > length ? end - length : 0;
        c->origins[i] += paddings[i].widths[0];
        reads_outside |= paddings[i].widths[0] > 0 || paddings[i].widths[1] > 0;
    }
    if (reads_outside) {
        if (c->boundary == FM_BOUNDARY_CONSTANT)
            FM_TRY(convert(scope, &c->x, c->dtype));
        fm_array **padded = fm_scope_array(scope);
        FM_TRY(fm_pad(padded, c->x, paddings, (fm_pad_mode)c->boundary));
        c->x = *padded;
    }
    c->boundary = FM_BOUNDARY_CONSTANT;
    c->fill = zero;
    return FM_OK;
}

fm_status fm_correlate_windows(fm_scope *scope, fm_array **made, const fm_correlation *c)
{
    FM_TRY(fm_new_correlation_result(made, c));
    fm_correlation padded = *c;
    FM_TRY(fm_pad_correlation(scope, &padded, c->axes));
    fm_view windows = padded.x->view;
    fm_view taps = c->taps->view;
    fm_axes summed = {0};
    for (int i = 0; i < c->shape.ndim; i++) {
        if (!fm_is_filtered(c, i))
            continue;
        summed.axis[summed.count++] = windows.shape.ndim;
        fm_view_append(&windows, taps.shape.dims[i], windows.strides[i]);
        fm_view_append(&taps, taps.shape.dims[i], taps.strides[i]);
        windows.offset += padded.origins[i] * windows.strides[i];
        windows.shape.dims[i] = c->shape.dims[i];
        taps.shape.dims[i] = 1;
    }
    fm_array **factors[] = {fm_scope_array(scope), fm_scope_array(scope)};
    FM_TRY(fm_alias(factors[0], padded.x, &windows));
    FM_TRY(fm_alias(factors[1], c->taps, &taps));

    /* Nothing may hold the products once they are summed, or they would be stored. */
    const bool is_bool = c->dtype == FM_BOOL;
    const fm_operand operands[] = {fm_array_operand(*factors[0]), fm_array_operand(*factors[1])};
    fm_array *products = NULL;
    FM_TRY(fm_map(&products, is_bool ? FM_OP_LOGICAL_AND : FM_OP_MULTIPLY, operands, c->dtype));
    const fm_status status = fm_reduce(made, is_bool ? FM_REDUCE_ANY : FM_REDUCE_SUM, products,
                                       &summed, false, is_bool ? FM_DTYPE_AUTO : c->dtype);
    fm_release(products);
    return status;
}
