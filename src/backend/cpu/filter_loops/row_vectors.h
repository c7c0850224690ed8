/* The vectors of a tile's rows (see filters/loops.h), in both precisions. */
#ifndef FM_CPU_FILTER_LOOPS_ROW_VECTORS_H
#define FM_CPU_FILTER_LOOPS_ROW_VECTORS_H

#include "backend/cpu/filters/loops.h"

#ifdef __FMA__
#include <immintrin.h>
#endif

#define T float
#define NAME(name) name##_float32
#define BY_PRECISION(name) name##_ps
#include "backend/cpu/filter_loops/row_vectors_typed.h"

#define T double
#define NAME(name) name##_float64
#define BY_PRECISION(name) name##_pd
#include "backend/cpu/filter_loops/row_vectors_typed.h"

#endif
