/* resize and vec. Octave's own would act on the object, as on a 1x1 array. */
#include "shapes/shapes.h"

fm_array *resized(const fm_array *x, const fm_shape *shape, fm_dtype dtype)
{
    fm_array *result = new_zeros(shape, dtype);
    if (fm_array_size(x) == 0 || fm_array_size(result) == 0)
        return result;
    x = with_rank(x, shape->ndim);
    const fm_array *corner = result;
    for (int i = 0; i < shape->ndim; i++) {
        const int64_t old = fm_array_shape(x)->dims[i];
        const int64_t kept = old < shape->dims[i] ? old : shape->dims[i];
        x = part_along(x, i, 0, 1, kept);
        corner = part_along(corner, i, 0, 1, kept);
    }
    check(fm_assign((fm_array *)corner, fm_array_operand(x)));
    return result;
}

void resize_array(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    fm_shape shape = {0};
    if (c->count == 2)
        shape = to_size_vector(c->arguments[1], 1);
    for (int i = 1; c->count > 2 && i < c->count; i++)
        set_extent(&shape, i - 1, to_integer(c->arguments[i], "a size", 0));
    if (shape.ndim == 1)
        set_extent(&shape, 1, shape.dims[0]);
    if (shape.ndim < fm_array_shape(x)->ndim)
        refuse("size", "cannot resize %s to %s, which has fewer dimensions",
               shape_text(fm_array_shape(x)), shape_text(&shape));
    give(resized(x, &shape, fm_array_dtype(x)));
}

void line_up(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    fm_shape shape = {2, {1, 1}};
    set_extent(&shape, c->count > 1 ? to_axis(c->arguments[1]) : 0, fm_array_size(x));
    give(with_shape(x, &shape));
}
