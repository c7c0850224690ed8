/* resample, of uniformly sampled signals. */
#include "signal/signal.h"

#include "fusemat/filters.h"

/* The core's own design has these too, and it remembers the taps. */
enum { USUAL_NEIGHBOURS = 10, USUAL_BETA = 5 };
/* With these the count of taps cannot overflow. */
enum { MOST_FACTOR = 1 << 30 };

static int64_t to_factor(const mxArray *argument, const char *what, int64_t least)
{
    const int64_t factor = to_integer(argument, what, least);
    if (factor > MOST_FACTOR)
        refuse("argument", "%s must be at most %d", what, MOST_FACTOR);
    return factor;
}

/* In lowest terms. */
static fm_resampling read_ratio(const call *c)
{
    const int64_t up = to_factor(c->arguments[1], "P", 1);
    const int64_t down = to_factor(c->arguments[2], "Q", 1);
    int64_t common = up;
    for (int64_t rest = down; rest > 0;) {
        const int64_t next = common % rest;
        common = rest;
        rest = next;
    }
    return (fm_resampling){.up = up / common, .down = down / common};
}

/* The taps that arguments 3 and 4 give or describe. A designed filter has a gain of `up`. */
static const fm_array *read_taps(const call *c, const fm_resampling *how, fm_dtype precision)
{
    if (c->count > 3) {
        const value given = to_value(c->arguments[3]);
        if (element_count(&given.shape) > 1) {
            require_vector(&given, "the filter");
            return in_precision(as_line(value_array(&given)), precision);
        }
    }
    const int64_t neighbours =
        is_given(c, 3) ? to_factor(c->arguments[3], "N", 0) : USUAL_NEIGHBOURS;
    const double beta = is_given(c, 4) ? to_real(c->arguments[4], "BETA") : USUAL_BETA;
    if (neighbours == 0 || how->up == how->down) /* each output is the nearest input */
        return ramp(how->up, 1, 0, precision);
    const int64_t rate = how->up > how->down ? how->up : how->down;
    const fm_bands bands = {1, &(double){1 / (double)rate}, true};
    const fm_window_spec window = {FM_WINDOW_KAISER, false, 1, &beta};
    const fm_array *taps =
        MAKE(fm_firwin, 2 * neighbours * rate + 1, &bands, &window, true, precision, NULL);
    return MAP2(MULTIPLY, taps, (double)how->up);
}

/* The core multiplies taps by `up`, and of an even count takes the earlier middle one as centre. */
static const fm_array *for_the_core(const fm_array *taps, const fm_resampling *how)
{
    return zero_extended(MAP2(DIVIDE, taps, (double)how->up), 0, 0, fm_array_size(taps) | 1);
}

void change_rate(const call *c)
{
    call rest = *c;
    const bool has_dimension = c->count > 4 && is_word(c->arguments[c->count - 2], "Dimension");
    rest.count -= has_dimension ? 2 : 0;
    for (int i = 1; i < rest.count; i++) {
        if (mxIsChar(c->arguments[i]))
            refuse_option(c->arguments[i]);
    }
    if (rest.count > 5)
        refuse("arguments", "too many input arguments");
    const value x = to_value(c->arguments[0]);
    const int axis = signal_axis(c, has_dimension ? c->count - 1 : c->count, &x.shape);
    const fm_resampling how = read_ratio(c);
    const fm_dtype precision = joint_precision(x.dtype, x.dtype);

    const bool is_usual = rest.count == 3;
    const fm_array *taps = !is_usual || c->wanted > 1 ? read_taps(&rest, &how, precision) : NULL;
    give(MAKE(fm_resample_poly, in_precision(value_array(&x), precision), axis, &how,
              is_usual ? NULL : for_the_core(taps, &how), NULL));
    if (c->wanted > 1)
        give(as_vector(taps, 1));
}
