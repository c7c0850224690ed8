/* One dtype's loops, gathered in NAME(loops). set.h defines the element type T, NAME(name), one of
 * IS_BOOL, IS_INTEGER (with U of ops.def), IS_REAL and IS_COMPLEX, and for single precision
 * IS_SINGLE. This file undefines them. */
#ifdef IS_SINGLE
#define M(name) name##f
#else
#define M(name) name
#endif

#include "backend/cpu/loops/map.h"

#include "backend/cpu/loops/cast.h"
#include "backend/cpu/loops/reduce.h"
#include "backend/cpu/loops/scan.h"
#ifndef IS_COMPLEX
#include "backend/cpu/loops/locate.h"
#endif
#if defined(IS_REAL) || defined(IS_BOOL)
#include "backend/cpu/loops/truth.h"
#endif
#ifdef IS_REAL
#include "backend/cpu/loops/vector_math.h"

#include "backend/cpu/loops/dot.h"
#endif
#if defined(IS_REAL) || defined(IS_COMPLEX)
#include "backend/cpu/loops/factors.h"
#include "backend/cpu/loops/sparse_factors.h"
#endif

static void NAME(fill)(void *out, const void *value, int64_t count)
{
    T element;
    memcpy(&element, value, sizeof element);
    for (int64_t i = 0; i < count; i++)
        ((T *)out)[i] = element;
}

static const fm_cpu_typed_loops NAME(loops) = {
    .find_map = NAME(find_map),
    .find_reduce = NAME(find_reduce),
    .find_scan = NAME(find_scan),
    .cast_to = {NAME(to_bool), NAME(to_int8), NAME(to_int16), NAME(to_int32), NAME(to_int64),
                NAME(to_uint8), NAME(to_uint16), NAME(to_uint32), NAME(to_uint64), NAME(to_float32),
                NAME(to_float64), NAME(to_complex64), NAME(to_complex128)},
    .fill = NAME(fill),
#ifdef IS_SINGLE
    .widening_sum = {NAME(widening_sum_along), NAME(widening_sum_across)},
#endif
#if defined(IS_REAL) || defined(IS_BOOL)
    .all = {NAME(all_along), NAME(all_across)},
    .any = {NAME(any_along), NAME(any_across)},
#endif
#ifndef IS_COMPLEX
    .search = {NAME(search_along), NAME(search_across)},
    .locate = {NAME(locate_along), NAME(locate_across)},
    .forget_places = NAME(forget_places),
#endif
#if defined(IS_REAL) || defined(IS_COMPLEX)
    .add_factor = NAME(add_factor),
    .multiply_small = NAME(multiply_small),
#endif
#ifdef IS_REAL
    .dot = {NAME(dot_along), NAME(dot_across)},
    .find_vector_math = NAME(find_vector_math),
    .find_complex_math = NAME(find_complex_math),
#endif
};

#undef NAME
#undef T
#undef U
#undef M
#undef IS_BOOL
#undef IS_INTEGER
#undef IS_REAL
#undef IS_COMPLEX
#undef IS_SINGLE
