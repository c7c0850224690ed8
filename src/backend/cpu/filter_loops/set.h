/* One instruction set's loops for filters. The including file defines VECTOR_BYTES, and
 * IN_SET(name) as the set's own form of a name. Each family defines IN_SET(its table). */
#include "backend/cpu/loops.h"
#include "backend/cpu/loops/hints.h"

#include "backend/cpu/filter_loops/convolution.h"
#include "backend/cpu/filter_loops/image_filter.h"
#include "backend/cpu/filter_loops/polyphase.h"
#include "backend/cpu/filter_loops/recurrence.h"
