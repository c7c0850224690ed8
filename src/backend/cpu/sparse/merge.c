/* Merges the rows of two patterns. */
#include "backend/cpu/sparse/job.h"

static int64_t row_start(const fm_cpu_sparse_job *job, int64_t row)
{
    return fm_index_at(job->operands[FM_SPARSE_OUTER], row, job->is_wide) +
           fm_index_at(job->operands[FM_SPARSE_INNER], row, job->is_wide);
}

FM_SPECIALISED void set_entry(void *out, int64_t total, int64_t place,
                              const int64_t fields[FM_MERGED_ROWS], bool is_wide)
{
    for (int row = 0; row < FM_MERGED_ROWS; row++) {
        if (is_wide)
            ((int64_t *)out)[row * total + place] = fields[row];
        else
            ((int32_t *)out)[row * total + place] = (int32_t)fields[row];
    }
}

FM_SPECIALISED void merge_rows(const fm_cpu_sparse_job *job, fm_cpu_range rows, bool is_wide)
{
    const int64_t outer_count = fm_sparse_operand_size(job->step, FM_SPARSE_OUTER_ITEMS);
    const int64_t inner_count = fm_sparse_operand_size(job->step, FM_SPARSE_INNER_ITEMS);
    const int64_t total = outer_count + inner_count;
    const void *outer = job->operands[FM_SPARSE_OUTER_ITEMS];
    const void *inner = job->operands[FM_SPARSE_INNER_ITEMS];
    void *out = job->operands[FM_SPARSE_OUT];
    int64_t i = fm_index_at(job->operands[FM_SPARSE_OUTER], rows.first, is_wide);
    int64_t k = fm_index_at(job->operands[FM_SPARSE_INNER], rows.first, is_wide);
    for (int64_t row = rows.first; row < rows.end; row++) {
        const int64_t outer_end = fm_index_at(job->operands[FM_SPARSE_OUTER], row + 1, is_wide);
        const int64_t inner_end = fm_index_at(job->operands[FM_SPARSE_INNER], row + 1, is_wide);
        /* Which column is less cannot be predicted, so no branch depends on it. */
        while (i < outer_end && k < inner_end) {
            const int64_t a = fm_index_at(outer, i, is_wide);
            const int64_t b = fm_index_at(inner, k, is_wide);
            const int64_t column = a < b ? a : b;
            const int64_t entry[] = {outer_count + (a <= b) * (i - outer_count),
                                     inner_count + (b <= a) * (k - inner_count), column};
            set_entry(out, total, i + k, entry, is_wide);
            if (a == b)
                set_entry(out, total, i + k + 1, (int64_t[]){outer_count, inner_count, a}, is_wide);
            i += a <= b;
            k += b <= a;
        }
        for (; i < outer_end; i++) {
            const int64_t entry[] = {i, inner_count, fm_index_at(outer, i, is_wide)};
            set_entry(out, total, i + k, entry, is_wide);
            KEEP_SCALAR(i);
        }
        for (; k < inner_end; k++) {
            const int64_t entry[] = {outer_count, k, fm_index_at(inner, k, is_wide)};
            set_entry(out, total, i + k, entry, is_wide);
            KEEP_SCALAR(k);
        }
    }
}

void fm_cpu_sparse_merge(const void *job, int task, void *scratch)
{
    (void)scratch;
    const fm_cpu_sparse_job *merge = job;
    const fm_cpu_range rows = fm_cpu_share_rows(
        merge, task, fm_sparse_operand_rows(merge->step, FM_SPARSE_OUTER), row_start);
    if (merge->is_wide)
        merge_rows(merge, rows, true);
    else
        merge_rows(merge, rows, false);
}
