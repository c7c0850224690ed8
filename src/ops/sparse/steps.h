/* The steps that this family's recipes are made of. Unless noted they act along the first axis.
 *
 * A recipe holds its temporaries to its end, and what is held at a wait gets stored. So a formula
 * that should fuse is a recipe of its own, which ends before the wait. */
#ifndef FM_OPS_SPARSE_STEPS_H
#define FM_OPS_SPARSE_STEPS_H

#include "backend/sparse.h"
#include "ops/recipe.h"

static inline fm_recipe fm_sparse_recipe(void)
{
    return (fm_recipe){.scope.name = "sparse"};
}

/* Ends a recipe, and gives a new handle to its result. */
static inline fm_status fm_step_end(fm_recipe *r, fm_array **made, fm_operand result)
{
    *made = NULL;
    return fm_recipe_end(r, made, result);
}

/* A place out of range gives NaN or 0. */
static inline fm_operand fm_step_take(fm_recipe *r, fm_operand x, fm_operand places)
{
    return FM_MAKE(r, fm_take, x.array, places.array, 0, FM_BOUNDS_SKIP);
}

/* All but the last, and all but the first. */
static inline fm_operand fm_step_earlier(fm_recipe *r, fm_operand x)
{
    return FM_MAKE(r, fm_stretch, x.array, 0, 0, -1);
}

static inline fm_operand fm_step_later(fm_recipe *r, fm_operand x)
{
    return FM_MAKE(r, fm_stretch, x.array, 0, 1, INT64_MAX);
}

static inline fm_operand fm_step_lengths(fm_recipe *r, fm_operand indptr)
{
    return FM_MAP(r, SUBTRACT, fm_step_later(r, indptr), fm_step_earlier(r, indptr));
}

/* The inverse: the running sums, from 0. */
static inline fm_operand fm_step_indptr(fm_recipe *r, fm_operand lengths, fm_dtype dtype)
{
    return FM_MAKE(r, fm_accumulate, FM_REDUCE_SUM, lengths.array, 0, true, dtype);
}

/* 0 to count - 1, with the dtype and the device of `like`. */
static inline fm_operand fm_step_count(fm_recipe *r, int64_t count, const fm_array *like)
{
    return FM_MAKE(r, fm_arange, count, fm_int(0), fm_int(1), fm_array_dtype(like),
                   fm_array_device(like));
}

static inline fm_operand fm_step_zeros(fm_recipe *r, fm_shape shape, fm_dtype dtype,
                                       const fm_array *like)
{
    return FM_MAKE(r, fm_full, &shape, fm_int(0), dtype, FM_ROW_MAJOR, fm_array_device(like));
}

/* x with more axes of length 1 at its end, so that it broadcasts along them. */
static inline fm_operand fm_step_spread(fm_recipe *r, fm_operand x, int axes)
{
    return FM_MAKE(r, fm_with_trailing_axes, x.array, axes);
}

bool fm_is_on_cpu(const fm_array *x);
/* Refuses arrays of so many bytes in all beside `like`, if allocating them would not. */
fm_status fm_check_room(const fm_array *like, double bytes);

/* A new handle to x if it is row-major, dense and of that dtype, and otherwise a copy that is. */
fm_status fm_packed(fm_array **made, const fm_array *x, fm_dtype dtype);
/* Waits for some 0-d arrays of integers or bools. */
fm_status fm_read_integers(int64_t *values, const fm_operand *scalars, int count);

/* The dtype in which the routine works on values. Integers wrap in it as they would in theirs. */
static inline fm_dtype fm_sparse_working_dtype(fm_dtype dtype)
{
    return fm_kind_of(dtype) >= FM_KIND_REAL ? dtype : FM_INT64;
}

/* Queues the routine of backend/sparse.h, on arrays that suit it. */
fm_status fm_call_sparse(fm_call *call, fm_array *target, fm_sparse_variant variant,
                         const fm_array *const inputs[FM_MAX_INPUTS]);
/* The same as a call of its own, for two matrices. Their indptrs or tables, and their items, are
 * converted to `index_dtype` and to the target's dtype. Either may have no items. */
typedef struct {
    const fm_array *rows, *items;
} fm_sparse_side;
fm_status fm_combine_sides(fm_array *target, const char *name, fm_sparse_variant variant,
                           fm_sparse_side outer, fm_sparse_side inner, fm_dtype index_dtype);

#endif
