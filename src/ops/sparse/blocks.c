/* Between CSR and BSR. */
#include "ops/sparse/entries.h"
#include "ops/sparse/kron.h"

static fm_status full_pattern(fm_pattern **made, int64_t rows, int64_t columns, fm_device *device)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_operand indptr =
        FM_MAKE(&r, fm_arange, rows + 1, fm_int(0), fm_int(columns), FM_INT64, device);
    const fm_operand indices =
        FM_MAP(&r, REMAINDER, fm_step_count(&r, rows * columns, indptr.array), fm_whole(columns));
    const fm_pattern draft = {rows,
                              columns,
                              fm_input(indptr.array),
                              fm_input(indices.array),
                              .is_canonical = true,
                              .row_bound = columns};
    FM_DO(&r, fm_pattern_new(made, &draft));
    return fm_scope_end(&r.scope, r.status);
}

/* The entries lie as those of a Kronecker product with one full block. */
static fm_status expand_blocks(fm_sparse **made, const fm_sparse *a)
{
    fm_device *device = fm_array_device(a->values);
    if (a->pattern->count == 0)
        return fm_sparse_empty(made, fm_sparse_shape(a), fm_array_dtype(a->values), device);
    fm_recipe r = {.scope.name = "tocsr"};
    const int64_t size = fm_block_side(a, 0) * fm_block_side(a, 1);
    const fm_dtype dtype = fm_index_dtype(0, size, fm_array_size(a->values));
    fm_pattern *block = NULL;
    fm_pattern *pattern = NULL;
    FM_DO(&r, full_pattern(&block, fm_block_side(a, 0), fm_block_side(a, 1), device));
    FM_DO(&r, fm_check_room(a->values, 2 * fm_pattern_kron_bytes(a->pattern, block) +
                                           (double)fm_array_size(a->values) *
                                               (double)fm_item_size(fm_array_dtype(a->values))));
    FM_DO(&r, fm_pattern_kron(&pattern, a->pattern, block));
    const fm_operand starts =
        FM_MAKE(&r, fm_arange, a->pattern->count, fm_int(0), fm_int(size), dtype, device);
    const fm_operand within = fm_step_count(&r, size, starts.array);
    const fm_operand places = FM_MAKE(&r, fm_kron_items, FM_SPARSE_KRON_SUMS, a->pattern,
                                      starts.array, block, within.array, dtype);
    const fm_operand flat = FM_MAKE(&r, fm_flatten, a->values);
    const fm_status status = fm_step_end_on(&r, made, pattern, fm_step_take(&r, flat, places));
    fm_pattern_release(block);
    fm_pattern_release(pattern);
    return status;
}

static bool has_single_entries(const fm_sparse *a)
{
    return fm_block_side(a, 0) == 1 && fm_block_side(a, 1) == 1;
}

/* The same pattern, with a copy of the values in another shape. */
static fm_status reshaped(fm_sparse **made, const fm_sparse *a, fm_shape shape, fm_copy_rule copy)
{
    fm_recipe r = fm_sparse_recipe();
    return fm_step_end_on(&r, made, a->pattern,
                          FM_MAKE(&r, fm_reshape, a->values, &shape, FM_ROW_MAJOR, copy));
}

static fm_status to_csr(fm_sparse **made, const fm_sparse *a, fm_copy_rule copy)
{
    return has_single_entries(a) ? reshaped(made, a, (fm_shape){1, {a->pattern->count}}, copy)
                                 : expand_blocks(made, a);
}

fm_status fm_sparse_as_csr(fm_sparse **made, const fm_sparse *a)
{
    return to_csr(made, a, FM_COPY_IF_NEEDED);
}

fm_status fm_sparse_to_csr(fm_sparse **made, const fm_sparse *a)
{
    FM_TRY(fm_check_matrices("tocsr", made, a, a));
    return to_csr(made, a, FM_COPY_ALWAYS);
}

fm_status fm_sparse_as_canonical_csr(fm_sparse **made, const fm_sparse *a)
{
    fm_sparse *canonical;
    FM_TRY(fm_sparse_as_canonical(&canonical, a));
    const fm_status status = fm_sparse_as_csr(made, canonical);
    fm_sparse_release(canonical);
    return status;
}

/* `csr` is canonical, so that no two entries go to one place. */
static fm_status gather_blocks(fm_sparse **made, const fm_sparse *csr, int64_t block_rows,
                               int64_t block_columns)
{
    const fm_pattern *p = csr->pattern;
    fm_recipe r = {.scope.name = "tobsr"};
    const fm_operand height = fm_whole(block_rows);
    const fm_operand width = fm_whole(block_columns);
    const fm_operand rows = FM_MAKE(&r, fm_rows_of_entries, p->indptr, p->count);
    const fm_operand columns = fm_array_operand(p->indices);
    const fm_operand outer_rows = FM_MAP(&r, FLOOR_DIVIDE, rows, height);
    const fm_operand outer_columns = FM_MAP_IN(&r, FM_INT64, FLOOR_DIVIDE, columns, width);
    fm_grouping groups;
    fm_step_group(&r, &groups, p->rows / block_rows, p->columns / block_columns, outer_rows,
                  outer_columns);
    if (r.status != FM_OK)
        return fm_scope_end(&r.scope, r.status);

    const fm_shape shape = {3, {fm_array_size(groups.draft.indices), block_rows, block_columns}};
    const fm_operand values = fm_step_zeros(&r, shape, fm_array_dtype(csr->values), csr->values);
    const fm_operand flat = FM_MAKE(&r, fm_flatten, values.array);
    const fm_operand blocks = FM_MAKE(&r, fm_rows_of_entries, groups.bounds.array, p->count);
    const fm_operand inner_rows =
        FM_MAP(&r, REMAINDER, fm_step_take(&r, rows, groups.order), height);
    const fm_operand inner_columns =
        FM_MAP_IN(&r, FM_INT64, REMAINDER, fm_step_take(&r, columns, groups.order), width);
    const fm_operand lines = FM_MAP(&r, ADD_SCALED, inner_rows, blocks, height);
    const fm_operand places = FM_MAP(&r, ADD_SCALED, inner_columns, lines, width);
    const fm_operand sorted = fm_step_take(&r, fm_array_operand(csr->values), groups.order);
    FM_DO(&r, fm_put(fm_input(flat.array), places.array, sorted.array, 0, FM_BOUNDS_SKIP));
    return fm_step_end_as(&r, made, &groups.draft, values);
}

fm_status fm_sparse_to_bsr(fm_sparse **made, const fm_sparse *a, int64_t block_rows,
                           int64_t block_columns)
{
    FM_TRY(fm_check_matrices("tobsr", made, a, a));
    const fm_shape sides = fm_sparse_shape(a);
    FM_TRY(fm_check_blocks("tobsr", sides.dims[0], sides.dims[1], block_rows, block_columns));
    if (block_rows == fm_block_side(a, 0) && block_columns == fm_block_side(a, 1))
        return reshaped(made, a, (fm_shape){3, {a->pattern->count, block_rows, block_columns}},
                        FM_COPY_ALWAYS);
    const bool is_single = block_rows == 1 && block_columns == 1;
    fm_sparse *csr;
    FM_TRY(is_single ? fm_sparse_as_csr(&csr, a) : fm_sparse_as_canonical_csr(&csr, a));
    const fm_status status =
        is_single ? reshaped(made, csr, (fm_shape){3, {csr->pattern->count, 1, 1}}, FM_COPY_NEVER)
                  : gather_blocks(made, csr, block_rows, block_columns);
    fm_sparse_release(csr);
    return status;
}
