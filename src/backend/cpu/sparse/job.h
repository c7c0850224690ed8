/* A sparse step as its tasks see it. */
#ifndef FM_CPU_SPARSE_JOB_H
#define FM_CPU_SPARSE_JOB_H

#include "backend/cpu/workers.h"
#include "backend/sparse.h"

/* Loops take `is_wide`, and their variant, as constants, and are compiled for each. */
#define FM_SPECIALISED static inline __attribute__((always_inline))

/* Stops a loop from being vectorised, where setting that up would cost more than a short row. */
#define KEEP_SCALAR(counter) __asm__("" : "+r"(counter))

typedef struct {
    const fm_step *step;
    void *const *operands;
    bool is_wide; /* the indices are int64 */
    int tasks;
} fm_cpu_sparse_job;

FM_SPECIALISED int64_t fm_index_at(const void *indices, int64_t i, bool is_wide)
{
    return is_wide ? ((const int64_t *)indices)[i] : ((const int32_t *)indices)[i];
}

/* How many entries of the step's matrix come before a row. */
typedef int64_t fm_cpu_row_start(const fm_cpu_sparse_job *job, int64_t row);
/* A task's share of the rows, such that each has about as many rows and entries together. */
fm_cpu_range fm_cpu_share_rows(const fm_cpu_sparse_job *job, int task, int64_t rows,
                               fm_cpu_row_start *start);

/* For each dtype of the output that the routine takes. */
extern fm_cpu_task *const fm_cpu_sparse_products[FM_DTYPE_COUNT];
extern fm_cpu_task *const fm_cpu_sparse_krons[FM_DTYPE_COUNT];
fm_cpu_task fm_cpu_sparse_merge, fm_cpu_sparse_merged_sums;

#endif
