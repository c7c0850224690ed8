/* The kernel that an image filter's step runs as, and its launch. */
#ifndef FM_BACKEND_CUDA_IMAGE_FILTER_PLAN_H
#define FM_BACKEND_CUDA_IMAGE_FILTER_PLAN_H

#include "backend/cuda/phased.h"
#include "backend/image_filter.h"

fm_phased_planner fm_cuda_plan_separable, fm_cuda_plan_large_rank;
/* On success the caller frees the plan's preamble. */
fm_status fm_cuda_plan_small_rank(fm_phased_plan *plan, const fm_step *step);

#endif
