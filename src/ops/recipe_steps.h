/* Steps for recipes that work along an axis, or that make large temporaries. */
#ifndef FM_OPS_RECIPE_STEPS_H
#define FM_OPS_RECIPE_STEPS_H

#include "ops/recipe.h"

/* Begin and end a recipe that takes `made`. If the first fails there is nothing to end. */
fm_status fm_recipe_begin_new(fm_recipe *r, const char *name, fm_array **made);
fm_status fm_recipe_end_new(fm_recipe *r, fm_array **made, fm_operand result);

/* Releases all that was made since the scope's count was `mark`, but for two operands, and returns
 * the first. A loop needs this. So does a large temporary, which would be stored if the queue were
 * submitted while it is held. */
fm_operand fm_recipe_keep_only(fm_recipe *r, int mark, fm_operand kept, fm_operand also);

static inline fm_operand fm_recipe_keep_last(fm_recipe *r, int mark, fm_operand kept)
{
    return fm_recipe_keep_only(r, mark, kept, kept);
}

/* As fm_call_axis. */
fm_status fm_recipe_axis(const fm_recipe *r, unsigned *seen, int *axis, const fm_shape *shape);

/* A view of x with one axis moved. The others keep their order. */
fm_operand fm_recipe_move_axis(fm_recipe *r, fm_operand x, int from, int to);
/* first, first + 1 and so on, in float64. */
fm_operand fm_recipe_ramp(fm_recipe *r, int64_t count, double first, fm_device *device);
/* A view of a vector that is broadcast along all but `axis` of `ndim` axes. */
fm_operand fm_recipe_along(fm_recipe *r, fm_operand vector, int axis, int ndim);

/* As fm_empty_like with FM_KEEP_ORDER, but with another shape of that rank. */
fm_status fm_empty_in_order(fm_array **made, const fm_array *model, const fm_shape *shape,
                            fm_dtype dtype);
/* Assigns to a part of `whole`. The ops that make `values` write straight into it. */
void fm_recipe_place(fm_recipe *r, fm_operand whole, int axis, int64_t first, int64_t count,
                     fm_operand values);

#endif
