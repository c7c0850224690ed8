/* The module fusemat._c_random.
 *
 * The interpreter lock guards a stream: the core advances it before it can drop that lock. */
#include "family.h"

#include "convert.h"
#include "device.h"
#include "fusemat/random.h"

static fm_random_stream *to_stream(call_scope *call, PyObject *state)
{
    const Py_buffer *buffer = open_buffer(call, state);
    if (buffer && (buffer->readonly || buffer->len != sizeof(fm_random_stream) ||
                   !PyBuffer_IsContiguous(buffer, 'C')))
        return REFUSE_NULL(call, PyExc_ValueError, "a stream is a writable seed and position");
    return buffer ? buffer->buf : NULL;
}

static PyObject *fill(call_scope *call, __typeof__(fm_fill_uniform) *function, PyObject *target,
                      PyObject *state)
{
    fm_random_stream *stream = set_out(call, target) ? to_stream(call, state) : NULL;
    return stream ? array_result(call, function(call->result, stream, FM_ROW_MAJOR)) : NULL;
}

/* The arguments are a target, a stream and two parameters. */
static fm_random_stream *to_draw(fm_operand *parameters, call_scope *call,
                                 PyObject *const *arguments)
{
    if (!set_out(call, arguments[0]) ||
        !to_operand(&parameters[0], call, arguments[2], peer_of(call->result)) ||
        !to_operand(&parameters[1], call, arguments[3], peer_of(call->result)))
        return NULL;
    return to_stream(call, arguments[1]);
}

static PyObject *draw_reals(call_scope *call, __typeof__(fm_draw_normal) *function,
                            PyObject *const *arguments)
{
    fm_operand p[2];
    fm_random_stream *stream = to_draw(p, call, arguments);
    return stream ? array_result(call, function(call->result, stream, p[0], p[1])) : NULL;
}

static PyObject *draw_integers(call_scope *call, PyObject *const *arguments, PyObject *endpoint)
{
    fm_operand p[2];
    bool includes = false;
    fm_random_stream *stream = to_flag(&includes, endpoint) ? to_draw(p, call, arguments) : NULL;
    return stream ? array_result(call, fm_draw_integers(call->result, stream, p[0], p[1], includes))
                  : NULL;
}

static PyObject *choose(call_scope *call, PyObject *state, PyObject *source, PyObject *count,
                        PyObject *replace, PyObject *p, PyObject *axis, PyObject *out)
{
    int64_t population = 0, length = 0;
    int number = 0;
    bool repeats = false;
    fm_random_stream *stream = to_stream(call, state);
    if (!stream || !to_integer(&length, call, count) || !to_flag(&repeats, replace) ||
        !to_axis(&number, call, axis) || !set_out(call, out))
        return NULL;
    fm_device *device = shared_device(call, (PyObject *[]){source, p}, 2);
    if (!to_device(&device, call, NULL))
        return NULL;
    const fm_array *chances = p ? to_array(call, p, device) : NULL;
    if (p && !chances)
        return NULL;
    if (is_array(source))
        return array_result(call, fm_draw_elements(&call->result, stream, handle_of(source), number,
                                                   length, chances, repeats));
    if (out)
        return REFUSE_NULL(call, PyExc_TypeError, "only a choice from an Array takes out");
    if (!to_integer(&population, call, source))
        return NULL;
    return array_result(
        call, fm_draw_indices(&call->result, stream, population, length, chances, repeats, device));
}

#define INTERFACE "random/interface.def"
#define RAISE_STATUS raise_array_status
#include "expand_interface.h"

const family random_family = {"fusemat._c_random", "fusemat.random", interface_functions,
                              interface_methods, NULL};
