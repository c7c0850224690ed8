/* Users' reductions, with no GPU: a CPU device compiles the CUDA source of its plans by NVRTC, and
 * runs nothing. */
#include "rendering.h"

#include "backend/cuda/chain.h"
#include "backend/cuda/compiler.h"
#include "backend/cuda/interpreter.h"
#include "backend/cuda/user_compiler.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int architecture = 75;
static int plans;
static char *last_source;
static bool wants_chain;

static fm_status check_op(void *context, const fm_user_op *op)
{
    (void)context;
    return fm_cuda_check_user_op(op, architecture);
}

static bool has_user_op(const fm_step *step)
{
    for (int i = 0; i < step->node_count; i++) {
        if (fm_is_user_op(step->nodes[i].op))
            return true;
    }
    return false;
}

static fm_status compile_step(void *context, fm_step *steps, int count)
{
    (void)context;
    if (!has_user_op(steps))
        return FM_OK;
    CHECK(count == 1 && !fm_cuda_can_interpret(steps));
    fm_text source;
    OK(fm_text_open(&source));
    if (wants_chain)
        fm_cuda_render_chain(source.stream, (const fm_step *[]){steps, steps}, 2);
    else
        fm_cuda_fused.render(source.stream, steps);
    OK(fm_text_close(&source));
    free(last_source);
    last_source = source.data;
    fm_cubin cubin = {0};
    OK(fm_cuda_compile_all(&cubin, (const char *[]){last_source}, 1, architecture));
    free(cubin.data);
    plans++;
    return FM_OK;
}

static fm_array *reduced(const char *combine, fm_scalar identity, const char *map,
                         const fm_array *x, int axis)
{
    fm_reduction_kernel *kernel;
    fm_array *result = NULL;
    OK(fm_reduction_kernel_compile(&kernel, combine, identity, map, fm_array_dtype(x), NULL));
    OK(fm_reduction_kernel_apply(&result, kernel, x, AXES(axis), true));
    fm_reduction_kernel_release(kernel);
    return keep(result);
}

static void finish_case(const char *text)
{
    CHECK(kernels_run() == 1 && strstr(last_source, text));
    release_all();
}

static void test_every_template(void)
{
    const fm_scalar far = {FM_SCALAR_COMPLEX, {.parts = {0, 2}}};
    reduced("a || b", fm_int(0), "!x", counting(SHAPE(20, 16), FM_BOOL), 0);
    finish_case("rows.cu");
    reduced("max(a, b)", fm_int(-128), "__popc(x)", counting(SHAPE(3, 1 << 16), FM_INT8), 1);
    finish_case("sweep.cu");
    reduced("a + b", fm_int(0), "x * x", counting(SHAPE(5, 1), FM_FLOAT64), 1);
    finish_case("map.cu");
    architecture = 90;
    reduced("abs(a) > abs(b) ? a : b", far, "conj(x) * 2 - T(1, 1) / x",
            counting(SHAPE(2, 3), FM_COMPLEX128), 0);
    finish_case("0ULL, 0x4000000000000000ULL>");
    wants_chain = true;
    reduced("a * b", fm_int(1), NULL, counting(SHAPE(20, 16), FM_COMPLEX64), 1);
    finish_case("chain.cu");
    wants_chain = false;
}

static void test_ops_before_and_after_fuse(void)
{
    fm_array *x = counting(SHAPE(40, 8), FM_FLOAT32);
    OK(fm_unary(&x, FM_OP_EXP, x));
    const fm_array *norms = reduced("hypot(a, b)", fm_int(0), NULL, x, 1);
    const fm_array *least = reduced("fmin(a, b)", fm_real(INFINITY), NULL, x, 1);
    OK(fm_binary(&x, FM_OP_SUBTRACT, x, least));
    OK(fm_binary(&x, FM_OP_DIVIDE, x, norms));
    finish_case("STAGES = 3");
}

