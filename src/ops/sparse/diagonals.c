/* Matrices that are given by their diagonals. */
#include "ops/sparse/matrix.h"
#include "ops/sparse/steps.h"

#include <inttypes.h>
#include <stdlib.h>

/* The rows that a diagonal passes through. The length is negative if it is not even next to one. */
typedef struct {
    int64_t first, length;
} span;

static span span_of(int64_t rows, int64_t columns, int64_t offset)
{
    if (offset < -rows || offset > columns)
        return (span){0, -1};
    const int64_t first = offset < 0 ? -offset : 0;
    const int64_t end = columns - offset < rows ? columns - offset : rows;
    return (span){first, end - first};
}

static fm_status refuse_offset(const char *name, int64_t rows, int64_t columns, int64_t offset)
{
    return fm_fail(FM_ERROR_ARGUMENT, "%s: offset %" PRId64 " is out of bounds for shape %s", name,
                   offset, fm_sides_text(rows, columns).text);
}

fm_status fm_sparse_eye(fm_sparse **made, int64_t rows, int64_t columns, int64_t diagonal,
                        fm_dtype dtype, fm_device *device)
{
    fm_call checks;
    FM_TRY(fm_call_begin_new(&checks, "eye", made ? &checks.result : NULL));
    FM_TRY(fm_check_dtype(dtype, checks.name));
    FM_TRY(fm_check_sides("eye", rows, columns));
    const span s = span_of(rows, columns, diagonal);
    if (s.length < 0)
        return refuse_offset("eye", rows, columns, diagonal);

    fm_recipe r = {.scope.name = "eye"};
    const fm_dtype index_dtype = fm_index_dtype(rows, columns, 0);
    const fm_operand steps =
        FM_MAKE(&r, fm_arange, rows + 1, fm_int(-s.first), fm_int(1), index_dtype, device);
    const fm_operand indptr = FM_MAP(&r, CLIP, steps, fm_whole(0), fm_whole(s.length));
    const fm_operand indices = FM_MAKE(&r, fm_arange, s.length, fm_int(s.first + diagonal),
                                       fm_int(1), index_dtype, device);
    const fm_pattern draft = {rows,
                              columns,
                              fm_input(indptr.array),
                              fm_input(indices.array),
                              .is_canonical = true,
                              .row_bound = 1};
    const fm_shape shape = {1, {s.length}};
    return fm_step_end_as(&r, made, &draft,
                          FM_MAKE(&r, fm_full, &shape, fm_int(1), dtype, FM_ROW_MAJOR, device));
}

typedef struct {
    int64_t rows, columns, count;
    const fm_array *const *diagonals;
    const int64_t *offsets;
    int64_t *sorted; /* the offsets */
} band;

