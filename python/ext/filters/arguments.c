/* Converts the arguments that fusemat.signal has prepared. */
#include "convert.h"
#include "device.h"
#include "filters/filters.h"
#include "fusemat/filters.h"
#include "spectra/spectra.h"

/* As in SciPy, whatever numpy.asarray takes will do: a pandas Series, or a poly1d. */
static const fm_array *to_data(call_scope *call, PyObject *object, fm_device *device)
{
    if (is_operand(object))
        return to_array(call, object, device);
    fm_array **uploaded = call_temporary(call);
    return upload(uploaded, call, object, FM_DTYPE_AUTO, FM_KEEP_ORDER, device) ? *uploaded : NULL;
}

/* Host data stays on the host, where the core reads it without waiting for a GPU. */
static bool to_coefficients(const fm_array **array, call_scope *call, PyObject *object)
{
    fm_device *cpu;
    if (!succeeded(call, fm_device_open(&cpu, "cpu")))
        return false;
    *array = to_data(call, object, cpu);
    return *array != NULL;
}

/* A number is a polynomial too. */
static bool to_polynomial(const fm_array **array, call_scope *call, PyObject *object)
{
    if (!to_coefficients(array, call, object))
        return false;
    if (fm_array_shape(*array)->ndim > 0)
        return true;
    *array = flattened(call, *array);
    return *array != NULL;
}

/* x and zi, which may be NULL. Host data goes to the device of the first Array among the rest. */
static bool to_signal(const fm_array **arrays, call_scope *call, PyObject *x, PyObject *zi,
                      PyObject *const *coefficients, int count)
{
    fm_device *device = shared_device(call, (PyObject *[]){x, zi}, 2);
    device = device ? device : shared_device(call, coefficients, count);
    arrays[0] = to_data(call, x, device);
    arrays[1] = arrays[0] && zi ? to_data(call, zi, device) : NULL;
    return arrays[0] && (arrays[1] || !zi);
}

static PyObject *filtered(call_scope *call, fm_status status, fm_array *const *final)
{
    PyObject *y = array_result(call, status);
    if (!*final)
        return y;
    PyObject *states = call_keep(call, array_wrap(*final));
    return call_keep(call, y) && states ? PyTuple_Pack(2, y, states) : NULL;
}

PyObject *filters_lfilter(call_scope *call, PyObject *const *arg)
{
    const fm_array *b;
    const fm_array *a;
    const fm_array *signal[2];
    fm_array *final = NULL;
    int axis = 0;
    if (!to_polynomial(&b, call, arg[0]) || !to_polynomial(&a, call, arg[1]) ||
        !to_signal(signal, call, arg[2], arg[4], arg, 2) || !to_axis(&axis, call, arg[3]))
        return NULL;
    return filtered(
        call, fm_lfilter(&call->result, arg[4] ? &final : NULL, b, a, signal[0], axis, signal[1]),
        &final);
}

/* One section may be a vector. */
static bool to_sections(const fm_array **sos, call_scope *call, PyObject *object)
{
    if (!to_coefficients(sos, call, object))
        return false;
    const fm_shape *shape = fm_array_shape(*sos);
    if (shape->ndim != 1)
        return true;
    fm_array **row = call_temporary(call);
    if (!succeeded(call, fm_broadcast_to(row, *sos, &(fm_shape){2, {1, shape->dims[0]}})))
        return false;
    *sos = *row;
    return true;
}

PyObject *filters_sosfilt(call_scope *call, PyObject *const *arg)
{
    const fm_array *sos;
    const fm_array *signal[2];
    fm_array *final = NULL;
    int axis = 0;
    if (!to_sections(&sos, call, arg[0]) || !to_signal(signal, call, arg[1], arg[3], arg, 1) ||
        !to_axis(&axis, call, arg[2]))
        return NULL;
    return filtered(
        call, fm_sosfilt(&call->result, arg[3] ? &final : NULL, sos, signal[0], axis, signal[1]),
        &final);
}

