/* Routines that run as a few of our own kernels, one after another. A family makes a plan, which
 * needs no GPU, and this module compiles, launches and discards it.
 *
 * The kernels of a plan are phases of one file of kernels/. Its source is given the plan's
 * definitions, THREADS, and PHASE as the name of the phase's function. Every phase takes the same
 * 64-bit words: the operands' addresses, the workspace, the round, and then the plan's own. */
#ifndef FM_BACKEND_CUDA_PHASED_H
#define FM_BACKEND_CUDA_PHASED_H

#include "backend/cuda/launch.h"

enum { FM_MAX_PHASES = 8, FM_MAX_PHASED_WORDS = 72 };

/* What a plan may depend on. */
typedef struct {
    int architecture, multiprocessors;
    int block_shared_bytes, multiprocessor_shared_bytes; /* the most that each can have */
} fm_cuda_limits;

static inline fm_cuda_limits fm_cuda_limits_of(const fm_gpu *gpu)
{
    return (fm_cuda_limits){gpu->architecture, gpu->multiprocessors, gpu->block_shared_bytes,
                            gpu->multiprocessor_shared_bytes};
}

typedef struct {
    const char *function;
    int64_t blocks;
    int threads, shared_bytes;
    /* Its blocks loop over the work, so no more are launched than the GPU runs at once. */
    bool is_persistent;
} fm_phase;

typedef struct {
    const char *file, *kernel; /* the second names the file's __global__ function */
    char definitions[1024];
    const char *preamble; /* NULL, or more source to follow them; read only while it is prepared */
    /* The first `opening_phases` run once, and then the others in turn for each round. */
    int phase_count, opening_phases, rounds;
    fm_phase phases[FM_MAX_PHASES];
    int64_t workspace_bytes;
    int64_t zeroed_out_bytes, zeroed_workspace_bytes; /* at the start of each, before any phase */
    int64_t words[FM_MAX_PHASED_WORDS];
} fm_phased_plan;

/* Sets the whole plan. */
typedef void fm_phased_planner(fm_phased_plan *plan, const fm_step *step,
                               const fm_cuda_limits *limits);

/* The phase has FM_CUDA_THREADS threads, unless the caller then changes it. */
static inline fm_phase *fm_add_phase(fm_phased_plan *plan, const char *function, int64_t blocks,
                                     int64_t shared_bytes)
{
    fm_phase *phase = &plan->phases[plan->phase_count++];
    *phase = (fm_phase){function, blocks, FM_CUDA_THREADS, (int)shared_bytes, false};
    return phase;
}

/* Makes room in the workspace, and returns its offset in bytes. */
static inline int64_t fm_add_workspace(fm_phased_plan *plan, int64_t bytes)
{
    enum { ALIGNMENT = 256 };
    const int64_t place = fm_divide_up(plan->workspace_bytes, ALIGNMENT) * ALIGNMENT;
    plan->workspace_bytes = place + bytes;
    return place;
}

void fm_cuda_render_phase(FILE *source, const fm_phased_plan *plan, int phase);

/* The three parts of an fm_cuda_routine, of which the first also takes the family's planner. */
fm_status fm_cuda_prepare_phased(fm_gpu *gpu, fm_step *step, fm_phased_planner *planner);
void fm_cuda_discard_phased(fm_gpu *gpu, void *routine);
fm_status fm_cuda_run_phased(fm_gpu *gpu, const fm_step *step, const fm_bindings *bindings);
/* In place of the first, for a family whose planning can fail. */
fm_status fm_cuda_prepare_plan(fm_gpu *gpu, fm_step *step, const fm_phased_plan *plan);

#endif
