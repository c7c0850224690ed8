/* Interpolation and integration of sampled functions. */
#include "fusemat/sorting.h"
#include "fusemat/statistics.h"
#include "ops/recipe.h"

#include <math.h>

typedef struct {
    fm_operand x, f;
} points;

static points take_points(fm_recipe *r, points all, fm_operand places)
{
    const fm_operand x = FM_MAKE(r, fm_take, all.x.array, places.array, 0, FM_BOUNDS_SKIP);
    return (points){x, FM_MAKE(r, fm_take, all.f.array, places.array, 0, FM_BOUNDS_SKIP)};
}

/* One period in order, with a point from the next at each end. */
static points unroll(fm_recipe *r, points given, int64_t count, double period, fm_device *device)
{
    given.x = FM_MAP(r, REMAINDER, given.x, fm_number(period));
    const fm_operand order = FM_MAKE(r, fm_argsort, given.x.array, 0, false);
    const fm_operand steps =
        FM_MAKE(r, fm_arange, count + 2, fm_int(-1), fm_int(1), FM_INT64, device);
    const fm_operand ranks = FM_MAP(r, REMAINDER, steps, fm_whole(count));
    points p =
        take_points(r, given, FM_MAKE(r, fm_take, order.array, ranks.array, 0, FM_BOUNDS_SKIP));
    const fm_operand turns = FM_MAP(r, FLOOR_DIVIDE, steps, fm_whole(count));
    p.x = FM_MAP(r, ADD_SCALED, p.x, turns, fm_number(period));
    return p;
}

/* Beside an infinite value the line from one end is NaN, so it tries the other, as NumPy does. */
static fm_operand follow_line(fm_recipe *r, fm_operand x, points a, points b)
{
    const fm_operand slope =
        FM_MAP(r, DIVIDE, FM_MAP(r, SUBTRACT, b.f, a.f), FM_MAP(r, SUBTRACT, b.x, a.x));
    const fm_operand from_a = FM_MAP(r, ADD_SCALED, a.f, slope, FM_MAP(r, SUBTRACT, x, a.x));
    const fm_operand from_b = FM_MAP(r, ADD_SCALED, b.f, slope, FM_MAP(r, SUBTRACT, x, b.x));
    const fm_operand either = FM_MAP(r, WHERE, FM_MAP(r, ISNAN, from_a), from_b, from_a);
    const fm_operand is_flat =
        FM_MAP(r, LOGICAL_OR, FM_MAP(r, EQUAL, a.f, b.f), FM_MAP(r, EQUAL, x, a.x));
    return FM_MAP(r, WHERE, FM_MAP(r, ISNAN, x), x, FM_MAP(r, WHERE, is_flat, a.f, either));
}

/* Beyond an end both neighbours are the point there, so the line is flat. */
static fm_operand interpolate(fm_recipe *r, fm_operand x, points p, int64_t count,
                              const fm_operand *left, const fm_operand *right, fm_dtype dtype)
{
    const fm_operand after = FM_MAKE(r, fm_searchsorted, p.x.array, x.array, FM_SIDE_RIGHT);
    const fm_operand before = FM_MAP(r, SUBTRACT, after, fm_whole(1));
    const points a = take_points(r, p, FM_MAP(r, MAXIMUM, before, fm_whole(0)));
    const points b = take_points(r, p, FM_MAP(r, MINIMUM, after, fm_whole(count - 1)));
    fm_operand f = follow_line(r, x, a, b);
    if (left)
        f = FM_MAP_IN(r, dtype, WHERE, FM_MAP(r, LESS, x, a.x), *left, f);
    return right ? FM_MAP_IN(r, dtype, WHERE, FM_MAP(r, GREATER, x, b.x), *right, f) : f;
}

