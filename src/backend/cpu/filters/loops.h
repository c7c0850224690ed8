/* The vector loops of backend/filters.h, which filter_loops/ builds for each instruction set.
 *
 * They work on tiles. A tile has a row for each step along the lines, and in it a lane for each of
 * several pieces of lines, so that vectors run across pieces however few the lines are. */
#ifndef FM_CPU_FILTERS_LOOPS_H
#define FM_CPU_FILTERS_LOOPS_H

#include "backend/cpu/loops.h"
#include "backend/filters.h"

/* A row has this many vectors, which is enough to hide the latency of a stage. */
enum { FM_CPU_ROW_VECTORS = 4, FM_CPU_MOST_LANES = 64 };

/* Filters `steps` rows in place: their first `lanes` lanes at least. `states` has a row for each.
 */
typedef void fm_cpu_recurrence_loop(void *tile, int64_t steps, int lanes, void *states,
                                    const void *coefficients, const fm_recurrence_settings *is);

/* One output's part in a tile of x: `count` rows from `row` on, with taps that go down from `tap`.
 */
typedef struct {
    int64_t output, row, count, tap;
} fm_cpu_tap_run;

/* Adds each run's sum to the output's row of `sums`. The taps of a run are `up` apart. */
typedef void fm_cpu_polyphase_loop(void *sums, const void *tile, const void *taps, int64_t up,
                                   const fm_cpu_tap_run *runs, int64_t count);

/* By precision, single first, and then by planes less one. */
typedef struct {
    fm_cpu_recurrence_loop *filter[2][2];
} fm_cpu_recurrence_loops;
typedef struct {
    fm_cpu_polyphase_loop *add[2][2];
} fm_cpu_polyphase_loops;

FM_CPU_DECLARE_IN_SETS(fm_cpu_recurrence_loops, fm_cpu_recurrence);
FM_CPU_DECLARE_IN_SETS(fm_cpu_polyphase_loops, fm_cpu_polyphase);

static inline int64_t fm_cpu_row_bytes(void)
{
    return (int64_t)FM_CPU_ROW_VECTORS * fm_cpu_loops->vector_bytes;
}

#endif
