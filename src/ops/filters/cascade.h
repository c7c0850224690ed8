/* Recursive filters on the host, and the queuing of FM_DO_RECURRENCE. */
#ifndef FM_OPS_FILTERS_CASCADE_H
#define FM_OPS_FILTERS_CASCADE_H

#include "ops/filters/lines.h"
#include "ops/filters/tables.h"

/* Stages in series, with coefficients as backend/filters.h has them. It describes its own table. */
typedef struct {
    int64_t stages, order, planes;
    int64_t levels;   /* the powers that are wanted */
    double most_gain; /* with a larger power, carried states would be less accurate than a loop's */
    double coefficients[];
} fm_cascade;

typedef enum { FM_FORWARD, FM_FEEDBACK } fm_side_of_stage; /* b and a */

/* The place among the coefficients of the real part of b[k] or a[k]. */
static inline int64_t fm_cascade_place(const fm_cascade *c, int64_t stage, fm_side_of_stage side,
                                       int64_t k)
{
    return ((stage * 2 + side) * (c->order + 1) + k) * c->planes;
}

/* Its coefficients are zeros, and its most gain is that which transitions.c explains. The caller
 * frees it with free(). */
fm_status fm_cascade_new(fm_cascade **made, int64_t stages, int64_t order, int64_t planes);

/* transitions.c: the coefficients of a cascade and its powers; no powers if any exceeds its most
 * gain. Its finding is the number of lasting levels. */
fm_table_maker fm_make_cascade_table;

/* Filters lines that are not empty, in `dtype`. The states are (outer, states, inner), and either
 * may be NULL; `final` is a target. */
fm_status fm_run_cascade(fm_array **made, fm_array *final, const char *name, fm_cascade *cascade,
                         const fm_array *lines, const fm_array *initial, fm_dtype dtype);

#endif
