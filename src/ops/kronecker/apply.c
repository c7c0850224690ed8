/* Products of an operator and an array. The factors are packed at the first one.
 *
 * A product takes its dense factors together, and each sparse one in a pass. A sum takes its sparse
 * and its small factors in one pass, and adds a term for each of the others. */
#include "ops/kronecker/dense_factors.h"
#include "ops/kronecker/sparse_pass.h"

#include <stdlib.h>

/* Up to this order, a dense factor's products cost less than the memory traffic of its own term. */
enum { MOST_ROWS_IN_SPARSE_PASS = 16 };

/* These have a pass for each factor that needs one of its own, and the first takes the others. A
 * transpose uses the dense passes of its original. */
typedef struct {
    fm_kept kept;
    fm_dense_factors *of[FM_MAX_KRONECKER_FACTORS];
} dense_passes;

typedef struct {
    fm_kept kept;
    int count;
    fm_sparse_pass of[];
} sparse_passes;

static bool joins_sparse_pass(const fm_factor *factor)
{
    return factor->sparse || factor->rows <= MOST_ROWS_IN_SPARSE_PASS;
}

static void dispose_dense(fm_kept *kept)
{
    dense_passes *passes = (dense_passes *)kept;
    for (int i = 0; i < FM_MAX_KRONECKER_FACTORS; i++)
        fm_dense_factors_free(passes->of[i]);
    free(passes);
}

static void dispose_sparse(fm_kept *kept)
{
    sparse_passes *passes = (sparse_passes *)kept;
    for (int i = 0; i < passes->count; i++)
        fm_sparse_pass_release(&passes->of[i]);
    free(passes);
}

static fm_status make_dense(fm_kept **made, const fm_kronecker *k)
{
    dense_passes *passes = calloc(1, sizeof *passes);
    if (!passes)
        return fm_fail_host_memory();
    passes->kept.dispose = dispose_dense;
    *made = &passes->kept;
    const fm_array *matrices[FM_MAX_KRONECKER_FACTORS] = {NULL};
    bool has_any = false;
    for (int i = 0; i < k->count; i++) {
        if (!fm_kronecker_is_sum(k)) {
            matrices[i] = k->factors[i].dense;
            has_any |= matrices[i] != NULL;
        } else if (!joins_sparse_pass(&k->factors[i])) {
            matrices[i] = k->factors[i].dense;
            FM_TRY(fm_dense_factors_new(&passes->of[i], matrices, k->count, k->dtype));
            matrices[i] = NULL;
        }
    }
    return has_any ? fm_dense_factors_new(&passes->of[0], matrices, k->count, k->dtype) : FM_OK;
}

static fm_status make_sparse(fm_kept **made, const fm_kronecker *k)
{
    fm_algebra w;
    FM_TRY(fm_kronecker_begin(&w, "matmul", true, k));
    sparse_passes *passes = calloc(1, sizeof *passes + (size_t)k->count * sizeof *passes->of);
    if (!passes)
        return fm_fail_host_memory();
    passes->kept.dispose = dispose_sparse;
    passes->count = k->count;
    *made = &passes->kept;
    bool has_any = false;
    for (int i = 0; i < k->count; i++) {
        const fm_factor *factor = &k->factors[i];
        if (fm_kronecker_is_sum(k))
            has_any |= joins_sparse_pass(factor);
        else if (factor->sparse && !factor->is_identity)
            fm_sparse_pass_of_factor(&w, &passes->of[i], factor->sparse);
    }
    if (has_any)
        fm_sparse_pass_of_sum(&w, &passes->of[0], k, joins_sparse_pass);
    return fm_la_end(&w, NULL, NULL);
}

typedef struct {
    const fm_kronecker *k;
    const dense_passes *dense;
    const sparse_passes *sparse;
    int axis;
    int64_t extents[FM_MAX_KRONECKER_FACTORS]; /* that the axis has so far, for each factor */
} application;

static fm_array *apply_dense(fm_algebra *w, const application *a, int number, const fm_array *x)
{
    return FM_LA_MAKE(w, fm_dense_factors_apply, a->dense->of[number], a->extents, x, a->axis,
                      a->k->original != a->k);
}

static fm_array *apply_sum(fm_algebra *w, const application *a, const fm_array *x)
{
    const int mark = fm_la_mark(w);
    fm_array *sum = NULL;
    if (a->sparse->of[0].values)
        sum = FM_LA_MAKE(w, fm_sparse_pass_apply, &a->sparse->of[0], x, a->axis, 1);
    for (int i = 0; i < a->k->count; i++) {
        if (!a->dense->of[i])
            continue;
        fm_array *term = apply_dense(w, a, i, x);
        sum = sum ? fm_la_binary(w, FM_OP_ADD, sum, term) : term;
        FM_LA_DROP(w, mark, sum);
    }
    return sum;
}

