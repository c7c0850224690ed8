/* The loops of FM_STEP_RECURRENCE. */
#include "backend/cpu/filter_loops/row_vectors.h"

#define T float
#define NAME(name) name##_float32
#include "backend/cpu/filter_loops/recurrence_typed.h"

#define T double
#define NAME(name) name##_float64
#include "backend/cpu/filter_loops/recurrence_typed.h"

const fm_cpu_recurrence_loops IN_SET(fm_cpu_recurrence) = {{
    {real_recurrence_float32, complex_recurrence_float32},
    {real_recurrence_float64, complex_recurrence_float64},
}};
