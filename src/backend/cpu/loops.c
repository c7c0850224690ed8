#include "backend/cpu/loops.h"

#include "core/system.h"

#include <pthread.h>

const fm_cpu_loop_set *fm_cpu_loops;
fm_cpu_vector_function *fm_cpu_libmvec[2][FM_OP_TOTAL];

/* Each has the name of its C function. */
static const fm_op libmvec_ops[] = {FM_OP_EXP,   FM_OP_EXPM1, FM_OP_LOG,   FM_OP_LOG1P, FM_OP_LOG2,
                                    FM_OP_LOG10, FM_OP_SIN,   FM_OP_COS,   FM_OP_TAN,   FM_OP_TANH,
                                    FM_OP_POW,   FM_OP_HYPOT, FM_OP_ACOS,  FM_OP_ASIN,  FM_OP_ATAN,
                                    FM_OP_SINH,  FM_OP_COSH,  FM_OP_ACOSH, FM_OP_ASINH, FM_OP_ATANH,
                                    FM_OP_EXP2,  FM_OP_CBRT,  FM_OP_ATAN2, FM_OP_ERF,   FM_OP_ERFC};
enum { LIBMVEC_OP_COUNT = sizeof libmvec_ops / sizeof *libmvec_ops };

static bool can_run(const fm_cpu_loop_set *set)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (set == &fm_cpu_avx512_loops)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (set == &fm_cpu_avx2_loops)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    return set == &fm_cpu_baseline_loops;
}

static void find_in_libmvec(void *library, fm_op op, fm_dtype dtype)
{
    const int lanes = fm_cpu_loops->vector_bytes / (int)fm_item_size(dtype);
    char symbol[64];
    (void)snprintf(symbol, sizeof symbol, "_ZGV%cN%d%s_%s%s", fm_cpu_loops->vector_abi, lanes,
                   fm_ops[op].arity == 1 ? "v" : "vv", fm_ops[op].name,
                   dtype == FM_FLOAT32 ? "f" : "");
    fm_library_function((void *)&fm_cpu_libmvec[dtype == FM_FLOAT64][op], library, symbol);
}

static void take_loops(const fm_cpu_loop_set *set)
{
    fm_cpu_loops = set;
    void *library = fm_cpu_loops->vector_abi ? fm_library_open("libmvec.so.1") : NULL;
    for (int i = 0; library && i < LIBMVEC_OP_COUNT; i++) {
        find_in_libmvec(library, libmvec_ops[i], FM_FLOAT32);
        find_in_libmvec(library, libmvec_ops[i], FM_FLOAT64);
    }
}

static void choose_once(void)
{
#ifdef __x86_64__
    if (can_run(&fm_cpu_avx2_loops)) {
        take_loops(can_run(&fm_cpu_avx512_loops) ? &fm_cpu_avx512_loops : &fm_cpu_avx2_loops);
        return;
    }
#endif
    take_loops(&fm_cpu_baseline_loops);
}

void fm_cpu_choose_loops(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_once);
}

bool fm_cpu_switch_loops(const fm_cpu_loop_set *set)
{
    if (!can_run(set))
        return false;
    fm_cpu_choose_loops();
    take_loops(set);
    return true;
}

fm_cpu_map_loop *fm_cpu_op_loop(fm_op op, fm_dtype compute)
{
    if (op == FM_OP_RANDOM_WORD)
        return fm_cpu_loops->random_word;
    if (op == FM_OP_RANDOM_PAIR)
        return fm_cpu_loops->random_pair;
    const fm_cpu_typed_loops *loops = fm_cpu_loops->of[compute];
    fm_cpu_map_loop *vector = loops->find_vector_math ? loops->find_vector_math(op) : NULL;
    if (fm_kind_of(compute) == FM_KIND_COMPLEX)
        vector = fm_cpu_loops->of[fm_part_dtype(compute)]->find_complex_math(op);
    return vector ? vector : loops->find_map(op);
}

static void describe_functions(FILE *report, const char *title, bool vectorised)
{
    int count = 0;
    for (int i = 0; i < LIBMVEC_OP_COUNT; i++) {
        const fm_op op = libmvec_ops[i];
        if ((fm_cpu_libmvec[0][op] && fm_cpu_libmvec[1][op]) == vectorised)
            (void)fprintf(report, "%s %s", count++ ? "," : title, fm_ops[op].name);
    }
    if (count)
        (void)fputc('\n', report);
}

void fm_cpu_describe_loops(FILE *report)
{
    (void)fprintf(report, "cpu instruction set: %s\n", fm_cpu_loops->name);
    describe_functions(report, "cpu functions from libmvec:", true);
    describe_functions(report, "cpu functions from scalar libm (no libmvec has them):", false);
}
