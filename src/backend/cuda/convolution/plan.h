/* The launch of a direct correlation. Planning it needs no GPU. */
#ifndef FM_BACKEND_CUDA_CONVOLUTION_PLAN_H
#define FM_BACKEND_CUDA_CONVOLUTION_PLAN_H

#include "backend/convolution.h"
#include "backend/cuda/phased.h"

fm_phased_planner fm_cuda_plan_convolution;

#endif
