/* The module fusemat._c_sparse. */
#include "family.h"

#include "convert.h"
#include "device.h"
#include "sparse/sparse.h"

static bool to_sides(int64_t sides[2], const call_scope *call, PyObject *const *objects)
{
    return to_integer(&sides[0], call, objects[0]) && to_integer(&sides[1], call, objects[1]);
}

/* Host data goes to the matrix's device. */
static const fm_array *to_array_beside(call_scope *call, PyObject *object, const fm_sparse *a)
{
    return a ? to_array(call, object, fm_array_device(fm_sparse_values(a))) : NULL;
}

static PyObject *from_three(call_scope *call, __typeof__(fm_sparse_from_entries) *function,
                            PyObject *const *arg)
{
    int64_t sides[2];
    const fm_array *parts[3];
    fm_sparse *made;
    if (!to_sides(sides, call, arg) || !to_arrays(parts, call, &arg[2], 3))
        return NULL;
    return sparse_result(call, function(&made, sides[0], sides[1], parts[0], parts[1], parts[2]),
                         &made);
}

static PyObject *from_dense(call_scope *call, PyObject *object)
{
    fm_sparse *made;
    const fm_array *x = to_array(call, object, NULL);
    return x ? sparse_result(call, fm_sparse_from_dense(&made, x), &made) : NULL;
}

static PyObject *make_eye(call_scope *call, PyObject *const *arg)
{
    int64_t sides[2];
    int64_t diagonal;
    fm_dtype dtype = FM_FLOAT64;
    fm_device *device = NULL;
    fm_sparse *made;
    if (!to_sides(sides, call, arg) || !to_integer(&diagonal, call, arg[2]) ||
        !to_dtype(&dtype, call, arg[3]) || !to_device(&device, call, arg[4]))
        return NULL;
    return sparse_result(call, fm_sparse_eye(&made, sides[0], sides[1], diagonal, dtype, device),
                         &made);
}

static bool to_diagonals(const fm_array **diagonals, int64_t *offsets, const call_scope *call,
                         PyObject *pairs)
{
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(pairs); i++) {
        PyObject *diagonal;
        PyObject *offset;
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(pairs, i), "O!O", &array_type, &diagonal, &offset) ||
            !to_integer(&offsets[i], call, offset))
            return false;
        diagonals[i] = handle_of(diagonal);
    }
    return true;
}

static PyObject *make_diags(call_scope *call, PyObject *const *arg)
{
    int64_t sides[2];
    fm_dtype dtype = FM_DTYPE_AUTO;
    PyObject *pairs = call_keep(call, PySequence_Tuple(arg[2]));
    if (!pairs || !to_sides(sides, call, arg) || !to_dtype(&dtype, call, arg[3]))
        return NULL;
    const Py_ssize_t count = PyTuple_GET_SIZE(pairs);
    const fm_array **diagonals = (const fm_array **)PyMem_Calloc((size_t)count, sizeof *diagonals);
    int64_t *offsets = PyMem_Calloc((size_t)count, sizeof *offsets);
    PyObject *result = NULL;
    fm_sparse *made;
    if (!diagonals || !offsets)
        PyErr_NoMemory();
    else if (to_diagonals(diagonals, offsets, call, pairs))
        result = sparse_result(
            call, fm_sparse_diags(&made, sides[0], sides[1], diagonals, offsets, count, dtype),
            &made);
    PyMem_Free((void *)diagonals);
    PyMem_Free(offsets);
    return result;
}

static PyObject *shape_of(const call_scope *call, PyObject *capsule)
{
    const fm_sparse *a = to_sparse(call, capsule);
    if (!a)
        return NULL;
    const fm_shape shape = fm_sparse_shape(a);
    return shape_tuple(&shape);
}

static PyObject *test_canonical(const call_scope *call, PyObject *capsule)
{
    const fm_sparse *a = to_sparse(call, capsule);
    return a ? PyBool_FromLong(fm_sparse_is_canonical(a)) : NULL;
}

static fm_status view_values(fm_array **made, const fm_sparse *a)
{
    return fm_slice(made, fm_sparse_values(a), NULL, 0);
}

static PyObject *array_of(call_scope *call, __typeof__(view_values) *function, PyObject *capsule)
{
    const fm_sparse *a = to_sparse(call, capsule);
    return a ? array_result(call, function(&call->result, a)) : NULL;
}

static PyObject *of_one(call_scope *call, __typeof__(fm_sparse_to_csr) *function, PyObject *capsule)
{
    fm_sparse *made;
    const fm_sparse *a = to_sparse(call, capsule);
    return a ? sparse_result(call, function(&made, a), &made) : NULL;
}

static PyObject *of_two(call_scope *call, __typeof__(fm_sparse_add) *function, PyObject *const *arg)
{
    fm_sparse *made;
    const fm_sparse *a = to_sparse(call, arg[0]);
    const fm_sparse *b = a ? to_sparse(call, arg[1]) : NULL;
    return b ? sparse_result(call, function(&made, a, b), &made) : NULL;
}

static PyObject *with_values(call_scope *call, PyObject *const *arg)
{
    fm_sparse *made;
    const fm_sparse *a = to_sparse(call, arg[0]);
    const fm_array *values = to_array_beside(call, arg[1], a);
    return values ? sparse_result(call, fm_sparse_with_values(&made, a, values), &made) : NULL;
}

static PyObject *to_blocks(call_scope *call, PyObject *const *arg)
{
    fm_sparse *made;
    int64_t sides[2];
    const fm_sparse *a = to_sparse(call, arg[0]);
    if (!a || !to_sides(sides, call, &arg[1]))
        return NULL;
    return sparse_result(call, fm_sparse_to_bsr(&made, a, sides[0], sides[1]), &made);
}

static PyObject *make_kron(call_scope *call, PyObject *const *arg)
{
    fm_sparse *made;
    bool is_bsr = false;
    const fm_sparse *a = to_sparse(call, arg[0]);
    const fm_sparse *b = a ? to_sparse(call, arg[1]) : NULL;
    if (!b || !to_flag(&is_bsr, arg[2]))
        return NULL;
    const fm_sparse_format chosen = is_bsr ? FM_SPARSE_BSR : FM_SPARSE_CSR;
    return sparse_result(call, fm_sparse_kron(&made, a, b, arg[2] ? chosen : FM_SPARSE_AUTO),
                         &made);
}

static PyObject *multiply(call_scope *call, PyObject *capsule, PyObject *object, bool is_on_left)
{
    const fm_sparse *a = to_sparse(call, capsule);
    const fm_array *x = to_array_beside(call, object, a);
    if (!x)
        return NULL;
    return array_result(call, is_on_left ? fm_sparse_rmatmul(&call->result, x, a)
                                         : fm_sparse_matmul(&call->result, a, x));
}

#define INTERFACE "sparse/interface.def"
#define RAISE_STATUS raise_array_status
#include "expand_interface.h"

const family sparse_family = {"fusemat._c_sparse", "fusemat._c_sparse", interface_functions,
                              interface_methods, NULL};