PyObject *filters_lfilter_zi(call_scope *call, PyObject *const *arg)
{
    const fm_array *b;
    const fm_array *a;
    fm_device *device = shared_device(call, arg, 2);
    if (!to_polynomial(&b, call, arg[0]) || !to_polynomial(&a, call, arg[1]) ||
        !to_device(&device, call, arg[2]))
        return NULL;
    return array_result(call, fm_lfilter_zi(&call->result, b, a, device));
}

PyObject *filters_sosfilt_zi(call_scope *call, PyObject *const *arg)
{
    const fm_array *sos;
    fm_device *device = shared_device(call, arg, 1);
    if (!to_coefficients(&sos, call, arg[0]) || !to_device(&device, call, arg[1]))
        return NULL;
    return array_result(call, fm_sosfilt_zi(&call->result, sos, device));
}

/* The first arguments of upfirdn and resample_poly. */
typedef struct {
    const fm_array *x, *taps;
    int axis;
    fm_resampling how;
} resampling_arguments;

static bool to_resampling(resampling_arguments *r, call_scope *call, PyObject *const *arg)
{
    PyObject *taps = arg[3];
    PyObject *up;
    PyObject *down;
    PyObject *constant;
    int extension = 0;
    *r = (resampling_arguments){0};
    r->x = to_data(call, arg[0], shared_device(call, (PyObject *[]){arg[0], taps}, 2));
    if (!r->x || !to_axis(&r->axis, call, arg[1]) ||
        !PyArg_Parse(arg[2], "(OOiO)", &up, &down, &extension, &constant) ||
        !to_integer(&r->how.up, call, up) || !to_integer(&r->how.down, call, down) ||
        !to_scalar(&r->how.constant, call, constant, FM_COMPLEX128))
        return false;
    r->how.padtype = (fm_padtype)extension;
    r->taps = taps ? to_data(call, taps, fm_array_device(r->x)) : NULL;
    return r->taps || !taps;
}

PyObject *filters_upfirdn(call_scope *call, PyObject *const *arg)
{
    resampling_arguments r;
    if (!to_resampling(&r, call, arg))
        return NULL;
    return array_result(call, fm_upfirdn(&call->result, r.taps, r.x, r.axis, &r.how));
}

PyObject *filters_resample_poly(call_scope *call, PyObject *const *arg)
{
    resampling_arguments r;
    fm_window_spec window;
    if (!to_resampling(&r, call, arg) || (arg[4] && !to_window_spec(&window, call, arg[4])))
        return NULL;
    return array_result(call, fm_resample_poly(&call->result, r.x, r.axis, &r.how, r.taps,
                                               arg[4] ? &window : NULL));
}

PyObject *filters_firwin(call_scope *call, PyObject *const *arg)
{
    int64_t length = 0;
    fm_bands bands = {0};
    fm_window_spec window;
    bool scale = true;
    fm_dtype dtype = FM_DTYPE_AUTO;
    fm_device *device = NULL;
    const Py_buffer *cutoffs = open_buffer(call, arg[1]);
    if (!cutoffs || !to_integer(&length, call, arg[0]) || !to_flag(&bands.passes_zero, arg[2]) ||
        !to_window_spec(&window, call, arg[3]) || !to_flag(&scale, arg[4]) ||
        !to_dtype(&dtype, call, arg[5]) || !to_device(&device, call, arg[6]))
        return NULL;
    if (strcmp(cutoffs->format, "d") != 0 || cutoffs->ndim != 1 ||
        !PyBuffer_IsContiguous(cutoffs, 'C'))
        return REFUSE_NULL(call, PyExc_ValueError, "cutoff must be a number or a vector");
    bands.cutoff_count = cutoffs->shape[0];
    bands.cutoffs = cutoffs->buf;
    return array_result(call,
                        fm_firwin(&call->result, length, &bands, &window, scale, dtype, device));
}
