/* Division by a matrix, inverses, determinants and ranks. */
#include "elementwise/elementwise.h"
#include "fusemat/manipulation.h"
#include "linalg/matrices.h"

#include <math.h>

/* The core does not estimate condition numbers. So a system is solved for some random columns too,
 * whose solutions have about the norm of the inverse. Only if that estimate is within the margin
 * of singular is the condition number computed, which takes three times as long as the system. */
enum { PROBES = 2, MARGIN = 32 };

static bool counts_as_singular(double reciprocal_condition, const fm_array *x)
{
    return !(reciprocal_condition > epsilon_of(x) / 2);
}

/* The host's identifiers, so that one call of `warning` silences both. MATLAB allows no hyphens. */
#ifdef HAVE_OCTAVE
static const char SINGULAR[] = "Octave:singular-matrix";
static const char NEARLY_SINGULAR[] = "Octave:nearly-singular-matrix";
#else
static const char SINGULAR[] = "MATLAB:singularMatrix";
static const char NEARLY_SINGULAR[] = "MATLAB:nearlySingularMatrix";
#endif

static void warn_of_singular(double reciprocal_condition)
{
    if (reciprocal_condition > 0)
        mexWarnMsgIdAndTxt(NEARLY_SINGULAR,
                           "the matrix is singular to working precision: its rcond is %g",
                           reciprocal_condition);
    else
        mexWarnMsgIdAndTxt(SINGULAR, "the matrix is singular");
}

static double reciprocal_condition_of(const fm_array *x)
{
    return fm_array_size(x) == 0 ? INFINITY : 1 / number_in(MAKE(fm_cond, x, FM_NORM_1));
}

static double product_of_norms(const fm_array *a, const fm_array *b, fm_norm_kind norm)
{
    return number_in(MAKE(fm_binary, FM_OP_MULTIPLY, MAKE(fm_matrix_norm, a, norm),
                          MAKE(fm_matrix_norm, b, norm)));
}

/* The core's own cutoff grows with the longer side, and would drop much of a tall single matrix. */
static const fm_array *least_squares(const fm_array *a, const fm_array *b)
{
    const double shorter_side = fmin((double)row_count(a), (double)column_count(a));
    const fm_cutoff cutoff = {fm_scalar_operand(fm_real(sqrt(shorter_side) * epsilon_of(a))),
                              false};
    fm_array **x = new_array();
    return has_converged(fm_lstsq(x, NULL, NULL, NULL, a, b, &cutoff), a)
               ? *x
               : filled_matrix(column_count(a), column_count(b), NAN, fm_array_dtype(a));
}

static const fm_array *with_probes(const fm_array *b)
{
    const fm_dtype dtype = fm_array_dtype(b);
    fm_array *probes = MAKE(fm_empty_deferred, &(fm_shape){2, {row_count(b), PROBES}},
                            real_dtype(dtype), FM_COLUMN_MAJOR, NULL);
    check(fm_fill_normal(probes, &(fm_random_stream){0}, FM_COLUMN_MAJOR));
    return MAKE(fm_concat, (const fm_array *[]){b, probes}, 2, 1, dtype);
}

static const fm_array *solution_of(const fm_array *a, const fm_array *b)
{
    const int64_t n = row_count(a);
    const int64_t sides = column_count(b);
    if (fm_array_size(a) == 0 || sides == 0)
        return filled_matrix(column_count(a), sides, 0, fm_array_dtype(a));
    if (column_count(a) != n)
        return least_squares(a, b);
    fm_array **solutions = new_array();
    if (!has_succeeded(fm_solve(solutions, a, with_probes(b)))) { /* a pivot is 0 */
        warn_of_singular(0);
        return least_squares(a, b);
    }
    const double estimate =
        product_of_norms(a, block_of(*solutions, n, sides, PROBES), FM_NORM_FROBENIUS);
    if (estimate == 0 || counts_as_singular(1 / (MARGIN * estimate), a)) {
        const double reciprocal_condition = reciprocal_condition_of(a);
        if (counts_as_singular(reciprocal_condition, a))
            warn_of_singular(reciprocal_condition);
    }
    return block_of(*solutions, n, 0, sides);
}

