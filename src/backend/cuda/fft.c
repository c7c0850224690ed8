/* FFT steps, by cuFFT. It takes one of a layout's two batches, and a loop takes the other. */
#include "backend/cuda/cufft.h"
#include "backend/cuda/kernel_table.h"
#include "backend/cuda/launch.h"
#include "backend/cuda/routine.h"
#include "core/error.h"
#include "core/view.h"

#include <stdlib.h>

typedef struct {
    fm_fft_problem problem;
    int64_t executions, in_step, out_step; /* the steps are in bytes */
    fm_cuda_kernel *hermitian;             /* for a real inverse */
} transform;

static fm_fft_storage storage_of(const fm_fft_layout *layout)
{
    const fm_fft_axis *signal = layout->signal;
    fm_fft_storage storage = {{signal[0].extent}, .stride = signal[0].stride};
    for (int i = 1; i < layout->rank; i++) {
        storage.room[i] = storage.stride / signal[i].stride;
        storage.stride = signal[i].stride;
    }
    if (layout->inner.extent > 1)
        storage.distance = layout->inner.stride;
    else if (layout->outer.extent > 1)
        storage.distance = layout->outer.stride;
    else
        storage.distance = signal[0].extent * signal[0].stride;
    return storage;
}

static transform describe(const fm_step *step)
{
    const fm_fft_layout in = fm_fft_layout_of(step, FM_FFT_IN);
    const fm_fft_layout out = fm_fft_layout_of(step, FM_FFT_OUT);
    const bool interleaves = in.inner.extent > 1;
    transform t = {
        /* One plan serves both directions. */
        .problem = {step->variant == FM_COMPLEX_INVERSE ? FM_COMPLEX_FORWARD : step->variant,
                    fm_part_dtype(step->operands[FM_FFT_OUT].dtype), .rank = in.rank,
                    .batch = interleaves ? in.inner.extent : in.outer.extent},
        .executions = interleaves ? in.outer.extent : 1,
        .in_step = in.outer.stride * fm_item_size(step->operands[FM_FFT_IN].dtype),
        .out_step = out.outer.stride * fm_item_size(step->operands[FM_FFT_OUT].dtype),
    };
    for (int i = 0; i < in.rank; i++)
        t.problem.lengths[i] = step->operands[fm_fft_whole_operand(step)].shape.dims[in.numbers[i]];
    if (interleaves || !in.is_dense) {
        t.problem.in = storage_of(&in);
        t.problem.out = storage_of(&out);
    }
    return t;
}

const char *fm_cuda_render_hermitian(FILE *source, fm_dtype precision)
{
    fprintf(source,
            "#include \"values.cuh\"\n"
            "using T = %s;\n"
            "constexpr int THREADS = %d;\n"
            "#include \"hermitian.cu\"\n",
            fm_cuda_type(precision), FM_CUDA_THREADS);
    return "fm_make_hermitian";
}

static fm_status load_hermitian(transform *t, fm_gpu *gpu)
{
    fm_text source;
    FM_TRY(fm_text_open(&source));
    const char *name = fm_cuda_render_hermitian(source.stream, t->problem.precision);
    FM_TRY(fm_cuda_kernel_get(&t->hermitian, gpu, &source, name));
    t->hermitian->is_due = true;
    return fm_cuda_load_kernels(gpu);
}

/* Such a step is set aside for want of memory, so it needs no plan. */
static bool outgrows_gpu(const fm_gpu *gpu, const fm_step *step)
{
    const fm_step_operand *out = &step->operands[FM_FFT_OUT];
    return fm_shape_size(&out->shape) * fm_item_size(out->dtype) > (int64_t)gpu->memory_bytes;
}

/* On an H100 it saves 2 to 18% of cuFFT's own 2-D plan. Outside these bounds it gains little, or
 * loses. */
bool fm_cuda_turns_fft(int64_t rows, int64_t columns)
{
    return rows >= 1024 && rows <= 8192 && rows * columns > 1 << 22;
}

fm_status fm_cuda_admit_fft(fm_gpu *gpu, const fm_step *step)
{
    const transform t = describe(step);
    const fm_fft_plan *plan;
    return outgrows_gpu(gpu, step) ? FM_OK : fm_cuda_plan_fft(&plan, gpu, &t.problem);
}

static fm_status prepare(fm_gpu *gpu, fm_step *step)
{
    transform *t = step->routine = malloc(sizeof *t);
    if (!t)
        return fm_fail_host_memory();
    *t = describe(step);
    if (outgrows_gpu(gpu, step))
        return FM_OK;
    if (step->variant == FM_REAL_INVERSE)
        FM_TRY(load_hermitian(t, gpu));
    const fm_fft_plan *plan;
    FM_TRY(fm_cuda_plan_fft(&plan, gpu, &t->problem));
    step->workspace_bytes = plan->workspace_bytes;
    return FM_OK;
}

static void discard(fm_gpu *gpu, void *routine)
{
    (void)gpu;
    transform *t = routine;
    if (t->hermitian)
        fm_cuda_kernel_drop(t->hermitian);
    free(t);
}

static fm_status make_hermitian(const fm_gpu *gpu, const transform *t, void *half)
{
    const fm_fft_problem *p = &t->problem;
    const int64_t height = p->rank > 2 ? p->lengths[p->rank - 3] : 1;
    const int64_t width = p->rank > 1 ? p->lengths[p->rank - 2] : 1;
    const int64_t rows = p->batch * height * width;
    int64_t words[] = {(intptr_t)half, rows, height, width, p->lengths[p->rank - 1]};
    const int64_t wanted = fm_divide_up(rows, FM_CUDA_THREADS);
    const int64_t blocks =
        wanted < t->hermitian->resident_blocks ? wanted : t->hermitian->resident_blocks;
    const fm_cuda_config config = {.grid = {(unsigned)blocks, 1, 1},
                                   .block = {FM_CUDA_THREADS, 1, 1}};
    return fm_cuda_start_kernel(gpu, t->hermitian, config, words, false);
}

static fm_status run(fm_gpu *gpu, const fm_step *step, const fm_bindings *bindings)
{
    const transform *t = step->routine;
    char *in = bindings->addresses[step->first_address + FM_FFT_IN];
    char *out = bindings->addresses[step->first_address + FM_FFT_OUT];
    const fm_fft_plan *plan;
    FM_TRY(fm_cuda_plan_fft(&plan, gpu, &t->problem));
    if (plan->workspace_bytes > step->workspace_bytes)
        return fm_fail(FM_ERROR_DEVICE, "cuFFT planned a transform anew, with a larger workspace");
    if (t->hermitian)
        FM_TRY(make_hermitian(gpu, t, in));
    for (int64_t i = 0; i < t->executions; i++)
        FM_TRY(fm_cuda_execute_fft(plan, step->variant == FM_COMPLEX_INVERSE, out + i * t->out_step,
                                   in + i * t->in_step, bindings->workspace));
    return FM_OK;
}

const fm_cuda_routine fm_cuda_fft = {prepare, discard, run};
