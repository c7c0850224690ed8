/* Hands each variant of an image filter to its runner in image_filter/. */
#include "backend/cpu/image_filter/runners.h"

#include <stdlib.h>

static const fm_cpu_runner *const runners[] = {
    [FM_FILTER_SEPARABLE] = &fm_cpu_separable_runner,
    [FM_FILTER_SMALL_RANK] = &fm_cpu_small_rank_runner,
    [FM_FILTER_LARGE_RANK] = &fm_cpu_large_rank_runner,
};

static fm_status prepare(fm_step *step)
{
    return runners[step->variant]->prepare(step);
}

static void run(const fm_step *step, const fm_bindings *bindings)
{
    runners[step->variant]->run(step, bindings);
}

const fm_cpu_runner fm_cpu_image_filter_runner = {prepare, free, run};
