/* cuFFT, opened on first use, and each GPU's plans. All but the description need the GPU's context
 * to be current. */
#ifndef FM_BACKEND_CUDA_CUFFT_H
#define FM_BACKEND_CUDA_CUFFT_H

#include "backend/cuda/gpu.h"
#include "backend/fft_cache.h"

#include <stdio.h>

fm_status fm_cuda_start_fft(fm_gpu *gpu);
void fm_cuda_describe_cufft(FILE *report);

/* Finds or makes a plan, which lasts until the next call. */
fm_status fm_cuda_plan_fft(const fm_fft_plan **plan, fm_gpu *gpu, const fm_fft_problem *problem);
fm_status fm_cuda_execute_fft(const fm_fft_plan *plan, bool is_inverse, void *out, void *in,
                              void *workspace);

/* As in fm_backend. */
fm_status fm_cuda_admit_fft(fm_gpu *gpu, const fm_step *step);
bool fm_cuda_turns_fft(int64_t rows, int64_t columns);

/* The source of kernels/hermitian.cu, for float32 or float64. Returns the name of its kernel. */
const char *fm_cuda_render_hermitian(FILE *source, fm_dtype precision);

#endif
