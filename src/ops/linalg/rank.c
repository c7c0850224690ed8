/* What depends on which singular values count as 0: ranks, pseudo-inverses and least squares. */
#include "ops/linalg/factors.h"

#include <float.h>
#include <math.h>

static fm_array *is_above_cutoff(fm_algebra *w, const fm_array *values, const fm_cutoff *cutoff)
{
    const double epsilon = fm_part_dtype(w->dtype) == FM_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
    const double longer_side =
        fmax((double)fm_la_rows(w->subject), (double)fm_la_columns(w->subject));
    fm_operand limit = cutoff ? cutoff->value : fm_number(longer_side * epsilon);
    if (limit.array)
        limit = fm_array_operand(fm_la_as_column(w, limit.array));
    if (!cutoff || !cutoff->is_absolute) {
        const fm_array *greatest = fm_la_as_column(w, fm_la_vector_norm(w, values, INFINITY, 1));
        limit = fm_array_operand(fm_la_with(w, FM_OP_MULTIPLY, greatest, limit));
    }
    return fm_la_with(w, FM_OP_GREATER, fm_la_unary(w, FM_OP_ABS, values), limit);
}

/* x over `values` where they count, and else 0. Their reciprocals could overflow. */
static fm_array *divide_where(fm_algebra *w, const fm_array *counts, const fm_array *x,
                              const fm_array *values)
{
    return fm_la_where(w, counts, fm_array_operand(fm_la_binary(w, FM_OP_DIVIDE, x, values)),
                       fm_number(0));
}

fm_status fm_matrix_rank(fm_array **made, const fm_array *x, const fm_cutoff *cutoff,
                         bool hermitian)
{
    fm_algebra w;
    const bool is_matrix = x && x->view.shape.ndim >= 2;
    FM_TRY(fm_la_begin(&w, "matrix_rank", made, x,
                       is_matrix && hermitian ? FM_LA_SQUARE_MATRICES : FM_LA_ANY_ARRAY));
    if (!is_matrix) {
        const fm_array *any =
            FM_LA_MAKE(&w, fm_reduce, FM_REDUCE_ANY, x, NULL, false, FM_DTYPE_AUTO);
        return fm_la_end(&w, made, fm_la_as_dtype(&w, any, FM_INT64));
    }
    const fm_factors svd = fm_la_svd(&w, x, FM_NO_VECTORS, hermitian);
    const fm_array *counts = is_above_cutoff(&w, svd.values, cutoff);
    return fm_la_end(&w, made, fm_la_reduce(&w, FM_REDUCE_COUNT_NONZERO, counts, 1));
}

fm_status fm_pinv(fm_array **made, const fm_array *x, const fm_cutoff *cutoff, bool hermitian)
{
    fm_algebra w;
    FM_TRY(fm_la_begin(&w, "pinv", made, x, hermitian ? FM_LA_SQUARE_MATRICES : FM_LA_MATRICES));
    const fm_factors svd = fm_la_svd(&w, x, FM_THIN_VECTORS, hermitian);
    const int mark = fm_la_mark(&w);
    const fm_array *counts = fm_la_as_row(&w, is_above_cutoff(&w, svd.values, cutoff));
    const fm_array *v = fm_la_adjoint(&w, svd.right);
    v = divide_where(&w, counts, v, fm_la_as_row(&w, svd.values));
    FM_LA_DROP(&w, mark, v);
    return fm_la_end(&w, made, fm_la_matmul(&w, v, fm_la_adjoint(&w, svd.left)));
}

static fm_status check_system(const fm_array *a, const fm_array *b, const fm_cutoff *cutoff)
{
    const fm_shape *sides = &b->view.shape;
    if (a->view.shape.ndim != 2 || sides->ndim < 1 || sides->ndim > 2 ||
        sides->dims[0] != fm_la_rows(a))
        return fm_fail(FM_ERROR_LINALG,
                       "lstsq: needs one matrix, and a vector or a matrix with as many rows, not "
                       "shapes %s and %s",
                       fm_shape_text(&a->view.shape).text, fm_shape_text(sides).text);
    if (cutoff && cutoff->value.array && cutoff->value.array->view.shape.ndim > 0)
        return fm_fail(FM_ERROR_SHAPE, "lstsq: the cutoff must be one number, not shape %s",
                       fm_shape_text(&cutoff->value.array->view.shape).text);
    return FM_OK;
}

static fm_array *squared_misses(fm_algebra *w, const fm_array *a, const fm_array *x,
                                const fm_array *b)
{
    const fm_array *misses = fm_la_binary(w, FM_OP_SUBTRACT, fm_la_matmul(w, a, x), b);
    const fm_array *squares = fm_la_unary(w, FM_OP_SQUARE, fm_la_unary(w, FM_OP_ABS, misses));
    return fm_la_reduce(w, FM_REDUCE_SUM, fm_la_transposed(w, squares), 1);
}

fm_status fm_lstsq(fm_array **x, fm_array **residuals, fm_array **rank, fm_array **s,
                   const fm_array *a, const fm_array *b, const fm_cutoff *cutoff)
{
    static const fm_index first_column[] = {{.kind = FM_INDEX_ELLIPSIS}, {.kind = FM_INDEX_AT}};
    fm_algebra w;
    FM_TRY(fm_la_begin(&w, "lstsq", x, a, FM_LA_ANY_ARRAY));
    FM_TRY(fm_la_accept(&w, b));
    FM_TRY(check_system(a, b, cutoff));
    const bool is_vector = b->view.shape.ndim == 1;
    b = is_vector ? fm_la_as_column(&w, b) : b;
    const fm_factors svd = fm_la_svd(&w, a, FM_THIN_VECTORS, false);
    const fm_array *counts = is_above_cutoff(&w, svd.values, cutoff);
    fm_array *counted = fm_la_reduce(&w, FM_REDUCE_COUNT_NONZERO, counts, 1);
    const fm_array *weights = fm_la_matmul(&w, fm_la_adjoint(&w, svd.left), b);
    counts = fm_la_as_column(&w, counts);
    weights = divide_where(&w, counts, weights, fm_la_as_column(&w, svd.values));
    fm_array *solution = fm_la_matmul(&w, fm_la_adjoint(&w, svd.right), weights);
    fm_array *misses = residuals ? squared_misses(&w, a, solution, b) : NULL;
    if (is_vector)
        solution = FM_LA_MAKE(&w, fm_slice, solution, first_column, 2);
    fm_la_give(&w, residuals, misses);
    fm_la_give(&w, rank, counted);
    fm_la_give(&w, s, svd.values);
    return fm_la_end(&w, x, solution);
}
