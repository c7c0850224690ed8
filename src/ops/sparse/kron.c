/* Kronecker products. Row (i, k) of the result pairs each entry of the outer factor's row i with
 * each of the inner factor's row k, so where it starts is a formula, and nothing is sorted. */
#include "ops/sparse/kron.h"

fm_status fm_check_formable(const char *name, const fm_sparse *a, const fm_sparse *b, int64_t count)
{
    const fm_shape first = fm_sparse_shape(a);
    const fm_shape second = fm_sparse_shape(b);
    if (fm_capped_product(first.dims[0], second.dims[0]) >= FM_MAX_ELEMENTS ||
        fm_capped_product(first.dims[1], second.dims[1]) >= FM_MAX_ELEMENTS ||
        count >= FM_MAX_ELEMENTS)
        return fm_fail(FM_ERROR_MEMORY, "%s: a side or the count of entries is 2^54 or more", name);
    return FM_OK;
}

fm_status fm_suggest_operator(fm_status status, const char *name, const fm_sparse *a,
                              const fm_sparse *b, const char *operator_name)
{
    if (status != FM_ERROR_MEMORY)
        return status;
    return fm_fail(status,
                   "%s: the result for shapes %s and %s is too large to form (%s). "
                   "fm.linalg.%s applies it without forming it",
                   name, fm_sparse_shape_text(a).text, fm_sparse_shape_text(b).text,
                   fm_last_error(), operator_name);
}

double fm_pattern_bytes(int64_t rows, int64_t columns, int64_t count)
{
    return (double)(rows + 1 + count) * (double)fm_item_size(fm_index_dtype(rows, columns, count));
}

double fm_pattern_kron_bytes(const fm_pattern *outer, const fm_pattern *inner)
{
    return fm_pattern_bytes(outer->rows * inner->rows, outer->columns * inner->columns,
                            outer->count * inner->count);
}

double fm_working_bytes(int64_t count, fm_dtype dtype)
{
    const fm_dtype working = fm_sparse_working_dtype(dtype);
    return (double)count *
           (double)(fm_item_size(working) + (working == dtype ? 0 : fm_item_size(dtype)));
}

fm_operand fm_step_narrow(fm_recipe *r, fm_operand x, fm_dtype dtype)
{
    if (r->status != FM_OK || fm_array_dtype(x.array) == dtype)
        return x;
    const fm_operand narrow = fm_step_allocate(r, fm_array_size(x.array), dtype, x.array);
    FM_DO(r, fm_assign(fm_input(narrow.array), x));
    return narrow;
}

void fm_step_write_indptr(fm_recipe *r, fm_operand indptr, fm_operand starts, int64_t count)
{
    const fm_operand all_but_last = fm_step_earlier(r, indptr);
    const fm_operand last = FM_MAKE(r, fm_stretch, indptr.array, 0, -1, INT64_MAX);
    const fm_operand grid = FM_MAKE(r, fm_reshape, all_but_last.array, &starts.array->view.shape,
                                    FM_ROW_MAJOR, FM_COPY_NEVER);
    FM_DO(r, fm_assign(fm_input(grid.array), starts));
    FM_DO(r, fm_assign(fm_input(last.array), fm_whole(count)));
}

static fm_status write_indptr(fm_operand target, const fm_pattern *outer, const fm_pattern *inner)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_dtype dtype = fm_array_dtype(target.array);
    const fm_operand indptr = fm_recipe_convert(&r, fm_array_operand(outer->indptr), dtype);
    const fm_operand firsts = fm_step_spread(&r, fm_step_earlier(&r, indptr), 1);
    const fm_operand lengths = fm_step_spread(&r, fm_step_lengths(&r, indptr), 1);
    const fm_operand before =
        FM_MAP(&r, MULTIPLY, firsts, fm_whole(outer->count > 0 ? inner->count : 0));
    const fm_operand within = fm_step_earlier(&r, fm_array_operand(inner->indptr));
    fm_step_write_indptr(&r, target, FM_MAP_IN(&r, dtype, ADD_SCALED, before, lengths, within),
                         outer->count * inner->count);
    return fm_scope_end(&r.scope, r.status);
}

