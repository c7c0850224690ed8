/* Compiles FFT pipelines with no GPU. They are planned on a device that lays lines out as a GPU
 * with the least shared memory would, and renders each step in place of running it. */
#include "rendering.h"

#include "backend/cuda/launch.h"

#include <fusemat/fft.h>

static fm_gpu gpu = {.block_shared_bytes = 64 << 10};

static int lines_abreast(void *context, fm_fft_kind kind, fm_dtype precision, int64_t points,
                         int64_t interleaved)
{
    (void)context;
    return fm_cuda_lines_abreast(&gpu, kind, precision, points, interleaved);
}

static fm_status render(void *context, fm_step *steps, int count)
{
    (void)context;
    CHECK(count == 1 && steps->kind == FM_STEP_PIPELINE);
    fm_cuda_pipeline.render(new_source(), steps);
    return FM_OK;
}

/* The magnitude of x, padded and filtered along an axis. */
static void filter(const fm_shape *shape, fm_dtype dtype, int axis, int64_t points)
{
    const bool is_real = fm_kind_of(dtype) != FM_KIND_COMPLEX;
    fm_array *x = NULL;
    fm_array *spectrum = NULL;
    fm_array *filtered = NULL;
    fm_array *magnitude = NULL;
    OK(fm_empty(&x, shape, dtype, FM_ROW_MAJOR, NULL));
    OK(fm_fft(&spectrum, is_real ? FM_RFFT : FM_FFT, keep(x), AXES(axis), &points, FM_FFT_ORTHO));
    OK(fm_fft(&filtered, is_real ? FM_IRFFT : FM_IFFT, spectrum, AXES(axis), NULL, FM_FFT_ORTHO));
    OK(fm_unary(&magnitude, FM_OP_ABS, filtered));
    keep(magnitude);
    fm_release(spectrum);
    fm_release(filtered);
    CHECK(kernels_run() == 1);
    release_all();
}

int main(void)
{
    fm_backend *backend = open_rendering_device(render);
    backend->lines_abreast = lines_abreast;
    backend->run = run_nothing;

    CHECK(lines_abreast(NULL, FM_COMPLEX_FORWARD, FM_FLOAT32, 4096, 1) == 1);
    CHECK(lines_abreast(NULL, FM_COMPLEX_FORWARD, FM_FLOAT32, 8192, 1) == 0);
    CHECK(lines_abreast(NULL, FM_COMPLEX_FORWARD, FM_FLOAT32, 1000, 1) == 0);
    filter(SHAPE(3, 100), FM_COMPLEX64, 1, 4096);
    filter(SHAPE(2, 64, 9), FM_FLOAT32, 1, 64);
    filter(SHAPE(20), FM_INT16, 0, 512);
    compile_sources(oldest_architecture());
    compile_sources(90);
    return 0;
}
