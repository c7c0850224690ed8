/* The same elements in another shape or order. Only a reshape can need a copy. */
#include "shapes/shapes.h"

#include <inttypes.h>

/* Unlike element_count, it cannot wrap. */
static double real_count(const fm_shape *shape)
{
    double count = 1;
    for (int i = 0; i < shape->ndim; i++)
        count *= (double)shape->dims[i];
    return count;
}

static fm_shape size_from_scalars(const call *c, int64_t elements)
{
    fm_shape shape = {0};
    int open_axis = -1;
    for (int i = 1; i < c->count; i++) {
        const bool is_open = !is_given(c, i);
        if (is_open && open_axis >= 0)
            refuse("argument", "only one size can be []");
        open_axis = is_open ? i - 1 : open_axis;
        set_extent(&shape, i - 1, is_open ? 1 : to_integer(c->arguments[i], "a size", 0));
    }
    if (open_axis < 0)
        return shape;
    const double known = real_count(&shape);
    const int64_t rest = known == 0 ? 0 : (int64_t)((double)elements / known);
    if (known * (double)rest != (double)elements)
        refuse("size", "%" PRId64 " elements are no multiple of %.0f, the product of the sizes",
               elements, known);
    set_extent(&shape, open_axis, rest);
    return shape;
}

void reshape_array(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    const fm_shape shape =
        c->count == 2 ? to_size_vector(c->arguments[1], 2) : size_from_scalars(c, fm_array_size(x));
    if (real_count(&shape) != (double)fm_array_size(x))
        refuse("size", "cannot reshape a %s array to %s", shape_text(fm_array_shape(x)),
               shape_text(&shape));
    give(with_shape(x, &shape));
}

void squeeze_array(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    const fm_shape *old = fm_array_shape(x);
    fm_shape shape = {0};
    for (int i = 0; i < old->ndim; i++) {
        if (old->dims[i] != 1 || old->ndim == 2)
            shape.dims[shape.ndim++] = old->dims[i];
    }
    give(with_shape(x, &shape));
}

/* Axis i of the result is order[i] of x. Those that x lacks have extent 1. */
static const fm_array *permuted(const fm_array *x, const int64_t *order, int64_t count)
{
    const fm_shape *old = fm_array_shape(x);
    fm_axes axes = {0};
    fm_shape shape = {0};
    for (int64_t i = 0; i < count; i++) {
        if (order[i] < old->ndim)
            axes.axis[axes.count++] = (int)order[i];
        set_extent(&shape, i, extent(old, order[i]));
    }
    x = MAKE(fm_transpose, x, &axes);
    return count == old->ndim ? x : with_shape(x, &shape);
}

/* The variant is whether to undo the permutation. */
void permute_array(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    int64_t count;
    int64_t *order = to_integers(c->arguments + 1, 1, "the dimensions", &count);
    if (count < fm_array_shape(x)->ndim)
        refuse("dimension", "the order must name all %d dimensions of a %s array",
               fm_array_shape(x)->ndim, shape_text(fm_array_shape(x)));
    int64_t *inverse = scratch((size_t)count, sizeof *inverse);
    bool *is_named = scratch((size_t)count, sizeof *is_named);
    for (int64_t i = 0; i < count; i++) {
        const int64_t axis = --order[i];
        if (axis < 0 || axis >= count || is_named[axis])
            refuse("dimension", "the order must have each of 1 to %" PRId64 " once", count);
        is_named[axis] = true;
        inverse[axis] = i;
    }
    give(permuted(x, c->variant ? inverse : order, count));
}

static const fm_array *transposed_pages(const fm_array *x, bool conjugates)
{
    fm_axes axes = {fm_array_shape(x)->ndim, {1, 0}};
    for (int i = 2; i < axes.count; i++)
        axes.axis[i] = i;
    if (conjugates && is_complex(fm_array_dtype(x)))
        x = MAKE(fm_unary, FM_OP_CONJ, x);
    return MAKE(fm_transpose, x, &axes);
}

/* The variant of these two is whether to conjugate. */
void transpose_pages(const call *c)
{
    give(transposed_pages(to_array(c->arguments[0]), c->variant));
}

void transpose_matrix(const call *c)
{
    const value v = to_value(c->arguments[0]);
    if (v.shape.ndim > 2)
        refuse("size", "a %s array is no matrix; use permute or pagetranspose",
               shape_text(&v.shape));
    if (!v.sparse) {
        give(transposed_pages(value_array(&v), c->variant));
        return;
    }
    const fm_sparse *a = MAKE_SPARSE(fm_sparse_transpose, v.sparse);
    if (c->variant && is_complex(v.dtype))
        a = MAKE_SPARSE(fm_sparse_with_values, a, MAKE(fm_unary, FM_OP_CONJ, fm_sparse_values(a)));
    give_sparse(a);
}

void shift_dimensions(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    const fm_shape *old = fm_array_shape(x);
    const int64_t shift =
        c->count > 1 ? to_integer(c->arguments[1], "the shift", INT64_MIN) : first_long_axis(old);
    if (shift < 0) {
        fm_shape shape = {0};
        for (int i = 0; i < old->ndim; i++)
            set_extent(&shape, i - shift, old->dims[i]);
        give(with_shape(x, &shape));
    } else {
        int64_t order[FM_MAX_DIMS];
        for (int i = 0; i < old->ndim; i++)
            order[i] = (i + shift) % old->ndim;
        give(permuted(x, order, old->ndim));
    }
    give_host(mxCreateDoubleScalar((double)(shift < 0 ? shift : shift % old->ndim)));
}

static const fm_array *flipped(const fm_array *x, int64_t axis)
{
    const int64_t length = extent(fm_array_shape(x), axis);
    return length > 1 ? part_along(x, (int)axis, length - 1, -1, length) : x;
}

/* The variant is the axis, or negative if the caller chooses. */
void flip_array(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    const int axis = c->variant >= 0 ? c->variant : first_long_axis(fm_array_shape(x));
    give(flipped(x, c->count > 1 ? to_axis(c->arguments[1]) : axis));
}

void rotate_array(const call *c)
{
    const fm_array *x = to_array(c->arguments[0]);
    const int64_t turns =
        c->count > 1 ? to_integer(c->arguments[1], "the number of turns", INT64_MIN) : 1;
    for (int64_t i = (turns % 4 + 4) % 4; i > 0; i--)
        x = flipped(transposed_pages(x, false), 0);
    give(x);
}
