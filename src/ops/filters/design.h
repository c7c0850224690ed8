/* Filters of finite response, designed in double precision. */
#ifndef FM_OPS_FILTERS_DESIGN_H
#define FM_OPS_FILTERS_DESIGN_H

#include "fusemat/filters.h"

/* The low-pass filter of fm_resample_poly, for a ratio in lowest terms. Its gain is `up`, which
 * makes up for the zeros between the elements. The window may be NULL. */
fm_status fm_design_resampler(fm_array **made, int64_t up, int64_t down,
                              const fm_window_spec *window, fm_dtype dtype, fm_device *device);

#endif
