/* mtimes, pagemtimes, kron, dot and trace. None of them waits for full operands. */
#include "fusemat/products.h"
#include "elementwise/elementwise.h"
#include "linalg/matrices.h"
#include "sparse/sparse.h"

/* The core keeps its stacks in front, and its results row-major: (a b)' is b' a'. */
const fm_array *matrix_product(const fm_array *a, const fm_array *b)
{
    return reversed_axes(MAKE(fm_matmul, reversed_axes(b), reversed_axes(a)));
}

static void check_inner_sides(const fm_shape *a, const fm_shape *b)
{
    if (a->dims[1] != b->dims[0])
        refuse("size", "the columns of a %s array do not match the rows of a %s array",
               shape_text(a), shape_text(b));
}

static bool is_full_scalar(const value *v)
{
    return element_count(&v->shape) == 1 && !is_sparse(v);
}

void multiply_matrices(const call *c)
{
    value a = to_value(c->arguments[0]);
    value b = to_value(c->arguments[1]);
    if (is_full_scalar(&a) || is_full_scalar(&b)) {
        give_arithmetic(FM_OP_MULTIPLY, &a, &b);
        return;
    }
    if (element_count(&a.shape) == 1 || element_count(&b.shape) == 1) {
        give_sparse_product(&a, &b);
        return;
    }
    a = pages_as_columns(a);
    b = pages_as_columns(b);
    const fm_dtype dtype = operator_dtype(&a, &b);
    check_inner_sides(&a.shape, &b.shape);
    if (is_sparse(&a) || is_sparse(&b))
        give_sparse_product(&a, &b);
    else
        give(matrix_product(operator_matrix(&a, dtype), operator_matrix(&b, dtype)));
}

static const fm_array *turned_pages(const fm_array *x, const mxArray *option)
{
    if (!option || is_word(option, "none"))
        return x;
    if (!is_word(option, "transpose") && !is_word(option, "ctranspose"))
        refuse_option(option);
    if (is_word(option, "ctranspose") && is_complex(fm_array_dtype(x)))
        x = MAKE(fm_unary, FM_OP_CONJ, x);
    const fm_axes swapped = {fm_array_shape(x)->ndim, {1, 0, 2, 3, 4, 5, 6, 7}};
    return MAKE(fm_transpose, x, &swapped);
}

static bool has_scalar_pages(const fm_shape *shape)
{
    return shape->dims[0] == 1 && shape->dims[1] == 1;
}

void multiply_pages(const call *c)
{
    if (c->count == 3)
        refuse("arguments", "give a transpose option for both arrays, or for neither");
    const bool has_options = c->count == 4;
    const value a = to_value(c->arguments[0]);
    const value b = to_value(c->arguments[c->count / 2]);
    const fm_dtype dtype = operator_dtype(&a, &b);
    const fm_array *x =
        turned_pages(convert(value_array(&a), dtype), has_options ? c->arguments[1] : NULL);
    const fm_array *y =
        turned_pages(convert(value_array(&b), dtype), has_options ? c->arguments[3] : NULL);
    const int rank = a.shape.ndim > b.shape.ndim ? a.shape.ndim : b.shape.ndim;
    for (int i = 2; i < rank; i++) {
        const int64_t m = extent(&a.shape, i);
        const int64_t n = extent(&b.shape, i);
        if (m != n && m != 1 && n != 1)
            refuse("size", "sizes %s and %s do not match in dimension %d", shape_text(&a.shape),
                   shape_text(&b.shape), i + 1);
    }
    if (has_scalar_pages(&a.shape) || has_scalar_pages(&b.shape)) {
        give(MAKE(fm_binary, FM_OP_MULTIPLY, with_rank(x, rank), with_rank(y, rank)));
        return;
    }
    check_inner_sides(fm_array_shape(x), fm_array_shape(y));
    give(matrix_product(x, y));
}

static fm_shape kronecker_shape(const fm_shape *a, const fm_shape *b)
{
    fm_shape shape = {.ndim = 2};
    if (__builtin_mul_overflow(a->dims[0], b->dims[0], &shape.dims[0]) ||
        __builtin_mul_overflow(a->dims[1], b->dims[1], &shape.dims[1]))
        refuse("size", "the product of sizes %s and %s is too large", shape_text(a), shape_text(b));
    return shape;
}

static value kronecker_product(value a, value b)
{
    value product = {.shape = kronecker_shape(&a.shape, &b.shape)};
    if (is_sparse(&a) || is_sparse(&b)) {
        product.sparse = MAKE_SPARSE(fm_sparse_kron, as_numeric_sparse(&a), as_numeric_sparse(&b),
                                     FM_SPARSE_CSR);
        product.dtype = fm_array_dtype(fm_sparse_values(product.sparse));
        return product;
    }
    product.dtype = joint_dtype(a.dtype, b.dtype);
    fm_array *x = MAKE(fm_empty_deferred, &product.shape, product.dtype, FM_COLUMN_MAJOR, NULL);
    check(fm_kron(&x, operator_matrix(&a, product.dtype), operator_matrix(&b, product.dtype)));
    product.array = x;
    return product;
}

void form_kronecker_product(const call *c)
{
    value product = pages_as_columns(to_value(c->arguments[0]));
    for (int i = 1; i < c->count; i++)
        product = kronecker_product(product, pages_as_columns(to_value(c->arguments[i])));
    if (product.sparse)
        give_sparse(product.sparse);
    else
        give(product.array);
}

void dot_product(const call *c)
{
    const value a = to_value(c->arguments[0]);
    const value b = to_value(c->arguments[1]);
    if (a.dtype == FM_BOOL || b.dtype == FM_BOOL)
        refuse("class", "expected numeric data, not logical");
    const bool are_lines = c->count == 2 && is_vector(&a.shape) && is_vector(&b.shape);
    if (are_lines ? element_count(&a.shape) != element_count(&b.shape)
                  : !same_size(&a.shape, &b.shape))
        refuse("size", "sizes %s and %s do not match", shape_text(&a.shape), shape_text(&b.shape));
    const int64_t axis = c->count == 3 ? to_axis(c->arguments[2]) : first_long_axis(&a.shape);

    /* As in Octave, products of integers saturate, and their sum is double. */
    const fm_dtype dtype = arithmetic_dtype(a.dtype, b.dtype);
    const fm_dtype working = is_integer(dtype) ? FM_FLOAT64 : dtype;
    const fm_array *x = convert(value_array(&a), working);
    const fm_array *y = with_shape(convert(value_array(&b), working), &a.shape);
    x = is_complex(a.dtype) ? MAKE(fm_unary, FM_OP_CONJ, x) : x;
    const fm_array *terms = convert(convert(MAKE(fm_binary, FM_OP_MULTIPLY, x, y), dtype), working);
    if (axis >= a.shape.ndim)
        give(terms);
    else
        give(MAKE(fm_reduce, FM_REDUCE_SUM, terms, are_lines ? NULL : &(fm_axes){1, {(int)axis}},
                  true, working));
}

void sum_diagonal(const call *c)
{
    const value v = to_value(c->arguments[0]);
    if (is_vector(&v.shape) && element_count(&v.shape) > 0) { /* as in Octave, it keeps its class */
        give(block_of(value_array(&v), 1, 0, 1));
        return;
    }
    const fm_array *x = value_matrix(&v);
    give(fm_array_size(x) == 0 ? filled_matrix(1, 1, 0, FM_FLOAT64)
                               : MAKE(fm_trace, x, 0, 0, 1, FM_DTYPE_AUTO));
}