static int64_t extent_after(const application *a, int number)
{
    int64_t extent = 1;
    for (int i = number + 1; i < a->k->count; i++)
        extent *= a->extents[i];
    return extent;
}

/* Applies those sparse factors of a product that make the array smaller, or else the others. */
static const fm_array *apply_sparse(fm_algebra *w, application *a, const fm_array *x, bool shrinks,
                                    int mark)
{
    for (int i = 0; i < a->k->count; i++) {
        const fm_factor *factor = &a->k->factors[i];
        if (!a->sparse->of[i].values || (factor->rows < factor->columns) != shrinks)
            continue;
        x = FM_LA_MAKE(w, fm_sparse_pass_apply, &a->sparse->of[i], x, a->axis, extent_after(a, i));
        a->extents[i] = factor->rows;
        FM_LA_DROP(w, mark, x);
    }
    return x;
}

static fm_array *apply_product(fm_algebra *w, application *a, const fm_array *x)
{
    const int mark = fm_la_mark(w);
    const fm_array *y = apply_sparse(w, a, x, true, mark);
    if (a->dense->of[0]) {
        y = apply_dense(w, a, 0, y);
        FM_LA_DROP(w, mark, y);
        for (int i = 0; i < a->k->count; i++)
            a->extents[i] = a->k->factors[i].dense ? a->k->factors[i].rows : a->extents[i];
    }
    y = apply_sparse(w, a, y, false, mark);
    if (y != x)
        return (fm_array *)y;
    return FM_LA_MAKE(w, fm_copy, x, fm_promote(x->view.dtype, a->k->dtype), FM_KEEP_ORDER);
}

fm_array *fm_kronecker_apply(fm_algebra *w, const fm_kronecker *k, const fm_array *x, int axis)
{
    if (!fm_la_is_sound(w))
        return NULL;
    fm_shape shape = x->view.shape;
    shape.dims[axis] = k->shape.dims[0];
    if (k->shape.dims[0] > k->shape.dims[1])
        fm_kronecker_check_room(w, k, &shape);
    if (x->view.size == 0 || fm_kronecker_is_empty(k))
        return fm_filled(w, shape, 0, fm_promote(x->view.dtype, k->dtype));
    k = fm_kronecker_as_precise(w, k, x->view.dtype);
    const void *dense = NULL;
    const void *sparse = NULL;
    FM_LA_DO(w, fm_kronecker_keep(&dense, k->original, FM_KEPT_DENSE_PASSES, make_dense));
    FM_LA_DO(w, fm_kronecker_keep(&sparse, k, FM_KEPT_SPARSE_PASSES, make_sparse));
    if (!dense || !sparse)
        return NULL;
    application a = {k, dense, sparse, axis, {0}};
    for (int i = 0; i < k->count; i++)
        a.extents[i] = k->factors[i].columns;
    return fm_kronecker_is_sum(k) ? apply_sum(w, &a, x) : apply_product(w, &a, x);
}

fm_status fm_kronecker_accept(fm_algebra *w, int *axis, const fm_kronecker *k, const fm_array *x,
                              bool is_to_the_right)
{
    FM_TRY(fm_la_accept(w, x));
    const fm_shape *shape = &x->view.shape;
    *axis = shape->ndim - (is_to_the_right && shape->ndim > 1 ? 2 : 1);
    if (*axis >= 0 && shape->dims[*axis] == k->shape.dims[is_to_the_right])
        return FM_OK;
    return fm_fail(FM_ERROR_SHAPE, "%s: shapes %s and %s do not fit", w->recipe.scope.name,
                   fm_shape_text(is_to_the_right ? &k->shape : shape).text,
                   fm_shape_text(is_to_the_right ? shape : &k->shape).text);
}

fm_status fm_kronecker_matmul(fm_array **made, const fm_kronecker *k, const fm_array *x)
{
    fm_algebra w;
    int axis;
    FM_TRY(fm_kronecker_begin(&w, "matmul", made, k));
    FM_TRY(fm_kronecker_accept(&w, &axis, k, x, true));
    return fm_la_end(&w, made, fm_kronecker_apply(&w, k, x, axis));
}

fm_status fm_kronecker_rmatmul(fm_array **made, const fm_array *x, const fm_kronecker *k)
{
    fm_algebra w;
    int axis;
    const fm_kronecker *transposed;
    FM_TRY(fm_kronecker_begin(&w, "matmul", made, k));
    FM_TRY(fm_kronecker_accept(&w, &axis, k, x, false));
    FM_TRY(fm_kronecker_transposed(&transposed, k));
    return fm_la_end(&w, made, fm_kronecker_apply(&w, transposed, x, axis));
}
