#include "elementwise/elementwise.h"
#include "linalg/matrices.h"
#include "sparse/sparse.h"

static bool is_one_number(const value *v)
{
    return element_count(&v->shape) == 1;
}

static void check_classes(const value *a, const value *b)
{
    const fm_dtype dtype = arithmetic_dtype(a->dtype, b->dtype);
    if (real_dtype(dtype) != FM_FLOAT64)
        refuse("class", "cannot combine a sparse matrix with %s", class_name(dtype));
}

static void check_sizes(const value *a, const value *b)
{
    if (!same_size(&a->shape, &b->shape) && !is_one_number(a) && !is_one_number(b))
        refuse("size", "sizes %s and %s do not match, and a sparse matrix is not expanded",
               shape_text(&a->shape), shape_text(&b->shape));
}

static term full_term(const value *v, int rank)
{
    const term x = is_sparse(v) ? array_term(as_full(v)) : to_term(v);
    return x.operand.array ? array_term(with_rank(x.operand.array, rank)) : x;
}

/* Only the entries change, even for a factor of NaN, as in Octave. */
static void give_scaled(fm_op op, const value *a, const value *factor)
{
    const fm_sparse *matrix = as_numeric_sparse(a);
    const term scalar = full_term(factor, 1);
    const fm_array *values = fm_sparse_values(matrix);
    const fm_array *scaled = term_array(arithmetic(op, array_term(values), scalar));
    give_sparse(MAKE_SPARSE(fm_sparse_with_values, matrix, scaled));
}

/* For results that have as many elements to compute as a full matrix has. */
static void give_by_full(fm_op op, const value *a, const value *b, bool stays_sparse)
{
    const int rank = a->shape.ndim > b->shape.ndim ? a->shape.ndim : b->shape.ndim;
    const fm_array *x = term_array(arithmetic(op, full_term(a, rank), full_term(b, rank)));
    if (stays_sparse && rank == 2)
        give_sparse(MAKE_SPARSE(fm_sparse_from_dense, x));
    else
        give(x);
}

static void give_sum(fm_op op, const value *a, const value *b)
{
    const bool are_sparse = is_sparse(a) && is_sparse(b);
    if (!are_sparse || is_one_number(a) != is_one_number(b))
        give_by_full(op, a, b, are_sparse);
    else if (op == FM_OP_ADD)
        give_sparse(MAKE_SPARSE(fm_sparse_add, as_numeric_sparse(a), as_numeric_sparse(b)));
    else
        give_sparse(MAKE_SPARSE(fm_sparse_subtract, as_numeric_sparse(a), as_numeric_sparse(b)));
}

void give_sparse_binary(fm_op op, const value *a, const value *b)
{
    const bool is_sum = op == FM_OP_ADD || op == FM_OP_SUBTRACT;
    if (!is_sum && op != FM_OP_MULTIPLY && op != FM_OP_DIVIDE)
        refuse("sparse", "sparse matrices are not supported here; use full");
    check_classes(a, b);
    check_sizes(a, b);
    if (is_sum)
        give_sum(op, a, b);
    else if (is_sparse(a) && is_one_number(b))
        give_scaled(op, a, b);
    else if (is_sparse(b) && is_one_number(a) && op == FM_OP_MULTIPLY)
        give_scaled(op, b, a);
    else if (op == FM_OP_MULTIPLY && is_sparse(a) != is_sparse(b))
        give_by_full(op, a, b, true);
    else
        refuse("sparse", "a sparse matrix can only be multiplied by a scalar or a full matrix, and "
                         "divided by a scalar; use full");
}

void give_sparse_unary(fm_op op, const value *a)
{
    if (op != FM_OP_NEGATIVE && op != FM_OP_POSITIVE && op != FM_OP_CONJ && op != FM_OP_REAL &&
        op != FM_OP_IMAG && op != FM_OP_ABS)
        refuse("sparse", "sparse matrices are not supported here; use full");
    const fm_sparse *matrix = as_numeric_sparse(a);
    give_sparse(
        MAKE_SPARSE(fm_sparse_with_values, matrix, MAKE(fm_unary, op, fm_sparse_values(matrix))));
}

void give_sparse_product(const value *a, const value *b)
{
    check_classes(a, b);
    const fm_dtype dtype = arithmetic_dtype(a->dtype, b->dtype);
    if (is_one_number(a) || is_one_number(b)) {
        if (is_sparse(a) && is_sparse(b))
            give_sparse_binary(FM_OP_MULTIPLY, a, b);
        else
            give_by_full(FM_OP_MULTIPLY, a, b, false);
    } else if (!is_sparse(b)) {
        give(MAKE(fm_sparse_matmul, value_sparse(a), operator_matrix(b, dtype)));
    } else if (!is_sparse(a)) {
        give(MAKE(fm_sparse_rmatmul, operator_matrix(a, dtype), value_sparse(b)));
    } else {
        refuse("sparse", "the product of two sparse matrices is not supported; make one full, or "
                         "write (A * B) * x as A * (B * x)");
    }
}
