/* Direct correlation. Signed integers wrap as unsigned ones do, and so share their loops. */
#include "backend/cpu/convolution/loops.h"

#include <math.h>

#define NAME correlate_uint32
#define T uint32_t
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#include "backend/cpu/convolution/row.h"

#define NAME correlate_uint64
#define T uint64_t
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#include "backend/cpu/convolution/row.h"

#define NAME correlate_float32
#define T float
#define MULTIPLY_ADD fmaf
#include "backend/cpu/convolution/row.h"

#define NAME correlate_float64
#define T double
#define MULTIPLY_ADD fma
#include "backend/cpu/convolution/row.h"

const fm_cpu_correlation_loop_set IN_SET(fm_cpu_correlation_loops) = {{
    [FM_INT32] = correlate_uint32,
    [FM_UINT32] = correlate_uint32,
    [FM_INT64] = correlate_uint64,
    [FM_UINT64] = correlate_uint64,
    [FM_FLOAT32] = correlate_float32,
    [FM_FLOAT64] = correlate_float64,
}};
