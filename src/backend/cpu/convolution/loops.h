/* The inner loops of direct correlation, which filter_loops/convolution.h defines. */
#ifndef FM_CPU_CONVOLUTION_LOOPS_H
#define FM_CPU_CONVOLUTION_LOOPS_H

#include "backend/cpu/loops.h"

/* A loop makes whole strips of results, of at most this many bytes. */
enum { FM_CPU_CORRELATION_STRIP_BYTES = 512 };

typedef enum {
    FM_CPU_SET_SUMS,
    FM_CPU_ADD_SUMS,
    FM_CPU_ADD_TURNED_SUMS, /* as complex numbers, times i: the taps are imaginary parts */
} fm_cpu_sum_use;

/* Everything counts real numbers, of which a complex one is two. */
typedef struct {
    const void *taps;
    int64_t rows, columns, row_stride, column_stride; /* of the taps */
    int64_t pitch, step;                              /* of x: between rows, and between elements */
    fm_cpu_sum_use use;
} fm_cpu_correlation;

/* One row of `count` results, from rows of x that have all that its strips need. */
typedef void fm_cpu_correlation_loop(void *sums, const void *x, int64_t count,
                                     const fm_cpu_correlation *filter);

typedef struct {
    fm_cpu_correlation_loop *of[FM_DTYPE_COUNT]; /* reals, and integers of 32 and 64 bits */
} fm_cpu_correlation_loop_set;

FM_CPU_DECLARE_IN_SETS(fm_cpu_correlation_loop_set, fm_cpu_correlation_loops);

#endif
