/* Random programs give the same bits whether they are fused, or run one op at a time.
 *
 * They use int32, in which reductions and products are exact in any order, and float32 for
 * element-wise ops alone. Arguments: how many programs, and the first seed. */
#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 8, STEPS = 60, MAX_ELEMENTS = 4096 };
#ifdef __SANITIZE_ADDRESS__
enum { DEFAULT_PROGRAMS = 1000 }; /* each takes several times as long */
#else
enum { DEFAULT_PROGRAMS = 3000 };
#endif
enum { PROGRAMS_ON_A_GPU = 120 }; /* where each compiles its kernels */

typedef struct {
    uint64_t state;
    bool is_fused;
    fm_array *slots[SLOTS];
    uint64_t digest; /* of every status and every value read */
} program;

static int below(program *p, int limit)
{
    p->state = p->state * 6364136223846793005U + 1442695040888963407U;
    return (int)((p->state >> 33) % (uint64_t)limit);
}

static void note(program *p, uint64_t word)
{
    p->digest = (p->digest ^ word) * 0x100000001B3U;
}

static void read_back(program *p, const fm_array *x)
{
    uint32_t words[MAX_ELEMENTS];
    if (fm_array_dtype(x) != FM_INT32 && fm_array_dtype(x) != FM_FLOAT32)
        return;
    OK(fm_read(words, x, FM_ROW_MAJOR));
    for (int64_t i = 0; i < fm_array_size(x); i++) {
        const bool is_nan = fm_array_dtype(x) == FM_FLOAT32 && (words[i] & 0x7FFFFFFF) > 0x7F800000;
        note(p, is_nan ? 0 : words[i]);
    }
}

static fm_array *any(program *p)
{
    return p->slots[below(p, SLOTS)];
}

static fm_status upload(program *p, fm_array **made)
{
    static const fm_shape shapes[] = {{2, {4, 4}},    {2, {4, 4}}, {2, {4, 4}}, {2, {4, 6}},
                                      {2, {6, 4}},    {1, {4}},    {2, {4, 1}}, {1, {16}},
                                      {3, {2, 4, 4}}, {0, {0}}};
    int32_t values[32];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = below(p, 19) - 9;
    const fm_shape *shape = &shapes[below(p, COUNT_OF(shapes))];
    return fm_from_host(made, values, shape, FM_INT32, below(p, 2), NULL);
}

static fm_status slice(program *p, fm_array **made, const fm_array *x)
{
    static const fm_index items[] = {{FM_INDEX_RANGE, 0, INT64_MAX, 1},
                                     {FM_INDEX_RANGE, 0, INT64_MAX, 1},
                                     {FM_INDEX_RANGE, 1, INT64_MAX, 1},
                                     {FM_INDEX_RANGE, 0, -1, 1},
                                     {FM_INDEX_RANGE, 0, 4, 1},
                                     {FM_INDEX_RANGE, INT64_MAX, INT64_MIN, -1},
                                     {FM_INDEX_RANGE, 0, INT64_MAX, 2},
                                     {FM_INDEX_RANGE, 1, INT64_MAX, 2},
                                     {FM_INDEX_AT, 0, 0, 0},
                                     {FM_INDEX_AT, -1, 0, 0},
                                     {FM_INDEX_NEW_AXIS, 0, 0, 0}};
    fm_index index[2];
    for (int i = 0; i < 2; i++)
        index[i] = items[below(p, COUNT_OF(items))];
    return fm_slice(made, x, index, 1 + below(p, 2));
}

static fm_status view(program *p, fm_array **made)
{
    static const fm_shape shapes[] = {
        {1, {-1}}, {2, {4, -1}}, {2, {-1, 4}}, {3, {2, -1, 2}}, {2, {3, -1}}};
    const fm_array *x = any(p);
    const fm_shape *shape = &shapes[below(p, COUNT_OF(shapes))];
    switch (below(p, 8)) {
    case 0:
    case 1:
        return fm_transpose(made, x, NULL);
    case 2:
    case 3:
        return fm_reshape(made, x, shape, below(p, 2), FM_COPY_IF_NEEDED);
    case 4:
        return fm_broadcast_to(made, x, SHAPE(4, 4));
    default:
        return slice(p, made, x);
    }
}

static fm_status map(program *p, fm_array **out)
{
    static const fm_op ops[] = {FM_OP_ADD,     FM_OP_ADD,      FM_OP_SUBTRACT, FM_OP_MULTIPLY,
                                FM_OP_MAXIMUM, FM_OP_NEGATIVE, FM_OP_POSITIVE, FM_OP_ADD_SCALED,
                                FM_OP_WHERE,   FM_OP_TANH};
    const fm_op op = ops[below(p, COUNT_OF(ops))];
    fm_operand operands[3];
    operands[0] = fm_array_operand(*out && below(p, 2) ? *out : any(p));
    for (int i = 1; i < 3; i++)
        operands[i] =
            below(p, 3) ? fm_array_operand(any(p)) : fm_scalar_operand(fm_int(below(p, 7) - 3));
    return fm_map(out, op, operands, op == FM_OP_TANH || below(p, 8) == 0 ? FM_FLOAT32 : FM_INT32);
}

