/* For AVX2 and FMA. Options.cmake gives this file its flags. */
#include "backend/cpu/loops.h"

#ifdef __x86_64__
#define IN_SET(name) name##_avx2
#define VECTOR_BYTES 32
#include "backend/cpu/filter_loops/set.h"
#endif
