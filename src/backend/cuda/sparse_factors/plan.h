/* The launch of kernels/sparse_factors.cu. Planning it needs no GPU. */
#ifndef FM_BACKEND_CUDA_SPARSE_FACTORS_PLAN_H
#define FM_BACKEND_CUDA_SPARSE_FACTORS_PLAN_H

#include "backend/cuda/phased.h"
#include "backend/sparse_factors.h"

fm_phased_planner fm_cuda_plan_sparse_factors;

#endif