static int compare_offsets(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a;
    const int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static fm_status check_diagonal(fm_call *checks, const band *b, int64_t i)
{
    const fm_array *diagonal = b->diagonals[i];
    FM_TRY(fm_call_accept(checks, diagonal));
    const span s = span_of(b->rows, b->columns, b->offsets[i]);
    if (s.length < 0)
        return refuse_offset("diags", b->rows, b->columns, b->offsets[i]);
    if (diagonal->view.shape.ndim > 1 ||
        (diagonal->view.size < s.length && diagonal->view.size != 1))
        return fm_fail(FM_ERROR_SHAPE,
                       "diags: a diagonal of shape %s does not fit offset %" PRId64 " of shape %s",
                       fm_shape_text(&diagonal->view.shape).text, b->offsets[i],
                       fm_sides_text(b->rows, b->columns).text);
    return FM_OK;
}

/* The table has a row for each of the matrix's, and a column for each offset in order. */
static fm_status write_diagonal(const fm_array *table, const band *b, int64_t i)
{
    const span s = span_of(b->rows, b->columns, b->offsets[i]);
    const int64_t *found =
        bsearch(&b->offsets[i], b->sorted, (size_t)b->count, sizeof *found, compare_offsets);
    const fm_index key[] = {{FM_INDEX_RANGE, s.first, s.first + s.length, 1},
                            {FM_INDEX_AT, .start = found - b->sorted}};
    fm_recipe r = {.scope.name = "diags"};
    const fm_operand target = FM_MAKE(&r, fm_slice, table, key, 2);
    fm_operand source = fm_array_operand(b->diagonals[i]);
    if (source.array->view.size > 1)
        source = FM_MAKE(&r, fm_part, source.array, 0, 0, s.length);
    FM_DO(&r, fm_assign(fm_input(target.array), source));
    return fm_scope_end(&r.scope, r.status);
}

/* Every row gets an entry for each diagonal. Those outside the matrix stay 0, and are pruned. */
static fm_status make_band(fm_sparse **made, const band *b, fm_dtype dtype)
{
    for (int64_t i = 1; i < b->count; i++) {
        if (b->sorted[i] == b->sorted[i - 1])
            return fm_fail(FM_ERROR_ARGUMENT, "diags: offset %" PRId64 " is repeated",
                           b->sorted[i]);
    }
    fm_recipe r = {.scope.name = "diags"};
    fm_device *device = fm_array_device(b->diagonals[0]);
    const fm_operand table =
        fm_step_zeros(&r, (fm_shape){2, {b->rows, b->count}}, dtype, b->diagonals[0]);
    for (int64_t i = 0; i < b->count; i++)
        FM_DO(&r, write_diagonal(table.array, b, i));
    const fm_operand values = FM_MAKE(&r, fm_flatten, table.array);
    const fm_operand offsets = FM_MAKE(&r, fm_from_host, b->sorted, &(fm_shape){1, {b->count}},
                                       FM_INT64, FM_ROW_MAJOR, device);
    const fm_operand rows = fm_step_spread(&r, fm_step_count(&r, b->rows, offsets.array), 1);
    const fm_operand columns = FM_MAP(&r, ADD, rows, offsets);
    const fm_operand indices = FM_MAKE(&r, fm_flatten, columns.array);
    const fm_operand indptr =
        FM_MAKE(&r, fm_arange, b->rows + 1, fm_int(0), fm_int(b->count), FM_INT64, device);
    const fm_pattern draft = {b->rows,
                              b->columns,
                              fm_input(indptr.array),
                              fm_input(indices.array),
                              .is_canonical = true,
                              .row_bound = b->count};
    FM_DO(&r, fm_sparse_pruned(made, &draft, values.array));
    return fm_scope_end(&r.scope, r.status);
}

fm_status fm_sparse_diags(fm_sparse **made, int64_t rows, int64_t columns,
                          const fm_array *const *diagonals, const int64_t *offsets, int64_t count,
                          fm_dtype dtype)
{
    if (!diagonals || !offsets || count < 1)
        return fm_fail(FM_ERROR_ARGUMENT, "diags: there must be a diagonal and its offset");
    fm_call checks;
    FM_TRY(fm_check_sparse_call(&checks, "diags", made, diagonals[0]));
    FM_TRY(fm_check_sides("diags", rows, columns));
    band b = {rows, columns, count, diagonals, offsets, NULL};
    for (int64_t i = 0; i < count; i++)
        FM_TRY(check_diagonal(&checks, &b, i));
    if (dtype == FM_DTYPE_AUTO)
        dtype = fm_common_dtype(diagonals, count, FM_BOOL);
    b.sorted = malloc((size_t)count * sizeof *b.sorted);
    if (!b.sorted)
        return fm_fail_host_memory();
    for (int64_t i = 0; i < count; i++)
        b.sorted[i] = offsets[i];
    qsort(b.sorted, (size_t)count, sizeof *b.sorted, compare_offsets);
    const fm_status status = make_band(made, &b, dtype);
    free(b.sorted);
    return status;
}
