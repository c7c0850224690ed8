/* Chains: series of small fused steps that run inside one kernel, kernels/chain.cu. A chain belongs
 * to the launch of its first step. */
#ifndef FM_BACKEND_CUDA_CHAIN_H
#define FM_BACKEND_CUDA_CHAIN_H

#include "backend/cuda/launch.h"

struct fm_cuda_chain {
    fm_cuda_kernel *kernel;
    void *table; /* on the GPU; its owner releases it before freeing the chain */
    int step_count, table_words, value_count;
    int blocks, scratch_bytes, barriers;
};

/* A loop is a long series of few distinct kernels. */
typedef enum { FM_CHAIN_LOOPS, FM_CHAIN_ALL } fm_chain_choice;

/* These two need the GPU's context to be current, and the steps to have their own launches. */
fm_status fm_cuda_chain_steps(fm_gpu *gpu, fm_step *steps, int count, fm_chain_choice choice);
fm_status fm_cuda_run_chain(fm_gpu *gpu, const fm_step *first, const fm_bindings *bindings);
void fm_cuda_free_chain(fm_cuda_chain *chain);

/* The source of a chain whose steps are each like one of `bodies`. Returns the kernel's name. */
const char *fm_cuda_render_chain(FILE *source, const fm_step *const *bodies, int count);

#endif
