/* Converts plain arguments between Python and the core. Where a parameter may be left out, a NULL
 * object leaves the value as the caller set it. */
#ifndef EXT_CONVERT_H
#define EXT_CONVERT_H

#include "call.h"

/* Any integer but no float. One beyond 64 bits is clamped, for a range check to refuse. */
bool to_integer(int64_t *value, const call_scope *call, PyObject *object);
bool to_real(double *value, const call_scope *call, PyObject *object);
bool to_flag(bool *value, PyObject *object);
/* Whatever numpy.dtype() takes, in either byte order. */
bool to_dtype(fm_dtype *dtype, const call_scope *call, PyObject *object);
/* One of `letters`, which are from "CFK". */
bool to_order(fm_order *order, const call_scope *call, PyObject *object, const char *letters);
/* The place of a string in a list that ends with NULL. A NULL object leaves *choice as
 * it is. `parameter` is for the message. */
bool to_choice(int *choice, const call_scope *call, PyObject *object, const char *parameter,
               const char *const *allowed);
/* None, False or True. */
bool to_copy_rule(fm_copy_rule *rule, PyObject *object);

bool require_ndim(const call_scope *call, Py_ssize_t ndim);
/* An integer or a sequence of them. */
bool to_shape(fm_shape *shape, call_scope *call, PyObject *object);
bool to_axes(fm_axes *axes, call_scope *call, PyObject *object);
bool to_axis(int *axis, const call_scope *call, PyObject *object);

PyObject *shape_tuple(const fm_shape *shape);
/* Column-major if x is so and not also row-major. */
fm_order nearest_order(const fm_array *x);

#endif
