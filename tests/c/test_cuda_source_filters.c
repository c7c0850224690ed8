/* Plans filters for a GPU and compiles their kernels, with no GPU. */
#include "rendering.h"

#include "backend/cuda/filters/plan.h"

static const fm_cuda_limits HOPPER = {90, 132, 227 << 10, 228 << 10};
static const fm_cuda_limits TURING = {75, 40, 64 << 10, 64 << 10};

static fm_step_operand dense(fm_dtype dtype, const fm_shape *shape)
{
    const int64_t *dims = shape->dims;
    return (fm_step_operand){dtype, FM_MAX_ALIGNMENT, .strides = {dims[1] * dims[2], dims[2], 1},
                             .shape = *shape};
}

static void check_launch(const fm_phased_plan *plan, const fm_cuda_limits *limits)
{
    const fm_phase *phase = plan->phases;
    CHECK(plan->phase_count == 1 && phase->blocks > 0);
    CHECK(phase->is_persistent || phase->blocks <= INT32_MAX);
    CHECK(phase->shared_bytes >= 0 && phase->shared_bytes <= limits->block_shared_bytes);
}

/* With the taps of the default design. */
static fm_phased_plan resampling(fm_dtype dtype, const fm_shape *shape, int64_t up, int64_t down,
                                 const fm_cuda_limits *limits)
{
    fm_step_operand operands[] = {
        dense(dtype, shape), dense(dtype, shape),
        dense(fm_part_dtype(dtype), SHAPE(20 * (up > down ? up : down) + 1))};
    operands[FM_FILTER_OUT].shape.dims[1] = fm_divide_up(shape->dims[1] * up, down);
    const fm_step step = {FM_STEP_POLYPHASE, .operand_count = 3, .operands = operands,
                          .settings = {up, down}};
    fm_phased_plan plan;
    fm_cuda_plan_polyphase(&plan, &step, limits);
    check_launch(&plan, limits);
    return plan;
}

static fm_phased_plan recurrence(fm_dtype dtype, const fm_shape *shape, fm_recurrence_settings is,
                                 const fm_cuda_limits *limits)
{
    const fm_step_operand x = dense(dtype, shape);
    fm_step step = {FM_STEP_RECURRENCE, .operand_count = 4,
                    .operands = (fm_step_operand[]){x, x, x, x}};
    memcpy(step.settings, &is, sizeof is);
    fm_phased_plan plan;
    fm_cuda_plan_recurrence(&plan, &step, limits);
    check_launch(&plan, limits);
    return plan;
}

static void every_tile_fits(const fm_cuda_limits *limits)
{
    static const int64_t rates[] = {1, 2, 7, 160, 1000, 8191, 1 << 20};
    static const int64_t widths[] = {1, 3, 1000};
    for (int i = 0; i < COUNT_OF(rates) * COUNT_OF(rates) * COUNT_OF(widths); i++) {
        const int64_t up = rates[i % COUNT_OF(rates)];
        const int64_t down = rates[i / COUNT_OF(rates) % COUNT_OF(rates)];
        const int64_t width = widths[i / COUNT_OF(rates) / COUNT_OF(rates)];
        resampling(FM_FLOAT32, SHAPE(1, 1LL << 32, width), up, down, limits);
        resampling(FM_COMPLEX128, SHAPE(1 << 20, 50, width), up, down, limits);
    }
}

int main(void)
{
    compile_without_cache();
    every_tile_fits(&HOPPER);
    every_tile_fits(&TURING);
    const fm_shape *line = SHAPE(1, 1LL << 33, 1);
    const fm_phased_plan for_hopper[] = {
        resampling(FM_FLOAT32, line, 2, 3, &HOPPER),
        recurrence(FM_COMPLEX128, SHAPE(1, 9000, 3), (fm_recurrence_settings){1, 2, 2, .levels = 8},
                   &HOPPER),
    };
    const fm_phased_plan for_turing[] = {
        resampling(FM_COMPLEX64, line, 1, 100000, &TURING),
        recurrence(FM_FLOAT32, line, (fm_recurrence_settings){2, 2, 1, .levels = 27}, &TURING),
        recurrence(FM_FLOAT64, line, (fm_recurrence_settings){1, 100, .planes = 1}, &TURING),
    };
    CHECK(strcmp(for_hopper[0].phases->function, "filter_tile") == 0);
    CHECK(for_turing[1].rounds > 1 && for_turing[1].workspace_bytes < 1 << 24);
    for (int i = 0; i < COUNT_OF(for_hopper); i++)
        compile_first_phase(&for_hopper[i], HOPPER.architecture);
    for (int i = 0; i < COUNT_OF(for_turing); i++)
        compile_first_phase(&for_turing[i], TURING.architecture);
    return 0;
}
