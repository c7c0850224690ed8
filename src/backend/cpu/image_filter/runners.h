/* The runners of the image filters' variants. A step's `kernel` is NULL or one block to free. */
#ifndef FM_CPU_IMAGE_FILTER_RUNNERS_H
#define FM_CPU_IMAGE_FILTER_RUNNERS_H

#include "backend/cpu/steps.h"
#include "backend/image_filter.h"

extern const fm_cpu_runner fm_cpu_separable_runner, fm_cpu_small_rank_runner,
    fm_cpu_large_rank_runner;

#endif
