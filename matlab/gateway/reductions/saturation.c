/* Integer sums that saturate at every step, which a plain reduction cannot regroup.
 *
 * Any run of saturating additions is a ramp, x -> clip(x, low, high) + shift, and two ramps in a
 * row are one. So neighbours are joined in a tree. The shift may wrap, as no result does. */
#include "reductions/reductions.h"

typedef struct {
    const fm_array *low, *high, *shift;
} ramps;

static ramps ramps_that_add(const fm_array *x)
{
    const fm_dtype dtype = fm_array_dtype(x);
    const fm_scalar most = {FM_SCALAR_UINT, {.natural = most_integer(dtype)}};
    const fm_operand room[] = {fm_scalar_operand(most), fm_array_operand(MAP2(MAXIMUM, x, 0))};
    return (ramps){MAP2(SUBTRACT, least_integer(dtype), MAP2(MINIMUM, x, 0)),
                   formula(FM_OP_SUBTRACT, room), x};
}

static const fm_array *applied(ramps f, const fm_array *x)
{
    return MAP2(ADD, MAP3(CLIP, x, f.low, f.high), f.shift);
}

static ramps joined(ramps first, ramps second)
{
    const fm_array *least = MAP2(ADD, first.low, first.shift);
    const fm_array *most = MAP2(ADD, first.high, first.shift);
    const fm_array *low = MAP2(SUBTRACT, MAP3(CLIP, second.low, least, most), first.shift);
    const fm_array *high = MAP2(SUBTRACT, MAP3(CLIP, second.high, least, most), first.shift);
    return (ramps){low, high, MAP2(SUBTRACT, applied(second, least), low)};
}

static const fm_array *alternate(const fm_array *x, int axis, int start)
{
    return part_along(x, axis, start, 2, fm_array_shape(x)->dims[axis] / 2);
}

static ramps alternate_ramps(ramps f, int axis, int start)
{
    return (ramps){alternate(f.low, axis, start), alternate(f.high, axis, start),
                   alternate(f.shift, axis, start)};
}

/* The sums after each ramp, or after the last alone. Their count is a power of two. */
static const fm_array *sums_after(ramps f, int axis, bool is_running)
{
    const fm_shape *shape = fm_array_shape(f.shift);
    if (shape->dims[axis] == 1)
        return MAP2(ADD, MAP3(CLIP, 0, f.low, f.high), f.shift);
    const ramps even = alternate_ramps(f, axis, 0);
    const fm_array *after_odd =
        sums_after(joined(even, alternate_ramps(f, axis, 1)), axis, is_running);
    if (!is_running)
        return after_odd;
    const fm_array *before_even = predecessors((lines){after_odd, axis});
    const fm_array *sums = MAKE(fm_empty_like, f.shift, FM_DTYPE_AUTO, FM_KEEP_ORDER);
    check(fm_assign((fm_array *)alternate(sums, axis, 0), OPERAND(applied(even, before_even))));
    check(fm_assign((fm_array *)alternate(sums, axis, 1), OPERAND(after_odd)));
    return sums;
}

const fm_array *saturating_sums(lines l, bool is_running)
{
    const int64_t length = fm_array_shape(l.x)->dims[l.axis];
    if (fm_array_size(l.x) == 0)
        return is_running ? l.x
                          : MAKE(fm_reduce, FM_REDUCE_SUM, l.x, &(fm_axes){1, {l.axis}}, true,
                                 fm_array_dtype(l.x));
    int64_t whole = 1;
    while (whole < length)
        whole *= 2;
    const fm_array *sums =
        sums_after(ramps_that_add(padded(l, 0, whole - length).x), l.axis, is_running);
    return is_running ? part_along(sums, l.axis, 0, 1, length) : sums;
}
