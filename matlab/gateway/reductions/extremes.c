/* Minima and maxima, their places, and their running forms. */
#include "reductions/reductions.h"

#include "elementwise/elementwise.h"
#include "fusemat/sorting.h"

#include <math.h>

typedef struct {
    bool is_max, skips_nan;
} goal;

static goal goal_of(const call *c, unsigned words, fm_dtype dtype)
{
    return (goal){c->variant == FM_REDUCE_MAX, is_floating(dtype) && !(words & INCLUDE_NAN)};
}

static fm_reduction value_reduction(goal g)
{
    if (g.skips_nan)
        return g.is_max ? FM_REDUCE_NANMAX : FM_REDUCE_NANMIN;
    return g.is_max ? FM_REDUCE_MAX : FM_REDUCE_MIN;
}

static fm_reduction place_reduction(goal g)
{
    if (g.skips_nan)
        return g.is_max ? FM_REDUCE_NANARGMAX : FM_REDUCE_NANARGMIN;
    return g.is_max ? FM_REDUCE_ARGMAX : FM_REDUCE_ARGMIN;
}

/* Of complex numbers, those with the best magnitude compete by their angles. */
static const fm_array *best_places(goal g, lines l)
{
    const fm_axes axes = {1, {l.axis}};
    const fm_array *keys = ordering_keys(l.x);
    if (keys != l.x) {
        const fm_array *sizes = MAP1(REAL, keys);
        const fm_array *best =
            MAKE(fm_reduce, value_reduction(g), sizes, &axes, true, FM_DTYPE_AUTO);
        const double worst = g.is_max ? -INFINITY : INFINITY;
        keys = MAP3(WHERE, MAP2(LOGICAL_OR, MAP2(EQUAL, sizes, best), MAP1(ISNAN, sizes)),
                    MAP1(IMAG, keys), worst);
    }
    return MAKE(fm_reduce, place_reduction(g), keys, &axes, true, FM_DTYPE_AUTO);
}

/* Nothing has no extreme: an axis of length 0 stays so. */
static void give_no_extremes(const request *r)
{
    fm_shape shape = r->kept;
    for (int i = 0; i < shape.ndim; i++)
        shape.dims[i] = r->data.shape.dims[i] == 0 ? 0 : shape.dims[i];
    give(MAKE(fm_empty_deferred, &shape, r->data.dtype, FM_COLUMN_MAJOR, NULL));
    give(MAKE(fm_empty_deferred, &shape, FM_FLOAT64, FM_COLUMN_MAJOR, NULL));
}

static void extreme_of_lines(const call *c)
{
    const request r = read_request(c, 2, ALL_AXES | NAN_WORDS | LINEAR);
    const fm_array *x = value_array(&r.data);
    if (r.length == 0) {
        give_no_extremes(&r);
        return;
    }
    if (c->wanted > 1 && r.axes.count > 1 && !(r.words & (ALL_AXES | LINEAR)))
        refuse("arguments", "indices over several dimensions need the option 'linear'");
    const goal g = goal_of(c, r.words, r.data.dtype);
    if (!is_complex(r.data.dtype)) {
        give(MAKE(fm_reduce, value_reduction(g), x, &r.axes, true, FM_DTYPE_AUTO));
        if (c->wanted == 1)
            return;
    }
    const lines l = lines_of(&r, x);
    const fm_array *places = best_places(g, l);
    if (is_complex(r.data.dtype))
        give(with_shape(elements_at(l, places), &r.kept));
    if (r.words & LINEAR && !(r.words & ALL_AXES)) {
        const fm_array *all_places = places_along((lines){as_line(x), 0});
        places = elements_at(lines_of(&r, with_shape(all_places, &r.data.shape)), places);
    }
    give_indices(places, &r.kept);
}

/* Unlike arithmetic, it keeps logicals, and takes the wider of two integer classes of one sign. */
static fm_dtype pair_dtype(fm_dtype a, fm_dtype b)
{
    if (a == b || (is_integer(a) && is_integer(b) && (a < FM_UINT8) == (b < FM_UINT8)))
        return a > b ? a : b;
    return arithmetic_dtype(a, b);
}

