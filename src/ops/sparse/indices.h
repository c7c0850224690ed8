/* Checks of the indices that a user gives. Each is copied first, and only that copy is checked and
 * used, whatever another thread writes to the user's array meanwhile. */
#ifndef FM_OPS_SPARSE_INDICES_H
#define FM_OPS_SPARSE_INDICES_H

#include "ops/call.h"

/* Checks that x is a vector of integers on the call's device. `role` names it in the message. */
fm_status fm_call_accept_indices(fm_call *call, const fm_array *x, const char *role);
/* The first `count` of them, in a signed dtype that holds them and `extent`. */
fm_status fm_copy_indices(fm_array **made, const fm_array *x, int64_t count, int64_t extent);
/* Waits, and refuses any that is negative or not below `extent`. */
fm_status fm_check_index_range(const char *name, const fm_array *x, int64_t extent,
                               const char *role);

#endif
