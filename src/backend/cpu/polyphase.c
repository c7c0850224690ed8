#include "backend/cpu/steps.h"

const fm_cpu_runner fm_cpu_polyphase_runner = {0};
