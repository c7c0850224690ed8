/* Plans direct correlations for a GPU and compiles their kernels, with no GPU. */
#include "rendering.h"

#include "backend/cuda/convolution/plan.h"
#include "core/view.h"

#include <string.h>

typedef struct {
    fm_dtype out, x, taps;
    int architecture, variant;
    bool has_fill;
} setting;

static fm_step_operand dense(fm_dtype dtype, const fm_shape *shape)
{
    fm_view view;
    fm_view_dense(&view, shape, dtype, FM_ROW_MAJOR);
    fm_step_operand operand = {dtype, 16, .shape = *shape};
    memcpy(operand.strides, view.strides, sizeof view.strides);
    return operand;
}

static void compile(setting s, const fm_shape *shape, const fm_shape *taps, const char *expected)
{
    fm_step_operand operands[] = {dense(s.out, shape), dense(s.x, shape), dense(s.taps, taps),
                                  dense(s.x, SHAPE(1))};
    fm_step step = {FM_STEP_CONVOLUTION,  shape->ndim,          .operand_count = 3 + s.has_fill,
                    .operands = operands, .variant = s.variant, .axes = (1 << shape->ndim) - 1};
    memcpy(step.extents, shape->dims, sizeof shape->dims);
    fm_phased_plan plan;
    fm_cuda_plan_convolution(&plan, &step, &(fm_cuda_limits){.multiprocessors = 132});
    CHECK(strstr(plan.definitions, expected));
    CHECK(strlen(plan.definitions) + 1 < sizeof plan.definitions);
    compile_first_phase(&plan, s.architecture);
}

static setting all(fm_dtype dtype, int architecture)
{
    return (setting){dtype, dtype, dtype, .architecture = architecture};
}

int main(void)
{
    compile_without_cache();
    compile(all(FM_FLOAT32, 90), SHAPE(4096, 4096), SHAPE(5, 5), "STORES_VECTORS = 1");
    /* These two have the largest stages, which must fit in static shared memory. */
    compile(all(FM_COMPLEX128, oldest_architecture()), SHAPE(512, 512), SHAPE(40, 16),
            "IS_ONE_STAGE = 0");
    compile(all(FM_FLOAT64, 90), SHAPE(4096, 16), SHAPE(40, 32), "THREAD_COLUMNS = 8");
    compile((setting){FM_COMPLEX64, FM_COMPLEX64, FM_FLOAT32, 90, .has_fill = true}, SHAPE(1 << 20),
            SHAPE(37), "OWN_ROWS = 1");
    compile((setting){FM_BOOL, FM_BOOL, FM_INT32, .architecture = oldest_architecture()},
            SHAPE(9, 500, 500, 3), SHAPE(2, 3, 3, 1), "OUTER = 2, INTERLEAVED = 1");
    compile(all(FM_INT64, oldest_architecture()), SHAPE(5, 5, 5), SHAPE(2, 2, 2),
            "Index = int32_t");
    compile((setting){FM_FLOAT32, FM_UINT8, FM_FLOAT32, 90, .variant = FM_CONVOLUTION_REPAIRS},
            SHAPE(4096, 4096), SHAPE(99, 99), "REPAIRS = 1");
    compile(all(FM_INT32, 90), SHAPE(1 << 30, 2, 2), SHAPE(1, 2, 2), "Index = int64_t");
    return 0;
}