static fm_dtype index_dtype_of(const fm_pattern *outer, const fm_pattern *inner)
{
    return fm_index_dtype(outer->rows * inner->rows, outer->columns * inner->columns,
                          outer->count * inner->count);
}

fm_status fm_kron_items(fm_array **made, fm_sparse_variant variant, const fm_pattern *outer,
                        const fm_array *outer_items, const fm_pattern *inner,
                        const fm_array *inner_items, fm_dtype dtype)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_operand items = fm_step_allocate(&r, outer->count * inner->count, dtype, outer_items);
    FM_DO(&r, fm_combine_sides(fm_input(items.array), "kron", variant,
                               (fm_sparse_side){outer->indptr, outer_items},
                               (fm_sparse_side){inner->indptr, inner_items},
                               index_dtype_of(outer, inner)));
    return fm_step_end(&r, made, items);
}

fm_status fm_pattern_kron(fm_pattern **made, const fm_pattern *outer, const fm_pattern *inner)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_dtype dtype = index_dtype_of(outer, inner);
    const int64_t rows = outer->rows * inner->rows;
    const fm_operand indptr = fm_step_allocate(&r, rows + 1, dtype, outer->indptr);
    const fm_operand first_columns = FM_MAP_IN(
        &r, FM_INT64, MULTIPLY, fm_array_operand(outer->indices), fm_whole(inner->columns));
    const fm_operand indices = FM_MAKE(&r, fm_kron_items, FM_SPARSE_KRON_SUMS, outer,
                                       first_columns.array, inner, inner->indices, dtype);
    FM_DO(&r, write_indptr(indptr, outer, inner));
    const fm_pattern draft = {
        .rows = rows,
        .columns = outer->columns * inner->columns,
        .indptr = fm_input(indptr.array),
        .indices = fm_input(indices.array),
        .is_canonical = outer->is_canonical && inner->is_canonical,
        .row_bound = fm_capped_product(outer->row_bound, inner->row_bound),
    };
    FM_DO(&r, fm_pattern_new(made, &draft));
    return fm_scope_end(&r.scope, r.status);
}

/* Each of the scales times its block, or times the one block that there is. */
static fm_operand scaled_blocks(fm_recipe *r, fm_operand scales, fm_operand blocks,
                                const fm_shape *shape, fm_dtype dtype)
{
    const fm_operand values =
        FM_MAKE(r, fm_empty, shape, dtype, FM_ROW_MAJOR, fm_array_device(scales.array));
    const fm_operand factors[] = {fm_step_spread(r, scales, 2), blocks};
    FM_DO(r, fm_map(&(fm_array *){fm_input(values.array)}, FM_OP_MULTIPLY, factors, dtype));
    return values;
}

/* In these three `a` is CSR. */
static fm_status kron_by_one_block(fm_sparse **made, const fm_sparse *a, const fm_sparse *b)
{
    const fm_shape sides = fm_sparse_shape(b);
    const fm_shape shape = {3, {a->pattern->count, sides.dims[0], sides.dims[1]}};
    const int64_t count = fm_capped_product(a->pattern->count, sides.dims[0] * sides.dims[1]);
    const fm_dtype dtype = fm_sparse_common_dtype(a, b);
    FM_TRY(fm_check_formable("kron", a, b, count));
    FM_TRY(fm_check_room(a->values, (double)count * (double)fm_item_size(dtype)));
    fm_recipe r = fm_sparse_recipe();
    const fm_operand block = FM_MAKE(&r, fm_sparse_to_dense, b);
    return fm_step_end_on(&r, made, a->pattern,
                          scaled_blocks(&r, fm_array_operand(a->values), block, &shape, dtype));
}

