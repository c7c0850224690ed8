#include "creation/creation.h"

#include <inttypes.h>
#include <math.h>

int read_kind(const call *c, blueprint *b, fm_dtype by_default)
{
    *b = (blueprint){.dtype = by_default};
    int count = c->count;
    if (count >= 2 && is_word(c->arguments[count - 2], "like")) {
        const value prototype = to_value(c->arguments[count - 1]);
        if (prototype.host && mxIsChar(prototype.host))
            refuse("class", "the prototype must be numeric or logical, not char");
        b->dtype = prototype.dtype;
        b->is_sparse = prototype.sparse || (prototype.host && mxIsSparse(prototype.host));
        count -= 2;
    } else if (count >= 1 && is_word(c->arguments[count - 1], "gpuArray")) {
        count--;
    }
    if (count >= 1 && mxIsChar(c->arguments[count - 1])) {
        const char *name = to_text(c->arguments[--count], "the class");
        const fm_dtype named = dtype_named(name);
        if (named == FM_DTYPE_AUTO)
            refuse("class", "'%s' is not a numeric or logical class", name);
        b->dtype = is_complex(b->dtype) && is_floating(named) ? complex_dtype(named) : named;
    }
    return count;
}

/* A negative size counts as 0. Trailing sizes of 1 may go beyond the most dimensions. */
static void set_size(fm_shape *shape, int64_t axis, double size)
{
    if (size != floor(size) || fabs(size) > 0x1p62)
        refuse("size", "a size must be an integer, not %g", size);
    if (axis >= FM_MAX_DIMS && size != 1)
        refuse("size", "a gpuArray has at most %d dimensions, not %" PRId64, FM_MAX_DIMS, axis + 1);
    if (axis < FM_MAX_DIMS) {
        shape->dims[axis] = size < 0 ? 0 : (int64_t)size;
        shape->ndim = (int)axis + 1;
    }
}

static fm_shape listed_shape(const mxArray *argument)
{
    const value list = to_value(argument);
    if (!is_vector(&list.shape))
        refuse("size", "the sizes must be a vector, not %s", shape_text(&list.shape));
    int64_t count;
    const double *sizes = to_reals(argument, "a size", &count);
    fm_shape shape = {2, {0, 0}};
    for (int64_t i = 0; i < (count == 1 ? 2 : count); i++)
        set_size(&shape, i, sizes[i % count]);
    return shape;
}

static void check_bytes(const blueprint *b)
{
    double bytes = (double)fm_dtype_size(b->dtype);
    for (int i = 0; i < b->shape.ndim; i++)
        bytes *= fmax((double)b->shape.dims[i], 1);
    if (bytes >= 0x1p62)
        refuse("memory", "an array of size %s is too large", shape_text(&b->shape));
}

blueprint read_blueprint(const call *c, int first, fm_dtype by_default)
{
    blueprint b;
    const int count = read_kind(c, &b, by_default) - first;
    if (count < 0)
        refuse("arguments", "not enough input arguments");
    b.shape = count == 1 ? listed_shape(c->arguments[first]) : (fm_shape){2, {1, 1}};
    for (int i = 0; count > 1 && i < count; i++)
        set_size(&b.shape, i,
                 is_given(c, first + i) ? to_real(c->arguments[first + i], "a size") : 0);
    while (b.shape.ndim > 2 && b.shape.dims[b.shape.ndim - 1] == 1)
        b.shape.ndim--;
    if (b.is_sparse && b.shape.ndim > 2)
        refuse("sparse", "a sparse matrix cannot have the size %s", shape_text(&b.shape));
    check_bytes(&b);
    return b;
}

void require_class(const blueprint *b, bool is_right, const char *right)
{
    if (!is_right)
        refuse("class", "the class must be %s, not %s%s", right,
               is_complex(b->dtype) ? "complex " : "", class_name(b->dtype));
}

void give_as_planned(const blueprint *b, const fm_array *x)
{
    if (b->is_sparse)
        give_sparse(MAKE_SPARSE(fm_sparse_from_dense, x));
    else
        give(x);
}
