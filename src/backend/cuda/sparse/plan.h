/* The one kernel that a sparse step runs as. Making its plan needs no GPU. */
#ifndef FM_BACKEND_CUDA_SPARSE_PLAN_H
#define FM_BACKEND_CUDA_SPARSE_PLAN_H

#include "backend/cuda/phased.h"
#include "backend/sparse.h"

fm_phased_planner fm_cuda_plan_sparse;

#endif
