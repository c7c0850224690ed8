/* Making, transposing and releasing operators. */
#include "ops/kronecker/operator.h"

#include "ops/call.h"

#include <stdlib.h>

static const char *kind_name(fm_kronecker_kind kind)
{
    return kind == FM_KRONECKER_SUM ? "KroneckerSum" : "KroneckerProduct";
}

static void dispose(fm_kept *kept)
{
    fm_kronecker *k = (fm_kronecker *)kept;
    for (int i = 0; i < FM_KEPT_COUNT; i++) {
        fm_kept *held = k->slots[i];
        if (held)
            held->dispose(held);
    }
    for (int i = 0; i < k->count; i++)
        fm_factor_release(&k->factors[i]);
    free(k);
}

void fm_kronecker_release(fm_kronecker *k)
{
    if (k && atomic_fetch_sub(&k->original->handles, 1) == 1)
        dispose(&k->original->kept);
}

/* Its factors are zeros. */
static fm_status allocate(fm_kronecker **made, const fm_kronecker *model)
{
    fm_kronecker *k = calloc(1, sizeof *k + (size_t)model->count * sizeof(fm_factor));
    if (!k)
        return fm_fail_host_memory();
    k->kept.dispose = dispose;
    k->original = k;
    k->handles = 1;
    k->kind = model->kind;
    k->shape = model->shape;
    k->dtype = model->dtype;
    k->device = model->device;
    k->count = model->count;
    *made = k;
    return FM_OK;
}

static fm_status finish(fm_kronecker **made, fm_kronecker *k, fm_status status)
{
    if (status == FM_OK)
        *made = k;
    else
        fm_kronecker_release(k);
    return status;
}

static fm_status accept_factor(fm_call *checks, fm_shape *shape, const fm_array **values,
                               fm_kronecker_factor factor, fm_kronecker_kind kind, int number)
{
    if (!factor.dense == !factor.sparse)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: factor %d must be either dense or sparse",
                       checks->name, number);
    *values = factor.dense ? factor.dense : fm_sparse_values(factor.sparse);
    *shape = factor.dense ? factor.dense->view.shape : fm_sparse_shape(factor.sparse);
    if (shape->ndim != 2 || (kind == FM_KRONECKER_SUM && shape->dims[0] != shape->dims[1]))
        return fm_fail(FM_ERROR_SHAPE, "%s: factor %d must be a %smatrix, not of shape %s",
                       checks->name, number, kind == FM_KRONECKER_SUM ? "square " : "",
                       fm_shape_text(shape).text);
    return fm_call_accept(checks, *values);
}

/* Sets the shape, the dtype and the device. */
static fm_status describe(fm_kronecker *model, const fm_kronecker_factor *factors)
{
    fm_call checks;
    checks.name = kind_name(model->kind);
    checks.device = NULL;
    const fm_array *values[FM_MAX_KRONECKER_FACTORS];
    model->shape = (fm_shape){2, {1, 1}};
    for (int i = 0; i < model->count; i++) {
        fm_shape own;
        FM_TRY(accept_factor(&checks, &own, &values[i], factors[i], model->kind, i));
        for (int64_t axis = 0, *dims = model->shape.dims; axis < 2; axis++) {
            if (__builtin_mul_overflow(dims[axis], own.dims[axis], &dims[axis]))
                return fm_fail(FM_ERROR_SHAPE,
                               "%s: with factor %d, of shape %s, a side reaches 2^63", checks.name,
                               i, fm_shape_text(&own).text);
        }
    }
    const fm_dtype dtype = fm_common_dtype(values, model->count, FM_BOOL);
    model->dtype = fm_kind_of(dtype) >= FM_KIND_REAL ? dtype : FM_FLOAT64;
    model->device = checks.device;
    return FM_OK;
}

static fm_status copy_factors(fm_kronecker *k, const fm_kronecker_factor *factors)
{
    for (int i = 0; i < k->count; i++) {
        const fm_kronecker_factor own = factors[fm_kronecker_number(k, i)];
        fm_factor *factor = &k->factors[i];
        int twin = 0;
        for (; twin < i; twin++) {
            const fm_kronecker_factor other = factors[fm_kronecker_number(k, twin)];
            if (other.dense == own.dense && other.sparse == own.sparse)
                break;
        }
        factor->twin = (uint8_t)twin;
        FM_TRY(twin == i ? fm_factor_copy(factor, own, k->dtype)
                         : fm_factor_alias(factor, &k->factors[twin]));
    }
    return FM_OK;
}

fm_status fm_kronecker_new(fm_kronecker **made, fm_kronecker_kind kind,
                           const fm_kronecker_factor *factors, int count)
{
    const char *name = kind_name(kind);
    if ((unsigned)kind > FM_KRONECKER_SUM)
        return fm_fail(FM_ERROR_ARGUMENT, "%d is not a kind of Kronecker operator", kind);
    if (!made || !factors)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the place for the result or the list is NULL", name);
    if (count < 1 || count > FM_MAX_KRONECKER_FACTORS)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: takes from 1 to %d factors, not %d", name,
                       FM_MAX_KRONECKER_FACTORS, count);
    fm_kronecker model = {.kind = kind, .count = count};
    fm_kronecker *k;
    FM_TRY(describe(&model, factors));
    FM_TRY(allocate(&k, &model));
    fm_scope scope;
    fm_scope_begin(&scope, name);
    return finish(made, k, fm_scope_end(&scope, copy_factors(k, factors)));
}

