/* What the loops of FM_DO_SPARSE_FACTORS are given.
 *
 * A slab is the part of out, or of x, that one application of a factor spans: its rows, or its
 * columns, times its stride. A band is some consecutive rows, each of which has the columns of the
 * one before plus 1. So each of its diagonals multiplies neighbours in x, and vectorises. */
#ifndef FM_CPU_SPARSE_FACTORS_PASS_H
#define FM_CPU_SPARSE_FACTORS_PASS_H

#include <stdint.h>

typedef struct {
    int64_t first, end;
} fm_cpu_band;

typedef struct {
    const int64_t *starts, *columns;
    /* With bands, the values of each begin at `stride` times its first entry. They go a diagonal at
     * a time, and each is there `stride` times. */
    const void *values;
    const fm_cpu_band *bands; /* that of each row; or NULL */
    int64_t stride, out_slab, x_slab;
} fm_cpu_factor_pass;

/* Adds the factor's product to the elements from `first` up to `end` of so many slabs. */
typedef void fm_cpu_factor_loop(void *out, const void *x, const fm_cpu_factor_pass *pass,
                                int64_t slabs, int64_t first, int64_t end);

#endif
