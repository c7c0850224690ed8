/* Kronecker sums. Row (i, k) of kron(outer, I) + kron(I, inner) is the outer factor's row i with
 * the inner factor's row k set in at its diagonal, which is the only place that they can share. */
#include "ops/sparse/kron.h"

/* How many entries that are marked come before each row, and before the end. */
static fm_operand marked_before(fm_recipe *r, const fm_pattern *p, fm_operand marks)
{
    return fm_step_take(r, fm_step_indptr(r, marks, fm_array_dtype(p->indptr)),
                        fm_array_operand(p->indptr));
}

/* A column of a table of diagonals, down to row `end`. */
static fm_operand field_of(fm_recipe *r, const fm_array *table, int field, int64_t end)
{
    const fm_index key[] = {{FM_INDEX_RANGE, 0, end, 1}, {FM_INDEX_AT, .start = field}};
    return FM_MAKE(r, fm_slice, table, key, 2);
}

/* The memo has the table of backend/sparse.h, and the count of entries on the diagonal. */
static fm_status find_diagonals(fm_pattern_memo *memo, const fm_pattern *p)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_operand indptr = fm_array_operand(p->indptr);
    const fm_operand columns = fm_array_operand(p->indices);
    const fm_operand rows = FM_MAKE(&r, fm_rows_of_entries, p->indptr, p->count);
    const fm_operand left = marked_before(&r, p, FM_MAP(&r, LESS, columns, rows));
    const fm_operand on = marked_before(&r, p, FM_MAP(&r, EQUAL, columns, rows));
    const fm_operand diagonal =
        FM_MAP(&r, ADD, fm_step_earlier(&r, indptr), fm_step_lengths(&r, left));
    const fm_operand fields[FM_ROW_FIELDS] = {
        indptr, diagonal, FM_MAP(&r, ADD, diagonal, fm_step_lengths(&r, on)), on};
    const fm_operand table = fm_step_zeros(&r, (fm_shape){2, {p->rows + 1, FM_ROW_FIELDS}},
                                           fm_array_dtype(p->indptr), p->indptr);
    for (int i = 0; i < FM_ROW_FIELDS && r.status == FM_OK; i++) {
        const fm_operand target = field_of(&r, table.array, i, fm_array_size(fields[i].array));
        FM_DO(&r, fm_assign(fm_input(target.array), fields[i]));
    }
    const fm_operand total = FM_MAKE(&r, fm_part, on.array, 0, p->rows, 1);
    FM_DO(&r, fm_read_integers(&memo->count, &total, 1));
    return fm_step_end(&r, &memo->array, table);
}

typedef struct {
    const fm_sparse *matrix; /* canonical CSR */
    const fm_pattern_memo *diagonals;
} term;

/* Row (i, k) follows all the entries of both terms in earlier rows, less those that they share.
 * The sums may wrap on the way. */
static fm_status write_indptr(fm_operand target, term outer, term inner, int64_t count)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_dtype dtype = fm_array_dtype(target.array);
    const fm_pattern *p = outer.matrix->pattern;
    const fm_pattern *q = inner.matrix->pattern;
    const fm_operand indptr = fm_array_operand(p->indptr);
    const fm_operand on = field_of(&r, outer.diagonals->array, FM_ROW_DIAGONALS_BEFORE, INT64_MAX);
    fm_operand first = FM_MAP_IN(&r, FM_INT64, MULTIPLY, indptr, fm_whole(q->rows));
    first = FM_MAP(&r, ADD_SCALED, first, fm_step_count(&r, p->rows + 1, first.array),
                   fm_whole(q->count));
    first = FM_MAP(&r, ADD_SCALED, first, on, fm_whole(-inner.diagonals->count));
    first = fm_step_spread(&r, fm_step_earlier(&r, fm_recipe_convert(&r, first, dtype)), 1);

    const fm_operand lengths = fm_step_spread(&r, fm_step_lengths(&r, indptr), 1);
    const fm_operand shares = fm_step_spread(&r, FM_MAP(&r, NEGATIVE, fm_step_lengths(&r, on)), 1);
    fm_operand starts = FM_MAP(&r, ADD, first, fm_step_earlier(&r, fm_array_operand(q->indptr)));
    starts =
        FM_MAP_IN(&r, dtype, ADD_SCALED, starts, lengths, fm_step_count(&r, q->rows, q->indptr));
    starts = FM_MAP_IN(&r, dtype, ADD_SCALED, starts, shares,
                       field_of(&r, inner.diagonals->array, FM_ROW_DIAGONALS_BEFORE, -1));
    fm_step_write_indptr(&r, target, starts, count);
    return fm_scope_end(&r.scope, r.status);
}