fm_status fm_kronecker_like(fm_kronecker **made, const fm_kronecker *k, fm_array *const *matrices,
                            fm_dtype dtype)
{
    fm_kronecker *like;
    FM_TRY(allocate(&like, k));
    like->kind = FM_KRONECKER_PRODUCT;
    like->dtype = dtype;
    fm_status status = FM_OK;
    for (int i = 0; i < k->count && status == FM_OK; i++) {
        const fm_factor *own = &k->factors[i];
        fm_factor *factor = &like->factors[i];
        factor->twin = own->twin;
        if (own->twin < i)
            status = fm_factor_alias(factor, &like->factors[own->twin]);
        else if (matrices[i])
            status = fm_factor_share(factor, matrices[i], dtype);
        else
            status = fm_factor_copy(factor, (fm_kronecker_factor){NULL, own->sparse}, dtype);
    }
    return finish(made, like, status);
}

fm_status fm_kronecker_keep(const void **kept, const fm_kronecker *k, fm_kept_slot slot,
                            fm_kept_maker *make)
{
    _Atomic(fm_kept *) *place = &((fm_kronecker *)k)->slots[slot];
    fm_kept *found = atomic_load(place);
    fm_kept *own = NULL;
    const fm_status status = found ? FM_OK : make(&own, k);
    if (own && status == FM_OK && atomic_compare_exchange_strong(place, &found, own))
        found = own;
    else if (own)
        own->dispose(own);
    *kept = status == FM_OK ? found : NULL;
    return status;
}

static fm_status make_transpose(fm_kept **made, const fm_kronecker *k)
{
    fm_kronecker *transpose;
    FM_TRY(allocate(&transpose, k));
    *made = &transpose->kept;
    transpose->original = k->original;
    transpose->shape = (fm_shape){2, {k->shape.dims[1], k->shape.dims[0]}};
    for (int i = 0; i < k->count; i++) {
        fm_factor *factor = &transpose->factors[i];
        factor->twin = k->factors[i].twin;
        FM_TRY(factor->twin == i ? fm_factor_transpose(factor, &k->factors[i])
                                 : fm_factor_alias(factor, &transpose->factors[factor->twin]));
    }
    return FM_OK;
}

fm_status fm_kronecker_transposed(const fm_kronecker **transposed, const fm_kronecker *k)
{
    const void *other = k->original;
    if (other == k)
        FM_TRY(fm_kronecker_keep(&other, k, FM_KEPT_TRANSPOSE, make_transpose));
    *transposed = other;
    return FM_OK;
}

static fm_status make_in_double(fm_kept **made, const fm_kronecker *k)
{
    fm_kronecker_factor factors[FM_MAX_KRONECKER_FACTORS] = {0};
    for (int i = 0; i < k->count; i++) {
        const fm_factor *factor = &k->factors[k->factors[i].twin];
        factors[fm_kronecker_number(k, i)] = (fm_kronecker_factor){factor->dense, factor->sparse};
    }
    fm_kronecker *wide;
    FM_TRY(allocate(&wide, k));
    *made = &wide->kept;
    wide->dtype = fm_double_dtype(k->dtype);
    return copy_factors(wide, factors);
}

const fm_kronecker *fm_kronecker_as_precise(fm_algebra *w, const fm_kronecker *k, fm_dtype dtype)
{
    const void *precise = k;
    if (fm_part_dtype(fm_promote(dtype, k->dtype)) != fm_part_dtype(k->dtype))
        FM_LA_DO(w, fm_kronecker_keep(&precise, k, FM_KEPT_IN_DOUBLE, make_in_double));
    return fm_la_is_sound(w) ? precise : k;
}

fm_status fm_kronecker_transpose(fm_kronecker **made, const fm_kronecker *k)
{
    fm_algebra w;
    const fm_kronecker *transposed;
    FM_TRY(fm_kronecker_begin(&w, "transpose", made, k));
    FM_TRY(fm_kronecker_transposed(&transposed, k));
    atomic_fetch_add(&k->original->handles, 1);
    *made = (fm_kronecker *)transposed;
    return FM_OK;
}

const fm_shape *fm_kronecker_shape(const fm_kronecker *k)
{
    return k ? &k->shape : NULL;
}

fm_dtype fm_kronecker_dtype(const fm_kronecker *k)
{
    return k ? k->dtype : FM_DTYPE_AUTO;
}

fm_device *fm_kronecker_device(const fm_kronecker *k)
{
    return k ? k->device : NULL;
}

int fm_kronecker_factor_count(const fm_kronecker *k)
{
    return k ? k->count : 0;
}

fm_status fm_kronecker_copy_factor(fm_array **dense, fm_sparse **sparse, const fm_kronecker *k,
                                   int number)
{
    fm_algebra w;
    FM_TRY(fm_kronecker_begin(&w, "factor", dense && sparse, k));
    if (number < 0 || number >= k->count)
        return fm_fail(FM_ERROR_INDEX, "factor: %d is out of range for %d factors", number,
                       k->count);
    const fm_factor *factor = &k->factors[fm_kronecker_number(k, number)];
    if (factor->dense) {
        FM_TRY(fm_copy(dense, factor->dense, FM_DTYPE_AUTO, FM_KEEP_ORDER));
        *sparse = NULL;
    } else {
        FM_TRY(fm_sparse_to_csr(sparse, factor->sparse));
        *dense = NULL;
    }
    return FM_OK;
}

bool fm_kronecker_has_square_factors(const fm_kronecker *k)
{
    for (int i = 0; i < k->count; i++) {
        if (k->factors[i].rows != k->factors[i].columns)
            return false;
    }
    return true;
}

fm_status fm_kronecker_begin(fm_algebra *w, const char *name, bool has_places,
                             const fm_kronecker *k)
{
    if (!has_places || !k)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the operator or the place for a result is NULL",
                       name);
    fm_recipe_start(&w->recipe, name);
    w->subject = NULL;
    w->device = k->device;
    w->dtype = k->dtype;
    return FM_OK;
}
