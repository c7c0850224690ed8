/* Transposition: a stable sort of the entries by column, which is done once for a pattern. */
#include "fusemat/sorting.h"
#include "ops/sparse/matrix.h"
#include "ops/sparse/steps.h"

/* The memo has the transposed pattern, and the place that each of its entries comes from. */
static fm_status transpose_pattern(fm_pattern_memo *memo, const fm_pattern *p)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_operand order = FM_MAKE(&r, fm_argsort, p->indices, 0, false);
    const fm_operand columns = fm_step_take(&r, fm_array_operand(p->indices), order);
    const fm_operand rows = FM_MAKE(&r, fm_rows_of_entries, p->indptr, p->count);
    const fm_pattern draft = {
        .rows = p->columns,
        .columns = p->rows,
        .indptr = fm_input(FM_MAKE(&r, fm_indptr_of_rows, columns.array, p->columns).array),
        .indices = fm_input(fm_step_take(&r, rows, order).array),
        .is_canonical = p->is_canonical,
        .row_bound = p->is_canonical ? p->rows : p->count,
    };
    FM_DO(&r, fm_pattern_new(&memo->pattern, &draft));
    return fm_step_end(&r, &memo->array, fm_recipe_convert(&r, order, fm_array_dtype(p->indptr)));
}

fm_status fm_sparse_transpose(fm_sparse **made, const fm_sparse *a)
{
    FM_TRY(fm_check_matrices("transpose", made, a, a));
    const fm_pattern_memo *memo;
    FM_TRY(fm_pattern_recall(&memo, a->pattern, FM_MEMO_TRANSPOSE, transpose_pattern));
    fm_recipe r = {.scope.name = "transpose"};
    fm_operand values =
        fm_step_take(&r, fm_array_operand(a->values), fm_array_operand(memo->array));
    if (fm_is_bsr(a))
        values = FM_MAKE(&r, fm_transpose, values.array, &(fm_axes){3, {0, 2, 1}});
    return fm_step_end_on(&r, made, memo->pattern, values);
}
