/* Includes the file LOOPS once for each dtype that values can have. It sees the type T, ADD and
 * MULTIPLY, REAL, which makes a T of a number, and OWN, which marks a name with the dtype's. */
#include "core/formula_helpers.h"

/* NOLINTBEGIN(readability-duplicate-include) */
#define JOIN(name, dtype) name##_##dtype
#define NAMED(name, dtype) JOIN(name, dtype)
#define OWN(name) NAMED(name, T)

#define ADD(a, b) ((a) + (b))
#define MULTIPLY(a, b) ((a) * (b))
#define REAL(x) ((T)(x))

#ifdef WITH_INT32
#define T uint32_t
#include LOOPS
#undef T
#endif

#define T uint64_t /* so that it wraps */
#include LOOPS
#undef T

#define T float
#include LOOPS
#undef T

#define T double
#include LOOPS
#undef T

#undef ADD
#undef MULTIPLY
#undef REAL
#define ADD(a, b) _Generic((a), fm_complex64: fm_cx_addf, default: fm_cx_add)(a, b)
#define MULTIPLY(a, b) _Generic((a), fm_complex64: fm_cx_multiplyf, default: fm_cx_multiply)(a, b)
#define REAL(x) ((T){(x), 0})

#define T fm_complex64
#include LOOPS
#undef T

#define T fm_complex128
#include LOOPS
#undef T
/* NOLINTEND(readability-duplicate-include) */

#define FOR_EACH_TYPE(name)                                                                        \
    [FM_INT64] = name##_uint64_t, [FM_FLOAT32] = name##_float, [FM_FLOAT64] = name##_double,       \
    [FM_COMPLEX64] = name##_fm_complex64, [FM_COMPLEX128] = name##_fm_complex128
