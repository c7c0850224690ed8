/* Sorts entries by their places, and adds up those that share one. */
#include "ops/sparse/entries.h"

#include "fusemat/indexing.h"
#include "fusemat/sorting.h"
#include "ops/sorting/routine.h"
#include "ops/sparse/indices.h"
#include "ops/sparse/matrix.h"
#include "ops/sparse/steps.h"

#include <inttypes.h>

/* Two stable sorts, since one key for both could overflow. */
static fm_status sort_places(fm_array **made, fm_operand rows, fm_operand columns)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_operand by_column = FM_MAKE(&r, fm_argsort, columns.array, 0, false);
    const fm_operand their_rows = fm_step_take(&r, rows, by_column);
    const fm_operand by_row = FM_MAKE(&r, fm_argsort, their_rows.array, 0, false);
    return fm_step_end(&r, made, fm_step_take(&r, by_column, by_row));
}

static fm_operand changes(fm_recipe *r, fm_operand x)
{
    return FM_MAP(r, NOT_EQUAL, fm_step_later(r, x), fm_step_earlier(r, x));
}

/* For each sorted entry, and for the end: whether a run of one place starts or ends there. */
static fm_status mark_bounds(fm_array **made, fm_operand rows, fm_operand columns)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_shape shape = {1, {fm_array_size(rows.array) + 1}};
    const fm_operand marks =
        FM_MAKE(&r, fm_full, &shape, fm_int(1), FM_BOOL, FM_ROW_MAJOR, fm_array_device(rows.array));
    const fm_operand inside = FM_MAKE(&r, fm_stretch, marks.array, 0, 1, -1);
    const fm_operand differs = FM_MAP(&r, LOGICAL_OR, changes(&r, rows), changes(&r, columns));
    FM_DO(&r, fm_assign(fm_input(inside.array), differs));
    return fm_step_end(&r, made, marks);
}

void fm_step_group(fm_recipe *r, fm_grouping *groups, int64_t rows, int64_t columns,
                   fm_operand row_indices, fm_operand column_indices)
{
    groups->order = FM_MAKE(r, sort_places, row_indices, column_indices);
    const fm_operand sorted_rows = fm_step_take(r, row_indices, groups->order);
    const fm_operand sorted_columns = fm_step_take(r, column_indices, groups->order);
    const fm_operand marks = FM_MAKE(r, mark_bounds, sorted_rows, sorted_columns);
    groups->bounds = FM_MAKE(r, fm_flatnonzero, marks.array);
    const fm_operand firsts = fm_step_earlier(r, groups->bounds);
    const fm_operand kept_rows = fm_step_take(r, sorted_rows, firsts);
    groups->draft = (fm_pattern){
        .rows = rows,
        .columns = columns,
        .indptr = fm_input(FM_MAKE(r, fm_indptr_of_rows, kept_rows.array, rows).array),
        .indices = fm_input(fm_step_take(r, sorted_columns, firsts).array),
        .is_canonical = true,
        .row_bound = columns,
    };
}

/* Ends the recipe. */
static fm_status sum_entries(fm_recipe *r, fm_sparse **made, const fm_grouping *groups,
                             const fm_array *values)
{
    fm_operand sums = fm_step_take(r, fm_array_operand(values), groups->order);
    const fm_dtype dtype = fm_array_dtype(values);
    if (r->status == FM_OK && fm_array_size(groups->draft.indices) < values->view.shape.dims[0])
        sums =
            FM_MAKE(r, fm_reduce_segments, dtype == FM_BOOL ? FM_REDUCE_ANY : FM_REDUCE_SUM,
                    sums.array, groups->bounds.array, 0, dtype == FM_BOOL ? FM_DTYPE_AUTO : dtype);
    return fm_step_end_as(r, made, &groups->draft, sums);
}

fm_status fm_sparse_from_entries(fm_sparse **made, int64_t rows, int64_t columns,
                                 const fm_array *values, const fm_array *row_indices,
                                 const fm_array *column_indices)
{
    const char *name = "csr_matrix";
    fm_call checks;
    FM_TRY(fm_check_sparse_call(&checks, name, made, values));
    FM_TRY(fm_check_sides(name, rows, columns));
    FM_TRY(fm_call_accept_vector(&checks, values, "the values"));
    FM_TRY(fm_call_accept_indices(&checks, row_indices, "the row indices"));
    FM_TRY(fm_call_accept_indices(&checks, column_indices, "the column indices"));
    const int64_t count = values->view.size;
    if (row_indices->view.size != count || column_indices->view.size != count)
        return fm_fail(FM_ERROR_SHAPE,
                       "%s: there are %" PRId64 " row indices and %" PRId64
                       " column indices for %" PRId64 " values",
                       name, row_indices->view.size, column_indices->view.size, count);

    fm_recipe r = {.scope.name = name};
    const fm_operand own_rows = FM_MAKE(&r, fm_copy_indices, row_indices, count, rows);
    const fm_operand own_columns = FM_MAKE(&r, fm_copy_indices, column_indices, count, columns);
    FM_DO(&r, fm_check_index_range(name, own_rows.array, rows, "row"));
    FM_DO(&r, fm_check_index_range(name, own_columns.array, columns, "column"));
    fm_grouping groups;
    fm_step_group(&r, &groups, rows, columns, own_rows, own_columns);
    return sum_entries(&r, made, &groups, values);
}

fm_status fm_sparse_as_canonical(fm_sparse **made, const fm_sparse *a)
{
    const fm_pattern *p = a->pattern;
    if (p->is_canonical)
        return fm_sparse_new(made, a->pattern, a->values);
    fm_recipe r = fm_sparse_recipe();
    const fm_operand rows = FM_MAKE(&r, fm_rows_of_entries, p->indptr, p->count);
    fm_grouping groups;
    fm_step_group(&r, &groups, p->rows, p->columns, rows, fm_array_operand(p->indices));
    groups.draft.row_bound = p->row_bound;
    return sum_entries(&r, made, &groups, a->values);
}

fm_status fm_sparse_sum_duplicates(fm_sparse **made, const fm_sparse *a)
{
    FM_TRY(fm_check_matrices("sum_duplicates", made, a, a));
    return a->pattern->is_canonical ? fm_sparse_with_values(made, a, a->values)
                                    : fm_sparse_as_canonical(made, a);
}
