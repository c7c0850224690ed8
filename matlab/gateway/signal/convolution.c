/* conv, conv2, convn and filter2. */
#include "signal/signal.h"

#include "fusemat/convolution.h"

static fm_convolution_mode read_mode(const call *c, int number, fm_convolution_mode by_default)
{
    if (number >= c->count)
        return by_default;
    const mxArray *word = c->arguments[number];
    if (is_word(word, "full"))
        return FM_CONVOLVE_FULL;
    if (is_word(word, "same"))
        return FM_CONVOLVE_SAME_LATER;
    if (!is_word(word, "valid"))
        refuse("argument", "the shape must be 'full', 'same' or 'valid'");
    return FM_CONVOLVE_VALID;
}

static fm_shape valid_shape(const fm_shape *whole, const fm_shape *kernel)
{
    fm_shape shape = *whole;
    for (int i = 0; i < shape.ndim; i++) {
        const int64_t spare = whole->dims[i] - extent(kernel, i);
        shape.dims[i] = spare < 0 ? 0 : spare + 1;
    }
    return shape;
}

/* The kernel's elements are taken to have the shape that its value says. */
static const fm_array *convolved(const fm_array *x, const value *kernel, fm_convolution_mode mode)
{
    const fm_dtype dtype = joint_dtype(fm_array_dtype(x), kernel->dtype);
    if (fm_array_size(x) == 0 || element_count(&kernel->shape) == 0)
        return new_zeros(&(fm_shape){.ndim = 2}, dtype);
    if (kernel->shape.ndim > fm_array_shape(x)->ndim)
        x = with_rank(x, kernel->shape.ndim);
    if (mode == FM_CONVOLVE_VALID) {
        const fm_shape shape = valid_shape(fm_array_shape(x), &kernel->shape);
        const fm_array *sums = element_count(&shape) > 0 ? convolved_by_stencil(x, kernel, &shape)
                                                         : new_zeros(&shape, dtype);
        if (sums)
            return sums;
    }
    const fm_array *taps = with_shape(value_array(kernel), &kernel->shape);
    const fm_convolution options = {.mode = mode, .confines_nonfinite = true};
    return MAKE(fm_convolve, x, with_rank(taps, fm_array_shape(x)->ndim), &options, dtype);
}

static void lay_along(value *vector, int axis)
{
    const int64_t length = element_count(&vector->shape);
    vector->shape = (fm_shape){2, {1, 1}};
    vector->shape.dims[axis] = length;
}

void convolve_vectors(const call *c)
{
    const value a = to_value(c->arguments[0]);
    value b = to_value(c->arguments[1]);
    require_vector(&a, "A");
    require_vector(&b, "B");
    const fm_convolution_mode mode = read_mode(c, 2, FM_CONVOLVE_FULL);
    const bool follows_b =
        mode == FM_CONVOLVE_FULL && element_count(&b.shape) >= element_count(&a.shape);
    const int axis = (follows_b ? &b : &a)->shape.dims[0] == 1;
    lay_along(&b, axis);
    give(convolved(as_vector(value_array(&a), axis), &b, mode));
}

static void convolve_separably(const call *c)
{
    value down = to_value(c->arguments[0]);
    value across = to_value(c->arguments[1]);
    const value a = to_value(c->arguments[2]);
    require_vector(&down, "the first kernel");
    require_vector(&across, "the second kernel");
    require_matrix(&a, "A");
    lay_along(&down, 0);
    lay_along(&across, 1);
    const fm_convolution_mode mode = read_mode(c, 3, FM_CONVOLVE_FULL);
    const fm_dtype dtype = joint_dtype(a.dtype, joint_dtype(down.dtype, across.dtype));
    const fm_shape kernel = {2, {down.shape.dims[0], across.shape.dims[1]}};
    const fm_shape valid = valid_shape(&a.shape, &kernel);
    const fm_array *x = in_precision(value_array(&a), real_dtype(dtype));
    if (mode == FM_CONVOLVE_VALID && element_count(&valid) == 0 && fm_array_size(x) > 0 &&
        element_count(&kernel) > 0)
        give(new_zeros(&valid, dtype));
    else
        give(convolved(convolved(x, &down, mode), &across, mode));
}

void convolve_matrices(const call *c)
{
    if (c->count == 4 || (c->count == 3 && !mxIsChar(c->arguments[2]))) {
        convolve_separably(c);
        return;
    }
    const value a = to_value(c->arguments[0]);
    const value b = to_value(c->arguments[1]);
    require_matrix(&a, "A");
    require_matrix(&b, "B");
    give(convolved(value_array(&a), &b, read_mode(c, 2, FM_CONVOLVE_FULL)));
}

void convolve_arrays(const call *c)
{
    const value b = to_value(c->arguments[1]);
    give(convolved(to_array(c->arguments[0]), &b, read_mode(c, 2, FM_CONVOLVE_FULL)));
}

void correlate_matrices(const call *c)
{
    const value b = to_value(c->arguments[0]);
    const value x = to_value(c->arguments[1]);
    require_matrix(&b, "the filter");
    require_matrix(&x, "X");
    const fm_index backwards = {FM_INDEX_RANGE, INT64_MAX, INT64_MIN, -1};
    const value turned = {
        .array = MAKE(fm_slice, value_array(&b), (fm_index[]){backwards, backwards}, 2),
        .dtype = b.dtype,
        .shape = b.shape};
    give(convolved(value_array(&x), &turned, read_mode(c, 2, FM_CONVOLVE_SAME_LATER)));
}
