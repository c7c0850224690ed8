#include "ops/kronecker/factor.h"

#include "fusemat/sorting.h"
#include "ops/sparse/matrix.h"
#include "ops/views.h"

static void set_sides(fm_factor *factor, fm_shape shape)
{
    factor->rows = shape.dims[0];
    factor->columns = shape.dims[1];
}

/* Its values can be written, so even what fm_sparse_eye made has to be looked at. Only a matrix
 * with as many entries as rows and columns is waited for. */
static void recognise_identity(fm_algebra *w, fm_factor *factor)
{
    const fm_pattern *pattern = factor->sparse->pattern;
    if (factor->rows != factor->columns || pattern->count != factor->rows)
        return;
    const int mark = fm_la_mark(w);
    const fm_array *places = fm_counting(w, 0, factor->rows);
    const fm_array *starts = FM_LA_MAKE(w, fm_part, pattern->indptr, 0, 0, factor->rows);
    const fm_array *differs = fm_with_integer(w, FM_OP_NOT_EQUAL, factor->sparse->values, 1);
    differs = fm_la_binary(w, FM_OP_LOGICAL_OR, differs,
                           fm_la_binary(w, FM_OP_NOT_EQUAL, pattern->indices, places));
    differs = fm_la_binary(w, FM_OP_LOGICAL_OR, differs,
                           fm_la_binary(w, FM_OP_NOT_EQUAL, starts, places));
    FM_LA_DROP(w, mark, differs);
    factor->is_identity = !fm_la_has_any(w, differs);
}

static fm_status copy_sparse(fm_factor *made, const fm_sparse *source, fm_dtype dtype)
{
    fm_algebra w;
    fm_sparse *csr = NULL;
    FM_TRY(fm_la_begin(&w, "factor", true, source->values, FM_LA_ANY_ARRAY));
    set_sides(made, fm_sparse_shape(source));
    FM_LA_DO(&w, fm_sparse_as_canonical_csr(&csr, source));
    const fm_array *values = FM_LA_MAKE(&w, fm_copy, csr->values, dtype, FM_ROW_MAJOR);
    FM_LA_DO(&w, fm_sparse_new(&made->sparse, csr->pattern, values));
    fm_sparse_release(csr);
    if (made->sparse)
        recognise_identity(&w, made);
    return fm_la_end(&w, NULL, NULL);
}

fm_status fm_factor_copy(fm_factor *made, fm_kronecker_factor source, fm_dtype dtype)
{
    if (source.sparse)
        return copy_sparse(made, source.sparse, dtype);
    set_sides(made, source.dense->view.shape);
    return fm_copy(&made->dense, source.dense, dtype, FM_KEEP_ORDER);
}

fm_status fm_factor_share(fm_factor *made, const fm_array *matrix, fm_dtype dtype)
{
    if (matrix->view.dtype != dtype)
        return fm_factor_copy(made, (fm_kronecker_factor){matrix, NULL}, dtype);
    set_sides(made, matrix->view.shape);
    return fm_slice(&made->dense, matrix, NULL, 0);
}

fm_status fm_factor_alias(fm_factor *made, const fm_factor *factor)
{
    made->rows = factor->rows;
    made->columns = factor->columns;
    made->is_identity = factor->is_identity;
    return factor->dense ? fm_slice(&made->dense, factor->dense, NULL, 0)
                         : fm_sparse_as_csr(&made->sparse, factor->sparse);
}

fm_status fm_factor_transpose(fm_factor *made, const fm_factor *factor)
{
    if (factor->is_identity)
        return fm_factor_alias(made, factor);
    made->rows = factor->columns;
    made->columns = factor->rows;
    return factor->dense ? fm_transpose(&made->dense, factor->dense, NULL)
                         : fm_sparse_transpose(&made->sparse, factor->sparse);
}

void fm_factor_release(fm_factor *factor)
{
    fm_release(factor->dense);
    fm_sparse_release(factor->sparse);
}

