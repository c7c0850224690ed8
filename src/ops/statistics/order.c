/* Quantiles, medians and ranges. Quantiles sort each line, and then one kernel gathers and blends
 * the elements on either side of each. */
#include "fusemat/indexing.h"
#include "fusemat/sorting.h"
#include "fusemat/statistics.h"
#include "ops/recipe.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    fm_recipe recipe;
    fm_reduce_request request;
    const fm_quantiles *wanted;
    bool skip_nan;
    fm_shape shape; /* the axes that are kept, and then one for all the fractions */
} selection;

/* The kept axes come first. The others follow as they lie in memory, where they may merge. */
static fm_axes arrange_axes(const fm_reduce_request *q, fm_shape *kept)
{
    const fm_view *view = &q->x->view;
    fm_axes order = {0};
    for (int i = 0; i < view->shape.ndim; i++) {
        if (q->axes >> i & 1)
            continue;
        kept->dims[order.count] = view->shape.dims[i];
        order.axis[order.count++] = i;
    }
    kept->ndim = order.count;
    for (int i = 0; i < view->shape.ndim; i++) {
        if (!(q->axes >> i & 1))
            continue;
        int place = order.count++;
        for (; place > kept->ndim &&
               llabs(view->strides[order.axis[place - 1]]) < llabs(view->strides[i]);
             place--)
            order.axis[place] = order.axis[place - 1];
        order.axis[place] = i;
    }
    return order;
}

/* In the whole shape, so that what is computed from them fuses with the gathers. */
static fm_operand spread_fractions(selection *s)
{
    fm_recipe *r = &s->recipe;
    fm_device *device = fm_array_device(s->request.x);
    const fm_shape list = {1, {s->shape.dims[s->shape.ndim - 1]}};
    const double *fractions = s->wanted->fractions;
    if (list.dims[0] == 1)
        return FM_MAKE(r, fm_full, &s->shape, fm_real(*fractions), FM_FLOAT64, FM_ROW_MAJOR,
                       device);
    const fm_operand listed =
        FM_MAKE(r, fm_from_host, fractions, &list, FM_FLOAT64, FM_ROW_MAJOR, device);
    return FM_MAKE(r, fm_broadcast_to, listed.array, &s->shape);
}

/* Where each quantile lies in its sorted line, at whose end are the NaN. */
static fm_operand find_positions(selection *s, fm_operand sorted)
{
    fm_recipe *r = &s->recipe;
    fm_operand last = fm_whole(s->request.count - 1);
    if (s->skip_nan) {
        const fm_operand counts =
            fm_recipe_reduce(r, FM_REDUCE_SUM, FM_MAP(r, EQUAL, sorted, sorted),
                             &(fm_axes){1, {-1}}, true, FM_INT64);
        last = FM_MAP(r, MAXIMUM, FM_MAP(r, SUBTRACT, counts, fm_whole(1)), fm_whole(0));
    }
    return FM_MAP(r, MULTIPLY, spread_fractions(s), last);
}

static fm_operand pick(selection *s, fm_operand sorted, fm_op rounding, fm_operand positions)
{
    fm_recipe *r = &s->recipe;
    const fm_operand places =
        fm_recipe_convert(r, fm_recipe_map(r, rounding, &positions, FM_FLOAT64), FM_INT64);
    return fm_recipe_convert(
        r, FM_MAKE(r, fm_take_along_axis, sorted.array, places.array, -1, FM_BOUNDS_SKIP),
        s->request.compute);
}

/* NumPy's formula, which works from the nearer end, unless b - a is not finite. */
static fm_operand interpolate(fm_recipe *r, fm_operand a, fm_operand b, fm_operand t)
{
    const fm_operand gap = FM_MAP(r, SUBTRACT, b, a);
    const fm_operand rest = FM_MAP(r, SUBTRACT, fm_whole(1), t);
    const fm_operand from_a = FM_MAP(r, ADD_SCALED, a, gap, t);
    const fm_operand from_b = FM_MAP(r, SUBTRACT, b, FM_MAP(r, MULTIPLY, gap, rest));
    const fm_operand near = FM_MAP(r, WHERE, FM_MAP(r, LESS, t, rest), from_a, from_b);
    const fm_operand far = FM_MAP(r, ADD_SCALED, FM_MAP(r, MULTIPLY, a, rest), b, t);
    return FM_MAP(r, WHERE, FM_MAP(r, ISFINITE, gap), near, far);
}

