#include "ops/linalg/algebra.h"

#include "schedule/device.h"

static fm_dtype floating_dtype(const fm_array *x)
{
    return fm_kind_of(x->view.dtype) >= FM_KIND_REAL ? x->view.dtype : FM_FLOAT64;
}

fm_status fm_la_begin(fm_algebra *w, const char *name, bool has_places, const fm_array *x,
                      fm_la_subject wanted)
{
    if (!has_places)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the place for a result is NULL", name);
    if (!x)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: an array is NULL", name);
    const bool is_square = x->view.shape.ndim >= 2 && fm_la_rows(x) == fm_la_columns(x);
    if (wanted == FM_LA_SQUARE_MATRICES ? !is_square
                                        : wanted == FM_LA_MATRICES && x->view.shape.ndim < 2)
        return fm_fail(FM_ERROR_LINALG, "%s: needs a %smatrix or a stack of them, not shape %s",
                       name, wanted == FM_LA_MATRICES ? "" : "square ",
                       fm_shape_text(&x->view.shape).text);
    fm_recipe_start(&w->recipe, name);
    w->subject = x;
    w->device = x->buffer->device;
    w->dtype = floating_dtype(x);
    return FM_OK;
}

fm_status fm_la_accept(fm_algebra *w, const fm_array *x)
{
    if (!x)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: an array is NULL", w->recipe.scope.name);
    if (x->buffer->device != w->device)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the arrays are on different devices, %s and %s",
                       w->recipe.scope.name, w->device->name, x->buffer->device->name);
    w->dtype = fm_promote(w->dtype, floating_dtype(x));
    return FM_OK;
}

void fm_la_give(fm_algebra *w, fm_array **made, fm_array *x)
{
    if (made && fm_la_is_sound(w))
        *made = fm_scope_hand_over(&w->recipe.scope, x);
}

fm_status fm_la_end(fm_algebra *w, fm_array **made, fm_array *x)
{
    fm_la_give(w, made, x);
    return fm_scope_end(&w->recipe.scope, w->recipe.status);
}
