/* Runs image filters by the plans of image_filter/. */
#include "backend/cuda/image_filter/plan.h"
#include "backend/cuda/routine.h"
#include "core/error.h"

#include <stdlib.h>

static fm_status prepare(fm_gpu *gpu, fm_step *step)
{
    if (step->variant == FM_FILTER_SEPARABLE)
        return fm_cuda_prepare_phased(gpu, step, fm_cuda_plan_separable);
    if (step->variant == FM_FILTER_LARGE_RANK)
        return fm_cuda_prepare_phased(gpu, step, fm_cuda_plan_large_rank);
    fm_phased_plan plan;
    FM_TRY(fm_cuda_plan_small_rank(&plan, step));
    const fm_status status = fm_cuda_prepare_plan(gpu, step, &plan);
    free((char *)plan.preamble);
    return status;
}

const fm_cuda_routine fm_cuda_image_filter = {prepare, fm_cuda_discard_phased, fm_cuda_run_phased};
