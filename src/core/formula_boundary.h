/* How a filter continues an axis past its ends. It is C and CUDA C at once. */
#ifndef FM_CORE_FORMULA_BOUNDARY_H
#define FM_CORE_FORMULA_BOUNDARY_H

#include "formula_helpers.h"

/* In the order of fm_pad_mode, whose names are NumPy's. After each come SciPy's other names. */
typedef enum {
    FM_BOUNDARY_CONSTANT,  /* k k | a b c | k k   "fill" */
    FM_BOUNDARY_EDGE,      /* a a | a b c | c c   ndimage's "nearest" */
    FM_BOUNDARY_REFLECT,   /* c b | a b c | b a   ndimage's "mirror" */
    FM_BOUNDARY_SYMMETRIC, /* b a | a b c | c b   ndimage's "reflect"; "symm" */
    FM_BOUNDARY_WRAP,      /* b c | a b c | a b */
    FM_BOUNDARY_COUNT
} fm_boundary;

/* The place in [0, period). Most lie within one period of it, and so need no division. */
FM_HELPER int64_t fm_within_period(int64_t place, int64_t period)
{
    if (place < -period || place >= 2 * period)
        place %= period;
    return place < 0 ? place + period : place >= period ? place - period : place;
}

/* Which element of an axis, not empty, stands at any `place`; -1 if the constant does. */
FM_HELPER int64_t fm_boundary_source(int64_t place, int64_t length, fm_boundary boundary)
{
    if ((uint64_t)place < (uint64_t)length)
        return place;
    if (boundary == FM_BOUNDARY_CONSTANT)
        return -1;
    if (boundary == FM_BOUNDARY_EDGE || length == 1)
        return place < 0 ? 0 : length - 1;
    const int64_t skipped = boundary == FM_BOUNDARY_REFLECT; /* it does not repeat the ends */
    const int64_t period = boundary == FM_BOUNDARY_WRAP ? length : 2 * (length - skipped);
    const int64_t phase = fm_within_period(place, period);
    return phase < length ? phase : period - phase - 1 + skipped;
}

#endif