static fm_operand blend(selection *s, fm_operand sorted, fm_operand positions)
{
    fm_recipe *r = &s->recipe;
    const fm_operand a = pick(s, sorted, FM_OP_FLOOR, positions);
    const fm_operand b = pick(s, sorted, FM_OP_CEIL, positions);
    fm_operand between;
    if (s->wanted->method == FM_QUANTILE_MIDPOINT) {
        between = FM_MAP(r, ADD_SCALED, FM_MAP(r, MULTIPLY, a, fm_number(0.5)), b, fm_number(0.5));
    } else {
        const fm_operand t = FM_MAP(r, SUBTRACT, positions, FM_MAP(r, FLOOR, positions));
        between = interpolate(r, a, b, fm_recipe_convert(r, t, s->request.compute));
    }
    return FM_MAP(r, WHERE, FM_MAP(r, EQUAL, a, b), a, between);
}

static fm_operand select_from_lines(selection *s, const fm_axes *order)
{
    static const fm_op roundings[] = {[FM_QUANTILE_LOWER] = FM_OP_FLOOR,
                                      [FM_QUANTILE_HIGHER] = FM_OP_CEIL,
                                      [FM_QUANTILE_NEAREST] = FM_OP_ROUND};
    fm_recipe *r = &s->recipe;
    const int last = s->shape.ndim - 1;
    fm_shape shape = s->shape;
    shape.dims[last] = s->request.count;
    const fm_operand lines =
        fm_recipe_reshape(r, FM_MAKE(r, fm_transpose, s->request.x, order), &shape);
    const fm_operand sorted = FM_MAKE(r, fm_sort, lines.array, last, false);
    const fm_operand positions = find_positions(s, sorted);
    const fm_quantile_method method = s->wanted->method;
    const fm_operand values = method < FM_QUANTILE_LOWER
                                  ? blend(s, sorted, positions)
                                  : pick(s, sorted, roundings[method], positions);
    if (s->skip_nan || !fm_can_be_nan(s->request.x))
        return values;
    const fm_operand end = FM_MAKE(r, fm_stretch, sorted.array, last, -1, INT64_MAX);
    const fm_operand ends = FM_MAKE(r, fm_broadcast_to, end.array, &s->shape);
    return FM_MAP_IN(r, s->request.compute, WHERE, FM_MAP(r, ISNAN, ends), ends, values);
}

static fm_status select_quantiles(selection *s, fm_array **out)
{
    fm_recipe *r = &s->recipe;
    const fm_reduce_request *q = &s->request;
    const fm_axes order = arrange_axes(q, &s->shape);
    fm_shape shape = s->wanted->shape;
    if (shape.ndim + q->kept.shape.ndim > FM_MAX_DIMS || s->shape.ndim == FM_MAX_DIMS)
        return fm_fail(FM_ERROR_SHAPE, "%s: it would need more than %d dimensions", r->scope.name,
                       FM_MAX_DIMS);
    for (int i = 0; i < q->kept.shape.ndim; i++)
        shape.dims[shape.ndim++] = q->kept.shape.dims[i];
    if (q->count == 0)
        return fm_recipe_end(r, out,
                             FM_MAKE(r, fm_full, &shape, fm_real(NAN),
                                     fm_promote_with_scalar(q->compute, fm_real(NAN)), FM_ROW_MAJOR,
                                     fm_array_device(q->x)));
    s->skip_nan &= fm_can_be_nan(q->x);
    s->shape.dims[s->shape.ndim++] = fm_shape_size(&s->wanted->shape);
    const fm_operand values = select_from_lines(s, &order);
    fm_axes fractions_first = {s->shape.ndim, {0}};
    for (int i = 0; i < fractions_first.count; i++)
        fractions_first.axis[i] = i - 1;
    const fm_operand turned = FM_MAKE(r, fm_transpose, values.array, &fractions_first);
    return fm_recipe_end(r, out, fm_recipe_reshape(r, turned, &shape));
}

