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
    const bool are_equal = a->shape.ndim == b->shape.ndim && a->shape.dims[0] == b->shape.dims[0] &&
                           a->shape.dims[1] == b->shape.dims[1];
    if (!are_equal && !is_one_number(a) && !is_one_number(b))
        refuse("size", "sizes %s and %s do not match, and a sparse matrix is not expanded",
               shape_text(&a->shape), shape_text(&b->shape));
}

/* Only the entries change, even for a factor of NaN, as in Octave. */
static void give_scaled(fm_op op, const value *a, const value *factor)
{
    const fm_sparse *matrix = as_numeric_sparse(a);
    const bool is_immediate = factor->host && !is_sparse(factor) && factor->dtype == FM_FLOAT64;
    const fm_operand operands[] = {
        fm_array_operand(fm_sparse_values(matrix)),
        is_immediate ? fm_scalar_operand(fm_real(mxGetScalar(factor->host)))
                     : fm_array_operand(as_line(as_full(factor))),
    };
    give_sparse(
        MAKE_SPARSE(fm_sparse_with_values, matrix, MAKE(fm_map, op, operands, FM_DTYPE_AUTO)));
}

/* For results that have as many elements to compute as a full matrix has. */
static void give_by_full(fm_op op, const value *a, const value *b, bool stays_sparse)
{
    const int rank = a->shape.ndim > b->shape.ndim ? a->shape.ndim : b->shape.ndim;
    const fm_operand operands[] = {fm_array_operand(with_rank(as_full(a), rank)),
                                   fm_array_operand(with_rank(as_full(b), rank))};
    const fm_array *x = MAKE(fm_map, op, operands, arithmetic_dtype(a->dtype, b->dtype));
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
    if (is_sparse(a) && is_sparse(b))
        refuse("sparse", "the product of two sparse matrices is not supported; make one full, or "
                         "write (A * B) * x as A * (B * x)");
    const fm_dtype dtype = arithmetic_dtype(a->dtype, b->dtype);
    if (is_sparse(a))
        give(MAKE(fm_sparse_matmul, value_sparse(a), convert(value_array(b), dtype)));
    else
        give(MAKE(fm_sparse_rmatmul, convert(value_array(a), dtype), value_sparse(b)));
}
