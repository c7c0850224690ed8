/* diff, which saturates as subtraction does. */
#include "elementwise/elementwise.h"
#include "shapes/shapes.h"

static const fm_array *differences_along(const fm_array *x, int axis)
{
    const int64_t count = fm_array_shape(x)->dims[axis] - 1;
    return term_array(arithmetic(FM_OP_SUBTRACT, array_term(part_along(x, axis, 1, 1, count)),
                                 array_term(part_along(x, axis, 0, 1, count))));
}

/* With no dimension given, each round takes the first that is not yet 1. */
void take_differences(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    const fm_dtype dtype = arithmetic_dtype(fm_array_dtype(x), fm_array_dtype(x));
    int64_t order = is_given(c, 1) ? to_integer(c->arguments[1], "the order", 0) : 1;
    const int64_t asked = c->count > 2 ? to_axis(c->arguments[2]) : -1;
    if (asked >= fm_array_shape(x)->ndim)
        refuse("dimension", "a %s array has no such dimension", shape_text(fm_array_shape(x)));
    for (; order > 0; order--) {
        fm_shape shape = *fm_array_shape(x);
        const int axis = asked >= 0 ? (int)asked : first_long_axis(&shape);
        if (asked < 0 && element_count(&shape) == 1) {
            x = new_zeros(&(fm_shape){2, {0, 0}}, dtype);
            break;
        }
        if (shape.dims[axis] == 0 || (asked >= 0 && order >= shape.dims[axis])) {
            shape.dims[axis] = 0;
            x = new_zeros(&shape, dtype);
            break;
        }
        x = differences_along(x, axis);
    }
    give(x);
}
