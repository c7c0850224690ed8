/* Compiles the CUDA source of a wide set of plans, with no GPU. The plans run on a CPU device that
 * also renders each of its steps. */
#include "rendering.h"

#include "backend/cuda/chain.h"
#include "backend/cuda/interpreter.h"

#include <fusemat/convolution.h>
#include <stdlib.h>
#include <string.h>

static bool wants_chain;

static void collect_chain(const fm_step *steps, int count)
{
    const fm_step *bodies[8];
    CHECK(count <= COUNT_OF(bodies));
    for (int i = 0; i < count; i++)
        bodies[i] = &steps[i];
    fm_cuda_render_chain(new_source(), bodies, count);
}

static fm_status render_and_prepare(void *context, fm_step *steps, int count)
{
    for (int i = 0; i < count; i++) {
        if (fm_cuda_template_of(&steps[i]))
            fm_cuda_template_of(&steps[i])->render(new_source(), &steps[i]);
        if (fm_cuda_can_interpret(&steps[i]))
            fm_cuda_interpreter.render(new_source(), &steps[i]);
    }
    if (wants_chain)
        collect_chain(steps, count);
    return fm_cpu_backend.prepare(context, steps, count);
}

static void finish_case(void)
{
    CHECK(kernels_run() > 0);
    release_all();
}

static void every_op_and_cast(fm_dtype dtype)
{
    const fm_array *x = counting(SHAPE(3), dtype);
    const fm_operand operands[] = {fm_array_operand(x), fm_array_operand(x),
                                   fm_scalar_operand(fm_int(1))};
    for (fm_op op = 0; op < FM_OP_COUNT; op++) {
        fm_array *result = NULL;
        if (fm_op_is_defined(op, dtype))
            OK(fm_map(&result, op, operands, dtype));
        keep(result);
    }
    for (fm_dtype to = 0; to < FM_DTYPE_COUNT; to++) {
        fm_array *result = NULL;
        if (fm_kind_of(dtype) < FM_KIND_COMPLEX || fm_kind_of(to) == FM_KIND_COMPLEX ||
            to == FM_BOOL)
            OK(fm_copy(&result, x, to, FM_KEEP_ORDER));
        keep(result);
    }
    finish_case();
}

static void reduce(fm_reduction reduction, const fm_array *x, const fm_axes *axes)
{
    fm_array *result = NULL;
    OK(fm_reduce(&result, reduction, x, axes, false, FM_DTYPE_AUTO));
    keep(result);
}

static void every_reduction(fm_dtype dtype, int axis)
{
    const fm_array *x = counting(SHAPE(20, 16), dtype);
    for (fm_reduction reduction = 0; reduction < FM_REDUCTION_COUNT; reduction++) {
        const bool compares = reduction >= FM_REDUCE_MIN && reduction <= FM_REDUCE_NANARGMAX;
        const bool bitwise =
            reduction >= FM_REDUCE_BITWISE_AND && reduction <= FM_REDUCE_BITWISE_XOR;
        if (fm_kind_of(dtype) <= (bitwise    ? FM_KIND_INTEGER
                                  : compares ? FM_KIND_REAL
                                             : FM_KIND_COMPLEX))
            reduce(reduction, x, AXES(axis));
    }
    finish_case();
}

static void add_and_sum(const fm_array *a, const fm_array *b, const fm_axes *axes)
{
    fm_array *sum = NULL;
    OK(fm_binary(&sum, FM_OP_ADD, a, b));
    keep(sum);
    CHECK(kernels_run() == 1);
    OK(fm_binary(&sum, FM_OP_ADD, a, b));
    reduce(FM_REDUCE_ARGMAX, sum, axes);
    finish_case();
}

static void every_walk(void)
{
    add_and_sum(counting(SHAPE(1001), FM_FLOAT32), counting(SHAPE(1), FM_INT8), NULL);
    add_and_sum(counting(SHAPE(64, 64), FM_FLOAT32),
                transposed(counting(SHAPE(64, 64), FM_FLOAT32)), AXES(0));
    add_and_sum(range_of(counting(SHAPE(100), FM_UINT8), 1, 100, 1), counting(SHAPE(99), FM_UINT8),
                NULL);
    add_and_sum(counting(SHAPE(4, 1, 6, 1), FM_FLOAT64), counting(SHAPE(5, 1, 8), FM_INT32),
                AXES(0, 2));
}

/* From rows that one thread holds to rows that many blocks share, along them and across. */
static void every_team(void)
{
    const fm_shape shapes[] = {{2, {1 << 20, 3}}, {2, {3000, 1000}}, {2, {8, 1 << 16}}};
    const fm_reduction reductions[] = {FM_REDUCE_SUM, FM_REDUCE_ARGMAX, FM_REDUCE_ANY};
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        const fm_array *x = counting(&shapes[i], FM_FLOAT32);
        for (int turn = 0; turn < 2 * COUNT_OF(reductions); turn++) {
            reduce(reductions[turn / 2], x, AXES(turn % 2));
            CHECK(kernels_run() == 1);
        }
        release_all();
    }
}

static void all_pairs(void)
{
    const fm_array *a = counting(SHAPE(3000, 1), FM_FLOAT32);
    const fm_array *b = counting(SHAPE(100), FM_FLOAT32);
    fm_array *differences = NULL;
    OK(fm_binary(&differences, FM_OP_SUBTRACT, a, b));
    reduce(FM_REDUCE_SUM, differences, AXES(0));
    reduce(FM_REDUCE_ARGMIN, differences, AXES(0));
    fm_release(differences);
    finish_case();
}