/* The variant says whether the divisor is on the right. */
void divide_matrices(const call *c)
{
    const bool is_right = c->variant;
    value divisor = to_value(c->arguments[is_right]);
    value dividend = to_value(c->arguments[!is_right]);
    if (element_count(&divisor.shape) == 1) {
        give_arithmetic(FM_OP_DIVIDE, &dividend, &divisor);
        return;
    }
    divisor = pages_as_columns(divisor);
    dividend = pages_as_columns(dividend);
    const fm_dtype dtype = operator_dtype(&divisor, &dividend);
    if (divisor.shape.dims[is_right] != dividend.shape.dims[is_right])
        refuse("size", "a %s matrix and its %s divisor must have as many %s",
               shape_text(&dividend.shape), shape_text(&divisor.shape),
               is_right ? "columns" : "rows");
    const fm_array *a = operator_matrix(&divisor, dtype);
    const fm_array *b = operator_matrix(&dividend, dtype);
    give(is_right ? reversed_axes(solution_of(reversed_axes(a), reversed_axes(b)))
                  : solution_of(a, b));
}

const fm_array *inverse_of(const fm_array *x, double *reciprocal_condition)
{
    const int64_t n = row_count(x);
    fm_array **inverse = new_array();
    const bool exists = has_succeeded(fm_inv(inverse, x));
    const double found = exists ? 1 / product_of_norms(x, *inverse, FM_NORM_1) : 0;
    if (reciprocal_condition)
        *reciprocal_condition = found;
    else if (n > 1 && counts_as_singular(found, x))
        warn_of_singular(found);
    return exists ? *inverse : filled_matrix(n, n, INFINITY, fm_array_dtype(x));
}

static void give_condition(double reciprocal_condition, const fm_array *x)
{
    give(filled_matrix(1, 1, reciprocal_condition, real_dtype(fm_array_dtype(x))));
}

void invert(const call *c)
{
    const fm_array *x = to_square_matrix(c->arguments[0]);
    double reciprocal_condition;
    give(inverse_of(x, c->wanted > 1 ? &reciprocal_condition : NULL));
    if (c->wanted > 1)
        give_condition(reciprocal_condition, x);
}

void find_determinant(const call *c)
{
    const fm_array *x = to_square_matrix(c->arguments[0]);
    give(MAKE(fm_det, x));
    if (c->wanted > 1)
        give_condition(reciprocal_condition_of(x), x);
}

static fm_cutoff absolute_cutoff(double tolerance)
{
    return (fm_cutoff){fm_scalar_operand(fm_real(tolerance)), true};
}

void pseudo_invert(const call *c)
{
    const fm_array *x = to_matrix(c->arguments[0]);
    const double tolerance = c->count > 1 ? to_real(c->arguments[1], "the tolerance") : 0;
    if (tolerance < 0)
        refuse("argument", "the tolerance must not be negative");
    const fm_cutoff cutoff = absolute_cutoff(tolerance);
    fm_array **inverse = new_array();
    if (fm_array_size(x) == 0)
        give(filled_matrix(0, 0, 0, FM_FLOAT64));
    else if (has_converged(fm_pinv(inverse, x, tolerance == 0 ? NULL : &cutoff, false), x))
        give(*inverse);
    else
        give(filled_matrix(column_count(x), row_count(x), NAN, fm_array_dtype(x)));
}

void find_rank(const call *c)
{
    const fm_array *x = to_matrix(c->arguments[0]);
    const fm_cutoff cutoff =
        absolute_cutoff(c->count > 1 ? to_real(c->arguments[1], "the tolerance") : 0);
    fm_array **rank = new_array();
    check_converged(fm_matrix_rank(rank, x, c->count > 1 ? &cutoff : NULL, false), x);
    give(convert(*rank, FM_FLOAT64));
}
