#include "ops/filters/lines.h"

#include "ops/views.h"

fm_status fm_line_layout_of(fm_line_layout *layout, const char *name, const fm_array *x, int *axis)
{
    fm_call checks;
    fm_array *unused;
    unsigned seen = 0;
    FM_TRY(fm_call_begin_new(&checks, name, &unused));
    FM_TRY(fm_call_accept(&checks, x));
    if (x->view.shape.ndim == 0)
        return fm_fail(FM_ERROR_SHAPE, "%s: x must have an axis, but has shape ()", name);
    FM_TRY(fm_call_axis(&checks, &seen, axis, &x->view.shape));

    /* With two elements along every axis, each stride is the power of two that ranks it. */
    fm_shape twos = {.ndim = x->view.shape.ndim};
    for (int i = 0; i < twos.ndim; i++)
        twos.dims[i] = 2;
    fm_view ranked;
    fm_view_dense_like(&ranked, &twos, FM_BOOL, x->view.strides);
    *layout = (fm_line_layout){.shape = x->view.shape, .order = {.count = twos.ndim}};
    for (int i = 0; i < twos.ndim; i++) {
        const int place = twos.ndim - 1 - __builtin_ctzll((uint64_t)ranked.strides[i]);
        layout->order.axis[place] = i;
        layout->first = i == *axis ? place : layout->first;
    }
    layout->end = layout->first + 1;
    return FM_OK;
}

fm_status fm_to_lines(fm_scope *scope, fm_array **lines, const fm_array *x,
                      const fm_line_layout *layout)
{
    fm_shape shape = {3, {1, 1, 1}};
    for (int i = 0; i < layout->order.count; i++)
        shape.dims[(i >= layout->first) + (i >= layout->end)] *=
            x->view.shape.dims[layout->order.axis[i]];
    fm_array **ordered = fm_scope_array(scope);
    fm_array **merged = fm_scope_array(scope);
    FM_TRY(fm_transpose(ordered, x, &layout->order));
    FM_TRY(fm_reshape(merged, *ordered, &shape, FM_ROW_MAJOR, FM_COPY_IF_NEEDED));
    *lines = *merged;
    return FM_OK;
}

fm_status fm_from_lines(fm_scope *scope, fm_array **made, const fm_array *lines,
                        const fm_line_layout *layout)
{
    fm_shape shape = {.ndim = layout->order.count};
    fm_axes back = {.count = layout->order.count};
    for (int i = 0; i < shape.ndim; i++) {
        shape.dims[i] = layout->shape.dims[layout->order.axis[i]];
        back.axis[layout->order.axis[i]] = i;
    }
    if (layout->end == layout->first + 1)
        shape.dims[layout->first] = fm_line_length(lines);
    fm_array **ordered = fm_scope_array(scope);
    FM_TRY(fm_reshape(ordered, lines, &shape, FM_ROW_MAJOR, FM_COPY_IF_NEEDED));
    return fm_transpose(made, *ordered, &back);
}

fm_status fm_call_row_major(fm_call *call, fm_array **made, const fm_array *x, fm_dtype dtype)
{
    static const int64_t no_preference[FM_MAX_DIMS];
    FM_TRY(fm_call_laid_out(call, made, x, dtype, no_preference));
    return fm_call_copy(call, *made, x);
}

fm_status fm_call_readable_lines(fm_call *call, fm_array **made, const fm_array *lines,
                                 fm_dtype dtype)
{
    const fm_view *view = &lines->view;
    const bool has_adjacent_parts =
        fm_kind_of(dtype) == FM_KIND_REAL || view->shape.dims[2] == 1 || view->strides[2] == 1;
    *made = fm_input(lines);
    if (fm_kind_of(view->dtype) == fm_kind_of(dtype) && has_adjacent_parts)
        return FM_OK;
    /* A copy is in single precision where that is exact. */
    const fm_dtype single = fm_kind_of(dtype) == FM_KIND_REAL ? FM_FLOAT32 : FM_COMPLEX64;
    return fm_call_row_major(call, made, lines, fm_promote(view->dtype, single));
}

fm_status fm_check_coefficients(const char *name, const fm_array *x, const char *role)
{
    if (!x)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: %s is NULL", name, role);
    if (x->view.shape.ndim != 1 || x->view.size == 0)
        return fm_fail(FM_ERROR_SHAPE, "%s: %s must be 1-D and not empty, but has shape %s", name,
                       role, fm_shape_text(&x->view.shape).text);
    return FM_OK;
}
