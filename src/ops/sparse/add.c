/* Sums and differences. The rows of the two patterns are merged, which needs no sort. */
#include "ops/sparse/matrix.h"
#include "ops/sparse/steps.h"

/* The values of `a` at these places, and 0 where a place is the count of its entries. */
static fm_operand values_at(fm_recipe *r, const fm_sparse *a, fm_operand places)
{
    const fm_operand is_there = FM_MAP(r, LESS, places, fm_whole(a->pattern->count));
    const fm_operand zero = fm_step_zeros(r, (fm_shape){0}, fm_array_dtype(a->values), a->values);
    return FM_MAP(r, WHERE, fm_step_spread(r, is_there, fm_is_bsr(a) ? 2 : 0),
                  fm_step_take(r, fm_array_operand(a->values), places), zero);
}

static fm_operand row_of(fm_recipe *r, const fm_array *merged, int row)
{
    return FM_MAKE(r, fm_slice, merged, &(fm_index){FM_INDEX_AT, .start = row}, 1);
}

static fm_status merged_values(fm_array **made, fm_op op, const fm_sparse *a, const fm_sparse *b,
                               const fm_array *merged)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_operand outer = row_of(&r, merged, FM_MERGED_OUTER);
    const fm_operand inner = row_of(&r, merged, FM_MERGED_INNER);
    const fm_dtype dtype = fm_sparse_common_dtype(a, b);
    if (!fm_is_on_cpu(merged) || fm_kind_of(dtype) < FM_KIND_REAL) {
        const fm_operand first = values_at(&r, a, outer);
        const fm_operand second = values_at(&r, b, inner);
        return fm_step_end(&r, made, FM_MAKE(&r, fm_binary, op, first.array, second.array));
    }
    fm_shape shape = a->values->view.shape;
    shape.dims[0] = merged->view.shape.dims[1];
    const fm_operand values =
        FM_MAKE(&r, fm_empty_deferred, &shape, dtype, FM_ROW_MAJOR, fm_array_device(merged));
    FM_DO(&r,
          fm_combine_sides(fm_input(values.array), fm_op_name(op),
                           op == FM_OP_ADD ? FM_SPARSE_MERGED_SUMS : FM_SPARSE_MERGED_DIFFERENCES,
                           (fm_sparse_side){outer.array, a->values},
                           (fm_sparse_side){inner.array, b->values}, fm_array_dtype(merged)));
    return fm_step_end(&r, made, values);
}

/* The second of two entries that coincide is left with 0, and so goes with the other zeros. */
static fm_status merge(fm_sparse **made, fm_op op, const fm_sparse *a, const fm_sparse *b)
{
    const fm_pattern *p = a->pattern;
    const fm_pattern *q = b->pattern;
    const fm_shape shape = {2, {FM_MERGED_ROWS, p->count + q->count}};
    const fm_dtype dtype = fm_index_dtype(p->rows, p->columns, shape.dims[1]);
    fm_recipe r = {.scope.name = fm_op_name(op)};
    const fm_operand merged =
        FM_MAKE(&r, fm_empty_deferred, &shape, dtype, FM_ROW_MAJOR, fm_array_device(a->values));
    FM_DO(&r, fm_combine_sides(fm_input(merged.array), r.scope.name, FM_SPARSE_MERGE,
                               (fm_sparse_side){p->indptr, p->indices},
                               (fm_sparse_side){q->indptr, q->indices}, dtype));
    const fm_operand values = FM_MAKE(&r, merged_values, op, a, b, merged.array);
    const fm_operand indices = row_of(&r, merged.array, FM_MERGED_COLUMN);
    const fm_operand indptr =
        FM_MAP_IN(&r, dtype, ADD, fm_array_operand(p->indptr), fm_array_operand(q->indptr));
    const int64_t bound = p->row_bound + q->row_bound;
    const fm_pattern draft = {p->rows,
                              p->columns,
                              fm_input(indptr.array),
                              fm_input(indices.array),
                              .is_canonical = true,
                              .row_bound = bound < p->columns ? bound : p->columns};
    FM_DO(&r, fm_sparse_pruned(made, &draft, values.array));
    return fm_scope_end(&r.scope, r.status);
}

/* The values of `a` on a pattern that is its own, unless it has no entries. */
static fm_operand values_on(fm_recipe *r, const fm_sparse *a, const fm_pattern *pattern)
{
    return a->pattern == pattern
               ? fm_array_operand(a->values)
               : fm_step_zeros(r, (fm_shape){0}, fm_array_dtype(a->values), a->values);
}

/* Both are canonical, and have the same blocks. */
static fm_status combine_alike(fm_sparse **made, fm_op op, const fm_sparse *a, const fm_sparse *b)
{
    if (a->pattern != b->pattern && a->pattern->count > 0 && b->pattern->count > 0)
        return merge(made, op, a, b);
    const fm_pattern *pattern = a->pattern->count > 0 ? a->pattern : b->pattern;
    fm_recipe r = {.scope.name = fm_op_name(op)};
    const fm_operand first = values_on(&r, a, pattern);
    const fm_operand second = values_on(&r, b, pattern);
    const fm_operand values = FM_MAKE(&r, fm_binary, op, first.array, second.array);
    FM_DO(&r, fm_sparse_pruned(made, pattern, values.array));
    return fm_scope_end(&r.scope, r.status);
}

static fm_status combine(fm_sparse **made, fm_op op, const fm_sparse *a, const fm_sparse *b)
{
    FM_TRY(fm_check_matrices(fm_op_name(op), made, a, b));
    const fm_shape shapes[] = {fm_sparse_shape(a), fm_sparse_shape(b)};
    if (!fm_same_shape(&shapes[0], &shapes[1]))
        return fm_fail(FM_ERROR_SHAPE, "%s: the sparse matrices have different shapes, %s and %s",
                       fm_op_name(op), fm_shape_text(&shapes[0]).text,
                       fm_shape_text(&shapes[1]).text);
    fm_sparse *converted = NULL;
    fm_sparse *first = NULL;
    fm_sparse *second = NULL;
    fm_status status =
        fm_is_bsr(a) ? fm_sparse_to_bsr(&converted, b, fm_block_side(a, 0), fm_block_side(a, 1))
                     : fm_sparse_as_csr(&converted, b);
    if (status == FM_OK)
        status = fm_sparse_as_canonical(&second, converted);
    fm_sparse_release(converted);
    if (status == FM_OK)
        status = fm_sparse_as_canonical(&first, a);
    if (status == FM_OK)
        status = combine_alike(made, op, first, second);
    fm_sparse_release(first);
    fm_sparse_release(second);
    return status;
}

fm_status fm_sparse_add(fm_sparse **made, const fm_sparse *a, const fm_sparse *b)
{
    return combine(made, FM_OP_ADD, a, b);
}

fm_status fm_sparse_subtract(fm_sparse **made, const fm_sparse *a, const fm_sparse *b)
{
    return combine(made, FM_OP_SUBTRACT, a, b);
}
