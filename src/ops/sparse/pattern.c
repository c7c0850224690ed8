#include "ops/sparse/pattern.h"

#include "fusemat/sorting.h"
#include "ops/sparse/steps.h"

#include <stdlib.h>

fm_status fm_pattern_new(fm_pattern **made, const fm_pattern *draft)
{
    fm_pattern *pattern = calloc(1, sizeof *pattern);
    if (!pattern)
        return fm_fail_host_memory();
    pattern->rows = draft->rows;
    pattern->columns = draft->columns;
    pattern->count = fm_array_size(draft->indices);
    pattern->is_canonical = draft->is_canonical;
    pattern->row_bound = draft->row_bound;
    pattern->holders = 1;
    const fm_dtype dtype = fm_index_dtype(pattern->rows, pattern->columns, pattern->count);
    fm_status status = fm_packed(&pattern->indptr, draft->indptr, dtype);
    if (status == FM_OK)
        status = fm_packed(&pattern->indices, draft->indices, dtype);
    if (status == FM_OK)
        *made = pattern;
    else
        fm_pattern_release(pattern);
    return status;
}

fm_pattern *fm_pattern_hold(fm_pattern *pattern)
{
    atomic_fetch_add(&pattern->holders, 1);
    return pattern;
}

static void free_memo(fm_pattern_memo *memo)
{
    if (!memo)
        return;
    fm_pattern_release(memo->pattern);
    fm_release(memo->array);
    free(memo);
}

void fm_pattern_release(fm_pattern *pattern)
{
    if (!pattern || atomic_fetch_sub(&pattern->holders, 1) > 1)
        return;
    for (int kind = 0; kind < FM_MEMO_KINDS; kind++)
        free_memo(pattern->memos[kind]);
    fm_release(pattern->indptr);
    fm_release(pattern->indices);
    free(pattern);
}

/* Making a memo may wait, so no lock is held: threads that race each make one, and one is kept. */
fm_status fm_pattern_recall(const fm_pattern_memo **memo, fm_pattern *pattern, fm_memo_kind kind,
                            fm_status (*make)(fm_pattern_memo *, const fm_pattern *))
{
    *memo = pattern->memos[kind];
    if (*memo)
        return FM_OK;
    fm_pattern_memo *own = calloc(1, sizeof *own);
    if (!own)
        return fm_fail_host_memory();
    const fm_status status = make(own, pattern);
    fm_pattern_memo *none = NULL;
    if (status != FM_OK || !atomic_compare_exchange_strong(&pattern->memos[kind], &none, own))
        free_memo(own);
    *memo = pattern->memos[kind];
    return status;
}

fm_status fm_rows_of_entries(fm_array **made, const fm_array *indptr, int64_t count)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_operand ends = fm_step_later(&r, fm_array_operand(indptr));
    const fm_operand places = fm_step_count(&r, count, indptr);
    return fm_step_end(&r, made,
                       FM_MAKE(&r, fm_searchsorted, ends.array, places.array, FM_SIDE_RIGHT));
}

fm_status fm_indptr_of_rows(fm_array **made, const fm_array *row_indices, int64_t rows)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_operand each = fm_step_count(&r, rows + 1, row_indices);
    return fm_step_end(&r, made,
                       FM_MAKE(&r, fm_searchsorted, row_indices, each.array, FM_SIDE_LEFT));
}
