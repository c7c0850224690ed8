/* Drops the entries, or the blocks, that are 0. */
#include "ops/indexing/masks.h"
#include "ops/sparse/matrix.h"
#include "ops/sparse/steps.h"

static fm_operand kept_values(fm_recipe *r, const fm_array *values, fm_operand is_kept,
                              fm_operand indices)
{
    const bool has_blocks = values->view.shape.ndim > 1;
    const fm_operand kept = FM_MAKE(r, fm_select, is_kept.array, has_blocks ? NULL : values,
                                    fm_array_size(indices.array));
    return has_blocks ? fm_step_take(r, fm_array_operand(values), kept) : kept;
}

/* Both arrays of the pattern come from one mask, so they agree even if the values change. */
fm_status fm_sparse_pruned(fm_sparse **made, const fm_pattern *draft, const fm_array *values)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_axes block = {values->view.shape.ndim - 1, {1, 2}};
    const fm_operand is_kept =
        FM_MAKE(&r, fm_reduce, FM_REDUCE_ANY, values, &block, false, FM_DTYPE_AUTO);
    const fm_operand indices =
        FM_MAKE(&r, fm_select, is_kept.array, draft->indices, FM_COUNT_UNKNOWN);
    const fm_operand kept_before =
        fm_step_indptr(&r, is_kept, fm_index_dtype(0, 0, values->view.shape.dims[0]));
    const fm_pattern pruned = {
        .rows = draft->rows,
        .columns = draft->columns,
        .indptr = fm_input(fm_step_take(&r, kept_before, fm_array_operand(draft->indptr)).array),
        .indices = fm_input(indices.array),
        .is_canonical = draft->is_canonical,
        .row_bound = draft->row_bound,
    };
    return fm_step_end_as(&r, made, &pruned, kept_values(&r, values, is_kept, indices));
}

fm_status fm_sparse_eliminate_zeros(fm_sparse **made, const fm_sparse *a)
{
    FM_TRY(fm_check_matrices("eliminate_zeros", made, a, a));
    return fm_sparse_pruned(made, a->pattern, a->values);
}
