#include "backend/cuda/phased.h"

#include "backend/cuda/kernel_table.h"
#include "core/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    fm_phased_plan plan;
    fm_cuda_kernel *kernels[FM_MAX_PHASES];
    bool is_fitted;
} phased_routine;

void fm_cuda_render_phase(FILE *source, const fm_phased_plan *plan, int phase)
{
    fprintf(source,
            "#include \"values.cuh\"\n"
            "%s%sconstexpr int THREADS = %d;\n"
            "#define PHASE %s\n"
            "#include \"%s\"\n",
            plan->definitions, plan->preamble ? plan->preamble : "", plan->phases[phase].threads,
            plan->phases[phase].function, plan->file);
}

static fm_status add_kernel(phased_routine *routine, fm_gpu *gpu, const fm_step *step, int phase)
{
    const fm_phased_plan *plan = &routine->plan;
    if (!plan->phases[phase].is_persistent && plan->phases[phase].blocks > INT32_MAX)
        return fm_fail(FM_ERROR_SHAPE,
                       "a result of %" PRId64 " elements needs more blocks than a GPU can launch",
                       fm_step_size(step));
    fm_text source;
    FM_TRY(fm_text_open(&source));
    fm_cuda_render_phase(source.stream, plan, phase);
    FM_TRY(fm_cuda_kernel_get(&routine->kernels[phase], gpu, &source, plan->kernel));
    routine->kernels[phase]->is_due = true; /* it compiles with the other kernels of its batch */
    return FM_OK;
}

fm_status fm_cuda_prepare_phased(fm_gpu *gpu, fm_step *step, fm_phased_planner *planner)
{
    const fm_cuda_limits limits = fm_cuda_limits_of(gpu);
    fm_phased_plan plan;
    planner(&plan, step, &limits);
    return fm_cuda_prepare_plan(gpu, step, &plan);
}

fm_status fm_cuda_prepare_plan(fm_gpu *gpu, fm_step *step, const fm_phased_plan *plan)
{
    phased_routine *routine = step->routine = calloc(1, sizeof *routine);
    if (!routine)
        return fm_fail_host_memory();
    routine->plan = *plan;
    step->workspace_bytes = routine->plan.workspace_bytes;
    for (int i = 0; i < routine->plan.phase_count; i++)
        FM_TRY(add_kernel(routine, gpu, step, i));
    return FM_OK;
}

void fm_cuda_discard_phased(fm_gpu *gpu, void *routine)
{
    (void)gpu;
    fm_cuda_kernel **kernels = ((phased_routine *)routine)->kernels;
    for (int i = 0; i < FM_MAX_PHASES && kernels[i]; i++)
        fm_cuda_kernel_drop(kernels[i]);
    free(routine);
}

/* What cannot be done until the kernel is loaded. */
static fm_status fit_phase(fm_phase *phase, fm_cuda_kernel *kernel, const fm_gpu *gpu)
{
    FM_TRY(fm_cuda_allow_shared(kernel, phase->shared_bytes));
    if (!phase->is_persistent)
        return FM_OK;
    int each;
    FM_TRY(fm_cuda_check(
        fm_driver.occupancy(&each, kernel->function, phase->threads, (size_t)phase->shared_bytes),
        "size a kernel"));
    const int64_t resident = (int64_t)each * gpu->multiprocessors;
    phase->blocks = phase->blocks < resident ? phase->blocks : resident;
    return FM_OK;
}

static fm_status zero(const fm_gpu *gpu, void *memory, int64_t bytes)
{
    if (bytes == 0)
        return FM_OK;
    return fm_cuda_check(fm_driver.fill_bytes(memory, 0, (size_t)bytes, gpu->stream),
                         "clear memory");
}

static fm_status run_phases(const fm_gpu *gpu, const phased_routine *routine, bool opening,
                            int64_t *words)
{
    for (int i = 0; i < routine->plan.phase_count; i++) {
        if ((i < routine->plan.opening_phases) != opening)
            continue;
        const fm_phase *phase = &routine->plan.phases[i];
        const fm_cuda_config config = {{(unsigned)phase->blocks, 1, 1},
                                       {(unsigned)phase->threads, 1, 1},
                                       .shared_bytes = (unsigned)phase->shared_bytes};
        FM_TRY(fm_cuda_start_kernel(gpu, routine->kernels[i], config, words, false));
    }
    return FM_OK;
}

fm_status fm_cuda_run_phased(fm_gpu *gpu, const fm_step *step, const fm_bindings *bindings)
{
    phased_routine *routine = step->routine;
    fm_phased_plan *plan = &routine->plan;
    for (int i = 0; i < plan->phase_count && !routine->is_fitted; i++)
        FM_TRY(fit_phase(&plan->phases[i], routine->kernels[i], gpu));
    routine->is_fitted = true;

    void *const *addresses = bindings->addresses + step->first_address;
    int64_t words[FM_MAX_STEP_OPERANDS + 2 + FM_MAX_PHASED_WORDS] = {0};
    for (int i = 0; i < step->operand_count; i++)
        words[i] = (intptr_t)addresses[i];
    words[step->operand_count] = (intptr_t)bindings->workspace;
    int64_t *round = &words[step->operand_count + 1];
    memcpy(round + 1, plan->words, sizeof plan->words);

    FM_TRY(zero(gpu, addresses[0], plan->zeroed_out_bytes));
    FM_TRY(zero(gpu, bindings->workspace, plan->zeroed_workspace_bytes));
    FM_TRY(run_phases(gpu, routine, true, words));
    for (; *round < plan->rounds; ++*round)
        FM_TRY(run_phases(gpu, routine, false, words));
    return FM_OK;
}
