/* norm and vecnorm. Only the 2-norm of a matrix waits. */
#include "fusemat/elementwise.h"
#include "linalg/matrices.h"

#include <float.h>
#include <math.h>

/* Along one axis, or over all. The core sums powers in double precision, which holds the square of
 * any single. Other powers could overflow, so those are taken of ratios to the largest term. */
static const fm_array *vector_norm(const fm_array *x, double p, const fm_axes *axes)
{
    const bool is_single = real_dtype(fm_array_dtype(x)) == FM_FLOAT32;
    if (fm_array_size(x) == 0)
        p = 1;
    if (isinf(p) || fabs(p) <= 1 || (is_single && p == 2))
        return MAKE(fm_vector_norm, x, p, axes, true, FM_DTYPE_AUTO);
    const fm_array *magnitudes = MAKE(fm_unary, FM_OP_ABS, x);
    const fm_operand least = fm_scalar_operand(fm_real(is_single ? FLT_MIN : DBL_MIN));
    const fm_operand most = fm_scalar_operand(fm_real(is_single ? FLT_MAX : DBL_MAX));
    const fm_array *extreme = MAKE(fm_reduce, p > 0 ? FM_REDUCE_MAX : FM_REDUCE_MIN, magnitudes,
                                   axes, true, FM_DTYPE_AUTO);
    const fm_array *scale = MAKE(fm_clip, extreme, &least, &most);
    const fm_array *ratios = MAKE(fm_binary, FM_OP_DIVIDE, magnitudes, scale);
    return MAKE(fm_binary, FM_OP_MULTIPLY, scale,
                MAKE(fm_vector_norm, ratios, p, axes, true, FM_DTYPE_AUTO));
}

static const fm_array *matrix_norm(const fm_array *x, double p)
{
    if (p == 1 || p == INFINITY)
        return MAKE(fm_matrix_norm, x, p == 1 ? FM_NORM_1 : FM_NORM_INFINITY);
    if (p != 2)
        refuse("argument", "the norm of a matrix must be 1, 2, Inf or 'fro', not %g", p);
    fm_array **norm = new_array();
    return has_converged(fm_matrix_norm(norm, x, FM_NORM_2), x)
               ? *norm
               : filled_matrix(1, 1, NAN, real_dtype(fm_array_dtype(x)));
}

static double to_order(const mxArray *argument)
{
    const double p = to_real(argument, "the order");
    if (isnan(p))
        refuse("argument", "the order must not be NaN");
    return p;
}

void find_norm(const call *c)
{
    const value v = to_value(c->arguments[0]);
    double p = 2;
    bool is_frobenius = false;
    int axis = -1;
    for (int i = 1; i < c->count; i++) {
        const mxArray *option = c->arguments[i];
        if (!mxIsChar(option))
            p = to_order(option);
        else if (is_word(option, "inf") || is_word(option, "-inf"))
            p = is_word(option, "inf") ? INFINITY : -INFINITY;
        else if (is_word(option, "fro"))
            is_frobenius = true;
        else if (is_word(option, "rows") || is_word(option, "columns") || is_word(option, "cols"))
            axis = is_word(option, "rows");
        else
            refuse_option(option);
    }
    if (!is_floating(v.dtype))
        refuse("class", "expected single or double, not %s", class_name(v.dtype));
    if (v.shape.ndim > 2 && !is_frobenius)
        refuse("size", "an array of size %s has no norm but 'fro'", shape_text(&v.shape));
    const fm_array *x = value_array(&v);
    if (axis >= 0)
        give(vector_norm(x, p, &(fm_axes){1, {axis}}));
    else if (fm_array_size(x) == 0)
        give(filled_matrix(1, 1, 0, is_frobenius ? real_dtype(v.dtype) : FM_FLOAT64));
    else
        give(is_frobenius || is_vector(&v.shape) ? vector_norm(x, p, NULL) : matrix_norm(x, p));
}

/* Unlike its reductions, Octave's vecnorm passes over a dimension of 0. */
static int first_plural_axis(const fm_shape *shape)
{
    for (int i = 0; i < shape->ndim; i++) {
        if (shape->dims[i] > 1)
            return i;
    }
    return 0;
}

void find_vector_norms(const call *c)
{
    const value v = to_value(c->arguments[0]);
    if (v.dtype == FM_BOOL)
        refuse("class", "expected numeric data, not logical");
    const double p = c->count > 1 ? to_order(c->arguments[1]) : 2;
    if (p <= 0)
        refuse("argument", "the order must be positive, not %g", p);
    const int64_t axis = c->count > 2 ? to_axis(c->arguments[2]) : first_plural_axis(&v.shape);
    const fm_array *x = convert(value_array(&v), joint_dtype(v.dtype, v.dtype));
    const bool is_0x0 = v.shape.ndim == 2 && v.shape.dims[0] == 0 && v.shape.dims[1] == 0;
    const fm_axes *axes = is_0x0 && c->count < 3 ? NULL : &(fm_axes){1, {(int)axis}};
    if (axis >= v.shape.ndim)
        give(MAKE(fm_unary, FM_OP_ABS, x));
    else if (isinf(p) && fm_array_size(x) > 0) /* as max does, it skips NaN */
        give(MAKE(fm_reduce, FM_REDUCE_NANMAX, MAKE(fm_unary, FM_OP_ABS, x), axes, true,
                  FM_DTYPE_AUTO));
    else
        give(vector_norm(x, p, axes));
}
