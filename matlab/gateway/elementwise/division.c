/* Remainders, and quotients that round in a chosen way. */
#include "elementwise/private.h"

void remainder_of(const call *c)
{
    term pair[2];
    first_terms(pair, c, TAKES_INTEGERS);
    const fm_dtype dtype = arithmetic_dtype(pair[0].dtype, pair[1].dtype);
    give_term(map2(c->variant, as_dtype(pair[0], dtype), as_dtype(pair[1], dtype)));
}

static fm_op chosen_rounding(const call *c)
{
    if (c->count < 3 || is_word(c->arguments[2], "fix"))
        return FM_OP_TRUNC;
    if (is_word(c->arguments[2], "floor"))
        return FM_OP_FLOOR;
    if (is_word(c->arguments[2], "ceil"))
        return FM_OP_CEIL;
    if (!is_word(c->arguments[2], "round"))
        refuse("argument", "the rounding must be 'fix', 'floor', 'ceil' or 'round'");
    return FM_OP_ROUND_AWAY;
}

/* Only a quotient that leaves nothing over can saturate. */
static term wide_quotient(fm_op direction, term a, term b)
{
    const term below = map2(FM_OP_FLOOR_DIVIDE, a, b);
    const term goes_up = direction == FM_OP_TRUNC
                             ? as_dtype(map2(FM_OP_LESS, below, number(0)), a.dtype)
                             : number(direction == FM_OP_CEIL);
    return choose(map2(FM_OP_EQUAL, map2(FM_OP_FMOD, a, b), number(0)),
                  map2(FM_OP_SATURATING_DIVIDE, a, b), map2(FM_OP_ADD, below, goes_up));
}

void integer_quotient(const call *c)
{
    term pair[2];
    first_terms(pair, c, TAKES_REALS);
    const fm_op direction = chosen_rounding(c);
    const fm_dtype dtype = arithmetic_dtype(pair[0].dtype, pair[1].dtype);
    if (!is_integer(dtype))
        refuse("class", "one operand must be of an integer class");
    if (direction == FM_OP_ROUND_AWAY) {
        give_term(arithmetic(FM_OP_DIVIDE, pair[0], pair[1]));
    } else if (!is_wide_integer(dtype)) {
        const term quotient =
            map2(FM_OP_DIVIDE, as_dtype(pair[0], FM_FLOAT64), as_dtype(pair[1], FM_FLOAT64));
        give_term(as_dtype(map1(direction, quotient), dtype));
    } else if (fits(pair[0], dtype) && fits(pair[1], dtype)) {
        give_term(wide_quotient(direction, as_dtype(pair[0], dtype), as_dtype(pair[1], dtype)));
    } else {
        refuse("class", "%s can only be combined with itself or a whole scalar", class_name(dtype));
    }
}
