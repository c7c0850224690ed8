#include "ops/kronecker/dense_factors_pack.h"

#include "ops/map.h"
#include "ops/views.h"

#include <stdlib.h>

/* Neighbours whose product has no longer side are kept as that product. It takes few more
 * multiply-adds than they do, and lets a pass, which has few axes, reach further. */
enum { MOST_MERGED_SIDE = 9 };

static bool can_merge(const fm_packed_factor *last, const fm_array *matrix)
{
    if (!last->is_matrix || !matrix || matrix->view.size == 0)
        return false;
    return last->rows <= MOST_MERGED_SIDE / matrix->view.shape.dims[0] &&
           last->columns <= MOST_MERGED_SIDE / matrix->view.shape.dims[1];
}

/* Returns the number of elements. */
static int64_t lay_out(fm_dense_factors *all, const fm_array *const *matrices, int count)
{
    for (int i = 0; i < count; i++) {
        if (i == 0 || !can_merge(&all->factors[all->count - 1], matrices[i]))
            all->factors[all->count++] = (fm_packed_factor){i, matrices[i] != NULL, 1, 1, 0};
        if (matrices[i]) {
            all->factors[all->count - 1].rows *= matrices[i]->view.shape.dims[0];
            all->factors[all->count - 1].columns *= matrices[i]->view.shape.dims[1];
        }
    }
    int64_t size = 0;
    for (fm_packed_factor *f = all->factors; f < all->factors + all->count; f++) {
        f->first = size;
        size += f->is_matrix ? f->rows * f->columns : 0;
    }
    return size;
}

/* Spreads a matrix over its packed factor, in which earlier ones make up the sides `done`. */
static fm_status spread(fm_call *call, const fm_packed_factor *f, const fm_array *matrix,
                        const int64_t *done, bool is_first)
{
    fm_view blocks = {call->result->view.dtype, .offset = f->first};
    fm_view weights = {matrix->view.dtype, .offset = matrix->view.offset};
    for (int i = 0; i < 2; i++) {
        const int64_t side = matrix->view.shape.dims[i];
        const int64_t rest = (i ? f->columns : f->rows) / (done[i] * side);
        const int64_t step = i ? 1 : f->columns;
        fm_view_append(&blocks, done[i], side * rest * step);
        fm_view_append(&blocks, side, rest * step);
        fm_view_append(&blocks, rest, step);
        fm_view_append(&weights, 1, 0);
        fm_view_append(&weights, side, matrix->view.strides[i]);
        fm_view_append(&weights, 1, 0);
    }
    fm_array *target;
    fm_array *source;
    FM_TRY(fm_call_alias(call, &target, call->result, &blocks));
    FM_TRY(fm_call_alias(call, &source, matrix, &weights));
    return is_first ? fm_call_assign(call, target, source)
                    : fm_call_binary(call, &target, FM_OP_MULTIPLY, target, source, blocks.dtype);
}

static fm_status pack_factor(fm_array *packed, const fm_packed_factor *f,
                             const fm_array *const *matrices, int end)
{
    int64_t done[] = {1, 1};
    for (int i = f->given; i < end; i++) {
        fm_call call;
        FM_TRY(fm_call_begin_write(&call, "copy", &packed));
        FM_TRY(fm_call_finish(&call, spread(&call, f, matrices[i], done, i == f->given)));
        done[0] *= matrices[i]->view.shape.dims[0];
        done[1] *= matrices[i]->view.shape.dims[1];
    }
    return FM_OK;
}

static fm_status pack(fm_dense_factors *all, const fm_array *const *matrices, int count,
                      fm_dtype dtype)
{
    fm_device *device = NULL;
    for (int i = 0; i < count; i++)
        device = matrices[i] ? matrices[i]->buffer->device : device;
    const fm_shape shape = {1, {lay_out(all, matrices, count)}};
    FM_TRY(fm_empty(&all->matrices, &shape, dtype, FM_ROW_MAJOR, device));
    for (int i = 0; i < all->count; i++) {
        const fm_packed_factor *f = &all->factors[i];
        if (f->is_matrix && f->rows * f->columns > 0)
            FM_TRY(
                pack_factor(all->matrices, f, matrices, i + 1 < all->count ? f[1].given : count));
    }
    return FM_OK;
}

fm_status fm_dense_factors_new(fm_dense_factors **made, const fm_array *const *matrices, int count,
                               fm_dtype dtype)
{
    fm_dense_factors *all = calloc(1, sizeof *all);
    if (!all)
        return fm_fail_host_memory();
    const fm_status status = pack(all, matrices, count, dtype);
    if (status == FM_OK)
        *made = all;
    else
        fm_dense_factors_free(all);
    return status;
}

void fm_dense_factors_free(fm_dense_factors *factors)
{
    if (factors)
        fm_release(factors->matrices);
    free(factors);
}
