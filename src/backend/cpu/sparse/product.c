/* Products of a sparse matrix and a dense one. */
#include "backend/cpu/sparse/job.h"

/* The bytes of a row of x whose sums are kept in registers at a time. */
enum { STRIP_BYTES = 128 };

static int64_t row_start(const fm_cpu_sparse_job *job, int64_t row)
{
    return fm_index_at(job->operands[FM_SPARSE_INDPTR], row, job->is_wide);
}

#define LOOPS "backend/cpu/sparse/product_loops.h"
#include "backend/cpu/sparse/each_type.h"

fm_cpu_task *const fm_cpu_sparse_products[FM_DTYPE_COUNT] = {FOR_EACH_TYPE(multiply)};