fm_array *fm_factor_dense(fm_algebra *w, const fm_factor *factor, fm_dtype dtype)
{
    return fm_la_as_dtype(
        w, factor->dense ? factor->dense : FM_LA_MAKE(w, fm_sparse_to_dense, factor->sparse),
        dtype);
}

fm_array *fm_factor_total(fm_algebra *w, const fm_factor *factor)
{
    if (factor->is_identity)
        return fm_filled(w, (fm_shape){0}, (double)factor->rows, w->dtype);
    return factor->dense ? fm_la_reduce(w, FM_REDUCE_SUM, factor->dense, 2)
                         : fm_la_reduce(w, FM_REDUCE_SUM, factor->sparse->values, 1);
}

fm_array *fm_factor_totals(fm_algebra *w, const fm_factor *factor, int axis)
{
    if (factor->dense)
        return FM_LA_MAKE(w, fm_reduce, FM_REDUCE_SUM, factor->dense, &(fm_axes){1, {axis}}, false,
                          FM_DTYPE_AUTO);
    fm_array *ones =
        fm_filled(w, (fm_shape){1, {axis == 0 ? factor->rows : factor->columns}}, 1, w->dtype);
    if (factor->is_identity)
        return ones;
    return axis == 0 ? FM_LA_MAKE(w, fm_sparse_rmatmul, ones, factor->sparse)
                     : FM_LA_MAKE(w, fm_sparse_matmul, factor->sparse, ones);
}

static fm_array *take(fm_algebra *w, const fm_array *vector, const fm_array *places)
{
    return FM_LA_MAKE(w, fm_take, vector, places, 0, FM_BOUNDS_SKIP);
}

/* Counts through the factor in row-major order. */
static fm_array *flat_places(fm_algebra *w, const fm_factor *factor, const fm_array *rows,
                             const fm_array *columns)
{
    return fm_la_binary(w, FM_OP_ADD, fm_with_integer(w, FM_OP_MULTIPLY, rows, factor->columns),
                        columns);
}

fm_array *fm_factor_elements(fm_algebra *w, const fm_factor *factor, const fm_array *rows,
                             const fm_array *columns)
{
    if (factor->is_identity)
        return fm_la_as_dtype(w, fm_la_binary(w, FM_OP_EQUAL, rows, columns), w->dtype);
    int64_t size;
    if (__builtin_mul_overflow(factor->rows, factor->columns, &size))
        FM_LA_DO(w, fm_fail(FM_ERROR_SHAPE, "a factor of shape %s has 2^63 elements or more",
                            fm_sparse_shape_text(factor->sparse).text));
    const fm_array *wanted = flat_places(w, factor, rows, columns);
    if (factor->dense)
        return take(w, FM_LA_MAKE(w, fm_flatten, factor->dense), wanted);
    const fm_pattern *pattern = factor->sparse->pattern;
    if (pattern->count == 0)
        return FM_LA_MAKE(w, fm_full, &wanted->view.shape, fm_int(0), w->dtype, FM_ROW_MAJOR,
                          w->device);
    const fm_array *own_rows = FM_LA_MAKE(w, fm_rows_of_entries, pattern->indptr, pattern->count);
    const fm_array *places = flat_places(w, factor, own_rows, pattern->indices);
    const fm_array *entries = FM_LA_MAKE(w, fm_searchsorted, places, wanted, FM_SIDE_LEFT);
    entries = fm_with_integer(w, FM_OP_MINIMUM, entries, pattern->count - 1);
    const fm_array *is_there = fm_la_binary(w, FM_OP_EQUAL, take(w, places, entries), wanted);
    return fm_la_where(w, is_there, fm_array_operand(take(w, factor->sparse->values, entries)),
                       fm_number(0));
}

fm_array *fm_factor_diagonal(fm_algebra *w, const fm_factor *factor)
{
    if (factor->dense) {
        const fm_array *view = fm_la_diagonal(w, factor->dense);
        return FM_LA_MAKE(w, fm_copy, view, FM_DTYPE_AUTO, FM_ROW_MAJOR);
    }
    const fm_array *places = fm_counting(w, 0, factor->rows);
    return fm_factor_elements(w, factor, places, places);
}
