/* What comes of an LU factorisation: solutions, inverses and determinants. */
#include "ops/linalg/factors.h"

#include <math.h>

typedef struct {
    fm_solver_job job;
    fm_factors parts;
    fm_array *info;
} lu_factors;

static fm_array *find_finite(fm_algebra *w, const fm_array *x)
{
    const int mark = fm_la_mark(w);
    fm_array *is_finite = fm_la_reduce(w, FM_REDUCE_ALL, fm_la_unary(w, FM_OP_ISFINITE, x), 2);
    FM_LA_DROP(w, mark, is_finite);
    return is_finite;
}

/* NaN pivots spread to all that is made of them. Such a matrix does not count as singular. */
static void spoil_unless(fm_algebra *w, const fm_array *is_finite, const lu_factors *lu)
{
    const int mark = fm_la_mark(w);
    fm_array *pivots = fm_la_diagonal(w, lu->parts.a);
    const fm_array *keeps = fm_la_as_column(w, is_finite);
    fm_la_assign(w, pivots, fm_la_where(w, keeps, fm_array_operand(pivots), fm_number(NAN)));
    fm_la_update(w, lu->info, FM_OP_MULTIPLY, is_finite);
    FM_LA_DROP(w, mark, NULL);
}

/* `sides` is how many columns each matrix will be solved for. */
static lu_factors factorise(fm_algebra *w, const fm_array *x, int64_t sides)
{
    const int64_t n = fm_la_rows(x);
    lu_factors lu = {.job = {.method = FM_SOLVER_LU, .rows = n, .columns = n, .sides = sides}};
    lu.job = fm_la_plan(w, lu.job);
    lu.parts.a = fm_la_pack(w, x);
    lu.parts.values = fm_la_new_vectors(w, n, lu.job.pivot_dtype);
    const fm_array *is_finite = lu.job.loses_nan ? find_finite(w, lu.parts.a) : NULL;
    lu.info = fm_la_run(w, lu.job, &lu.parts);
    if (is_finite)
        spoil_unless(w, is_finite, &lu);
    return lu;
}

static void substitute(fm_algebra *w, lu_factors lu, fm_array *sides)
{
    lu.job.method = FM_SOLVER_SUBSTITUTE;
    lu.parts.right = sides;
    fm_la_run(w, lu.job, &lu.parts);
}

static void refuse_singular(fm_algebra *w, const fm_array *info)
{
    fm_la_blame(w, fm_la_first_failure(w, info), "Singular matrix");
}

static fm_status solution_shape(fm_shape *shape, const fm_algebra *w, const fm_array *b)
{
    const bool is_vector = b->view.shape.ndim == 1;
    const int64_t n = fm_la_rows(w->subject);
    const char *fault = NULL;
    fm_shape other = b->view.shape;
    other.ndim = other.ndim > 2 ? other.ndim - 2 : 0;
    *shape = fm_la_stack(w);
    if (b->view.shape.ndim == 0 || (is_vector ? fm_la_columns(b) : fm_la_rows(b)) != n)
        fault = "the second needs as many rows as the first";
    else if (!fm_broadcast_shapes(shape, &other))
        fault = "their stacks cannot be broadcast together";
    if (fault)
        return fm_fail(FM_ERROR_SHAPE, "solve: shapes %s and %s do not fit: %s",
                       fm_shape_text(&w->subject->view.shape).text,
                       fm_shape_text(&b->view.shape).text, fault);
    shape->dims[shape->ndim++] = n;
    if (!is_vector)
        shape->dims[shape->ndim++] = fm_la_columns(b);
    return FM_OK;
}

/* The axes along which the subject is broadcast lie inside its own, where they are just more
 * columns. So each matrix is factorised once, however many others it is solved for. */
static fm_array *new_solutions(fm_algebra *w, const fm_shape *shape, int row_axis)
{
    const fm_shape stack = fm_la_stack(w);
    int64_t guide[FM_MAX_DIMS];
    for (int i = 0; i < shape->ndim; i++) {
        const int own = i - (row_axis - stack.ndim);
        const bool is_own = own >= 0 && own < stack.ndim && stack.dims[own] != 1;
        guide[i] = i == row_axis ? 1 : (is_own ? 4 : 2) * FM_MAX_DIMS - i;
    }
    return fm_la_new(w, shape, w->dtype, guide);
}

