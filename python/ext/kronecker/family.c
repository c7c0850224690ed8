/* The module fusemat._c_kronecker. An operator's handle is a capsule. */
#include "family.h"

#include "convert.h"
#include "device.h"
#include "fusemat/kronecker.h"
#include "imports.h"
#include "sparse/sparse.h"

static const char CAPSULE[] = "fusemat.Kronecker";

static fm_kronecker *operator_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, CAPSULE);
}

static void release(PyObject *capsule)
{
    fm_kronecker_release(operator_of(capsule));
}

/* Takes over the handle, even if it fails. */
static PyObject *wrap(fm_kronecker *k)
{
    PyObject *capsule = PyCapsule_New(k, CAPSULE, release);
    if (!capsule)
        fm_kronecker_release(k);
    return capsule;
}

static PyObject *new_operator(call_scope *call, PyObject *is_sum, PyObject *objects)
{
    fm_kronecker_factor factors[FM_MAX_KRONECKER_FACTORS];
    const Py_ssize_t count = PyTuple_Size(objects);
    if (count < 0)
        return NULL;
    for (Py_ssize_t i = 0; i < count && i < FM_MAX_KRONECKER_FACTORS; i++) {
        PyObject *object = PyTuple_GET_ITEM(objects, i);
        factors[i] = is_array(object) ? (fm_kronecker_factor){handle_of(object), NULL}
                                      : (fm_kronecker_factor){NULL, to_sparse(call, object)};
        if (!factors[i].dense && !factors[i].sparse)
            return NULL;
    }
    fm_kronecker *k;
    const fm_kronecker_kind kind = is_sum == Py_True ? FM_KRONECKER_SUM : FM_KRONECKER_PRODUCT;
    const fm_status status = fm_kronecker_new(&k, kind, factors, (int)Py_MIN(count, INT_MAX));
    return succeeded(call, status) ? wrap(k) : NULL;
}

static PyObject *describe(PyObject *capsule)
{
    const fm_kronecker *k = operator_of(capsule);
    return k ? Py_BuildValue("NONi", shape_tuple(fm_kronecker_shape(k)),
                             imported.dtypes[fm_kronecker_dtype(k)],
                             device_wrap(fm_kronecker_device(k)), fm_kronecker_factor_count(k))
             : NULL;
}

static PyObject *copy_factor(call_scope *call, PyObject *capsule, PyObject *object)
{
    const fm_kronecker *k = operator_of(capsule);
    int number = 0;
    fm_array *dense;
    fm_sparse *sparse;
    if (!k || !to_axis(&number, call, object) ||
        !succeeded(call, fm_kronecker_copy_factor(&dense, &sparse, k, number)))
        return NULL;
    return dense ? array_wrap(dense) : sparse_result(call, FM_OK, &sparse);
}

static PyObject *transpose(call_scope *call, PyObject *capsule)
{
    const fm_kronecker *k = operator_of(capsule);
    fm_kronecker *made;
    return k && succeeded(call, fm_kronecker_transpose(&made, k)) ? wrap(made) : NULL;
}

typedef __typeof__(fm_kronecker_matmul) array_function;

static PyObject *with_array(call_scope *call, array_function *function, PyObject *const *arg)
{
    const fm_kronecker *k = operator_of(arg[0]);
    const fm_array *x = k ? to_array(call, arg[1], fm_kronecker_device(k)) : NULL;
    return x ? array_result(call, function(&call->result, k, x)) : NULL;
}

static fm_status multiply_from_right(fm_array **made, const fm_kronecker *k, const fm_array *x)
{
    return fm_kronecker_rmatmul(made, x, k);
}

static PyObject *multiply(call_scope *call, array_function *function, PyObject *const *arg)
{
    call->name = "matmul";
    return is_operand(arg[1]) ? with_array(call, function, arg) : Py_NewRef(Py_NotImplemented);
}

static PyObject *total(call_scope *call, PyObject *capsule, PyObject *axis)
{
    const fm_kronecker *k = operator_of(capsule);
    fm_axes axes;
    if (!k || (axis && !to_axes(&axes, call, axis)))
        return NULL;
    return array_result(call, fm_kronecker_total(&call->result, k, axis ? &axes : NULL));
}

static PyObject *along_diagonal(call_scope *call, __typeof__(fm_kronecker_trace) *function,
                                PyObject *const *arg)
{
    const fm_kronecker *k = operator_of(arg[0]);
    int64_t offset = 0;
    if (!k || !to_integer(&offset, call, arg[1]))
        return NULL;
    return array_result(call, function(&call->result, k, offset));
}

static PyObject *to_dense(call_scope *call, PyObject *capsule)
{
    const fm_kronecker *k = operator_of(capsule);
    return k ? array_result(call, fm_kronecker_to_dense(&call->result, k)) : NULL;
}

static PyObject *slogdet(call_scope *call, PyObject *capsule)
{
    const fm_kronecker *k = operator_of(capsule);
    fm_array *sign;
    fm_array *log_magnitude;
    if (!k || !succeeded(call, fm_kronecker_slogdet(&sign, &log_magnitude, k)))
        return NULL;
    return Py_BuildValue("NN", array_wrap(sign), array_wrap(log_magnitude));
}

static PyObject *eigh(call_scope *call, PyObject *capsule, PyObject *has_vectors)
{
    const fm_kronecker *k = operator_of(capsule);
    fm_array *values;
    fm_kronecker *vectors = NULL;
    fm_kronecker **place = has_vectors == Py_True ? &vectors : NULL;
    if (!k || !succeeded(call, fm_kronecker_eigh(&values, place, k)))
        return NULL;
    return Py_BuildValue("NN", array_wrap(values), vectors ? wrap(vectors) : Py_NewRef(Py_None));
}

#define INTERFACE "kronecker/interface.def"
#define RAISE_STATUS raise_array_status
#include "expand_interface.h"

const family kronecker_family = {"fusemat._c_kronecker", "fusemat._c_kronecker",
                                 interface_functions, interface_methods, NULL};