static term better_of(goal g, term a, term b)
{
    if (!is_complex(a.dtype) && g.skips_nan)
        return map2(g.is_max ? FM_OP_FMAX : FM_OP_FMIN, a, b);
    if (!is_complex(a.dtype))
        return map2(g.is_max ? FM_OP_MAXIMUM : FM_OP_MINIMUM, a, b);
    const term b_is_better = compare(g.is_max ? FM_OP_GREATER : FM_OP_LESS, b, a);
    const term forces_b = map1(FM_OP_ISNAN, g.skips_nan ? a : b);
    const term forces_a = map1(FM_OP_ISNAN, g.skips_nan ? b : a);
    return choose(forces_b, b, choose(forces_a, a, choose(b_is_better, b, a)));
}

static void extreme_of_pairs(const call *c)
{
    if (c->wanted > 1)
        refuse("arguments", "two arrays have no indices");
    unsigned words = 0;
    for (int i = 2; i < c->count; i++) {
        if (!mxIsChar(c->arguments[i]))
            refuse("arguments", "with a dimension, the second argument must be []");
        words |= read_word(c->arguments[i], NAN_WORDS, words);
    }
    const value values[] = {to_numbers(c->arguments[0]), to_numbers(c->arguments[1])};
    const fm_dtype dtype = pair_dtype(values[0].dtype, values[1].dtype);
    term pair[2];
    expand(pair, values, 2);
    give_term(
        better_of(goal_of(c, words, dtype), as_dtype(pair[0], dtype), as_dtype(pair[1], dtype)));
}

void extreme(const call *c)
{
    if (c->count == 2 || (c->count > 2 && is_given(c, 1)))
        extreme_of_pairs(c);
    else
        extreme_of_lines(c);
}

static const fm_array *running_best(goal g, lines l)
{
    return MAKE(fm_accumulate, value_reduction(g), l.x, l.axis, false, FM_DTYPE_AUTO);
}

/* Real numbers in the order of the complex ones, with NaN for NaN. Equal ones get worse as they
 * come later. */
static const fm_array *merits(goal g, lines l)
{
    const fm_array *order = MAKE(fm_argsort, ordering_keys(l.x), l.axis, g.is_max);
    const fm_array *ranks =
        MAP2(MULTIPLY, MAKE(fm_argsort, order, l.axis, false), g.is_max ? -1.0 : 1.0);
    return MAP3(WHERE, MAP1(ISNAN, l.x), (double)NAN, ranks);
}

/* The last place, so far, at which the running extreme changed. */
static const fm_array *places_of_changes(lines best)
{
    const fm_array *before = predecessors(best);
    const fm_array *stays = MAP2(LOGICAL_OR, MAP2(EQUAL, best.x, before),
                                 MAP2(LOGICAL_AND, MAP1(ISNAN, best.x), MAP1(ISNAN, before)));
    return running_best((goal){.is_max = true},
                        (lines){MAP3(WHERE, stays, 0, places_along(best)), best.axis});
}

void running_extreme(const call *c)
{
    const request r = read_request(c, 1, NAN_WORDS | DIRECTION_WORDS);
    const bool reverses = r.words & REVERSE;
    const lines l = reversed_if(reverses, lines_of(&r, value_array(&r.data)));
    if (r.length == 0) {
        give(l.x);
        give(MAKE(fm_empty_like, l.x, FM_FLOAT64, FM_COLUMN_MAJOR));
        return;
    }
    const goal g = goal_of(c, r.words, r.data.dtype);
    const bool is_real = !is_complex(r.data.dtype);
    const lines best = {running_best(g, is_real ? l : (lines){merits(g, l), l.axis}), l.axis};
    if (is_real) {
        give(with_shape(reversed_if(reverses, best).x, &r.data.shape));
        if (c->wanted == 1)
            return;
    }
    const fm_array *places = reversed_if(reverses, (lines){places_of_changes(best), l.axis}).x;
    if (!is_real)
        give(with_shape(elements_at(l, places), &r.data.shape));
    give_indices(reverses ? MAP2(SUBTRACT, r.length - 1, places) : places, &r.data.shape);
}
