#include "backend/dense_factors.h"
#include "backend/cpu/steps.h"

#include <math.h>

const fm_cpu_runner fm_cpu_dense_factors_runner = {0};

static double routine_cost(const void *context, const fm_factor_pass *pass)
{
    (void)context;
    (void)pass;
    return INFINITY;
}

static double product_cost(const void *context, const fm_factor_pass *pass)
{
    (void)context;
    return (double)pass->axes[0].from;
}

const fm_factor_costs fm_cpu_factor_costs = {routine_cost, product_cost};