static fm_status check_quantiles(const char *name, const fm_quantiles *wanted)
{
    if (!wanted)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the quantiles are NULL", name);
    FM_TRY(fm_check_shape(&wanted->shape, name));
    if ((unsigned)wanted->method > FM_QUANTILE_NEAREST)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: %d is not a method", name, wanted->method);
    for (int64_t i = fm_shape_size(&wanted->shape); i-- > 0;) {
        if (!wanted->fractions)
            return fm_fail(FM_ERROR_ARGUMENT, "%s: the fractions are NULL", name);
        if (!(wanted->fractions[i] >= 0 && wanted->fractions[i] <= 1))
            return fm_fail(FM_ERROR_ARGUMENT, "%s: %g is not in the range from 0 to 1", name,
                           wanted->fractions[i]);
    }
    return FM_OK;
}

fm_status fm_quantile(fm_array **out, const fm_array *x, const fm_quantiles *wanted, bool skip_nan,
                      const fm_axes *axes, bool keepdims, fm_dtype compute)
{
    const char *name = skip_nan ? "nanquantile" : "quantile";
    FM_TRY(check_quantiles(name, wanted));
    const bool blends = wanted->method < FM_QUANTILE_LOWER;
    if (x && !blends && compute == FM_DTYPE_AUTO)
        compute = x->view.dtype;
    selection s = {.wanted = wanted, .skip_nan = skip_nan};
    FM_TRY(fm_recipe_begin_reduction(&s.recipe, &s.request, name, out,
                                     blends ? FM_REDUCE_MEAN : FM_REDUCE_SUM, x, axes, keepdims,
                                     compute));
    if (fm_kind_of(s.request.compute) == FM_KIND_COMPLEX)
        return fm_fail(FM_ERROR_DTYPE, "%s: not defined for dtype %s", name,
                       fm_dtype_name(s.request.compute));
    if (s.request.count == 0 && !skip_nan)
        return fm_fail(FM_ERROR_INDEX, "%s: an axis of length 0 in shape %s has no result", name,
                       fm_shape_text(&x->view.shape).text);
    return select_quantiles(&s, out);
}

fm_status fm_median(fm_array **out, const fm_array *x, bool skip_nan, const fm_axes *axes,
                    bool keepdims)
{
    static const double half = 0.5;
    static const fm_quantiles middle = {&half, .method = FM_QUANTILE_MIDPOINT};
    selection s = {.wanted = &middle, .skip_nan = skip_nan};
    FM_TRY(fm_recipe_begin_reduction(&s.recipe, &s.request, skip_nan ? "nanmedian" : "median", out,
                                     FM_REDUCE_MEAN, x, axes, keepdims, FM_DTYPE_AUTO));
    return select_quantiles(&s, out);
}

fm_status fm_ptp(fm_array **out, const fm_array *x, const fm_axes *axes, bool keepdims)
{
    fm_recipe r;
    fm_reduce_request q;
    FM_TRY(fm_recipe_begin_reduction(&r, &q, "ptp", out, FM_REDUCE_MAX, x, axes, keepdims,
                                     FM_DTYPE_AUTO));
    const fm_operand most = FM_MAKE(&r, fm_reduce, FM_REDUCE_MAX, x, axes, keepdims, q.compute);
    const fm_operand least = FM_MAKE(&r, fm_reduce, FM_REDUCE_MIN, x, axes, keepdims, q.compute);
    return fm_recipe_end(&r, out, FM_MAP(&r, SUBTRACT, most, least));
}
