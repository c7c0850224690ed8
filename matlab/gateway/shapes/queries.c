/* Questions about sizes. None waits. */
#include "shapes/shapes.h"

#include <inttypes.h>

/* Of any value, be it a cell or text. */
static fm_shape shape_of(const mxArray *argument)
{
    if (is_gpu_array(argument))
        return to_value(argument).shape;
    fm_shape shape = {0};
    const mwSize *dims = mxGetDimensions(argument);
    for (mwSize i = 0; i < mxGetNumberOfDimensions(argument); i++)
        set_extent(&shape, (int64_t)i, (int64_t)dims[i]);
    return shape;
}

static void give_number(int64_t number)
{
    give_host(mxCreateDoubleScalar((double)number));
}

static void give_answer(bool answer)
{
    give_host(mxCreateLogicalScalar(answer));
}

static int64_t *asked_extents(const call *c, const fm_shape *shape, int64_t *count)
{
    int64_t *extents = to_integers(c->arguments + 1, c->count - 1, "the dimensions", count);
    if (c->count > 2 && *count != c->count - 1)
        refuse("argument", "the dimensions must be one vector, or scalars");
    if (c->wanted > 1 && c->wanted > *count)
        refuse("arguments", "more results are wanted than dimensions are given");
    for (int64_t i = 0; i < *count; i++) {
        if (extents[i] < 1)
            refuse("dimension", "the dimension must be at least 1, not %" PRId64, extents[i]);
        extents[i] = extent(shape, extents[i] - 1);
    }
    return extents;
}

void query_size(const call *c)
{
    const fm_shape shape = shape_of(c->arguments[0]);
    int64_t count = shape.ndim;
    const int64_t *extents = c->count > 1 ? asked_extents(c, &shape, &count) : shape.dims;
    if (c->wanted > 1) {
        for (int i = 0; i < c->wanted; i++)
            give_number(c->count > 1 ? extents[i] : folded_extent(&shape, i, c->wanted));
        return;
    }
    mxArray *row = mxCreateDoubleMatrix(1, (mwSize)count, mxREAL);
    double *numbers = mxGetData(row);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = (double)extents[i];
    give_host(row);
}

/* numel(a, i, j, ...) multiplies the sizes of the subscripts. */
void query_count(const call *c)
{
    const fm_shape shape = shape_of(c->arguments[0]);
    double count = c->count == 1 ? (double)element_count(&shape) : 1;
    for (int i = 1; i < c->count; i++) {
        const fm_shape own = shape_of(c->arguments[i]);
        count *= (double)(is_word(c->arguments[i], ":") ? folded_extent(&shape, i - 1, c->count - 1)
                                                        : element_count(&own));
    }
    give_host(mxCreateDoubleScalar(count));
}

void query_length(const call *c)
{
    const fm_shape shape = shape_of(c->arguments[0]);
    int64_t longest = 0;
    for (int i = 0; i < shape.ndim; i++)
        longest = shape.dims[i] > longest ? shape.dims[i] : longest;
    give_number(element_count(&shape) == 0 ? 0 : longest);
}

void query_rank(const call *c)
{
    give_number(shape_of(c->arguments[0]).ndim);
}

void query_extent(const call *c)
{
    give_number(shape_of(c->arguments[0]).dims[c->variant]);
}

void query_empty(const call *c)
{
    const fm_shape shape = shape_of(c->arguments[0]);
    give_answer(element_count(&shape) == 0);
}

void query_scalar(const call *c)
{
    const fm_shape shape = shape_of(c->arguments[0]);
    give_answer(element_count(&shape) == 1);
}

void query_vector(const call *c)
{
    const fm_shape shape = shape_of(c->arguments[0]);
    give_answer(is_vector(&shape));
}

/* The variant is the axis that is short. */
void query_line(const call *c)
{
    const fm_shape shape = shape_of(c->arguments[0]);
    give_answer(shape.ndim == 2 && shape.dims[c->variant] == 1);
}

void query_matrix(const call *c)
{
    give_answer(shape_of(c->arguments[0]).ndim == 2);
}

void query_square(const call *c)
{
    const fm_shape shape = shape_of(c->arguments[0]);
    give_answer(shape.ndim == 2 && shape.dims[0] == shape.dims[1]);
}

void query_equal_sizes(const call *c)
{
    const fm_shape first = shape_of(c->arguments[0]);
    bool are_equal = true;
    for (int i = 1; i < c->count && are_equal; i++) {
        const fm_shape other = shape_of(c->arguments[i]);
        are_equal = same_size(&first, &other);
    }
    give_answer(are_equal);
}
