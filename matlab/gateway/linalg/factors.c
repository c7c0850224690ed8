/* chol, qr and svd. */
#include "fusemat/products.h"
#include "linalg/matrices.h"

#include <math.h>

/* Factorises the leading block of that side, in place of any earlier factor. Not every library
 * fails on NaN. */
static bool has_cholesky(fm_array **factor, const fm_array *x, int64_t side, bool is_upper)
{
    fm_release(*factor);
    *factor = NULL;
    return has_succeeded(fm_cholesky(factor, block_of(x, side, 0, side), is_upper)) &&
           !isnan(number_in(
               MAKE(fm_unary, FM_OP_REAL, MAKE(fm_trace, *factor, 0, 0, 1, FM_DTYPE_AUTO))));
}

/* The core does not say where it failed, so this bisects. */
static int64_t largest_definite_side(fm_array **factor, const fm_array *x, bool is_upper)
{
    int64_t definite = 0;
    int64_t indefinite = row_count(x);
    while (indefinite - definite > 1) {
        const int64_t side = (definite + indefinite) / 2;
        *(has_cholesky(factor, x, side, is_upper) ? &definite : &indefinite) = side;
    }
    return definite;
}

void factorise_cholesky(const call *c)
{
    const fm_array *x = to_square_matrix(c->arguments[0]);
    const bool is_upper = c->count == 1 || is_word(c->arguments[1], "upper");
    if (!is_upper && !is_word(c->arguments[1], "lower"))
        refuse_option(c->arguments[1]);
    fm_array **factor = new_array();
    int64_t failed_column = 0;
    bool exists = has_cholesky(factor, x, row_count(x), is_upper);
    if (!exists && c->wanted > 1) {
        failed_column = largest_definite_side(factor, x, is_upper) + 1;
        exists = has_cholesky(factor, x, failed_column - 1, is_upper);
    }
    if (!exists)
        refuse("linalg", "the matrix must be positive definite");
    give(*factor);
    if (c->wanted > 1)
        give(filled_matrix(1, 1, (double)failed_column, FM_FLOAT64));
}

static bool is_zero(const mxArray *argument)
{
    return mxIsNumeric(argument) && mxGetNumberOfElements(argument) == 1 &&
           !mxIsComplex(argument) && to_real(argument, "an option") == 0;
}

/* qr(a, b) gives Q' * b in place of Q. */
void factorise_qr(const call *c)
{
    if (c->wanted > 2)
        refuse("arguments", "column pivoting, for a third result, is not supported");
    const fm_array *x = to_matrix(c->arguments[0]);
    const fm_array *sides = NULL;
    bool is_economical = false;
    for (int i = 1; i < c->count; i++) {
        const mxArray *option = c->arguments[i];
        if (is_zero(option) || is_word(option, "econ") || is_word(option, "0"))
            is_economical = true;
        else if (i == 1 && !mxIsChar(option))
            sides = to_matrix(option);
        else if (!is_word(option, "matrix") && !is_word(option, "vector"))
            refuse_option(option);
    }
    if (sides && row_count(sides) != row_count(x))
        refuse("size", "a %s matrix and its %s right-hand side must have as many rows",
               shape_text(fm_array_shape(x)), shape_text(fm_array_shape(sides)));
    fm_array **q = c->wanted > 1 ? new_array() : NULL;
    fm_array **r = new_array();
    check(fm_qr(q, r, x, !is_economical));
    if (q && sides) {
        const fm_dtype dtype = joint_dtype(fm_array_dtype(x), fm_array_dtype(sides));
        give(matrix_product(adjoint_of(convert(*q, dtype)), convert(sides, dtype)));
    } else if (q) {
        give(*q);
    }
    give(*r);
}

void factorise_svd(const call *c)
{
    const fm_array *x = to_matrix(c->arguments[0]);
    const bool has_vectors = c->wanted > 1;
    bool is_economical = false;
    bool as_matrix = has_vectors;
    for (int i = 1; i < c->count; i++) {
        const mxArray *option = c->arguments[i];
        if (is_word(option, "vector") || is_word(option, "matrix"))
            as_matrix = is_word(option, "matrix");
        else if (is_zero(option))
            is_economical |= row_count(x) > column_count(x);
        else if (is_word(option, "econ"))
            is_economical = true;
        else
            refuse_option(option);
    }
    fm_array **u = has_vectors ? new_array() : NULL;
    fm_array **s = new_array();
    fm_array **vh = has_vectors ? new_array() : NULL;
    check_converged(fm_svd(u, s, vh, x, !is_economical, false), x);
    const int64_t count = fm_array_size(*s);
    const fm_array *values = !as_matrix      ? *s
                             : is_economical ? diagonal_matrix(*s, count, count)
                                             : diagonal_matrix(*s, row_count(x), column_count(x));
    if (has_vectors)
        give(*u);
    give(values);
    if (c->wanted > 2)
        give(adjoint_of(*vh));
}
