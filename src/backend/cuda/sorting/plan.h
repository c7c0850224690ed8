/* The kernels that a sorting step runs as, and their launches. */
#ifndef FM_BACKEND_CUDA_SORTING_PLAN_H
#define FM_BACKEND_CUDA_SORTING_PLAN_H

#include "backend/cuda/phased.h"
#include "backend/sorting.h"

fm_phased_planner fm_cuda_plan_sorting;

/* The rest is for the planners of the variants, which are given a plan with no phases. */
void fm_cuda_plan_sort(fm_phased_plan *plan, const fm_step *step, int multiprocessors);
void fm_cuda_plan_search(fm_phased_plan *plan, const fm_step *step);
void fm_cuda_plan_histogram(fm_phased_plan *plan, const fm_step *step, int multiprocessors);

/* The type as which a dtype is ordered. */
static inline const char *fm_sorting_type(fm_dtype dtype)
{
    return fm_cuda_type(dtype == FM_BOOL ? FM_UINT8 : dtype);
}

#endif
