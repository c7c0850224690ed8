/* Steps that take several kernels or a library to run. A step's `routine` belongs to its family.
 * The GPU's context is current in every call. */
#ifndef FM_BACKEND_CUDA_ROUTINE_H
#define FM_BACKEND_CUDA_ROUTINE_H

#include "backend/cuda/gpu.h"

typedef struct {
    /* As in fm_backend, for one step. */
    fm_status (*prepare)(fm_gpu *gpu, fm_step *step);
    void (*discard)(fm_gpu *gpu, void *routine);
    fm_status (*run)(fm_gpu *gpu, const fm_step *step, const fm_bindings *bindings);
} fm_cuda_routine;

extern const fm_cuda_routine fm_cuda_sorting, fm_cuda_fft, fm_cuda_sparse, fm_cuda_dense_factors,
    fm_cuda_sparse_factors, fm_cuda_convolution, fm_cuda_polyphase, fm_cuda_recurrence,
    fm_cuda_image_filter, fm_cuda_fused_product;

/* NULL for a step of any other kind. */
static inline const fm_cuda_routine *fm_cuda_routine_of(const fm_step *step)
{
    static const fm_cuda_routine *const routines[FM_STEP_KIND_COUNT] = {
        [FM_STEP_FUSED_PRODUCT] = &fm_cuda_fused_product,
        [FM_STEP_SORTING] = &fm_cuda_sorting,
        [FM_STEP_FFT] = &fm_cuda_fft,
        [FM_STEP_SPARSE] = &fm_cuda_sparse,
        [FM_STEP_DENSE_FACTORS] = &fm_cuda_dense_factors,
        [FM_STEP_SPARSE_FACTORS] = &fm_cuda_sparse_factors,
        [FM_STEP_CONVOLUTION] = &fm_cuda_convolution,
        [FM_STEP_POLYPHASE] = &fm_cuda_polyphase,
        [FM_STEP_RECURRENCE] = &fm_cuda_recurrence,
        [FM_STEP_IMAGE_FILTER] = &fm_cuda_image_filter,
    };
    return routines[step->kind];
}

#endif
