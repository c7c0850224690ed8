/* Functions of the binary exponents of floating-point numbers. */
#include "elementwise/private.h"

#include <float.h>
#include <math.h>

/* The e for which |x| / 2^e is at least a half and below 1, or 0 if there is none. */
static term exponent_of(term x)
{
    const term below = map1(FM_OP_LOGB, map1(FM_OP_ABS, x));
    return choose(map1(FM_OP_ISFINITE, below), map2(FM_OP_ADD, below, number(1)), number(0));
}

static term fraction_of(term x, term exponent)
{
    const term shift = map1(FM_OP_NEGATIVE, exponent);
    if (!is_complex(x.dtype))
        return map2(FM_OP_LDEXP, x, shift);
    return map2(FM_OP_COMPLEX, as_dtype(map2(FM_OP_LDEXP, map1(FM_OP_REAL, x), shift), x.dtype),
                as_dtype(map2(FM_OP_LDEXP, map1(FM_OP_IMAG, x), shift), x.dtype));
}

void binary_logarithm(const call *c)
{
    const term x = as_floating(first_term(c, TAKES_ALL));
    if (c->wanted == 1) {
        give_term(map1(FM_OP_LOG2, x));
        return;
    }
    const term exponent = exponent_of(x);
    give_term(fraction_of(x, exponent));
    give_term(exponent);
}

void next_power_of_two(const call *c)
{
    const term size = map1(FM_OP_ABS, as_floating(first_term(c, TAKES_NUMBERS)));
    const term below = map1(FM_OP_LOGB, size);
    const term is_above = map2(FM_OP_GREATER, size, map2(FM_OP_LDEXP, number(1), below));
    const term exponent = map2(FM_OP_ADD, below, as_dtype(is_above, size.dtype));
    give_term(choose(map2(FM_OP_EQUAL, size, number(0)), number(0), exponent));
}

static term two_to_the(term x)
{
    if (is_integer(x.dtype) || is_complex(x.dtype))
        return arithmetic(FM_OP_POW, as_dtype(number(2), FM_FLOAT64), x);
    x = as_floating(x);
    return x.operand.array ? map1(FM_OP_EXP2, x) : as_dtype(number(exp2(scalar_of(x))), x.dtype);
}

void power_of_two(const call *c)
{
    if (c->count == 1) {
        give_term(two_to_the(first_term(c, TAKES_ALL)));
        return;
    }
    term pair[2];
    first_terms(pair, c, TAKES_ALL);
    give_term(arithmetic(FM_OP_MULTIPLY, pair[0], two_to_the(pair[1])));
}

void spacing(const call *c)
{
    const term size = map1(FM_OP_ABS, first_term(c, 0));
    const bool is_single = size.dtype == FM_FLOAT32;
    const term normal = map2(FM_OP_MAXIMUM, size, number(is_single ? FLT_MIN : DBL_MIN));
    /* Adding 0 times the size makes it NaN for an infinity. */
    const term at_one =
        map3(FM_OP_ADD_SCALED, number(is_single ? FLT_EPSILON : DBL_EPSILON), size, number(0));
    give_term(map2(FM_OP_LDEXP, at_one, map1(FM_OP_LOGB, normal)));
}
