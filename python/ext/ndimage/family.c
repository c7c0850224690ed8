/* The module fusemat._c_ndimage. Its bindings follow the parameters of their rows. */
#include "family.h"

#include "convert.h"
#include "fusemat/ndimage.h"

/* The parameters that every filter starts with, and then its own. */
enum { X, WINDOW, CONSTANT, DTYPE, OUT, TABLE, RANK };

typedef struct {
    const fm_array *x;
    fm_neighbourhood window;
    fm_dtype dtype;
} filter_arguments;

static bool to_window(fm_neighbourhood *window, const call_scope *call, PyObject *object)
{
    if (!PyTuple_Check(object))
        return REFUSE(call, PyExc_TypeError, "a window must be a tuple, not %s", type_name(object));
    if (!require_ndim(call, PyTuple_GET_SIZE(object)))
        return false;
    window->count = (int)PyTuple_GET_SIZE(object);
    for (int i = 0; i < window->count; i++) {
        int axis;
        int mode;
        long long size;
        long long origin;
        if (!PyArg_Parse(PyTuple_GET_ITEM(object, i), "(iiLL)", &axis, &mode, &size, &origin))
            return false;
        window->along[i] = (fm_filter_axis){axis, (fm_pad_mode)mode, size, origin};
    }
    return true;
}

static bool to_filter_arguments(filter_arguments *a, call_scope *call, PyObject *const *arg)
{
    *a = (filter_arguments){.dtype = FM_DTYPE_AUTO};
    return set_out(call, arg[OUT] == Py_None ? NULL : arg[OUT]) &&
           to_arrays(&a->x, call, &arg[X], 1) && to_window(&a->window, call, arg[WINDOW]) &&
           to_scalar(&a->window.constant, call, arg[CONSTANT], FM_COMPLEX128) &&
           (arg[DTYPE] == Py_None || to_dtype(&a->dtype, call, arg[DTYPE]));
}

/* A dense buffer of this format with `count` items, or any number if that is negative. */
static const Py_buffer *open_table(call_scope *call, PyObject *object, const char *format,
                                   double count)
{
    const Py_buffer *buffer = open_buffer(call, object);
    if (!buffer)
        return NULL;
    const Py_ssize_t items = buffer->len / buffer->itemsize;
    if (strcmp(buffer->format, format) != 0 || !PyBuffer_IsContiguous(buffer, 'C') ||
        (count >= 0 && (double)items != count))
        return REFUSE_NULL(call, PyExc_TypeError, "the buffer does not suit the window");
    return buffer;
}

static PyObject *ndimage_separable(call_scope *call, PyObject *const *arg)
{
    filter_arguments a;
    if (!to_filter_arguments(&a, call, arg))
        return NULL;
    if (arg[TABLE] == Py_None)
        return array_result(call, fm_uniform_filter(&call->result, a.x, &a.window, a.dtype));
    double count = 0;
    for (int i = 0; i < a.window.count; i++)
        count += (double)a.window.along[i].size;
    const Py_buffer *weights = open_table(call, arg[TABLE], "d", count);
    if (!weights)
        return NULL;
    return array_result(call,
                        fm_separable_filter(&call->result, a.x, &a.window, weights->buf, a.dtype));
}

static PyObject *ndimage_rank(call_scope *call, PyObject *const *arg)
{
    filter_arguments a;
    int64_t rank = 0;
    if (!to_filter_arguments(&a, call, arg) || !to_integer(&rank, call, arg[RANK]))
        return NULL;
    double count = 1;
    for (int i = 0; i < a.window.count; i++)
        count *= (double)a.window.along[i].size;
    const Py_buffer *marks =
        arg[TABLE] == Py_None ? NULL : open_table(call, arg[TABLE], "?", count);
    if (!marks && arg[TABLE] != Py_None)
        return NULL;
    return array_result(call, fm_rank_filter(&call->result, a.x, &a.window,
                                             marks ? marks->buf : NULL, rank, a.dtype));
}

static PyObject *ndimage_gaussian_weights(call_scope *call, PyObject *const *arg)
{
    double sigma = 0;
    int order;
    const Py_buffer *weights = open_table(call, arg[0], "d", -1);
    if (!weights || !to_real(&sigma, call, arg[1]) || !PyArg_Parse(arg[2], "i", &order))
        return NULL;
    if (weights->readonly)
        return REFUSE_NULL(call, PyExc_TypeError, "the buffer is read-only");
    return none_result(
        call, fm_gaussian_weights(weights->buf, weights->len / weights->itemsize, sigma, order));
}

#define INTERFACE "ndimage/interface.def"
#define RAISE_STATUS raise_array_status
#include "expand_interface.h"

const family ndimage_family = {"fusemat._c_ndimage", "fusemat.ndimage", interface_functions,
                               interface_methods, NULL};