fm_status fm_solve(fm_array **made, const fm_array *a, const fm_array *b)
{
    fm_algebra w;
    fm_shape shape;
    FM_TRY(fm_la_begin(&w, "solve", made, a, FM_LA_SQUARE_MATRICES));
    FM_TRY(fm_la_accept(&w, b));
    FM_TRY(solution_shape(&shape, &w, b));
    fm_array *x = new_solutions(&w, &shape, shape.ndim - (b->view.shape.ndim == 1 ? 1 : 2));
    if (!x || x->view.size == 0)
        return fm_la_end(&w, made, x);
    const lu_factors lu = factorise(&w, a, x->view.size / (a->view.size / fm_la_rows(a)));
    refuse_singular(&w, lu.info);
    fm_la_assign(&w, x, b);
    substitute(&w, lu, x);
    return fm_la_end(&w, made, x);
}

fm_array *fm_la_invert(fm_algebra *w, fm_array **info, const fm_array *x)
{
    const int mark = fm_la_mark(w);
    const int64_t n = fm_la_rows(x);
    const lu_factors lu = factorise(w, x, n);
    if (info)
        *info = lu.info;
    else
        refuse_singular(w, lu.info);
    fm_array *inverse = fm_la_new_matrices(w, n, n);
    fm_la_set_identity(w, inverse);
    substitute(w, lu, inverse);
    FM_LA_DROP(w, mark, inverse, lu.info);
    return inverse;
}

fm_status fm_inv(fm_array **made, const fm_array *x)
{
    fm_algebra w;
    FM_TRY(fm_la_begin(&w, "inv", made, x, FM_LA_SQUARE_MATRICES));
    return fm_la_end(&w, made, fm_la_invert(&w, NULL, x));
}

typedef struct {
    fm_array *factors; /* whose product it is */
    fm_array *logs;    /* of their magnitudes */
    fm_array *sign, *log_magnitude;
} determinant;

/* In double precision. Libraries differ in what they leave after a pivot of 0, so it is not used.
 */
static determinant find_determinant(fm_algebra *w, const fm_array *x)
{
    const lu_factors lu = factorise(w, x, 0);
    const fm_array *unmoved =
        FM_LA_MAKE(w, fm_arange, fm_la_rows(x), fm_int(1), fm_int(1), FM_INT64, w->device);
    const fm_array *is_swapped = fm_la_binary(w, FM_OP_NOT_EQUAL, lu.parts.values, unmoved);
    const fm_array *pivots =
        fm_la_as_dtype(w, fm_la_diagonal(w, lu.parts.a), fm_promote(w->dtype, FM_FLOAT64));
    const fm_array *negated = fm_la_unary(w, FM_OP_NEGATIVE, pivots);
    pivots = fm_la_where(w, is_swapped, fm_array_operand(negated), fm_array_operand(pivots));
    determinant d;
    d.factors = fm_la_where(w, fm_la_as_column(w, lu.info), fm_number(0), fm_array_operand(pivots));
    d.logs = fm_la_unary(w, FM_OP_LOG, fm_la_unary(w, FM_OP_ABS, d.factors));
    d.sign = fm_la_reduce(w, FM_REDUCE_PROD, fm_la_unary(w, FM_OP_SIGN, d.factors), 1);
    d.log_magnitude = fm_la_reduce(w, FM_REDUCE_SUM, d.logs, 1);
    return d;
}

fm_status fm_slogdet(fm_array **sign, fm_array **log_magnitude, const fm_array *x)
{
    fm_algebra w;
    FM_TRY(fm_la_begin(&w, "slogdet", sign && log_magnitude, x, FM_LA_SQUARE_MATRICES));
    determinant d = find_determinant(&w, x);
    d.sign = fm_la_as_dtype(&w, d.sign, w.dtype);
    d.log_magnitude = fm_la_as_dtype(&w, d.log_magnitude, fm_part_dtype(w.dtype));
    fm_la_give(&w, sign, d.sign);
    return fm_la_end(&w, log_magnitude, d.log_magnitude);
}

/* The product is the more accurate, where no part of it can overflow or underflow. */
fm_status fm_det(fm_array **made, const fm_array *x)
{
    const double log_of_safe_range = 700;
    fm_algebra w;
    FM_TRY(fm_la_begin(&w, "det", made, x, FM_LA_SQUARE_MATRICES));
    const determinant d = find_determinant(&w, x);
    const fm_array *product = fm_la_reduce(&w, FM_REDUCE_PROD, d.factors, 1);
    const fm_array *by_logs =
        fm_la_binary(&w, FM_OP_MULTIPLY, d.sign, fm_la_unary(&w, FM_OP_EXP, d.log_magnitude));
    const fm_array *is_safe = fm_la_with(&w, FM_OP_LESS, fm_la_vector_norm(&w, d.logs, 1, 1),
                                         fm_number(log_of_safe_range));
    const fm_array *wide =
        fm_la_where(&w, is_safe, fm_array_operand(product), fm_array_operand(by_logs));
    return fm_la_end(&w, made, fm_la_as_dtype(&w, wide, w.dtype));
}
