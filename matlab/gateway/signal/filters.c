/* filter and fftfilt. */
#include "signal/signal.h"

#include "fusemat/convolution.h"
#include "fusemat/filters.h"

/* Those of the host stay there, where the core can read them with no wait for a GPU. */
static const fm_array *coefficients(const value *v, fm_dtype precision)
{
    fm_device *cpu;
    check(fm_device_open(&cpu, "cpu"));
    if (element_count(&v->shape) == 0)
        return MAKE(fm_full, &(fm_shape){1, {1}}, fm_real(0), precision, FM_ROW_MAJOR, cpu);
    const bool stays = v->host && !mxIsSparse(v->host);
    return in_precision(as_line(stays ? upload_to(v->host, cpu) : value_array(v)), precision);
}

static void check_leading(const fm_array *a)
{
    double parts[2];
    check(fm_read(parts, convert(part_along(a, 0, 0, 1, 1), FM_COMPLEX128), FM_ROW_MAJOR));
    if (parts[0] == 0 && parts[1] == 0)
        refuse("argument", "the first element of A must not be 0");
}

/* MATLAB has the states of a line down the first dimension, and the core along the line's own. */
static fm_axes states_first(int rank, int axis)
{
    fm_axes order = {rank, {axis}};
    for (int i = 1; i < rank; i++)
        order.axis[i] = i <= axis ? i - 1 : i;
    return order;
}

static const fm_array *initial_states(const value *given, const fm_shape *signal, int axis,
                                      int64_t count)
{
    const fm_axes order = states_first(signal->ndim, axis);
    fm_axes back = order;
    fm_shape shape = *signal;
    for (int i = 0; i < order.count; i++) {
        back.axis[order.axis[i]] = i;
        shape.dims[i] = i == 0 ? count : signal->dims[order.axis[i]];
    }
    const bool is_one_line = element_count(&shape) == count && is_vector(&given->shape) &&
                             element_count(&given->shape) == count;
    if (!is_one_line && !same_size(&given->shape, &shape))
        refuse("size", "the initial states must be %s, not %s", shape_text(&shape),
               shape_text(&given->shape));
    return MAKE(fm_transpose, with_shape(value_array(given), &shape), &back);
}

void rational_filter(const call *c)
{
    const value b = to_value(c->arguments[0]);
    const value a = to_value(c->arguments[1]);
    const value x = to_value(c->arguments[2]);
    const value states = c->count > 3 ? to_value(c->arguments[3]) : x;
    const int axis = signal_axis(c, 4, &x.shape);
    const fm_dtype precision =
        joint_precision(joint_precision(b.dtype, a.dtype), joint_precision(x.dtype, states.dtype));
    const fm_array *forward = coefficients(&b, precision);
    const fm_array *feedback = coefficients(&a, precision);
    check_leading(feedback);

    const fm_array *initial = NULL;
    if (c->count > 3 && element_count(&states.shape) > 0) {
        const int64_t count =
            fm_array_size(fm_array_size(forward) > fm_array_size(feedback) ? forward : feedback);
        initial = in_precision(initial_states(&states, &x.shape, axis, count - 1), precision);
    }
    fm_array **final = c->wanted > 1 ? new_array() : NULL;
    const fm_array *signal = in_precision(value_array(&x), precision);
    give(MAKE(fm_lfilter, final, forward, feedback, signal, axis, initial));
    const fm_axes order = states_first(x.shape.ndim, axis);
    if (final)
        give(MAKE(fm_transpose, *final, &order));
}

/* The core chooses the length of the transforms, so the one that is asked for is only checked. */
void long_filter(const call *c)
{
    const value b = to_value(c->arguments[0]);
    const value x = to_value(c->arguments[1]);
    require_matrix(&b, "B");
    require_matrix(&x, "X");
    if (c->count > 2)
        to_real(c->arguments[2], "the length of the transforms");
    if (element_count(&b.shape) == 0)
        refuse("size", "B must not be empty");
    const bool has_one_filter = is_vector(&b.shape);
    if (!has_one_filter && !is_vector(&x.shape) && b.shape.dims[1] != x.shape.dims[1])
        refuse("size", "a %s B has not a column for each of a %s X", shape_text(&b.shape),
               shape_text(&x.shape));

    const int axis = has_one_filter && x.shape.dims[0] == 1;
    const fm_array *signal =
        is_vector(&x.shape) ? as_vector(value_array(&x), axis) : value_array(&x);
    const fm_array *taps = has_one_filter ? as_vector(value_array(&b), axis) : value_array(&b);
    const fm_convolution options = {.axes = &(fm_axes){1, {axis}}};
    const fm_array *full = MAKE(fm_convolve, signal, taps, &options, joint_dtype(b.dtype, x.dtype));
    give(part_along(full, axis, 0, 1, fm_array_shape(signal)->dims[axis]));
}
