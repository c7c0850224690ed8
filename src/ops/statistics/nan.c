/* Reductions that skip NaN. The test for it fuses with the reduction. */
#include "fusemat/statistics.h"
#include "ops/call.h"
#include "ops/recipe.h"

#include <math.h>

static const struct {
    const char *name, *running_name;
    fm_reduction skipping; /* a reduction that skips NaN by itself */
} forms[] = {
    [FM_REDUCE_SUM] = {"nansum", "nancumsum", FM_REDUCE_SUM},
    [FM_REDUCE_PROD] = {"nanprod", "nancumprod", FM_REDUCE_PROD},
    [FM_REDUCE_MEAN] = {"nanmean", NULL, FM_REDUCE_MEAN},
    [FM_REDUCE_MIN] = {"nanmin", NULL, FM_REDUCE_NANMIN},
    [FM_REDUCE_MAX] = {"nanmax", NULL, FM_REDUCE_NANMAX},
    [FM_REDUCE_ARGMIN] = {"nanargmin", NULL, FM_REDUCE_NANARGMIN},
    [FM_REDUCE_ARGMAX] = {"nanargmax", NULL, FM_REDUCE_NANARGMAX},
};

static fm_operand find_numbers(fm_recipe *r, fm_operand x)
{
    return FM_MAP(r, EQUAL, x, x);
}

static fm_operand neutralise(fm_recipe *r, fm_operand x, fm_reduction reduction)
{
    if (!fm_can_be_nan(x.array))
        return x;
    return FM_MAP(r, WHERE, find_numbers(r, x), x, fm_whole(reduction == FM_REDUCE_PROD));
}

static fm_operand find_means(fm_recipe *r, fm_operand x, const fm_axes *axes, bool keepdims,
                             fm_dtype dtype)
{
    const fm_operand is_number = find_numbers(r, x);
    const fm_operand terms = FM_MAP(r, WHERE, is_number, x, fm_whole(0));
    const fm_operand sums = fm_recipe_reduce(r, FM_REDUCE_SUM, terms, axes, keepdims, dtype);
    const fm_operand counts =
        fm_recipe_reduce(r, FM_REDUCE_SUM, is_number, axes, keepdims, FM_INT64);
    return FM_MAP_IN(r, dtype, DIVIDE, sums, counts);
}

/* The extremes are found in the same pass as their places. */
static fm_operand find_places(fm_recipe *r, fm_reduction reduction, fm_operand x,
                              const fm_axes *axes, bool keepdims, fm_dtype dtype)
{
    const fm_operand places = fm_recipe_reduce(r, reduction, x, axes, keepdims, dtype);
    const fm_operand greatest = fm_recipe_reduce(r, FM_REDUCE_NANMAX, x, axes, keepdims, dtype);
    bool lacks_numbers = false;
    FM_DO(r, fm_holds_anywhere(&lacks_numbers, FM_OP_NOT_EQUAL, greatest, greatest));
    if (lacks_numbers)
        r->status = fm_fail(FM_ERROR_ARGUMENT, "%s: a slice of shape %s is all NaN", r->scope.name,
                            fm_shape_text(&x.array->view.shape).text);
    return places;
}

static fm_operand reduce_numbers(fm_recipe *r, fm_reduction reduction, fm_operand x,
                                 const fm_axes *axes, bool keepdims, fm_dtype dtype)
{
    if (!fm_can_be_nan(x.array))
        return fm_recipe_reduce(r, reduction, x, axes, keepdims, dtype);
    if (reduction == FM_REDUCE_MEAN)
        return find_means(r, x, axes, keepdims, dtype);
    if (reduction == FM_REDUCE_ARGMIN || reduction == FM_REDUCE_ARGMAX)
        return find_places(r, forms[reduction].skipping, x, axes, keepdims, dtype);
    if (forms[reduction].skipping == reduction)
        x = neutralise(r, x, reduction);
    return fm_recipe_reduce(r, forms[reduction].skipping, x, axes, keepdims, dtype);
}

