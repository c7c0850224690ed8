#include "ops/kronecker/sparse_pass.h"

#include "fusemat/manipulation.h"
#include "ops/map.h"
#include "ops/sparse/matrix.h"

static void pack(fm_algebra *w, fm_sparse_pass *pass, const fm_sparse *const *matrices, int count)
{
    const int mark = fm_la_mark(w);
    const fm_array *indices[2 * FM_MAX_PASS_FACTORS];
    const fm_array *values[FM_MAX_PASS_FACTORS];
    int64_t entries = 0;
    pass->count = count;
    for (int i = 0; i < count; i++) {
        const fm_pattern *pattern = matrices[i]->pattern;
        pass->rows[i] = pattern->rows;
        pass->columns[i] = pattern->columns;
        indices[i] =
            fm_with_integer(w, FM_OP_ADD, fm_la_as_dtype(w, pattern->indptr, FM_INT64), entries);
        indices[count + i] = pattern->indices;
        values[i] = matrices[i]->values;
        entries += pattern->count;
    }
    FM_LA_DO(w, fm_concat(&pass->indices, indices, (int64_t)2 * count, 0, FM_INT64));
    FM_LA_DO(w, fm_concat(&pass->values, values, count, 0, w->dtype));
    FM_LA_DROP(w, mark, NULL);
}

void fm_sparse_pass_of_factor(fm_algebra *w, fm_sparse_pass *pass, const fm_sparse *csr)
{
    pack(w, pass, &csr, 1);
}

static fm_status as_term(fm_sparse **made, const fm_kronecker *k, const fm_factor *factor,
                         bool is_in_pass)
{
    const int64_t order = factor->rows;
    if (!is_in_pass) /* a diagonal that lies outside the matrix */
        return fm_sparse_eye(made, order, order, order, k->dtype, k->device);
    return factor->dense ? fm_sparse_from_dense(made, factor->dense)
                         : fm_sparse_as_csr(made, factor->sparse);
}

/* Puts the sum of the two neighbours that make the smallest one in their place. Its order is about
 * the cube root of the whole one at most. */
static fm_status merge_smallest(fm_sparse **terms, int *count)
{
    int best = 0;
    for (int i = 1; i + 1 < *count; i++) {
        if (terms[i]->pattern->rows * terms[i + 1]->pattern->rows <
            terms[best]->pattern->rows * terms[best + 1]->pattern->rows)
            best = i;
    }
    fm_sparse *merged;
    FM_TRY(fm_sparse_kronsum(&merged, terms[best + 1], terms[best]));
    fm_sparse_release(terms[best]);
    fm_sparse_release(terms[best + 1]);
    terms[best] = merged;
    --*count;
    for (int i = best + 1; i < *count; i++)
        terms[i] = terms[i + 1];
    return FM_OK;
}

void fm_sparse_pass_of_sum(fm_algebra *w, fm_sparse_pass *pass, const fm_kronecker *k,
                           bool (*in_pass)(const fm_factor *))
{
    fm_sparse *terms[FM_MAX_KRONECKER_FACTORS] = {NULL};
    int count = k->count;
    for (int i = 0; i < count; i++)
        FM_LA_DO(w, as_term(&terms[i], k, &k->factors[i], in_pass(&k->factors[i])));
    while (count > FM_MAX_PASS_FACTORS && fm_la_is_sound(w))
        w->recipe.status = merge_smallest(terms, &count);
    if (fm_la_is_sound(w))
        pack(w, pass, (const fm_sparse *const *)terms, count);
    for (int i = 0; i < count; i++)
        fm_sparse_release(terms[i]);
}

void fm_sparse_pass_release(fm_sparse_pass *pass)
{
    fm_release(pass->indices);
    fm_release(pass->values);
}

/* The dense x as (any, sides..., inner). */
static fm_status split(fm_call *call, fm_array **made, const fm_array *x, const int64_t *sides,
                       int count, int64_t inner)
{
    fm_shape shape = {count + 2, {x->view.size / inner}};
    for (int i = 0; i < count; i++) {
        shape.dims[0] /= sides[i];
        shape.dims[1 + i] = sides[i];
    }
    shape.dims[1 + count] = inner;
    fm_view view;
    fm_view_dense(&view, &shape, x->view.dtype, FM_ROW_MAJOR);
    view.offset = x->view.offset;
    return fm_call_alias(call, made, x, &view);
}

static fm_status apply(fm_call *call, const fm_sparse_pass *pass, const fm_array *x, int axis,
                       int64_t after)
{
    FM_TRY(fm_call_accept(call, x));
    const fm_dtype dtype = fm_promote(x->view.dtype, pass->values->view.dtype);
    fm_view dense;
    fm_view_dense_like(&dense, &x->view.shape, dtype, x->view.strides);
    fm_shape shape = dense.shape;
    for (int i = 0; i < pass->count; i++)
        shape.dims[axis] = shape.dims[axis] / pass->columns[i] * pass->rows[i];
    FM_TRY(fm_call_result(call, &call->result, &shape, dtype, dense.strides));
    if (pass->values->view.size == 0)
        return fm_call_map(call, &call->result, FM_OP_POSITIVE,
                           (fm_operand[]){fm_scalar_operand(fm_int(0))}, dtype);

    fm_array *input;
    FM_TRY(fm_call_laid_out(call, &input, x, dtype, x->view.strides));
    FM_TRY(fm_call_copy(call, input, x));
    /* The stride of an axis of length 1 says nothing. */
    const int64_t inner =
        after * (shape.dims[axis] > 1 ? call->result->view.strides[axis] : dense.strides[axis]);
    const uint8_t axes = (uint8_t)(((1U << pass->count) - 1) << 1);
    fm_instruction routine = {
        .form = {FM_DO_SPARSE_FACTORS, 0, (uint8_t)dtype, axes, .input_count = 3},
        .name = call->name,
        .inputs = {NULL, pass->indices},
    };
    FM_TRY(split(call, &routine.output, call->result, pass->rows, pass->count, inner));
    FM_TRY(split(call, &routine.inputs[0], input, pass->columns, pass->count, inner));
    FM_TRY(fm_call_as_dtype(call, &routine.inputs[2], pass->values, dtype));
    return fm_call_emit(call, &routine);
}

fm_status fm_sparse_pass_apply(fm_array **made, const fm_sparse_pass *pass, const fm_array *x,
                               int axis, int64_t after)
{
    fm_call call;
    FM_TRY(fm_call_begin_new(&call, "matmul", made));
    return fm_call_finish(&call, apply(&call, pass, x, axis, after));
}
