/* The entries of Kronecker products and sums, a row after another. */
#include "backend/cpu/sparse/job.h"

/* The places of a factor's row, as in a table of diagonals. An indptr gives only the two ends. */
typedef struct {
    int64_t start, diagonal, right, end, diagonals_before;
} factor_row;

static bool is_sum(const fm_cpu_sparse_job *job)
{
    return job->step->variant >= FM_SPARSE_KRONSUM_COLUMNS;
}

FM_SPECIALISED factor_row row_of(const void *table, int64_t row, bool has_diagonals, bool is_wide)
{
    if (!has_diagonals)
        return (factor_row){.start = fm_index_at(table, row, is_wide),
                            .end = fm_index_at(table, row + 1, is_wide)};
    const int64_t at = row * FM_ROW_FIELDS;
    return (factor_row){fm_index_at(table, at + FM_ROW_START, is_wide),
                        fm_index_at(table, at + FM_ROW_DIAGONAL, is_wide),
                        fm_index_at(table, at + FM_ROW_RIGHT, is_wide),
                        fm_index_at(table, at + FM_ROW_FIELDS + FM_ROW_START, is_wide),
                        fm_index_at(table, at + FM_ROW_DIAGONALS_BEFORE, is_wide)};
}

static int64_t row_start(const fm_cpu_sparse_job *job, int64_t row)
{
    const int64_t order = fm_sparse_operand_rows(job->step, FM_SPARSE_INNER);
    const int64_t i = row / order;
    const int64_t k = row % order;
    if (i == fm_sparse_operand_rows(job->step, FM_SPARSE_OUTER))
        return fm_step_size(job->step);
    const void *inner_table = job->operands[FM_SPARSE_INNER];
    const factor_row outer = row_of(job->operands[FM_SPARSE_OUTER], i, is_sum(job), job->is_wide);
    const factor_row inner = row_of(inner_table, k, is_sum(job), job->is_wide);
    const factor_row last = row_of(inner_table, order - 1, is_sum(job), job->is_wide);
    const int64_t length = outer.end - outer.start;
    if (!is_sum(job))
        return outer.start * last.end + length * inner.start;
    const int64_t diagonals = last.diagonals_before + last.right - last.diagonal;
    return outer.start * order + i * last.end - outer.diagonals_before * diagonals + k * length +
           inner.start - (outer.right - outer.diagonal) * inner.diagonals_before;
}

#define WITH_INT32
#define LOOPS "backend/cpu/sparse/kron_loops.h"
#include "backend/cpu/sparse/each_type.h"

fm_cpu_task *const fm_cpu_sparse_krons[FM_DTYPE_COUNT] = {[FM_INT32] = write_share_uint32_t,
                                                          FOR_EACH_TYPE(write_share)};
