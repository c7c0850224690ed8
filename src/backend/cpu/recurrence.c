#include "backend/cpu/steps.h"

const fm_cpu_runner fm_cpu_recurrence_runner = {0};