static fm_status reduce(program *p, fm_array **out)
{
    static const fm_reduction reductions[] = {FM_REDUCE_SUM, FM_REDUCE_SUM, FM_REDUCE_MAX,
                                              FM_REDUCE_ARGMIN};
    const fm_reduction reduction = reductions[below(p, COUNT_OF(reductions))];
    const fm_array *x = any(p);
    const fm_axes axes = {1, {below(p, 2) - 1}};
    const bool keepdims = below(p, 2);
    return fm_reduce(out, reduction, x, below(p, 4) ? &axes : NULL, keepdims, FM_INT32);
}

/* Of small whole numbers, so that a BLAS is exact too. */
static fm_status bounded_copy(fm_array **made, const fm_array *x, fm_dtype dtype)
{
    const fm_operand low_bits[] = {fm_array_operand(x), fm_scalar_operand(fm_int(3))};
    OK(fm_empty_like(made, x, dtype, FM_KEEP_ORDER));
    return fm_map(made, FM_OP_BITWISE_AND, low_bits, FM_INT32);
}

static fm_status update_by_product(program *p, fm_array **made)
{
    const fm_dtype dtype = below(p, 4) ? FM_FLOAT32 : FM_INT32;
    fm_array *x[3] = {NULL};
    fm_array *product = NULL;
    for (int i = 0; i < 3; i++)
        OK(bounded_copy(&x[i], any(p), dtype));
    fm_status status = fm_matmul(&product, x[0], x[below(p, 2)]);
    fm_array *target = x[1 + below(p, 2)];
    for (int i = 0; i < 2 && status == FM_OK; i++) {
        fm_array *scaled = below(p, 2) ? product : target;
        const fm_operand scaling[] = {fm_array_operand(scaled),
                                      fm_scalar_operand(fm_int(below(p, 5) - 2))};
        status = fm_map(&scaled, FM_OP_MULTIPLY, scaling, FM_DTYPE_AUTO);
        if (!p->is_fused)
            OK(fm_flush());
    }
    if (status == FM_OK)
        status = fm_binary(&target, below(p, 2) ? FM_OP_ADD : FM_OP_SUBTRACT, target, product);
    if (status == FM_OK)
        status = fm_copy(made, target, FM_INT32, FM_KEEP_ORDER);
    fm_release(product);
    for (int i = 0; i < 3; i++)
        fm_release(x[i]);
    return status;
}

static fm_status compute(program *p, fm_array **out)
{
    const int choice = below(p, 16);
    if (choice < 11)
        return map(p, out);
    if (choice < 15)
        return reduce(p, out);
    const fm_array *x = any(p);
    const fm_array *indices = any(p);
    return fm_take(out, x, indices, -below(p, 2), FM_BOUNDS_SKIP);
}

static fm_status write_in_place(program *p)
{
    fm_array *target = any(p);
    const fm_array *source = any(p);
    const int choice = below(p, 8);
    if (choice == 0)
        return fm_put(target, any(p), source, 0, FM_BOUNDS_SKIP);
    return choice < 3 ? fm_assign(target, fm_array_operand(source)) : compute(p, &target);
}

static void take_step(program *p)
{
    fm_array *made = NULL;
    const int choice = below(p, 100);
    if (choice < 30)
        note(p, compute(p, &made));
    else if (choice < 60)
        note(p, write_in_place(p));
    else if (choice < 85)
        note(p, view(p, &made));
    else if (choice < 92)
        note(p, upload(p, &made));
    else if (choice < 98)
        note(p, update_by_product(p, &made));
    else
        read_back(p, any(p));
    if (!p->is_fused)
        OK(fm_flush());
    fm_array **slot = &p->slots[below(p, SLOTS)];
    if (made && fm_array_size(made) <= MAX_ELEMENTS && fm_array_size(made) > 0) {
        fm_release(*slot);
        *slot = made;
    } else {
        fm_release(made);
    }
}

static uint64_t run(uint64_t seed, bool is_fused)
{
    program p = {.state = seed, .is_fused = is_fused};
    for (int i = 0; i < SLOTS; i++)
        OK(upload(&p, &p.slots[i]));
    /* Now and then one overflows the queue. */
    for (int steps = seed % 50 ? STEPS : 12 * STEPS; steps > 0; steps--)
        take_step(&p);
    const int survivors = 1 + below(&p, SLOTS);
    for (int i = SLOTS - 1; i >= 0; i--) {
        if (i < survivors)
            read_back(&p, p.slots[i]);
        fm_release(p.slots[i]);
    }
    return p.digest;
}

int main(int argc, char **argv)
{
    const uint64_t first = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    find_libraries();
    fm_device *device;
    OK(fm_default_device(&device));
    const uint64_t usual =
        strcmp(fm_device_name(device), "cpu") == 0 ? DEFAULT_PROGRAMS : PROGRAMS_ON_A_GPU;
    const uint64_t programs = argc > 1 ? strtoull(argv[1], NULL, 10) : usual;
    int64_t kernels[2] = {0};
    for (uint64_t seed = first; seed < first + programs; seed++) {
        uint64_t digests[2];
        for (int is_fused = 0; is_fused < 2; is_fused++) {
            digests[is_fused] = run(seed, is_fused);
            kernels[is_fused] += kernels_run();
        }
        if (digests[0] != digests[1])
            fprintf(stderr, "the program with seed %llu differs\n", (unsigned long long)seed);
        CHECK(digests[0] == digests[1]);
        CHECK(fm_counter_value(FM_COUNT_BYTES_IN_USE) == 0);
    }
    printf("%lld kernels one by one, %lld fused\n", (long long)kernels[0], (long long)kernels[1]);
    CHECK(2 * kernels[1] < kernels[0]);
    return 0;
}
