/* New arrays and views, for stacks of matrices. */
#include "fusemat/manipulation.h"
#include "ops/call.h"
#include "ops/linalg/algebra.h"

static const int64_t row_major[FM_MAX_DIMS];

fm_shape fm_la_stack(const fm_algebra *w)
{
    fm_shape stack = w->subject->view.shape;
    stack.ndim -= 2;
    return stack;
}

static fm_status make_dense(fm_array **made, const fm_algebra *w, const fm_shape *shape,
                            fm_dtype dtype, const int64_t *guide)
{
    fm_call call;
    FM_TRY(fm_call_begin_new(&call, w->recipe.scope.name, made));
    call.device = w->device;
    return fm_call_finish(&call, fm_call_result(&call, &call.result, shape, dtype, guide));
}

fm_array *fm_la_new(fm_algebra *w, const fm_shape *shape, fm_dtype dtype, const int64_t *guide)
{
    return FM_LA_MAKE(w, make_dense, w, shape, dtype, guide);
}

fm_array *fm_la_new_numbers(fm_algebra *w, fm_dtype dtype)
{
    const fm_shape shape = fm_la_stack(w);
    return fm_la_new(w, &shape, dtype, row_major);
}

fm_array *fm_la_new_vectors(fm_algebra *w, int64_t length, fm_dtype dtype)
{
    fm_shape shape = fm_la_stack(w);
    shape.dims[shape.ndim++] = length;
    return fm_la_new(w, &shape, dtype, row_major);
}

fm_array *fm_la_new_matrices(fm_algebra *w, int64_t rows, int64_t columns)
{
    fm_shape shape = fm_la_stack(w);
    int64_t guide[FM_MAX_DIMS] = {0};
    guide[shape.ndim] = 1;
    shape.dims[shape.ndim++] = rows;
    guide[shape.ndim] = 2;
    shape.dims[shape.ndim++] = columns;
    return fm_la_new(w, &shape, w->dtype, guide);
}

static fm_status transpose_matrices(fm_array **made, const fm_array *x)
{
    fm_axes axes = {.count = x->view.shape.ndim};
    for (int i = 0; i < axes.count; i++)
        axes.axis[i] = i < axes.count - 2 ? i : 2 * axes.count - 3 - i;
    return fm_transpose(made, x, &axes);
}

fm_array *fm_la_transposed(fm_algebra *w, const fm_array *x)
{
    return FM_LA_MAKE(w, transpose_matrices, x);
}

fm_array *fm_la_diagonal(fm_algebra *w, const fm_array *x)
{
    return FM_LA_MAKE(w, fm_diagonal, x, 0, -2, -1);
}

fm_array *fm_la_block(fm_algebra *w, const fm_array *x, int64_t top, int64_t bottom, int64_t left,
                      int64_t right)
{
    const fm_index index[] = {{.kind = FM_INDEX_ELLIPSIS},
                              {FM_INDEX_RANGE, top, bottom, 1},
                              {FM_INDEX_RANGE, left, right, 1}};
    return FM_LA_MAKE(w, fm_slice, x, index, 3);
}

static const fm_index row_index[] = {
    {.kind = FM_INDEX_ELLIPSIS}, {.kind = FM_INDEX_NEW_AXIS}, {FM_INDEX_RANGE, 0, INT64_MAX, 1}};

fm_array *fm_la_as_column(fm_algebra *w, const fm_array *x)
{
    return FM_LA_MAKE(w, fm_slice, x, row_index, 2);
}

fm_array *fm_la_as_row(fm_algebra *w, const fm_array *x)
{
    return FM_LA_MAKE(w, fm_slice, x, row_index, 3);
}
