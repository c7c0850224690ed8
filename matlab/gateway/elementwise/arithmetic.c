/* The arithmetic operators. */
#include "elementwise/private.h"
#include "sparse/sparse.h"

term arithmetic(fm_op op, term a, term b)
{
    const fm_dtype dtype = arithmetic_dtype(a.dtype, b.dtype);
    if (is_integer(dtype))
        return integer_arithmetic(op, a, b, dtype);
    const term left = as_dtype(a, dtype);
    const term right = as_dtype(b, dtype);
    /* A real factor has no imaginary 0, which would turn an infinity into NaN. */
    if (is_complex(a.dtype) != is_complex(b.dtype)) {
        if (op == FM_OP_MULTIPLY)
            return is_complex(a.dtype) ? map2(FM_OP_SCALE, left, right)
                                       : map2(FM_OP_SCALE, right, left);
        if (op == FM_OP_DIVIDE && is_complex(a.dtype))
            return map2(FM_OP_UNSCALE, left, right);
    }
    return map2(op, left, right);
}

void give_arithmetic(fm_op op, const value *a, const value *b)
{
    if (is_sparse(a) || is_sparse(b)) {
        give_sparse_binary(op, a, b);
        return;
    }
    term pair[2];
    expand(pair, (value[]){*a, *b}, 2);
    give_term(arithmetic(op, pair[0], pair[1]));
}

void arithmetic_operator(const call *c)
{
    const value a = to_value(c->arguments[0]);
    const value b = to_value(c->arguments[1]);
    give_arithmetic(c->variant, &a, &b);
}

void left_quotient(const call *c)
{
    const value a = to_value(c->arguments[0]);
    const value b = to_value(c->arguments[1]);
    give_arithmetic(FM_OP_DIVIDE, &b, &a);
}
