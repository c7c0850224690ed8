/* Runs sparse steps by the plans of sparse/. */
#include "backend/cuda/routine.h"
#include "backend/cuda/sparse/plan.h"

static fm_status prepare(fm_gpu *gpu, fm_step *step)
{
    return fm_cuda_prepare_phased(gpu, step, fm_cuda_plan_sparse);
}

const fm_cuda_routine fm_cuda_sparse = {prepare, fm_cuda_discard_phased, fm_cuda_run_phased};
