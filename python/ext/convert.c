#include "convert.h"

#include "imports.h"

bool to_integer(int64_t *value, const call_scope *call, PyObject *object)
{
    if (!object)
        return true;
    if (!PyIndex_Check(object))
        return REFUSE(call, PyExc_TypeError, "expected an integer, not %s", type_name(object));
    *value = PyNumber_AsSsize_t(object, NULL);
    return *value != -1 || !PyErr_Occurred();
}

bool to_real(double *value, const call_scope *call, PyObject *object)
{
    if (!object)
        return true;
    if (!PyNumber_Check(object) || PyComplex_Check(object))
        return REFUSE(call, PyExc_TypeError, "expected a real number, not %s", type_name(object));
    *value = PyFloat_AsDouble(object);
    return *value != -1 || !PyErr_Occurred();
}

bool to_flag(bool *value, PyObject *object)
{
    const int truth = object ? PyObject_IsTrue(object) : *value;
    *value = truth > 0;
    return truth >= 0;
}

/* False for a spelling that is not in the table, even one that cannot be hashed; never raises. */
static bool look_up_dtype(fm_dtype *dtype, PyObject *spelling)
{
    PyObject *number = PyDict_GetItemWithError(imported.dtype_numbers, spelling);
    if (number)
        *dtype = (fm_dtype)PyLong_AsLong(number);
    else
        PyErr_Clear();
    return number != NULL;
}

bool to_dtype(fm_dtype *dtype, const call_scope *call, PyObject *object)
{
    if (!object || look_up_dtype(dtype, object))
        return true;
    PyObject *named = PyObject_CallOneArg(imported.dtype, object);
    PyObject *native = named ? PyObject_CallMethod(named, "newbyteorder", "s", "=") : NULL;
    const bool found =
        native && (look_up_dtype(dtype, native) ||
                   REFUSE(call, PyExc_TypeError, "dtype %S is not supported", named));
    Py_XDECREF(native);
    Py_XDECREF(named);
    return found;
}

fm_order nearest_order(const fm_array *x)
{
    const bool by_column =
        fm_is_contiguous(x, FM_COLUMN_MAJOR) && !fm_is_contiguous(x, FM_ROW_MAJOR);
    return by_column ? FM_COLUMN_MAJOR : FM_ROW_MAJOR;
}

bool to_order(fm_order *order, const call_scope *call, PyObject *object, const char *letters)
{
    if (!object || object == Py_None)
        return true;
    const bool is_letter = PyUnicode_Check(object) && PyUnicode_GetLength(object) == 1;
    const Py_UCS4 letter = is_letter ? PyUnicode_ReadChar(object, 0) : 0;
    if (letter < 'A' || letter > 'Z' || !strchr(letters, (int)letter))
        return REFUSE(call, PyExc_ValueError, "order must be one of the letters %s, not %R",
                      letters, object);
    if (letter == 'C' || letter == 'F')
        *order = letter == 'C' ? FM_ROW_MAJOR : FM_COLUMN_MAJOR;
    else
        *order = FM_KEEP_ORDER;
    return true;
}

bool to_copy_rule(fm_copy_rule *rule, PyObject *object)
{
    bool always = false;
    if (!to_flag(&always, object))
        return false;
    if (object)
        *rule = always ? FM_COPY_ALWAYS : FM_COPY_NEVER;
    return true;
}

bool require_ndim(const call_scope *call, Py_ssize_t ndim)
{
    return ndim <= FM_MAX_DIMS ||
           REFUSE(call, PyExc_ValueError, "an array has at most %d dimensions, not %zd",
                  FM_MAX_DIMS, ndim);
}

/* A 0-d array claims to be a sequence, but has no length. */
static bool is_lone_number(PyObject *object)
{
    if (!PySequence_Check(object))
        return true;
    if (!PyIndex_Check(object) || PySequence_Size(object) >= 0)
        return false;
    PyErr_Clear();
    return true;
}

bool to_shape(fm_shape *shape, call_scope *call, PyObject *object)
{
    if (is_lone_number(object)) {
        shape->ndim = 1;
        return to_integer(&shape->dims[0], call, object);
    }
    PyObject *items = call_keep(call, PySequence_Tuple(object));
    if (!items || !require_ndim(call, PyTuple_GET_SIZE(items)))
        return false;
    shape->ndim = (int)PyTuple_GET_SIZE(items);
    for (int i = 0; i < shape->ndim; i++) {
        if (!to_integer(&shape->dims[i], call, PyTuple_GET_ITEM(items, i)))
            return false;
    }
    return true;
}

static int clamped_axis(int64_t axis)
{
    return (int)Py_MAX(-INT_MAX, Py_MIN(axis, INT_MAX));
}

bool to_axes(fm_axes *axes, call_scope *call, PyObject *object)
{
    fm_shape numbers = {0};
    if (!to_shape(&numbers, call, object))
        return false;
    axes->count = numbers.ndim;
    for (int i = 0; i < axes->count; i++)
        axes->axis[i] = clamped_axis(numbers.dims[i]);
    return true;
}

bool to_axis(int *axis, const call_scope *call, PyObject *object)
{
    int64_t number = *axis;
    if (!to_integer(&number, call, object))
        return false;
    *axis = clamped_axis(number);
    return true;
}

PyObject *shape_tuple(const fm_shape *shape)
{
    PyObject *tuple = PyTuple_New(shape->ndim);
    for (int i = 0; tuple && i < shape->ndim; i++) {
        PyObject *length = PyLong_FromLongLong(shape->dims[i]);
        if (length)
            PyTuple_SET_ITEM(tuple, i, length);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

bool to_choice(int *choice, const call_scope *call, PyObject *object, const char *parameter,
               const char *const *allowed)
{
    if (!object)
        return true;
    char list[80] = "";
    for (int i = 0; allowed[i]; i++) {
        if (PyUnicode_Check(object) && PyUnicode_CompareWithASCIIString(object, allowed[i]) == 0) {
            *choice = i;
            return true;
        }
        const size_t used = strlen(list);
        const char *separator = i == 0 ? "" : allowed[i + 1] ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s'%s'", separator, allowed[i]);
    }
    return REFUSE(call, PyUnicode_Check(object) ? PyExc_ValueError : PyExc_TypeError,
                  "%s must be %s, not %R", parameter, list, object);
}