static fm_status check_points(const fm_array *xp, const fm_array *fp, const fm_operand *left,
                              const fm_operand *right, double period)
{
    if (!xp || !fp)
        return fm_fail(FM_ERROR_ARGUMENT, "interp: an array is NULL");
    const fm_shape *shape = &xp->view.shape;
    if (shape->ndim != 1 || shape->dims[0] == 0 || !fm_same_shape(shape, &fp->view.shape))
        return fm_fail(FM_ERROR_SHAPE,
                       "interp: xp and fp must be vectors of one length above 0, not %s and %s",
                       fm_shape_text(shape).text, fm_shape_text(&fp->view.shape).text);
    if ((left && left->array && left->array->view.shape.ndim > 0) ||
        (right && right->array && right->array->view.shape.ndim > 0))
        return fm_fail(FM_ERROR_SHAPE, "interp: left and right must be single values");
    if (!isfinite(period))
        return fm_fail(FM_ERROR_ARGUMENT, "interp: the period is %g", period);
    return FM_OK;
}

fm_status fm_interp(fm_array **out, const fm_array *x, const fm_array *xp, const fm_array *fp,
                    const fm_operand *left, const fm_operand *right, double period)
{
    fm_recipe r;
    FM_TRY(fm_recipe_begin(&r, "interp", out, x));
    FM_TRY(check_points(xp, fp, left, right, period));
    points p = {.x = fm_recipe_convert(&r, fm_array_operand(xp), FM_FLOAT64)};
    const fm_dtype dtype = fm_promote(fp->view.dtype, FM_FLOAT64);
    p.f = fm_recipe_convert(&r, fm_array_operand(fp), dtype);
    fm_operand places = FM_MAKE(&r, fm_flatten, x);
    places = fm_recipe_convert(&r, places, FM_FLOAT64);
    if (period != 0) {
        places = FM_MAP(&r, REMAINDER, places, fm_number(fabs(period)));
        p = unroll(&r, p, xp->view.size, fabs(period), fm_array_device(x));
        left = right = NULL;
    }
    const int64_t count = xp->view.size + (period != 0 ? 2 : 0);
    const fm_operand f = interpolate(&r, places, p, count, left, right, dtype);
    return fm_recipe_end(&r, out, fm_recipe_reshape(&r, f, &x->view.shape));
}

static fm_status resolve_axis(int *axis, const fm_array *x)
{
    fm_call call;
    fm_array *unused;
    FM_TRY(fm_call_begin_new(&call, "trapezoid", &unused));
    return fm_call_axis(&call, &(unsigned){0}, axis, &x->view.shape);
}

/* op(x[1:], x[:-1]) along the axis. */
static fm_operand pair_neighbours(fm_recipe *r, fm_op op, const fm_array *x, int axis)
{
    const fm_operand later = FM_MAKE(r, fm_stretch, x, axis, 1, INT64_MAX);
    const fm_operand earlier = FM_MAKE(r, fm_stretch, x, axis, 0, -1);
    return fm_recipe_map(r, op, (fm_operand[]){later, earlier}, FM_DTYPE_AUTO);
}

fm_status fm_trapezoid(fm_array **out, const fm_array *y, const fm_array *x, fm_operand spacing,
                       int axis)
{
    fm_recipe r;
    FM_TRY(fm_recipe_begin(&r, "trapezoid", out, y));
    int y_axis = axis;
    int x_axis = x && x->view.shape.ndim == 1 ? 0 : axis;
    FM_TRY(resolve_axis(&y_axis, y));
    if (x) {
        FM_TRY(resolve_axis(&x_axis, x));
        spacing = pair_neighbours(&r, FM_OP_SUBTRACT, x, x_axis);
    }
    if (x && x->view.shape.ndim == 1) {
        fm_shape along_axis = {y->view.shape.ndim - y_axis, {-1}};
        for (int i = 1; i < along_axis.ndim; i++)
            along_axis.dims[i] = 1;
        spacing = fm_recipe_reshape(&r, spacing, &along_axis);
    }
    const fm_operand doubled =
        FM_MAP(&r, MULTIPLY, spacing, pair_neighbours(&r, FM_OP_ADD, y, y_axis));
    const fm_operand areas = FM_MAP(&r, MULTIPLY, doubled, fm_number(0.5));
    return fm_recipe_end(
        &r, out,
        fm_recipe_reduce(&r, FM_REDUCE_SUM, areas, &(fm_axes){1, {axis}}, false, FM_DTYPE_AUTO));
}
