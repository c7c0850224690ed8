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