fm_status fm_nan_reduce(fm_array **out, fm_reduction reduction, const fm_array *x,
                        const fm_axes *axes, bool keepdims, fm_dtype compute)
{
    if ((unsigned)reduction >= sizeof forms / sizeof *forms)
        return fm_fail(FM_ERROR_ARGUMENT, "nan_reduce: reduction %d cannot skip NaN", reduction);
    fm_recipe r;
    fm_reduce_request q;
    FM_TRY(fm_recipe_begin_reduction(&r, &q, forms[reduction].name, out, reduction, x, axes,
                                     keepdims, compute));
    return fm_recipe_end(
        &r, out, reduce_numbers(&r, reduction, fm_array_operand(x), axes, keepdims, q.compute));
}

fm_status fm_nan_accumulate(fm_array **out, fm_reduction reduction, const fm_array *x, int axis,
                            fm_dtype compute)
{
    if (reduction != FM_REDUCE_SUM && reduction != FM_REDUCE_PROD)
        return fm_fail(FM_ERROR_ARGUMENT, "nan_accumulate: reduction %d is no sum or product",
                       reduction);
    fm_recipe r;
    FM_TRY(fm_recipe_begin(&r, forms[reduction].running_name, out, x));
    const fm_operand terms = neutralise(&r, fm_array_operand(x), reduction);
    FM_DO(&r, fm_accumulate(out, reduction, terms.array, axis, false, compute));
    return fm_scope_end(&r.scope, r.status);
}

/* Two passes in double precision. The one pass of fm_var needs an element known to be a number. */
static fm_operand find_variances(fm_recipe *r, const fm_reduce_request *q, double correction,
                                 const fm_axes *axes)
{
    const fm_dtype wide = fm_promote(q->compute, FM_FLOAT64);
    const fm_operand x = fm_array_operand(q->x);
    const fm_operand means = find_means(r, x, axes, true, wide);
    /* The second pass tests and counts again, or the first would have to store its mask. */
    const fm_operand is_number = find_numbers(r, x);
    const fm_operand d = FM_MAP(r, WHERE, is_number, FM_MAP(r, SUBTRACT, x, means), fm_whole(0));
    const fm_operand squares = wide == FM_FLOAT64
                                   ? FM_MAP(r, SQUARE, d)
                                   : FM_MAP(r, REAL, FM_MAP(r, MULTIPLY, d, FM_MAP(r, CONJ, d)));
    const fm_operand sums = fm_recipe_reduce(r, FM_REDUCE_SUM, squares, axes, true, FM_FLOAT64);
    const fm_operand counts = fm_recipe_reduce(r, FM_REDUCE_SUM, is_number, axes, true, FM_INT64);
    const fm_operand freedom = FM_MAP(r, SUBTRACT, counts, fm_number(correction));
    const fm_operand quotients = FM_MAP(r, DIVIDE, sums, freedom);
    return FM_MAP(r, WHERE, FM_MAP(r, GREATER, freedom, fm_whole(0)), quotients, fm_number(NAN));
}

static fm_status spread(fm_array **out, bool takes_root, const fm_array *x, double correction,
                        const fm_axes *axes, bool keepdims, fm_dtype compute)
{
    fm_recipe r;
    fm_reduce_request q;
    FM_TRY(fm_recipe_begin_reduction(&r, &q, takes_root ? "nanstd" : "nanvar", out, FM_REDUCE_MEAN,
                                     x, axes, keepdims, compute));
    if (!fm_can_be_nan(x) || isnan(correction))
        return fm_scope_end(
            &r.scope, (takes_root ? fm_std : fm_var)(out, x, correction, axes, keepdims, compute));
    fm_operand result = find_variances(&r, &q, correction, axes);
    result = takes_root ? FM_MAP(&r, SQRT, result) : result;
    result = fm_recipe_convert(&r, result, fm_part_dtype(q.compute));
    return fm_recipe_end(&r, out, fm_recipe_reshape(&r, result, &q.kept.shape));
}

fm_status fm_nanvar(fm_array **out, const fm_array *x, double correction, const fm_axes *axes,
                    bool keepdims, fm_dtype compute)
{
    return spread(out, false, x, correction, axes, keepdims, compute);
}

fm_status fm_nanstd(fm_array **out, const fm_array *x, double correction, const fm_axes *axes,
                    bool keepdims, fm_dtype compute)
{
    return spread(out, true, x, correction, axes, keepdims, compute);
}
