#include "backend/cuda/launch.h"

#include "backend/cuda/kernel_table.h"
#include "core/error.h"

#include <string.h>

const fm_cuda_template *fm_cuda_template_of(const fm_step *step)
{
    static const fm_cuda_template *const templates[FM_STEP_KIND_COUNT] = {
        [FM_STEP_FUSED] = &fm_cuda_fused,       [FM_STEP_PRODUCT] = NULL,
        [FM_STEP_SCATTER] = &fm_cuda_scatter,   [FM_STEP_SELECTION] = &fm_cuda_select,
        [FM_STEP_SCAN] = &fm_cuda_lines,        [FM_STEP_SEGMENTS] = &fm_cuda_lines,
        [FM_STEP_PIPELINE] = &fm_cuda_pipeline,
    };
    return templates[step->kind];
}

const char *fm_cuda_type(fm_dtype dtype)
{
    static const char *const types[FM_DTYPE_COUNT] = {
        "bool",     "int8_t",   "int16_t", "int32_t", "int64_t",      "uint8_t",      "uint16_t",
        "uint32_t", "uint64_t", "float",   "double",  "fm_complex64", "fm_complex128"};
    return types[dtype];
}

fm_status fm_cuda_start_kernel(const fm_gpu *gpu, const fm_cuda_kernel *kernel,
                               fm_cuda_config config, void *arguments, bool cooperates)
{
    /* From the driver's interface. See await_earlier_kernels in kernels/values.cuh. */
    enum { COOPERATIVE = 2, MAY_START_EARLY = 6, FIRST_TO_START_EARLY = 90 };
    const fm_cuda_attribute attribute = {cooperates ? COOPERATIVE : MAY_START_EARLY, {true}};
    config.stream = gpu->stream;
    config.attributes = &attribute;
    config.attribute_count = cooperates || gpu->architecture >= FIRST_TO_START_EARLY;
    void *parameters[] = {arguments};
    return fm_cuda_check(fm_driver.launch(&config, kernel->function, parameters, NULL),
                         "launch a kernel");
}

void fm_cuda_bind(fm_cuda_launch *launch, const fm_step *step, const fm_bindings *bindings)
{
    int64_t *words = launch->words;
    for (int i = 0; i < step->operand_count; i++) {
        if (!(launch->fixed_operands >> i & 1))
            words[i] = (intptr_t)bindings->addresses[step->first_address + i];
    }
    words[step->operand_count] = (intptr_t)bindings->workspace;
    for (const fm_cuda_scalar *s = launch->scalars; s < launch->scalars + launch->scalar_count; s++)
        memcpy(&words[s->word], &bindings->scalars[s->slot], (size_t)s->words * sizeof *words);
}

fm_status fm_cuda_run_kernel(const fm_gpu *gpu, const fm_step *step, const fm_bindings *bindings)
{
    fm_cuda_launch *launch = step->kernel;
    int64_t *words = launch->words;
    fm_cuda_bind(launch, step, bindings);
    const fm_cuda_config config = {{(unsigned)launch->blocks[0], (unsigned)launch->blocks[1], 1},
                                   {(unsigned)launch->threads, 1, 1},
                                   .shared_bytes = (unsigned)launch->shared_bytes};
    int phase = 0;
    do {
        if (launch->phases)
            words[step->operand_count + 1] = phase;
        FM_TRY(fm_cuda_start_kernel(gpu, launch->stand_in ? launch->stand_in : launch->kernel,
                                    config, words, false));
    } while (++phase < launch->phases);
    return FM_OK;
}
