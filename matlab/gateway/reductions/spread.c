/* Variances and standard deviations. */
#include "reductions/reductions.h"

#include <inttypes.h>

static const fm_array *sums_of(const request *r, const fm_array *x)
{
    return MAKE(fm_reduce, FM_REDUCE_SUM, x, &r->axes, true, FM_DTYPE_AUTO);
}

/* A weight for each element of a line, in a shape that expands to the data's. */
static const fm_array *weights_along(const request *r, const double *weights, int64_t count)
{
    if (r->axes.count != 1 || count != r->length)
        refuse("size", "%" PRId64 " weights do not suit the dimension of an array of size %s",
               count, shape_text(&r->data.shape));
    for (int64_t i = 0; i < count; i++) {
        if (weights[i] < 0)
            refuse("argument", "a weight must not be negative, but one is %g", weights[i]);
    }
    fm_shape shape = r->data.shape;
    for (int i = 0; i < shape.ndim; i++)
        shape.dims[i] = i == r->axes.axis[0] ? count : 1;
    return MAKE(fm_from_host, weights, &shape, FM_FLOAT64, FM_COLUMN_MAJOR, NULL);
}

/* In double precision. A NULL for the weights means ones. */
static const fm_array *weighted_variances(const request *r, const fm_array *x,
                                          const fm_array *weights, bool is_of_sample)
{
    x = convert(x, is_complex(r->data.dtype) ? FM_COMPLEX128 : FM_FLOAT64);
    if (r->words & OMIT_NAN) {
        const fm_array *is_number = MAP2(EQUAL, x, x);
        weights = weights ? MAP3(WHERE, is_number, weights, 0) : convert(is_number, FM_FLOAT64);
        x = MAP3(WHERE, is_number, x, 0);
    }
    const fm_array *totals = sums_of(r, weights);
    const fm_array *means = MAP2(DIVIDE, sums_of(r, MAP2(MULTIPLY, weights, x)), totals);
    const fm_array *squares = squared_magnitudes(MAP2(SUBTRACT, x, means));
    if (is_of_sample)
        totals = MAP2(SUBTRACT, totals, MAP2(GREATER, totals, 1));
    return MAP2(DIVIDE, sums_of(r, MAP2(MULTIPLY, weights, squares)), totals);
}

/* The variant is the op that makes the result from the variance. */
void spread(const call *c)
{
    const bool has_weights = c->count > 1 && !mxIsChar(c->arguments[1]);
    const bool skips_dimension = has_weights && c->count > 2 && !is_given(c, 2);
    const request r = read_request(c, 1 + has_weights + skips_dimension, ALL_AXES | NAN_WORDS);
    int64_t count = 0;
    const double *weights = has_weights ? to_reals(c->arguments[1], "the weights", &count) : NULL;
    if (count == 1 && weights[0] != 0 && weights[0] != 1)
        refuse("argument", "the weight must be 0, 1 or a vector, not %g", weights[0]);
    const bool is_of_sample = count == 0 || (count == 1 && weights[0] == 0);
    const fm_array *x = value_array(&r.data);
    const fm_dtype dtype = is_floating(r.data.dtype) ? r.data.dtype : FM_FLOAT64;
    if (count <= 1 && !(r.words & OMIT_NAN)) {
        give(MAKE((c->variant == FM_OP_SQRT ? fm_std : fm_var), x, is_of_sample && r.length > 1,
                  &r.axes, true, dtype));
        return;
    }
    const fm_array *variances = weighted_variances(
        &r, x, count > 1 ? weights_along(&r, weights, count) : NULL, is_of_sample);
    const bool is_single =
        has_weights && count > 1 && to_value(c->arguments[1]).dtype == FM_FLOAT32;
    give(
        convert(MAKE(fm_unary, c->variant, variances), is_single ? FM_FLOAT32 : real_dtype(dtype)));
}
