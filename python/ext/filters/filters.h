/* The bindings of fusemat/filters.h. They follow the parameters of their rows in interface.def. */
#ifndef EXT_FILTERS_H
#define EXT_FILTERS_H

#include "array/array.h"

PyObject *filters_lfilter(call_scope *call, PyObject *const *arg);
PyObject *filters_sosfilt(call_scope *call, PyObject *const *arg);
PyObject *filters_lfilter_zi(call_scope *call, PyObject *const *arg);
PyObject *filters_sosfilt_zi(call_scope *call, PyObject *const *arg);
PyObject *filters_upfirdn(call_scope *call, PyObject *const *arg);
PyObject *filters_resample_poly(call_scope *call, PyObject *const *arg);
PyObject *filters_firwin(call_scope *call, PyObject *const *arg);

#endif