static fm_status add_terms(fm_sparse **made, term outer, term inner)
{
    const fm_pattern *p = outer.matrix->pattern;
    const fm_pattern *q = inner.matrix->pattern;
    const int64_t order = p->rows * q->rows;
    const int64_t count =
        p->count * q->rows + p->rows * q->count - outer.diagonals->count * inner.diagonals->count;
    const fm_dtype index_dtype = fm_index_dtype(order, order, count);
    const fm_dtype dtype = fm_sparse_common_dtype(outer.matrix, inner.matrix);
    FM_TRY(fm_check_room(p->indptr,
                         fm_pattern_bytes(order, order, count) + fm_working_bytes(count, dtype)));

    fm_recipe r = fm_sparse_recipe();
    const fm_operand values =
        fm_step_allocate(&r, count, fm_sparse_working_dtype(dtype), p->indptr);
    const fm_operand indices = fm_step_allocate(&r, count, index_dtype, p->indptr);
    const fm_operand indptr = fm_step_allocate(&r, order + 1, index_dtype, p->indptr);
    const fm_operand first_columns =
        FM_MAP_IN(&r, FM_INT64, MULTIPLY, fm_array_operand(p->indices), fm_whole(q->rows));
    FM_DO(&r, write_indptr(indptr, outer, inner, count));
    FM_DO(&r, fm_combine_sides(fm_input(indices.array), "kronsum", FM_SPARSE_KRONSUM_COLUMNS,
                               (fm_sparse_side){outer.diagonals->array, first_columns.array},
                               (fm_sparse_side){inner.diagonals->array, q->indices}, index_dtype));
    FM_DO(&r, fm_combine_sides(fm_input(values.array), "kronsum", FM_SPARSE_KRONSUM_VALUES,
                               (fm_sparse_side){outer.diagonals->array, outer.matrix->values},
                               (fm_sparse_side){inner.diagonals->array, inner.matrix->values},
                               index_dtype));
    const fm_pattern draft = {order,
                              order,
                              fm_input(indptr.array),
                              fm_input(indices.array),
                              .is_canonical = true,
                              .row_bound = p->row_bound + q->row_bound};
    return fm_step_end_as(&r, made, &draft, fm_step_narrow(&r, values, dtype));
}

static fm_status kronsum(fm_sparse **made, const fm_sparse *a, const fm_sparse *b)
{
    const int64_t count = fm_capped_product(fm_array_size(a->values), fm_sparse_shape(b).dims[0]) +
                          fm_capped_product(fm_array_size(b->values), fm_sparse_shape(a).dims[0]);
    FM_TRY(fm_check_formable("kronsum", a, b, count));
    const fm_sparse *const given[] = {b, a};
    fm_sparse *own[2] = {0};
    term terms[2] = {0};
    fm_status status = FM_OK;
    for (int i = 0; i < 2 && status == FM_OK; i++) {
        status = fm_sparse_as_canonical_csr(&own[i], given[i]);
        terms[i].matrix = own[i];
        if (status == FM_OK)
            status = fm_pattern_recall(&terms[i].diagonals, own[i]->pattern, FM_MEMO_DIAGONALS,
                                       find_diagonals);
    }
    if (status == FM_OK)
        status = add_terms(made, terms[0], terms[1]);
    fm_sparse_release(own[0]);
    fm_sparse_release(own[1]);
    return status;
}

fm_status fm_sparse_kronsum(fm_sparse **made, const fm_sparse *a, const fm_sparse *b)
{
    FM_TRY(fm_check_matrices("kronsum", made, a, b));
    const fm_shape first = fm_sparse_shape(a);
    const fm_shape second = fm_sparse_shape(b);
    if (first.dims[0] != first.dims[1] || second.dims[0] != second.dims[1])
        return fm_fail(FM_ERROR_SHAPE, "kronsum: the matrices must be square, not %s and %s",
                       fm_shape_text(&first).text, fm_shape_text(&second).text);
    if (first.dims[0] == 0 || second.dims[0] == 0)
        return fm_sparse_empty(made, (fm_shape){2, {0, 0}}, fm_sparse_common_dtype(a, b),
                               fm_array_device(a->values));
    return fm_suggest_operator(kronsum(made, a, b), "kronsum", a, b, "KroneckerSum");
}
