/* Compiles the kernel that comes before cuFFT's real inverses, with no GPU. */
#include "rendering.h"

#include "backend/cuda/compiler.h"
#include "backend/cuda/cufft.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

static void compile(fm_dtype precision, int architecture)
{
    fm_text source;
    fm_cubin cubin = {0};
    OK(fm_text_open(&source));
    const char *name = fm_cuda_render_hermitian(source.stream, precision);
    OK(fm_text_close(&source));
    load_nvrtc(architecture);
    OK(fm_cuda_compile_all(&cubin, (const char *const *)&source.data, 1, architecture));
    CHECK(memmem(cubin.data, cubin.bytes, name, strlen(name)));
    free(cubin.data);
    free(source.data);
}

int main(void)
{
    find_libraries();
    for (fm_dtype precision = FM_FLOAT32; precision <= FM_FLOAT64; precision++) {
        compile(precision, oldest_architecture());
        compile(precision, 90);
    }
    return 0;
}
