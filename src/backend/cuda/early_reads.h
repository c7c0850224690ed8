/* The GPU's early reads. A post is a kernel that writes to mapped memory. To overtake, a second
 * stream follows a checkpoint: an event that was recorded before a long step. */
#ifndef FM_BACKEND_CUDA_EARLY_READS_H
#define FM_BACKEND_CUDA_EARLY_READS_H

#include "backend/cuda/gpu.h"
#include "backend/early_reads.h"

extern const fm_early_reads fm_cuda_early_reads;

/* Called before each step is started, with the GPU's context current. */
fm_status fm_cuda_note_step(fm_gpu *gpu, const fm_step *step);

#endif
