/* Shares out the rows of a sparse step among the tasks of sparse/. */
#include "backend/cpu/sparse/job.h"
#include "backend/cpu/steps.h"

static const double ITEM_NANOSECONDS = 1;

static int64_t first_row_of(const fm_cpu_sparse_job *job, int task, int64_t rows,
                            fm_cpu_row_start *start)
{
    const int64_t items = fm_cpu_share(rows + start(job, rows), job->tasks, task).first;
    int64_t low = 0;
    for (int64_t high = rows; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (middle + start(job, middle) < items)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

fm_cpu_range fm_cpu_share_rows(const fm_cpu_sparse_job *job, int task, int64_t rows,
                               fm_cpu_row_start *start)
{
    return (fm_cpu_range){task > 0 ? first_row_of(job, task, rows, start) : 0,
                          task + 1 < job->tasks ? first_row_of(job, task + 1, rows, start) : rows};
}

static void run(const fm_step *step, const fm_bindings *bindings)
{
    const fm_dtype dtype = step->operands[FM_SPARSE_OUT].dtype;
    const int64_t size = fm_step_size(step);
    double items = (double)size;
    fm_cpu_task *task = fm_cpu_sparse_krons[dtype];
    if (step->variant == FM_SPARSE_MERGE) {
        task = fm_cpu_sparse_merge;
    } else if (step->variant >= FM_SPARSE_MERGED_SUMS) {
        task = fm_cpu_sparse_merged_sums;
    } else if (step->variant == FM_SPARSE_PRODUCT) {
        task = fm_cpu_sparse_products[dtype];
        items += (double)fm_sparse_operand_size(step, FM_SPARSE_VALUES) *
                 (double)fm_sparse_product_of(step).width;
    }
    const fm_cpu_sparse_job job = {
        .step = step,
        .operands = bindings->addresses + step->first_address,
        .is_wide = step->operands[FM_SPARSE_INDPTR].dtype == FM_INT64,
        .tasks = fm_cpu_task_count(ITEM_NANOSECONDS * items, size),
    };
    fm_cpu_run_tasks(task, &job, job.tasks);
}

const fm_cpu_runner fm_cpu_sparse_runner = {NULL, NULL, run};