static void truth_of_bytes(void)
{
    const fm_array *x = counting(SHAPE(5000, 1000), FM_BOOL);
    reduce(FM_REDUCE_ANY, x, AXES(0));
    finish_case();
}

static void softmax(const fm_shape *shape, int axis)
{
    fm_array *x = counting(shape, FM_FLOAT32);
    fm_array *by_row = NULL;
    OK(fm_reduce(&by_row, FM_REDUCE_MAX, x, AXES(axis), true, FM_DTYPE_AUTO));
    OK(fm_binary(&x, FM_OP_SUBTRACT, x, keep(by_row)));
    OK(fm_unary(&x, FM_OP_EXP, x));
    OK(fm_reduce(&by_row, FM_REDUCE_SUM, x, AXES(axis), true, FM_DTYPE_AUTO));
    OK(fm_binary(&x, FM_OP_DIVIDE, x, by_row));
    finish_case();
}

static void chain(void)
{
    const fm_array *matrix = counting(SHAPE(100, 100), FM_FLOAT32);
    const fm_array *tall = counting(SHAPE(5000, 100), FM_FLOAT32);
    fm_array *vector = counting(SHAPE(100), FM_FLOAT32);
    fm_array *results[3] = {NULL};
    wants_chain = true;
    OK(fm_matmul(&results[0], vector, matrix));
    OK(fm_binary(&results[1], FM_OP_ADD, keep(results[0]), tall));
    OK(fm_reduce(&results[2], FM_REDUCE_SUM, range_of(keep(results[1]), 1, INT64_MAX, 1), NULL,
                 false, FM_DTYPE_AUTO));
    keep(results[2]);
    finish_case();
    wants_chain = false;
}

/* A view whose two elements lie far apart needs 64-bit offsets, and touches two pages. */
static void wide_offsets(void)
{
    const int64_t far = (int64_t)1 << 30;
    fm_array *large;
    OK(fm_empty(&large, SHAPE(far + 1), FM_INT8, FM_ROW_MAJOR, NULL));
    fm_array *ends = range_of(keep(large), 0, INT64_MAX, far);
    OK(fm_assign(ends, fm_scalar_operand(fm_int(1))));
    add_and_sum(ends, ends, NULL);
}

static void indexing(fm_dtype dtype)
{
    fm_array *x = counting(SHAPE(8, 12), dtype);
    const fm_array *indices = counting(SHAPE(4), FM_FLOAT32);
    for (int axis = 0; axis < 2; axis++) {
        fm_array *taken = NULL;
        OK(fm_take(&taken, x, indices, axis, FM_BOUNDS_SKIP));
        OK(fm_put(x, indices, keep(taken), axis, FM_BOUNDS_SKIP));
    }
    finish_case();
}

static void scan_and_segment(fm_reduction reduction, const fm_array *x, int axis)
{
    fm_array *results[2] = {NULL, NULL};
    OK(fm_accumulate(&results[0], reduction, x, axis, false, FM_DTYPE_AUTO));
    OK(fm_reduce_segments(&results[1], reduction, x, counting(SHAPE(3), FM_INT64), axis,
                          FM_DTYPE_AUTO));
    keep(results[0]);
    keep(results[1]);
    finish_case();
}

static void every_kind_of_line(void)
{
    scan_and_segment(FM_REDUCE_SUM, counting(SHAPE(10000), FM_FLOAT32), 0);
    scan_and_segment(FM_REDUCE_SUM, counting(SHAPE(3, 500, 40), FM_COMPLEX64), 1);
    scan_and_segment(FM_REDUCE_PROD, counting(SHAPE(300, 8), FM_COMPLEX128), 1);
    scan_and_segment(FM_REDUCE_MAX, counting(SHAPE(5000, 3), FM_INT8), 0);
}

static void draws_and_filters(fm_dtype dtype)
{
    fm_random_stream stream = {1, 0};
    fm_array *x = counting(SHAPE(8, 12), dtype);
    fm_array *kernel = counting(SHAPE(3, 3), dtype);
    fm_array *filtered = NULL;
    OK(fm_fill_uniform(x, &stream, FM_ROW_MAJOR));
    OK(fm_fill_normal(kernel, &stream, FM_COLUMN_MAJOR));
    const fm_convolution centred = {.mode = FM_CONVOLVE_SAME, .method = FM_CONVOLVE_DIRECT};
    OK(fm_correlate(&filtered, x, kernel, &centred, FM_DTYPE_AUTO));
    keep(filtered);
    finish_case();
}

int main(void)
{
    open_rendering_device(render_and_prepare);
    for (fm_dtype dtype = 0; dtype < FM_DTYPE_COUNT; dtype++)
        every_op_and_cast(dtype);
    const fm_dtype samples[] = {FM_BOOL, FM_INT16, FM_FLOAT32, FM_FLOAT64, FM_COMPLEX128};
    for (int i = 0; i < COUNT_OF(samples); i++) {
        every_reduction(samples[i], i % 2);
        indexing(samples[i]);
    }
    every_reduction(FM_FLOAT32, 1);
    every_walk();
    every_team();
    all_pairs();
    truth_of_bytes();
    softmax(SHAPE(4, 16384), 1);
    softmax(SHAPE(300, 37), 0);
    chain();
    wide_offsets();
    every_kind_of_line();
    draws_and_filters(FM_FLOAT32);
    draws_and_filters(FM_FLOAT64);

    compile_sources(oldest_architecture());
    compile_sources(90);
    return 0;
}
