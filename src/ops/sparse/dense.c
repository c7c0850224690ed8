/* From and to dense matrices. */
#include "fusemat/indexing.h"
#include "ops/sparse/matrix.h"
#include "ops/sparse/steps.h"

fm_status fm_sparse_from_dense(fm_sparse **made, const fm_array *x)
{
    fm_call checks;
    FM_TRY(fm_check_sparse_call(&checks, "csr_matrix", made, x));
    const fm_shape *shape = &x->view.shape;
    if (shape->ndim != 2)
        return fm_fail(FM_ERROR_SHAPE, "%s: a dense matrix must be 2-D, not of shape %s",
                       checks.name, fm_shape_text(shape).text);
    fm_pattern draft = {shape->dims[0], shape->dims[1], .is_canonical = true,
                        .row_bound = shape->dims[1]};
    FM_TRY(fm_check_sides(checks.name, draft.rows, draft.columns));

    fm_recipe r = {.scope.name = checks.name};
    const fm_operand flat = FM_MAKE(&r, fm_flatten, x);
    const fm_operand places = FM_MAKE(&r, fm_flatnonzero, flat.array);
    const fm_operand rows = FM_MAP(&r, FLOOR_DIVIDE, places, fm_whole(draft.columns));
    draft.indptr = fm_input(FM_MAKE(&r, fm_indptr_of_rows, rows.array, draft.rows).array);
    draft.indices = fm_input(FM_MAP(&r, REMAINDER, places, fm_whole(draft.columns)).array);
    return fm_step_end_as(&r, made, &draft, fm_step_take(&r, flat, places));
}

static fm_status spread_out(fm_array *dense, const fm_sparse *csr)
{
    const fm_pattern *p = csr->pattern;
    fm_recipe r = fm_sparse_recipe();
    const fm_operand rows = FM_MAKE(&r, fm_rows_of_entries, p->indptr, p->count);
    const fm_operand places =
        FM_MAP(&r, ADD_SCALED, fm_array_operand(p->indices), rows, fm_whole(p->columns));
    const fm_operand flat = FM_MAKE(&r, fm_flatten, dense);
    FM_DO(&r, fm_assign(dense, fm_whole(0)));
    FM_DO(&r, fm_put(fm_input(flat.array), places.array, csr->values, 0, FM_BOUNDS_SKIP));
    return fm_scope_end(&r.scope, r.status);
}

fm_status fm_sparse_to_dense(fm_array **made, const fm_sparse *a)
{
    FM_TRY(fm_check_matrices("toarray", made, a, a));
    const fm_shape shape = fm_sparse_shape(a);
    fm_recipe r = {.scope.name = "toarray"};
    const fm_operand dense = FM_MAKE(&r, fm_empty, &shape, fm_array_dtype(a->values), FM_ROW_MAJOR,
                                     fm_array_device(a->values));
    fm_sparse *csr = NULL;
    FM_DO(&r, fm_sparse_as_canonical_csr(&csr, a));
    FM_DO(&r, spread_out(fm_input(dense.array), csr));
    fm_sparse_release(csr);
    FM_DO(&r, fm_slice(made, dense.array, NULL, 0));
    return fm_scope_end(&r.scope, r.status);
}
