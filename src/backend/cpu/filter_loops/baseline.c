/* For any processor of the target architecture. */
#define IN_SET(name) name##_baseline
#define VECTOR_BYTES 16
#include "backend/cpu/filter_loops/set.h"
