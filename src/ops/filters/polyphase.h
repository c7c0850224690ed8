/* The queuing of FM_DO_POLYPHASE. */
#ifndef FM_OPS_FILTERS_POLYPHASE_H
#define FM_OPS_FILTERS_POLYPHASE_H

#include "ops/filters/lines.h"

/* Makes `outputs` elements of each line, in `dtype`. The taps may be on any device. */
fm_status fm_run_polyphase(fm_array **made, const char *name, const fm_polyphase_settings *settings,
                           const fm_array *taps, const fm_array *lines, int64_t outputs,
                           fm_dtype dtype);

static inline int64_t fm_greatest_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

#endif
