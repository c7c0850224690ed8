/* A matrix from a user's three arrays, which are refused unless they are well formed. */
#include "ops/sparse/indices.h"
#include "ops/sparse/matrix.h"
#include "ops/sparse/steps.h"

#include <inttypes.h>

typedef struct {
    const char *name;
    int64_t rows, columns;
    const fm_array *values, *indices, *indptr;
} request;

/* Gives the draft its rows and columns. */
static fm_status check_shapes(fm_pattern *draft, const request *q)
{
    const fm_shape *values = &q->values->view.shape;
    if (values->ndim != 1 && values->ndim != 3)
        return fm_fail(FM_ERROR_SHAPE, "%s: the values must be 1-D, or 3-D for blocks, not %s",
                       q->name, fm_shape_text(values).text);
    const int64_t height = values->ndim == 3 ? values->dims[1] : 1;
    const int64_t width = values->ndim == 3 ? values->dims[2] : 1;
    FM_TRY(fm_check_blocks(q->name, q->rows, q->columns, height, width));
    draft->rows = q->rows / height;
    draft->columns = q->columns / width;
    if (q->indptr->view.size != draft->rows + 1)
        return fm_fail(FM_ERROR_SHAPE,
                       "%s: indptr must have %" PRId64 " elements for shape %s, not %" PRId64,
                       q->name, draft->rows + 1, fm_sides_text(q->rows, q->columns).text,
                       q->indptr->view.size);
    if (q->indices->view.size != values->dims[0])
        return fm_fail(FM_ERROR_SHAPE, "%s: there are %" PRId64 " indices for values of shape %s",
                       q->name, q->indices->view.size, fm_shape_text(values).text);
    return FM_OK;
}

/* Gives the draft its count and its bound. */
static fm_status check_indptr(fm_pattern *draft, const request *q)
{
    enum { FIRST, LAST, FALLS, LONGEST, FACTS };
    fm_recipe r = {.scope.name = q->name};
    const fm_operand indptr = fm_array_operand(draft->indptr);
    const fm_operand falls =
        FM_MAP(&r, LESS, fm_step_later(&r, indptr), fm_step_earlier(&r, indptr));
    const fm_operand lengths = draft->rows > 0 ? fm_step_lengths(&r, indptr) : indptr;
    const fm_operand facts[FACTS] = {
        FM_MAKE(&r, fm_part, draft->indptr, 0, 0, 1),
        FM_MAKE(&r, fm_part, draft->indptr, 0, draft->rows, 1),
        fm_recipe_reduce(&r, FM_REDUCE_ANY, falls, NULL, false, FM_DTYPE_AUTO),
        fm_recipe_reduce(&r, FM_REDUCE_MAX, lengths, NULL, false, FM_DTYPE_AUTO)};
    int64_t known[FACTS] = {0};
    FM_DO(&r, fm_read_integers(known, facts, FACTS));
    FM_TRY(fm_scope_end(&r.scope, r.status));
    if (known[FIRST] != 0)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: indptr must start at 0, not %" PRId64, q->name,
                       known[FIRST]);
    if (known[FALLS])
        return fm_fail(FM_ERROR_ARGUMENT, "%s: indptr must not decrease", q->name);
    if (known[LAST] > q->indices->view.size)
        return fm_fail(FM_ERROR_ARGUMENT,
                       "%s: indptr ends at %" PRId64 ", but there are %" PRId64 " indices", q->name,
                       known[LAST], q->indices->view.size);
    draft->count = known[LAST];
    draft->row_bound = known[LONGEST];
    return FM_OK;
}

/* A 0-d bool: whether each column is above the one before it, unless it starts a row. */
static fm_status test_order(fm_array **made, const fm_pattern *draft)
{
    fm_recipe r = fm_sparse_recipe();
    const fm_operand indices = fm_array_operand(draft->indices);
    const fm_operand falls = fm_step_zeros(&r, indices.array->view.shape, FM_BOOL, indices.array);
    const fm_operand no = fm_step_zeros(&r, (fm_shape){0}, FM_BOOL, indices.array);
    const fm_operand later_falls = fm_step_later(&r, falls);
    const fm_operand each =
        FM_MAP(&r, LESS_EQUAL, fm_step_later(&r, indices), fm_step_earlier(&r, indices));
    FM_DO(&r, fm_assign(fm_input(later_falls.array), each));
    FM_DO(&r, fm_put(fm_input(falls.array), draft->indptr, no.array, 0, FM_BOUNDS_SKIP));
    const fm_operand any = fm_recipe_reduce(&r, FM_REDUCE_ANY, falls, NULL, false, FM_DTYPE_AUTO);
    return fm_step_end(&r, made, FM_MAP(&r, LOGICAL_NOT, any));
}

static fm_status make(fm_sparse **made, const request *q)
{
    fm_pattern draft = {.is_canonical = true};
    FM_TRY(check_shapes(&draft, q));
    fm_recipe r = {.scope.name = q->name};
    draft.indptr = fm_input(FM_MAKE(&r, fm_copy_indices, q->indptr, draft.rows + 1, 0).array);
    FM_DO(&r, check_indptr(&draft, q));
    draft.indices = fm_input(FM_MAKE(&r, fm_copy_indices, q->indices, draft.count, 0).array);
    FM_DO(&r, fm_check_index_range(q->name, draft.indices, draft.columns,
                                   q->values->view.shape.ndim == 3 ? "block column" : "column"));
    if (draft.row_bound > 1) {
        const fm_operand is_in_order = FM_MAKE(&r, test_order, &draft);
        FM_DO(&r, fm_read(&draft.is_canonical, is_in_order.array, FM_ROW_MAJOR));
    }
    const fm_operand used = FM_MAKE(&r, fm_part, q->values, 0, 0, draft.count);
    return fm_step_end_as(&r, made, &draft,
                          FM_MAKE(&r, fm_copy, used.array, FM_DTYPE_AUTO, FM_ROW_MAJOR));
}

fm_status fm_sparse_from_compressed(fm_sparse **made, int64_t rows, int64_t columns,
                                    const fm_array *values, const fm_array *indices,
                                    const fm_array *indptr)
{
    fm_call checks;
    FM_TRY(fm_check_sparse_call(&checks, "csr_matrix", made, values));
    if (values->view.shape.ndim == 3)
        checks.name = "bsr_matrix";
    const char *name = checks.name;
    FM_TRY(fm_check_sides(name, rows, columns));
    FM_TRY(fm_call_accept_indices(&checks, indices, "the indices"));
    FM_TRY(fm_call_accept_indices(&checks, indptr, "indptr"));
    return make(made, &(request){name, rows, columns, values, indices, indptr});
}
