/* For AVX-512. Options.cmake gives this file its flags. */
#include "backend/cpu/loops.h"

#ifdef __x86_64__
#define IN_SET(name) name##_avx512
#define VECTOR_BYTES 64
#include "backend/cpu/filter_loops/set.h"
#endif
