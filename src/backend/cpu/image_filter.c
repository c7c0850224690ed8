#include "backend/cpu/steps.h"

const fm_cpu_runner fm_cpu_image_filter_runner = {0};
