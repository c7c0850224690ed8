/* The loops of FM_STEP_POLYPHASE. */
#include "backend/cpu/filter_loops/row_vectors.h"

#define T float
#define NAME(name) name##_float32
#include "backend/cpu/filter_loops/polyphase_typed.h"

#define T double
#define NAME(name) name##_float64
#include "backend/cpu/filter_loops/polyphase_typed.h"

const fm_cpu_polyphase_loops IN_SET(fm_cpu_polyphase) = {{
    {real_polyphase_float32, complex_polyphase_float32},
    {real_polyphase_float64, complex_polyphase_float64},
}};
