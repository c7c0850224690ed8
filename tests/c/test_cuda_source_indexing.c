/* Compiles every form of the kernels for masks and scatters, with no GPU. */
#include "rendering.h"

#include "backend/cuda/compiler.h"
#include "backend/cuda/launch.h"
#include "backend/selection.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

/* The source must have this text, which shows the form that was chosen. */
static void compile(const fm_step *step, const char *form)
{
    fm_text source;
    OK(fm_text_open(&source));
    const char *name = fm_cuda_template_of(step)->render(source.stream, step);
    OK(fm_text_close(&source));
    CHECK(strstr(source.data, form));
    const int architectures[] = {oldest_architecture(), 90};
    for (int i = 0; i < COUNT_OF(architectures); i++) {
        fm_cubin cubin = {0};
        load_nvrtc(architectures[i]);
        OK(fm_cuda_compile_all(&cubin, (const char *const *)&source.data, 1, architectures[i]));
        CHECK(memmem(cubin.data, cubin.bytes, name, strlen(name)));
        free(cubin.data);
    }
    free(source.data);
}

static void selection(fm_selection_variant variant, fm_dtype dtype, const char *form)
{
    fm_step_operand out = {.dtype = dtype};
    compile(&(fm_step){FM_STEP_SELECTION, .operands = &out, .variant = (int)variant}, form);
}

/* 100 rows of this length, into a dense target of so many. */
static void scatter(fm_scatter_variant variant, fm_dtype dtype, int64_t rows, int64_t length,
                    const char *form)
{
    fm_step_operand operands[] = {
        {dtype, FM_MAX_ALIGNMENT, {0, 1}, .indexed_extent = rows, .indexed_stride = length},
        {FM_INT64, FM_MAX_ALIGNMENT, .strides = {1}},
        {dtype, FM_MAX_ALIGNMENT, .strides = {length, 1}},
    };
    compile(&(fm_step){FM_STEP_SCATTER,
                       length > 1 ? 2 : 1,
                       {100, length},
                       .operands = operands,
                       .variant = (int)variant},
            form);
}

int main(void)
{
    find_libraries();
    selection(FM_SELECT_MARKS, FM_INT64, "mark.cu");
    selection(FM_SELECT_PLACES, FM_INT64, "KEEPS_PLACES 1");
    selection(FM_SELECT_VALUES, FM_BOOL, "ITEM_BYTES = 1;");
    selection(FM_SELECT_VALUES, FM_COMPLEX128, "ITEM_BYTES = 16;");
    scatter(FM_SCATTER_DISTINCT, FM_INT16, 100, 1, "CONTEST = 0");
    scatter(FM_SCATTER_ANY, FM_FLOAT32, 100, 6, "ITEM_BYTES = 8, RANK = 2");
    scatter(FM_SCATTER_ANY, FM_INT8, 100000, 32, "16, RANK = 2, INDEXED_AXIS = 0, CONTEST = 2");
    return 0;
}
