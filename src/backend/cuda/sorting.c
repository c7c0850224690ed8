/* Runs sorting steps by the plans of sorting/. */
#include "backend/cuda/routine.h"
#include "backend/cuda/sorting/plan.h"

void fm_cuda_plan_sorting(fm_phased_plan *plan, const fm_step *step, const fm_cuda_limits *limits)
{
    *plan = (fm_phased_plan){.kernel = "fm_sorting"};
    if (fm_sorting_is_histogram(step))
        fm_cuda_plan_histogram(plan, step, limits->multiprocessors);
    else if (fm_sorting_is_search(step))
        fm_cuda_plan_search(plan, step);
    else
        fm_cuda_plan_sort(plan, step, limits->multiprocessors);
}

static fm_status prepare(fm_gpu *gpu, fm_step *step)
{
    return fm_cuda_prepare_phased(gpu, step, fm_cuda_plan_sorting);
}

const fm_cuda_routine fm_cuda_sorting = {prepare, fm_cuda_discard_phased, fm_cuda_run_phased};
