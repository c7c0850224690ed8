#include "sparse/sparse.h"

static const char CAPSULE[] = "fusemat.sparse";

static void release(PyObject *capsule)
{
    fm_sparse_release(PyCapsule_GetPointer(capsule, CAPSULE));
}

const fm_sparse *to_sparse(const call_scope *call, PyObject *capsule)
{
    if (!PyCapsule_IsValid(capsule, CAPSULE))
        return REFUSE_NULL(call, PyExc_TypeError, "expected a sparse matrix, not %s",
                           type_name(capsule));
    return PyCapsule_GetPointer(capsule, CAPSULE);
}

PyObject *sparse_result(const call_scope *call, fm_status status, fm_sparse *const *made)
{
    if (!succeeded(call, status))
        return NULL;
    PyObject *capsule = PyCapsule_New(*made, CAPSULE, release);
    if (!capsule)
        fm_sparse_release(*made);
    return capsule;
}
