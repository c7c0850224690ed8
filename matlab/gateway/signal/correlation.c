/* xcorr. */
#include "signal/signal.h"

#include "fusemat/convolution.h"

#include <stdlib.h>

typedef enum { UNSCALED, BIASED, UNBIASED, NORMALISED } scaling;

static const fm_axes DOWN = {1, {0}};

static scaling to_scaling(const mxArray *word)
{
    if (is_word(word, "biased"))
        return BIASED;
    if (is_word(word, "unbiased"))
        return UNBIASED;
    if (is_word(word, "normalized") || is_word(word, "coeff"))
        return NORMALISED;
    if (!is_word(word, "none"))
        refuse_option(word);
    return UNSCALED;
}

static int64_t length_of(const fm_array *x)
{
    return fm_array_shape(x)->dims[0];
}

/* Down the first axis, at the lags from -most to most. A few lags are not worth all of them. */
static const fm_array *correlated(const fm_array *x, const fm_array *y, int64_t most)
{
    const bool has_few_lags = most < length_of(x) / 2 && most < length_of(y) / 2;
    const fm_convolution options = {.mode = has_few_lags ? FM_CONVOLVE_VALID : FM_CONVOLVE_FULL,
                                    .axes = &DOWN};
    if (has_few_lags)
        x = zero_extended(x, 0, -most, length_of(y) + 2 * most);
    const fm_array *sums = MAKE(fm_correlate, x, y, &options, FM_DTYPE_AUTO);
    return has_few_lags ? sums : zero_extended(sums, 0, length_of(y) - 1 - most, 2 * most + 1);
}

static const fm_array *scaled(const fm_array *sums, scaling how, const fm_array *x,
                              const fm_array *y)
{
    if (how == UNSCALED)
        return sums;
    if (length_of(x) != length_of(y))
        refuse("argument", "the scaling must be 'none' for signals of different lengths");
    const double length = (double)length_of(x);
    if (how == BIASED)
        return MAP2(DIVIDE, sums, length);
    if (how == NORMALISED) {
        const fm_array *x_norms = MAKE(fm_vector_norm, x, 2, &DOWN, true, FM_DTYPE_AUTO);
        const fm_array *y_norms =
            y == x ? x_norms : MAKE(fm_vector_norm, y, 2, &DOWN, true, FM_DTYPE_AUTO);
        return MAP2(DIVIDE, sums, MAP2(MULTIPLY, x_norms, y_norms));
    }
    const fm_array *lags = ramp(length_of(sums), (double)(1 - length_of(sums)) / 2, 1, FM_FLOAT64);
    const fm_array *terms = MAP2(MAXIMUM, MAP2(SUBTRACT, length, MAP1(ABS, lags)), 1.0);
    return MAP2(DIVIDE, sums, with_rank(convert(terms, real_dtype(fm_array_dtype(sums))), 3));
}

/* Makes x and y columns. If x is alone, they broadcast to all pairs of its own. */
static void pair_up(const fm_array **x, const fm_array **y, const value *first, const value *second)
{
    const fm_dtype precision = joint_precision(first->dtype, (second ? second : first)->dtype);
    *x = *y = in_precision(value_array(first), precision);
    if (second) {
        require_vector(first, "X");
        require_vector(second, "Y");
        *y = in_precision(value_array(second), precision);
    }
    if (fm_array_size(*x) == 0 || fm_array_size(*y) == 0)
        refuse("size", "a signal must not be empty");
    const int64_t columns = is_vector(&first->shape) ? 1 : folded_extent(&first->shape, 1, 2);
    *x = with_shape(*x, &(fm_shape){3, {-1, 1, columns}});
    *y = second || columns > 1 ? with_shape(*y, &(fm_shape){3, {-1, columns, 1}}) : *x;
}

void cross_correlation(const call *c)
{
    call rest = *c;
    const bool has_word = c->count > 1 && mxIsChar(c->arguments[c->count - 1]);
    const scaling how = has_word ? to_scaling(c->arguments[--rest.count]) : UNSCALED;
    if (rest.count > 3)
        refuse("argument", "the scaling must be text");
    const value first = to_value(c->arguments[0]);
    const value second = rest.count > 1 ? to_value(c->arguments[1]) : first;
    const int64_t second_count = rest.count > 1 ? element_count(&second.shape) : 0;
    const bool has_y = second_count > 1 || (second_count == 1 && rest.count == 3);
    const fm_array *x;
    const fm_array *y;
    pair_up(&x, &y, &first, has_y ? &second : NULL);

    int64_t most = (length_of(x) > length_of(y) ? length_of(x) : length_of(y)) - 1;
    if (rest.count > 1 + has_y && is_given(c, rest.count - 1))
        most = llabs(to_integer(c->arguments[rest.count - 1], "the greatest lag", INT64_MIN));
    if (most > INT64_MAX / 4)
        refuse("size", "the greatest lag is too great");
    const int64_t count = 2 * most + 1;
    const fm_array *sums = scaled(correlated(x, y, most), how, x, y);
    const bool is_row = is_vector(&first.shape) && first.shape.dims[1] > 1;
    give(is_row ? as_vector(sums, 1) : with_shape(sums, &(fm_shape){2, {count, -1}}));
    if (c->wanted > 1)
        give(as_vector(ramp(count, (double)-most, 1, FM_FLOAT64), 1));
}
