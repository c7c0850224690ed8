/* eig, and mpower, which needs it for all but whole exponents. */
#include "elementwise/elementwise.h"
#include "linalg/matrices.h"

#include <math.h>

/* The values, in one dimension. `vectors` may be NULL. */
static const fm_array *eigenvalues_of(const fm_array *x, fm_array **vectors, bool as_hermitian)
{
    fm_array **values = new_array();
    check_converged(as_hermitian ? fm_eigh(values, vectors, x, false) : fm_eig(values, vectors, x),
                    x);
    return *values;
}

/* With b = L L', a v = w b v becomes (L \ a / L') (L' v) = w (L' v). */
static const fm_array *generalised_eigenvalues(const fm_array *a, const fm_array *b,
                                               fm_array **vectors)
{
    if (row_count(a) != row_count(b))
        refuse("size", "sizes %s and %s do not match", shape_text(fm_array_shape(a)),
               shape_text(fm_array_shape(b)));
    const fm_dtype dtype = joint_dtype(fm_array_dtype(a), fm_array_dtype(b));
    fm_array **lower = new_array();
    if (!is_hermitian(a) || !is_hermitian(b) ||
        !has_succeeded(fm_cholesky(lower, convert(b, dtype), false)))
        refuse("linalg", "eig(A, B) is supported only for Hermitian A and positive definite B; "
                         "try eig(B \\ A)");
    const fm_array *half = MAKE(fm_solve, *lower, convert(a, dtype));
    fm_array **reduced_vectors = vectors ? new_array() : NULL;
    const fm_array *values =
        eigenvalues_of(MAKE(fm_solve, *lower, adjoint_of(half)), reduced_vectors, true);
    if (vectors)
        check(fm_solve(vectors, adjoint_of(*lower), *reduced_vectors));
    return values;
}

static const fm_array *left_eigenvectors(const fm_array *right)
{
    double reciprocal_condition;
    const fm_array *left = adjoint_of(inverse_of(right, &reciprocal_condition));
    return MAKE(fm_binary, FM_OP_DIVIDE, left,
                MAKE(fm_vector_norm, left, 2, &(fm_axes){1, {0}}, true, FM_DTYPE_AUTO));
}

void find_eigenvalues(const call *c)
{
    const fm_array *a = to_square_matrix(c->arguments[0]);
    const fm_array *b = NULL;
    bool as_matrix = c->wanted > 1;
    for (int i = 1; i < c->count; i++) {
        const mxArray *option = c->arguments[i];
        if (i == 1 && !mxIsChar(option))
            b = to_square_matrix(option);
        else if (is_word(option, "vector") || is_word(option, "matrix"))
            as_matrix = is_word(option, "matrix");
        else if (!is_word(option, b ? "chol" : "balance"))
            refuse_option(option);
    }
    fm_array **vectors = c->wanted > 1 ? new_array() : NULL;
    const bool has_one_basis = b || is_hermitian(a);
    const fm_array *values =
        b ? generalised_eigenvalues(a, b, vectors) : eigenvalues_of(a, vectors, has_one_basis);
    const int64_t n = row_count(a);
    const fm_array *right = vectors ? *vectors : NULL; /* `give` empties the place */
    if (right)
        give(right);
    give(as_matrix || n == 0 ? diagonal_matrix(values, n, n) : values);
    if (c->wanted > 2)
        give(has_one_basis ? right : left_eigenvectors(right));
}

static const fm_array *whole_power(const fm_array *x, int64_t exponent)
{
    return MAKE(fm_matrix_power, exponent < 0 ? inverse_of(x, NULL) : x,
                exponent < 0 ? -exponent : exponent);
}

static double frobenius_norm(const fm_array *x)
{
    return number_in(MAKE(fm_matrix_norm, x, FM_NORM_FROBENIUS));
}

/* A real input never turns complex, so a power that is complex by more than rounding is NaN. */
static const fm_array *kept_real(const fm_array *x)
{
    const fm_array *real = MAKE(fm_unary, FM_OP_REAL, x);
    const double rounding = sqrt(epsilon_of(x) * (double)row_count(x)) * frobenius_norm(real);
    return frobenius_norm(MAKE(fm_unary, FM_OP_IMAG, x)) > rounding
               ? filled_matrix(row_count(x), row_count(x), NAN, fm_array_dtype(real))
               : real;
}

/* V f(D) / V, where f raises each value to the scalar, or the scalar to it. */
static const fm_array *spectral_power(const fm_array *x, const fm_array *scalar, bool is_base)
{
    const fm_dtype dtype = complex_dtype(fm_array_dtype(x));
    fm_array **vectors = new_array();
    const fm_array *values = convert(eigenvalues_of(x, vectors, is_hermitian(x)), dtype);
    const fm_array *powers =
        MAKE(fm_binary, FM_OP_POW, is_base ? values : scalar, is_base ? scalar : values);
    const fm_array *v = convert(*vectors, dtype);
    const fm_array *power =
        matrix_product(MAKE(fm_binary, FM_OP_MULTIPLY, v, powers), inverse_of(v, NULL));
    return is_complex(fm_array_dtype(x)) ? power : kept_real(power);
}

void raise_matrix(const call *c)
{
    const value base = pages_as_columns(to_value(c->arguments[0]));
    const value exponent = pages_as_columns(to_value(c->arguments[1]));
    const bool is_base = element_count(&exponent.shape) == 1;
    const value *matrix = is_base ? &base : &exponent;
    const value *scalar = is_base ? &exponent : &base;
    if (is_base && element_count(&base.shape) == 1) {
        give_arithmetic(FM_OP_POW, &base, &exponent);
        return;
    }
    const fm_dtype dtype = operator_dtype(&base, &exponent);
    const bool is_empty = element_count(&matrix->shape) == 0;
    if (element_count(&scalar->shape) != 1 ||
        (!is_empty && matrix->shape.dims[0] != matrix->shape.dims[1]))
        refuse("size", "expected a square matrix and a scalar, not %s and %s; .^ is element-wise",
               shape_text(&base.shape), shape_text(&exponent.shape));
    const fm_array *x = operator_matrix(matrix, dtype);
    const double real =
        is_base && !is_complex(exponent.dtype) ? to_real(c->arguments[1], "the exponent") : NAN;
    if (is_empty)
        give(filled_matrix(0, 0, 0, real_dtype(dtype)));
    else if (real == floor(real) && fabs(real) <= INT32_MAX)
        give(whole_power(x, (int64_t)real));
    else
        give(spectral_power(x, operator_matrix(scalar, dtype), is_base));
}