static void test_plans_are_shared_by_equal_kernels_alone(void)
{
    static const struct {
        const char *combine;
        int identity, new_plans;
    } cases[] = {{"a & b", -1, 1}, {"a | b", -1, 1}, {"a & b", 255, 1}, {"a & b", -1, 0}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        plans = 0;
        reduced(cases[i].combine, fm_int(cases[i].identity), NULL, counting(SHAPE(9), FM_INT32), 0);
        finish_case("");
        CHECK(plans == cases[i].new_plans);
    }
}

static void test_refusals(void)
{
    fm_reduction_kernel *kernel = NULL;
    fm_array *result = NULL;
    const fm_scalar zero = fm_int(0);
#define COMPILE(...) fm_reduction_kernel_compile(&kernel, __VA_ARGS__, NULL)
    REFUSED(COMPILE("a +\n c", zero, NULL, FM_INT32), FM_ERROR_COMPILE,
            "combine(2): error: identifier \"c\" is undefined");
    REFUSED(COMPILE("a + b", zero, "x % 2", FM_FLOAT32), FM_ERROR_COMPILE, "map(1): error");
    REFUSED(COMPILE("a + THREADS", zero, NULL, FM_INT32), FM_ERROR_COMPILE, "THREADS");
    REFUSED(COMPILE("a); } int f() { return (b", zero, NULL, FM_INT32), FM_ERROR_ARGUMENT,
            "single");
    REFUSED(COMPILE("a", fm_real(0.5), NULL, FM_INT32), FM_ERROR_DTYPE, "identity");
    REFUSED(COMPILE("a", fm_int(256), NULL, FM_UINT8), FM_ERROR_OVERFLOW, "256");
    REFUSED(COMPILE("a", zero, NULL, FM_DTYPE_AUTO), FM_ERROR_DTYPE, "not a dtype");
    REFUSED(COMPILE(NULL, zero, NULL, FM_INT32), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_reduction_kernel_apply(&result, NULL, NULL, NULL, false), FM_ERROR_ARGUMENT, "NULL");
    CHECK(!kernel);

    OK(COMPILE("a + b", zero, NULL, FM_FLOAT32));
    REFUSED(fm_reduction_kernel_apply(&result, kernel, NULL, NULL, false), FM_ERROR_ARGUMENT,
            "NULL");
    REFUSED(
        fm_reduction_kernel_apply(&result, kernel, counting(SHAPE(2), FM_COMPLEX64), NULL, false),
        FM_ERROR_DTYPE, "imaginary");
    REFUSED(fm_reduction_kernel_apply(&result, kernel, counting(SHAPE(2), FM_INT8), AXES(1), false),
            FM_ERROR_AXIS, "ReductionKernel: axis 1");
    CHECK(!result && kernels_run() == 0);
    fm_reduction_kernel_release(kernel);
}

/* This uses up the process's numbers, so it comes last. */
static void test_the_limit_on_expressions(void)
{
    static bool is_taken[FM_MAX_USER_OPS];
    fm_user_op op = {"a ^ b", 2, FM_UINT64, {0}};
    fm_op number;
    for (; fm_number_user_op(&number, &op) == FM_OK; op.identity.u64++) {
        CHECK(!is_taken[number - FM_FIRST_USER_OP]);
        CHECK(fm_op_identity(number, FM_UINT64).u64 == op.identity.u64);
        is_taken[number - FM_FIRST_USER_OP] = true;
    }
    CHECK(op.identity.u64 > FM_MAX_USER_OPS - 100 && last_error_has("at most 65000"));
    op.identity.u64 = 7;
    OK(fm_number_user_op(&number, &op));
}

int main(void)
{
    static const fm_user_kernels checking = {.check_op = check_op};
    fm_backend *backend = open_rendering_device(compile_step);
    backend->run = run_nothing;
    backend->user_kernels = &checking;
    load_nvrtc(architecture);

    RUN(test_every_template);
    RUN(test_ops_before_and_after_fuse);
    RUN(test_plans_are_shared_by_equal_kernels_alone);
    RUN(test_refusals);
    RUN(test_the_limit_on_expressions);
    free(last_source);
    return 0;
}
