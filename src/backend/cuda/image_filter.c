#include "backend/cuda/routine.h"

const fm_cuda_routine fm_cuda_image_filter = {0};
