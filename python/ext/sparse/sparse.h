/* Sparse matrices as bindings see them. A capsule owns an fm_sparse, and a matrix of fusemat.sparse
 * keeps one as its `_handle`, which fusemat.sparse._matrices.wrap() makes a matrix of. */
#ifndef EXT_SPARSE_H
#define EXT_SPARSE_H

#include "call.h"
#include "fusemat/sparse.h"

/* The matrix of a capsule, which lasts as long as that does. Pass a matrix's `_handle`. */
const fm_sparse *to_sparse(const call_scope *call, PyObject *capsule);
/* A capsule for *made, after the call that made it. */
PyObject *sparse_result(const call_scope *call, fm_status status, fm_sparse *const *made);

#endif
