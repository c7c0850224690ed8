/* Converts the arguments that fusemat.signal has prepared. */
#include "convert.h"
#include "device.h"
#include "spectra/spectra.h"

bool to_window_spec(fm_window_spec *window, call_scope *call, PyObject *object)
{
    int kind;
    int is_periodic;
    PyObject *parameters;
    if (!PyArg_Parse(object, "(ipO)", &kind, &is_periodic, &parameters))
        return false;
    const Py_buffer *buffer = open_buffer(call, parameters);
    if (!buffer)
        return false;
    if (strcmp(buffer->format, "d") != 0 || buffer->ndim != 1 || buffer->shape[0] > INT_MAX ||
        !PyBuffer_IsContiguous(buffer, 'C'))
        return REFUSE(call, PyExc_TypeError, "a window's parameters must be a vector of float64");
    *window =
        (fm_window_spec){(fm_window_kind)kind, is_periodic, (int)buffer->shape[0], buffer->buf};
    return true;
}

PyObject *spectra_window(call_scope *call, PyObject *const *arg)
{
    fm_window_spec window;
    int64_t length = 0;
    fm_dtype dtype = FM_DTYPE_AUTO;
    fm_device *device = NULL;
    if (!to_window_spec(&window, call, arg[0]) || !to_integer(&length, call, arg[1]) ||
        !to_dtype(&dtype, call, arg[2]) || !to_device(&device, call, arg[3]))
        return NULL;
    return array_result(call, fm_get_window(&call->result, &window, length, dtype, device));
}

PyObject *spectra_hilbert(call_scope *call, PyObject *const *arg)
{
    int64_t length = 1;
    int axis = -1;
    if (!to_integer(&length, call, arg[1]) || !to_axis(&axis, call, arg[2]))
        return NULL;
    if (length < 1)
        return REFUSE_NULL(call, PyExc_ValueError, "N must be positive, not %S", arg[1]);
    const fm_array *x = to_array(call, arg[0], NULL);
    return x ? array_result(call, fm_hilbert(&call->result, x, arg[1] ? length : -1, axis)) : NULL;
}

/* The first three arguments of a function of segments. */
typedef struct {
    const fm_array *x;
    fm_segmenting segments;
    int option; /* an enumeration's value, or an axis */
} segment_arguments;

static bool to_segment_arguments(segment_arguments *a, call_scope *call, PyObject *const *arg)
{
    fm_segmenting *s = &a->segments;
    PyObject *window;
    PyObject *overlap;
    PyObject *points;
    int detrend;
    int scaling;
    int is_two_sided;
    if (!PyArg_Parse(arg[1], "(OiOOdiip)", &window, &s->axis, &overlap, &points, &s->sample_rate,
                     &detrend, &scaling, &is_two_sided) ||
        !to_integer(&s->overlap, call, overlap) || !to_integer(&s->points, call, points) ||
        !to_axis(&a->option, call, arg[2]))
        return false;
    s->detrend = (fm_detrend)detrend;
    s->scaling = (fm_spectrum_scaling)scaling;
    s->is_two_sided = is_two_sided;
    a->x = to_array(call, arg[0], NULL);
    s->window = a->x ? to_array(call, window, fm_array_device(a->x)) : NULL;
    return s->window != NULL;
}

PyObject *spectra_stft(call_scope *call, PyObject *const *arg)
{
    segment_arguments a;
    bool completes_last = false;
    if (!to_segment_arguments(&a, call, arg) || !to_flag(&completes_last, arg[3]))
        return NULL;
    return array_result(
        call, fm_stft(&call->result, a.x, &a.segments, (fm_extension)a.option, completes_last));
}

PyObject *spectra_istft(call_scope *call, PyObject *const *arg)
{
    segment_arguments a;
    bool was_extended = false;
    if (!to_segment_arguments(&a, call, arg) || !to_flag(&was_extended, arg[3]))
        return NULL;
    return array_result(call, fm_istft(&call->result, a.x, &a.segments, a.option, was_extended));
}

PyObject *spectra_spectrogram(call_scope *call, PyObject *const *arg)
{
    segment_arguments a;
    if (!to_segment_arguments(&a, call, arg))
        return NULL;
    return array_result(
        call, fm_spectrogram(&call->result, a.x, &a.segments, (fm_spectrogram_mode)a.option));
}

PyObject *spectra_welch(call_scope *call, PyObject *const *arg)
{
    segment_arguments a;
    if (!to_segment_arguments(&a, call, arg))
        return NULL;
    const fm_array *y = arg[3] ? to_array(call, arg[3], fm_array_device(a.x)) : NULL;
    if (arg[3] && !y)
        return NULL;
    return array_result(call,
                        fm_welch(&call->result, a.x, y, &a.segments, (fm_segment_average)a.option));
}

static bool to_cfar_axes(fm_cfar *detector, const call_scope *call, PyObject *rows)
{
    if (!PyTuple_Check(rows))
        return REFUSE(call, PyExc_TypeError, "the axes must be a tuple, not %s", type_name(rows));
    if (!require_ndim(call, PyTuple_GET_SIZE(rows)))
        return false;
    detector->count = (int)PyTuple_GET_SIZE(rows);
    for (int i = 0; i < detector->count; i++) {
        fm_cfar_axis *along = &detector->along[i];
        int edges;
        PyObject *guard;
        PyObject *training;
        if (!PyArg_Parse(PyTuple_GET_ITEM(rows, i), "(iiOO)", &along->axis, &edges, &guard,
                         &training) ||
            !to_integer(&along->guard, call, guard) ||
            !to_integer(&along->training, call, training))
            return false;
        along->edges = (fm_cfar_edges)edges;
    }
    return true;
}

PyObject *spectra_ca_cfar(call_scope *call, PyObject *const *arg)
{
    fm_cfar detector = {0};
    if (!to_cfar_axes(&detector, call, arg[1]) || !to_real(&detector.factor, call, arg[2]) ||
        !to_real(&detector.false_alarms, call, arg[3]))
        return NULL;
    const fm_array *power = to_array(call, arg[0], NULL);
    fm_array *made[2];
    if (!power || !succeeded(call, fm_ca_cfar(&made[0], &made[1], power, &detector)))
        return NULL;
    PyObject *thresholds = call_keep(call, array_wrap(made[0]));
    PyObject *detections = call_keep(call, array_wrap(made[1]));
    return thresholds && detections ? PyTuple_Pack(2, thresholds, detections) : NULL;
}
