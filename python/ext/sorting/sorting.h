/* These implement the rows of interface.def, whose parameters they follow. */
#ifndef EXT_SORTING_H
#define EXT_SORTING_H

#include "array/array.h"
#include "fusemat/sorting.h"

typedef enum { SORTED_COPY, SORTED_IN_PLACE, SORTING_INDICES } sort_result;

/* sorts.c: `options` are the arguments that follow the array. */
PyObject *array_sort(call_scope *call, sort_result result, PyObject *object,
                     PyObject *const *options);
PyObject *array_partition(call_scope *call, sort_result result, PyObject *object,
                          PyObject *const *options);

/* searches.c */
PyObject *array_searchsorted(call_scope *call, PyObject *sorted, PyObject *values, PyObject *side,
                             PyObject *sorter);
PyObject *array_digitize(call_scope *call, PyObject *const *arg);
PyObject *array_isin(call_scope *call, PyObject *const *arg);
PyObject *array_unique(call_scope *call, PyObject *const *arg);
PyObject *array_bincount(call_scope *call, PyObject *const *arg);
PyObject *array_count_in_bins(call_scope *call, PyObject *const *arg);

#endif
