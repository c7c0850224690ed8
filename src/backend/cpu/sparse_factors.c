#include "backend/cpu/steps.h"

const fm_cpu_runner fm_cpu_sparse_factors_runner = {0};
