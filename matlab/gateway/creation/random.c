/* Draws from the one stream that gpurng controls. */
#include "creation/creation.h"

#include "core/formulas.h"
#include "fusemat/random.h"

#include <inttypes.h>
#include <math.h>

static fm_random_stream stream;

/* The state is four uint32, as numbers: the halves of the seed and of the position, lower first. */
void random_state(const call *c)
{
    enum { HALVES = 4, HALF_BITS = 32 };
    uint64_t *parts[] = {&stream.seed, &stream.position};
    mxArray *old = mxCreateNumericMatrix(HALVES, 1, mxUINT32_CLASS, mxREAL);
    for (int i = 0; i < HALVES; i++)
        ((uint32_t *)mxGetData(old))[i] = (uint32_t)(*parts[i / 2] >> (i % 2 * HALF_BITS));
    if (c->count > 0) {
        if (!mxIsUint32(c->arguments[0]) || mxGetNumberOfElements(c->arguments[0]) != HALVES)
            refuse("argument", "the state must be one that gpurng gave");
        const uint32_t *halves = mxGetData(c->arguments[0]);
        for (size_t i = 0; i < 2; i++)
            *parts[i] = halves[2 * i] | (uint64_t)halves[2 * i + 1] << HALF_BITS;
    }
    give_host(old);
}

static const fm_array *drawn_reals(const blueprint *b, bool is_normal)
{
    fm_array *x = MAKE(fm_empty_deferred, &b->shape, real_dtype(b->dtype), FM_COLUMN_MAJOR, NULL);
    check((is_normal ? fm_fill_normal : fm_fill_uniform)(x, &stream, FM_COLUMN_MAJOR));
    return is_normal && is_complex(b->dtype) ? MAP2(MULTIPLY, x, M_SQRT1_2) : x;
}

/* The variant says whether they are normal. Complex normal numbers have a variance of 1. */
void random_reals(const call *c)
{
    const blueprint b = read_blueprint(c, 0, FM_FLOAT64);
    require_class(&b, is_floating(b.dtype), "single or double");
    const fm_array *x = drawn_reals(&b, c->variant);
    give_as_planned(&b, is_complex(b.dtype) ? MAP2(COMPLEX, x, drawn_reals(&b, c->variant)) : x);
}

/* The class must hold every integer of the range. */
static void check_range(fm_dtype dtype, double low, double high)
{
    if (low != floor(low) || high != floor(high))
        refuse("argument", "the bounds must be integers, not %g and %g", low, high);
    if (low > high)
        refuse("argument", "there are no integers from %g up to %g", low, high);
    double most = dtype == FM_BOOL ? 1 : dtype == FM_FLOAT32 ? 0x1p24 : 0x1p53 - 1;
    double least = dtype == FM_BOOL ? 0 : -most;
    if (is_integer(dtype)) {
        most = fmin(most, (double)most_integer(dtype));
        least = fmax(least, (double)least_integer(dtype));
    }
    if (low < least || high > most)
        refuse("argument", "for %s the bounds must be from %.0f to %.0f, not %.0f and %.0f",
               class_name(dtype), least, most, low, high);
}

/* The core numbers the elements row-major, so it fills the transpose. */
static const fm_array *drawn_integers(const blueprint *b, int64_t low, int64_t high)
{
    const fm_dtype dtype = real_dtype(b->dtype);
    const fm_array *x = MAKE(fm_empty_deferred, &b->shape, is_floating(dtype) ? FM_INT64 : dtype,
                             FM_COLUMN_MAJOR, NULL);
    check(
        fm_draw_integers(MAKE(fm_transpose, x, NULL), &stream, OPERAND(low), OPERAND(high), true));
    return convert(x, dtype);
}

void random_integers(const call *c)
{
    const blueprint b = read_blueprint(c, 1, FM_FLOAT64);
    int64_t count;
    const double *bounds = to_reals(c->arguments[0], "the bounds", &count);
    if (count != 1 && count != 2)
        refuse("argument", "expected one bound or two, not %" PRId64, count);
    const double low = count == 2 ? bounds[0] : 1;
    const double high = bounds[count - 1];
    check_range(real_dtype(b.dtype), low, high);
    const fm_array *x = drawn_integers(&b, (int64_t)low, (int64_t)high);
    if (is_complex(b.dtype))
        x = MAP2(COMPLEX, x, drawn_integers(&b, (int64_t)low, (int64_t)high));
    give_as_planned(&b, x);
}

void random_permutation(const call *c)
{
    blueprint b;
    const int count = read_kind(c, &b, FM_FLOAT64);
    if (count < 1 || count > 2)
        refuse("arguments", "expected a population, and perhaps a count");
    const int64_t population = to_integer(c->arguments[0], "the population", 0);
    const int64_t chosen = count == 2 ? to_integer(c->arguments[1], "the count", 0) : population;
    if (chosen > population)
        refuse("argument", "cannot choose %" PRId64 " of %" PRId64, chosen, population);
    require_class(&b, !is_complex(b.dtype), "real");
    check_range(b.dtype, 0, (double)population);
    const fm_array *places = MAKE(fm_draw_indices, &stream, population, chosen, NULL, false, NULL);
    give_as_planned(
        &b, with_shape(convert(MAP2(ADD, places, 1), b.dtype), &(fm_shape){2, {1, chosen}}));
}
