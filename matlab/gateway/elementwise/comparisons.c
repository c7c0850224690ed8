/* Comparisons, and the logical operators. */
#include "elementwise/private.h"

#include <math.h>

/* As Octave has it, -pi counts as pi, and an operand that is not complex has no angle. */
static term angle_for_order(term x, fm_dtype dtype)
{
    if (!is_complex(x.dtype))
        return as_dtype(number(0), real_dtype(dtype));
    const term angle = map1(FM_OP_ANGLE, as_dtype(x, dtype));
    return choose(map2(FM_OP_EQUAL, angle, number(-M_PI)), number(M_PI), angle);
}

static term magnitude(term x, fm_dtype dtype)
{
    if (!x.operand.array && !is_complex(x.dtype))
        return number(fabs(scalar_of(x)));
    return map1(FM_OP_ABS, as_dtype(x, dtype));
}

static term order_complex(fm_op op, term a, term b, fm_dtype dtype)
{
    const term left = magnitude(a, dtype);
    const term right = magnitude(b, dtype);
    return choose(map2(FM_OP_EQUAL, left, right),
                  map2(op, angle_for_order(a, dtype), angle_for_order(b, dtype)),
                  map2(op, left, right));
}

/* Kept within its class's range, so that an equal real converts with no loss. */
static term nearest_double(term x)
{
    const term real = as_dtype(x, FM_FLOAT64);
    if (!is_wide_integer(x.dtype))
        return real;
    return map2(FM_OP_MINIMUM, real, number(nextafter(ldexp(1, value_bits(x.dtype)), 0)));
}

static term compare_with_real(fm_op op, term a, term b, fm_dtype dtype)
{
    if (fits(a, dtype) && fits(b, dtype))
        return map2(op, as_dtype(a, dtype), as_dtype(b, dtype));
    const term left = nearest_double(a);
    const term right = nearest_double(b);
    if (!is_wide_integer(dtype))
        return map2(op, left, right);
    return choose(map2(FM_OP_EQUAL, left, right), map2(op, as_dtype(a, dtype), as_dtype(b, dtype)),
                  map2(op, left, right));
}

term compare(fm_op op, term a, term b)
{
    if (!is_floating(a.dtype) && !is_floating(b.dtype)) {
        /* Left to itself, the core compares any two integers exactly. */
        a.operand.array = a.operand.array ? term_array(a) : NULL;
        b.operand.array = b.operand.array ? term_array(b) : NULL;
        a.dtype = b.dtype = FM_DTYPE_AUTO;
        return map2(op, a, b);
    }
    const fm_dtype dtype = arithmetic_dtype(a.dtype, b.dtype);
    if (is_integer(dtype))
        return compare_with_real(op, a, b, dtype);
    if (is_complex(dtype) && op != FM_OP_EQUAL && op != FM_OP_NOT_EQUAL)
        return order_complex(op, a, b, dtype);
    return map2(op, as_dtype(a, dtype), as_dtype(b, dtype));
}

void comparison(const call *c)
{
    term pair[2];
    first_terms(pair, c, TAKES_ALL);
    give_term(compare(c->variant, pair[0], pair[1]));
}

static bool has_nan(term x)
{
    if (x.operand.array)
        return is_any(map1(FM_OP_ISNAN, x));
    return isnan(x.operand.scalar.as.parts[0]) || isnan(x.operand.scalar.as.parts[1]);
}

term as_logical(term x)
{
    if (is_floating(x.dtype) && has_nan(x))
        refuse("argument", "NaN cannot be converted to logical");
    return as_dtype(x, FM_BOOL);
}

void logical_operator(const call *c)
{
    term pair[2];
    first_terms(pair, c, TAKES_ALL);
    if (c->variant != FM_OP_LOGICAL_XOR) /* Octave's & and | refuse what its + does */
        (void)arithmetic_dtype(pair[0].dtype, pair[1].dtype);
    const term left = as_logical(pair[0]);
    give_term(map2(c->variant, left, as_logical(pair[1])));
}

void logical_negation(const call *c)
{
    give_term(map1(FM_OP_LOGICAL_NOT, as_logical(first_term(c, TAKES_ALL))));
}
