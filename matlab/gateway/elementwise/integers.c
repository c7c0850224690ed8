/* Arithmetic with a result of an integer class. Classes that double can hold are computed in it,
 * and converted. The 64-bit ones stay integers, and a real operand is taken apart. */
#include "elementwise/private.h"

#include <math.h>

static term add(term a, term b)
{
    return map2(FM_OP_SATURATING_ADD, a, b);
}

static term subtract(term a, term b)
{
    return map2(FM_OP_SATURATING_SUBTRACT, a, b);
}

static term multiply(term a, term b)
{
    return map3(FM_OP_SATURATING_MULTIPLY, a, b, number(0));
}

static term through_reals(fm_op op, term a, term b, fm_dtype real, fm_dtype dtype)
{
    return as_dtype(map2(op, as_dtype(a, real), as_dtype(b, real)), dtype);
}

/* What saturation takes from y as it becomes a 64-bit integer. */
static term excess(term y, fm_dtype dtype)
{
    const term top = number(ldexp(1, value_bits(dtype)));
    const term held = map3(FM_OP_CLIP, y, number(dtype == FM_INT64 ? -0x1p63 : 0), top);
    return add(as_dtype(map2(FM_OP_SUBTRACT, y, held), dtype),
               as_dtype(map2(FM_OP_GREATER_EQUAL, y, top), dtype));
}

static term plus_real(term x, term y)
{
    const term sum = add(add(x, as_dtype(y, x.dtype)), excess(y, x.dtype));
    return x.dtype == FM_INT64 ? sum : subtract(sum, as_dtype(map1(FM_OP_NEGATIVE, y), x.dtype));
}

/* y is a whole number of 53 bits, over a power of two. */
static term times_real(term x, term y)
{
    const term exponent = map2(FM_OP_SUBTRACT, number(52), map1(FM_OP_LOGB, y));
    const term shift = map3(FM_OP_CLIP, exponent, number(0), number(127));
    const term digits = as_dtype(map2(FM_OP_LDEXP, y, shift), x.dtype);
    return add(map3(FM_OP_SATURATING_MULTIPLY, x, digits, as_dtype(shift, x.dtype)),
               multiply(x, excess(y, x.dtype)));
}

/* x is the left operand. Octave, too, multiplies by the reciprocal of a divisor with a fraction. */
static term wide_with_real(fm_op op, term x, term y)
{
    if (op == FM_OP_ADD || op == FM_OP_SUBTRACT)
        return plus_real(x, op == FM_OP_ADD ? y : map1(FM_OP_NEGATIVE, y));
    if (op == FM_OP_MULTIPLY)
        return times_real(x, y);
    const term whole = as_dtype(y, x.dtype);
    const term is_exact = compare(FM_OP_EQUAL, whole, y);
    if (op == FM_OP_DIVIDE)
        return choose(is_exact, map2(FM_OP_SATURATING_DIVIDE, x, whole),
                      times_real(x, map1(FM_OP_RECIPROCAL, y)));
    return choose(map2(FM_OP_LOGICAL_AND, is_exact, map2(FM_OP_GREATER_EQUAL, y, number(0))),
                  map2(FM_OP_SATURATING_POW, x, whole),
                  through_reals(op, x, y, FM_FLOAT64, x.dtype));
}

static term real_with_wide(fm_op op, term y, term x)
{
    if (op == FM_OP_ADD || op == FM_OP_MULTIPLY)
        return wide_with_real(op, x, y);
    if (op == FM_OP_SUBTRACT)
        return add(subtract(as_dtype(y, x.dtype), x), excess(y, x.dtype));
    return through_reals(op, y, x, FM_FLOAT64, x.dtype);
}

/* Whether an op of the core on two integers gives the result, and is the quickest way to it. */
static bool stays_integer(fm_op op, term a, term b, fm_dtype dtype)
{
    if (!fits(a, dtype) || !fits(b, dtype))
        return false;
    if (op == FM_OP_ADD || op == FM_OP_SUBTRACT)
        return true;
    if (op == FM_OP_POW) /* a negative real exponent rounds, and an integer one truncates */
        return a.dtype == dtype &&
               (b.dtype == dtype || (is_wide_integer(dtype) && fits(b, FM_UINT64)));
    return is_wide_integer(dtype) && (op == FM_OP_MULTIPLY || a.dtype == dtype);
}

static term of_integers(fm_op op, term a, term b)
{
    switch (op) {
    case FM_OP_ADD:
        return add(a, b);
    case FM_OP_SUBTRACT:
        return subtract(a, b);
    case FM_OP_MULTIPLY:
        return multiply(a, b);
    default:
        return map2(op == FM_OP_POW ? FM_OP_SATURATING_POW : FM_OP_SATURATING_DIVIDE, a, b);
    }
}

term integer_arithmetic(fm_op op, term a, term b, fm_dtype dtype)
{
    if (stays_integer(op, a, b, dtype))
        return of_integers(op, as_dtype(a, dtype), as_dtype(b, dtype));
    if (is_wide_integer(dtype))
        return a.dtype == dtype ? wide_with_real(op, a, as_dtype(b, FM_FLOAT64))
                                : real_with_wide(op, as_dtype(a, FM_FLOAT64), b);
    /* Single rounds no product or quotient of 16-bit integers across a half, unless it saturates.
     */
    const bool is_short =
        op != FM_OP_POW && fm_dtype_size(dtype) <= 2 && fits(a, dtype) && fits(b, dtype);
    return through_reals(op, a, b, is_short ? FM_FLOAT32 : FM_FLOAT64, dtype);
}
