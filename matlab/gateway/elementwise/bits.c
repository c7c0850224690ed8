/* The bit functions. Floating-point numbers count as the whole numbers that they can hold. */
#include "elementwise/private.h"

#include <math.h>

enum { WIDEST_SHIFT = 64 };

static term as_bits(term x, fm_dtype dtype)
{
    return as_dtype(x, is_floating(dtype) ? FM_UINT64 : dtype);
}

void bitwise_operator(const call *c)
{
    term pair[2];
    first_terms(pair, c, TAKES_REALS);
    const bool are_logical = pair[0].dtype == FM_BOOL && pair[1].dtype == FM_BOOL;
    const fm_dtype dtype = are_logical ? FM_BOOL : arithmetic_dtype(pair[0].dtype, pair[1].dtype);
    give_term(as_dtype(map2(c->variant, as_bits(pair[0], dtype), as_bits(pair[1], dtype)), dtype));
}

void bit_complement(const call *c)
{
    const term x = first_term(c, TAKES_INTEGERS);
    const term bits = as_bits(x, x.dtype);
    give_term(is_integer(x.dtype) ? map1(FM_OP_BITWISE_INVERT, bits)
                                  : as_dtype(map2(FM_OP_BITWISE_XOR, bits,
                                                  number(ldexp(1, value_bits(x.dtype)) - 1)),
                                             x.dtype));
}

/* Whether x has only whole numbers of that range. It waits for an array. */
static bool is_within(term x, double least, double most)
{
    if (!x.operand.array)
        return scalar_of(x) == fmin(fmax(round(scalar_of(x)), least), most);
    const term real = as_dtype(x, FM_FLOAT64);
    const term held = map3(FM_OP_CLIP, map1(FM_OP_ROUND, real), number(least), number(most));
    return !is_any(map2(FM_OP_NOT_EQUAL, real, held));
}

static term shifted_integer(term x, term places)
{
    if (!places.operand.array) {
        const double scalar = scalar_of(places);
        return map2(scalar < 0 ? FM_OP_BITWISE_RIGHT_SHIFT : FM_OP_BITWISE_LEFT_SHIFT, x,
                    number(fmin(fabs(scalar), WIDEST_SHIFT)));
    }
    const term distance = as_dtype(map1(FM_OP_ABS, places), x.dtype);
    return choose(map2(FM_OP_LESS, places, number(0)), map2(FM_OP_BITWISE_RIGHT_SHIFT, x, distance),
                  map2(FM_OP_BITWISE_LEFT_SHIFT, x, distance));
}

static term shifted_real(term x, term places)
{
    const term held = places.operand.array
                          ? map2(FM_OP_MINIMUM, as_dtype(places, x.dtype), number(WIDEST_SHIFT))
                          : number(fmin(scalar_of(places), WIDEST_SHIFT));
    const term shifted = map1(FM_OP_TRUNC, map2(FM_OP_LDEXP, map1(FM_OP_TRUNC, x), held));
    return map2(FM_OP_TOLERANT_FMOD, shifted, number(ldexp(1, value_bits(x.dtype))));
}

void bit_shift(const call *c)
{
    term pair[2];
    first_terms(pair, c, TAKES_REALS);
    if (pair[0].dtype == FM_BOOL)
        refuse("class", "not defined for logical");
    if (is_floating(pair[1].dtype) && !is_within(pair[1], -INFINITY, INFINITY))
        refuse("argument", "the shifts must be integers");
    const term places = as_dtype(pair[1], FM_FLOAT64);
    give_term(is_integer(pair[0].dtype) ? shifted_integer(pair[0], places)
                                        : shifted_real(pair[0], places));
}

/* The bit at each position, counted from 1, in the bits of that class. */
static term bit_at(term position, fm_dtype dtype)
{
    if (dtype == FM_BOOL)
        refuse("class", "not defined for logical");
    if (!is_within(position, 1, value_bits(dtype)))
        refuse("argument", "the bits of %s are from 1 to %d", class_name(dtype), value_bits(dtype));
    if (!position.operand.array)
        return number(exp2(scalar_of(position) - 1));
    const term bits = as_bits(position, dtype);
    return map2(FM_OP_BITWISE_LEFT_SHIFT, number(1), map2(FM_OP_SUBTRACT, bits, number(1)));
}

void get_bit(const call *c)
{
    term pair[2];
    first_terms(pair, c, TAKES_REALS);
    const fm_dtype dtype = pair[0].dtype;
    const term bit = bit_at(pair[1], dtype);
    give_term(as_dtype(map2(FM_OP_BITWISE_AND, as_bits(pair[0], dtype), bit), FM_BOOL));
}

void set_bit(const call *c)
{
    term terms[3] = {[2] = as_dtype(number(1), FM_BOOL)};
    expand(terms, checked_values(c, TAKES_REALS), c->count);
    const fm_dtype dtype = terms[0].dtype;
    const term bit = bit_at(terms[1], dtype);
    const term set = map2(FM_OP_BITWISE_OR, as_bits(terms[0], dtype), bit);
    give_term(
        as_dtype(choose(as_logical(terms[2]), set, map2(FM_OP_BITWISE_XOR, set, bit)), dtype));
}