static fm_operand values_of_blocks(fm_recipe *r, const fm_sparse *a, const fm_sparse *b)
{
    const fm_pattern *outer = a->pattern;
    const fm_pattern *inner = b->pattern;
    const fm_operand none = fm_step_zeros(r, outer->indices->view.shape, FM_INT32, a->values);
    const fm_operand each = fm_step_count(r, inner->count, inner->indptr);
    const fm_operand places = FM_MAKE(r, fm_kron_items, FM_SPARSE_KRON_SUMS, outer, none.array,
                                      inner, each.array, fm_array_dtype(inner->indptr));
    const fm_operand zeros = fm_step_zeros(r, inner->indices->view.shape, FM_INT32, a->values);
    const fm_operand scales =
        FM_MAKE(r, fm_kron_items, FM_SPARSE_KRON_SUMS, outer, a->values, inner, zeros.array,
                fm_sparse_working_dtype(fm_sparse_common_dtype(a, b)));
    const fm_shape shape = {
        3, {outer->count * inner->count, fm_block_side(b, 0), fm_block_side(b, 1)}};
    return scaled_blocks(r, fm_recipe_convert(r, scales, fm_sparse_common_dtype(a, b)),
                         fm_step_take(r, fm_array_operand(b->values), places), &shape,
                         fm_sparse_common_dtype(a, b));
}

/* The result has the format and the blocks of b. */
static fm_status kron_of_patterns(fm_sparse **made, const fm_sparse *a, const fm_sparse *b)
{
    const fm_dtype dtype = fm_sparse_common_dtype(a, b);
    const bool has_blocks = fm_block_side(b, 0) * fm_block_side(b, 1) > 1;
    double bytes = fm_pattern_kron_bytes(a->pattern, b->pattern);
    if (has_blocks) /* and as much again for their places */
        bytes = 2 * bytes + (double)(a->pattern->count * fm_array_size(b->values)) *
                                (double)fm_item_size(dtype);
    FM_TRY(fm_check_room(a->values,
                         bytes + fm_working_bytes(a->pattern->count * b->pattern->count, dtype)));
    fm_recipe r = fm_sparse_recipe();
    fm_operand values;
    if (has_blocks) {
        values = values_of_blocks(&r, a, b);
    } else {
        values = FM_MAKE(&r, fm_kron_items, FM_SPARSE_KRON_PRODUCTS, a->pattern, a->values,
                         b->pattern, b->values, fm_sparse_working_dtype(dtype));
        values = fm_step_spread(&r, fm_step_narrow(&r, values, dtype), fm_is_bsr(b) ? 2 : 0);
    }
    fm_pattern *pattern = NULL;
    FM_DO(&r, fm_pattern_kron(&pattern, a->pattern, b->pattern));
    const fm_status status = fm_step_end_on(&r, made, pattern, values);
    fm_pattern_release(pattern);
    return status;
}

static bool is_half_full(const fm_sparse *b)
{
    const fm_shape shape = fm_sparse_shape(b);
    const int64_t size = fm_capped_product(shape.dims[0], shape.dims[1]);
    return size > 0 && 2 * fm_array_size(b->values) >= size;
}

static fm_status kron(fm_sparse **made, const fm_sparse *a, const fm_sparse *b,
                      fm_sparse_format format)
{
    FM_TRY(fm_check_formable(
        "kron", a, b, fm_capped_product(fm_array_size(a->values), fm_array_size(b->values))));
    fm_sparse *outer = NULL;
    fm_sparse *inner = NULL;
    fm_status status = fm_sparse_as_csr(&outer, a);
    if (status == FM_OK && format != FM_SPARSE_CSR && is_half_full(b)) {
        status = kron_by_one_block(made, outer, b);
    } else if (status == FM_OK) {
        status = format == FM_SPARSE_BSR
                     ? fm_sparse_to_bsr(&inner, b, fm_block_side(b, 0), fm_block_side(b, 1))
                     : fm_sparse_as_csr(&inner, b);
        if (status == FM_OK)
            status = kron_of_patterns(made, outer, inner);
    }
    fm_sparse_release(outer);
    fm_sparse_release(inner);
    return status;
}

fm_status fm_sparse_kron(fm_sparse **made, const fm_sparse *a, const fm_sparse *b,
                         fm_sparse_format format)
{
    FM_TRY(fm_check_matrices("kron", made, a, b));
    if (format < FM_SPARSE_AUTO || format > FM_SPARSE_BSR)
        return fm_fail(FM_ERROR_ARGUMENT, "kron: %d is not a format", format);
    return fm_suggest_operator(kron(made, a, b, format), "kron", a, b, "KroneckerProduct");
}
