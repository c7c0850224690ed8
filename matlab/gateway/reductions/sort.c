/* Sorts and medians. Unlike the core, MATLAB takes NaN as the greatest value in either direction.
 */
#include "reductions/reductions.h"

#include "fusemat/sorting.h"

#include <math.h>

/* Adding 0 turns -0 into 0, so that the angle of a negative real is always pi. */
const fm_array *ordering_keys(const fm_array *x)
{
    if (!is_complex(fm_array_dtype(x)))
        return x;
    const fm_array *angles = MAP2(ATAN2, MAP2(ADD, MAP1(IMAG, x), 0), MAP1(REAL, x));
    return MAP2(COMPLEX, MAP3(WHERE, MAP1(ISNAN, x), (double)NAN, MAP1(ABS, x)), angles);
}

static lines ascending_places(lines l)
{
    return (lines){MAKE(fm_argsort, ordering_keys(l.x), l.axis, false), l.axis};
}

static lines ascending(lines l)
{
    if (is_complex(fm_array_dtype(l.x)))
        return (lines){elements_at(l, ascending_places(l).x), l.axis};
    return (lines){MAKE(fm_sort, l.x, l.axis, false), l.axis};
}

/* To descend, it ascends between two reversals, which keeps equal elements in their order. */
void sort_lines(const call *c)
{
    const request r = read_request(c, 1, ORDER_WORDS);
    const bool descends = r.words & DESCEND;
    const lines l = reversed_if(descends, lines_of(&r, value_array(&r.data)));
    if (c->wanted == 1) {
        give(with_shape(reversed_if(descends, ascending(l)).x, &r.data.shape));
        return;
    }
    const fm_array *places = reversed_if(descends, ascending_places(l)).x;
    give(with_shape(elements_at(l, places), &r.data.shape));
    give_indices(descends ? MAP2(SUBTRACT, r.length - 1, places) : places, &r.data.shape);
}

/* Halfway from a up to b, with no overflow. Integers round halves away from 0. */
static const fm_array *midpoints(const fm_array *a, const fm_array *b)
{
    const fm_dtype dtype = fm_array_dtype(a);
    if (dtype == FM_BOOL)
        return b;
    if (is_floating(dtype))
        return MAP3(WHERE, MAP2(EQUAL, a, b), a, MAP2(ADD, MAP2(DIVIDE, a, 2), MAP2(DIVIDE, b, 2)));
    const fm_array *differing = MAP2(BITWISE_XOR, a, b);
    const fm_array *below =
        MAP2(ADD, MAP2(BITWISE_AND, a, b), MAP2(BITWISE_RIGHT_SHIFT, differing, 1));
    return MAP2(ADD, below, MAP2(BITWISE_AND, differing, MAP2(GREATER_EQUAL, below, 0)));
}

static const fm_array *medians(lines sorted, int64_t length, bool omits_nan)
{
    if (omits_nan) {
        const fm_array *counts = MAKE(fm_reduce, FM_REDUCE_SUM, MAP2(EQUAL, sorted.x, sorted.x),
                                      &(fm_axes){1, {sorted.axis}}, true, FM_INT64);
        const fm_array *last = MAP2(MAXIMUM, MAP2(SUBTRACT, counts, 1), 0);
        return midpoints(elements_at(sorted, MAP2(FLOOR_DIVIDE, last, 2)),
                         elements_at(sorted, MAP2(FLOOR_DIVIDE, counts, 2)));
    }
    const fm_array *middle = midpoints(part_along(sorted.x, sorted.axis, (length - 1) / 2, 1, 1),
                                       part_along(sorted.x, sorted.axis, length / 2, 1, 1));
    const fm_array *last = part_along(sorted.x, sorted.axis, length - 1, 1, 1);
    return MAP3(WHERE, MAP2(EQUAL, last, last), middle, last);
}

void middle_value(const call *c)
{
    const request r = read_request(c, 1, ALL_AXES | NAN_WORDS);
    const lines l = lines_of(&r, value_array(&r.data));
    if (r.length == 0)
        give(MAKE(fm_full, &r.kept, fm_real(is_floating(r.data.dtype) ? NAN : 0), r.data.dtype,
                  FM_COLUMN_MAJOR, NULL));
    else
        give(with_shape(medians(ascending(l), r.length, r.words & OMIT_NAN), &r.kept));
}
