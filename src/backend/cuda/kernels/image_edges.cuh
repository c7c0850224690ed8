// Walks along an axis past its ends, with no branch to keep a thread's loads from overlapping.
#include "formula_image.h"

// Gives fm_boundary_source of one place after another.
struct Cursor {
    static constexpr int64_t NEVER = 1LL << 60;
    int64_t phase, last;
    int64_t period = NEVER, mirror = NEVER;
    bool has_constant;

    DEVICE Cursor(int64_t place, int64_t length, int64_t boundary)
        : phase(place), last(length - 1), has_constant(boundary == FM_BOUNDARY_CONSTANT)
    {
        if (boundary <= FM_BOUNDARY_EDGE || length == 1)
            return;
        if (boundary != FM_BOUNDARY_WRAP)
            mirror = 2 * last + (boundary == FM_BOUNDARY_SYMMETRIC);
        period = boundary == FM_BOUNDARY_WRAP ? length : 2 * (mirror - last);
        phase = fm_within_period(place, period);
    }

    DEVICE int64_t next()
    {
        const int64_t folded = min(phase, mirror - phase);
        const int64_t source = min(max(folded, (int64_t)0), last);
        phase = phase + 1 == period ? 0 : phase + 1;
        return has_constant && source != folded ? -1 : source;
    }
};
