#include "linalg/matrices.h"

#include "fusemat/manipulation.h"

#include <float.h>

fm_dtype operator_dtype(const value *a, const value *b)
{
    if (is_integer(a->dtype) || is_integer(b->dtype))
        refuse("class", "matrices of %s are not supported; use single or double",
               class_name(is_integer(a->dtype) ? a->dtype : b->dtype));
    return arithmetic_dtype(a->dtype, b->dtype);
}

value pages_as_columns(value v)
{
    v.shape = folded(&v.shape, 2);
    return v;
}

const fm_array *operator_matrix(const value *v, fm_dtype dtype)
{
    const fm_array *x = convert(value_array(v), dtype);
    return fm_array_shape(x)->ndim > 2 ? with_shape(x, &v->shape) : x;
}

const fm_array *value_matrix(const value *v)
{
    if (v->shape.ndim > 2)
        refuse("size", "expected a matrix, not an array of size %s", shape_text(&v->shape));
    return convert(value_array(v), joint_dtype(v->dtype, v->dtype));
}

const fm_array *to_matrix(const mxArray *argument)
{
    const value v = to_value(argument);
    return value_matrix(&v);
}

const fm_array *to_square_matrix(const mxArray *argument)
{
    const fm_array *x = to_matrix(argument);
    if (fm_array_size(x) == 0)
        return filled_matrix(0, 0, 0, FM_FLOAT64);
    if (row_count(x) != column_count(x))
        refuse("size", "the matrix must be square, not %s", shape_text(fm_array_shape(x)));
    return x;
}

int64_t row_count(const fm_array *x)
{
    return extent(fm_array_shape(x), 0);
}

int64_t column_count(const fm_array *x)
{
    return extent(fm_array_shape(x), 1);
}

double epsilon_of(const fm_array *x)
{
    return real_dtype(fm_array_dtype(x)) == FM_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
}

const fm_array *filled_matrix(int64_t rows, int64_t columns, double number, fm_dtype dtype)
{
    return MAKE(fm_full, &(fm_shape){2, {rows, columns}}, fm_real(number), dtype, FM_COLUMN_MAJOR,
                NULL);
}

const fm_array *diagonal_matrix(const fm_array *diagonal, int64_t rows, int64_t columns)
{
    const fm_array *x = filled_matrix(rows, columns, 0, fm_array_dtype(diagonal));
    check(fm_assign(MAKE(fm_diagonal, x, 0, 0, 1), fm_array_operand(diagonal)));
    return x;
}

const fm_array *block_of(const fm_array *x, int64_t rows, int64_t first_column, int64_t columns)
{
    return part_along(part_along(x, 0, 0, 1, rows), 1, first_column, 1, columns);
}

const fm_array *adjoint_of(const fm_array *x)
{
    return reversed_axes(is_complex(fm_array_dtype(x)) ? MAKE(fm_unary, FM_OP_CONJ, x) : x);
}

double number_in(const fm_array *x)
{
    double number;
    check(fm_read(&number, convert(x, FM_FLOAT64), FM_COLUMN_MAJOR));
    return number;
}

static bool holds_everywhere(const fm_array *truths)
{
    bool holds;
    check(fm_read(&holds, MAKE(fm_reduce, FM_REDUCE_ALL, truths, NULL, false, FM_DTYPE_AUTO),
                  FM_COLUMN_MAJOR));
    return holds;
}

static bool is_finite_matrix(const fm_array *x)
{
    return holds_everywhere(MAKE(fm_unary, FM_OP_ISFINITE, x));
}

bool is_hermitian(const fm_array *x)
{
    return holds_everywhere(MAKE(fm_binary, FM_OP_EQUAL, x, adjoint_of(x)));
}

bool has_succeeded(fm_status status)
{
    if (status != FM_ERROR_LINALG)
        check(status);
    return status == FM_OK;
}

void check_converged(fm_status status, const fm_array *x)
{
    if (!has_succeeded(status))
        refuse("linalg", is_finite_matrix(x) ? "the iteration did not converge"
                                             : "the matrix must not contain NaN or Inf");
}

bool has_converged(fm_status status, const fm_array *x)
{
    if (status != FM_ERROR_LINALG || is_finite_matrix(x))
        check_converged(status, x);
    return status == FM_OK;
}
