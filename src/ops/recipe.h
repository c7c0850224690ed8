/* A scope that remembers its first failure and skips every step after it, so that steps nest as in
 * a formula. A step gives an operand that the recipe owns, and whose array is NULL if it failed. */
#ifndef FM_OPS_RECIPE_H
#define FM_OPS_RECIPE_H

#include "ops/reductions/reduce.h"
#include "ops/scope.h"
#include "ops/views.h"

typedef struct {
    fm_scope scope;
    fm_status status;
} fm_recipe;

static inline void fm_recipe_start(fm_recipe *r, const char *name)
{
    fm_scope_begin(&r->scope, name);
    r->status = FM_OK;
}

/* Starts, and checks `out` and the first array. If it fails there is nothing to end. */
fm_status fm_recipe_begin(fm_recipe *r, const char *name, fm_array **out, const fm_array *x);
/* The same for a function with the arguments and the dtypes of that reduction. */
fm_status fm_recipe_begin_reduction(fm_recipe *r, fm_reduce_request *request, const char *name,
                                    fm_array **out, fm_reduction reduction, const fm_array *x,
                                    const fm_axes *axes, bool keepdims, fm_dtype compute);
/* Hands over the result, or copies it to a target of its very shape. */
fm_status fm_recipe_end(fm_recipe *r, fm_array **out, fm_operand result);

/* A step that is a call with no array to keep. */
#define FM_DO(r, call) ((void)((r)->status == FM_OK && ((r)->status = (call))))
/* A step that is a public call, less its first argument. No argument may be a step. */
#define FM_MAKE(r, function, ...)                                                                  \
    fm_recipe_keep(r, (r)->status == FM_OK ? function(fm_scope_array(&(r)->scope), __VA_ARGS__)    \
                                           : (r)->status)

static inline fm_operand fm_recipe_keep(fm_recipe *r, fm_status status)
{
    r->status = status;
    return fm_array_operand(status == FM_OK ? r->scope.arrays[r->scope.count - 1] : NULL);
}

/* Element-wise steps, in a given dtype or by NumPy's rules. An operand must be an array. */
#define FM_MAP_IN(r, dtype, op, ...)                                                               \
    fm_recipe_map(r, FM_OP_##op, (fm_operand[]){__VA_ARGS__}, dtype)
#define FM_MAP(r, op, ...) FM_MAP_IN(r, FM_DTYPE_AUTO, op, __VA_ARGS__)
fm_operand fm_recipe_map(fm_recipe *r, fm_op op, const fm_operand *operands, fm_dtype compute);

/* x itself if it has that dtype. */
fm_operand fm_recipe_convert(fm_recipe *r, fm_operand x, fm_dtype dtype);
fm_operand fm_recipe_reduce(fm_recipe *r, fm_reduction reduction, fm_operand x, const fm_axes *axes,
                            bool keepdims, fm_dtype compute);
fm_operand fm_recipe_reshape(fm_recipe *r, fm_operand x, const fm_shape *shape);

static inline fm_operand fm_whole(int64_t value)
{
    return fm_scalar_operand(fm_int(value));
}

static inline fm_operand fm_number(double value)
{
    return fm_scalar_operand(fm_real(value));
}

static inline bool fm_can_be_nan(const fm_array *x)
{
    return fm_kind_of(x->view.dtype) >= FM_KIND_REAL;
}

#endif
