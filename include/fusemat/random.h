/* Draws from an fm_random_stream. A refused call leaves the stream as it was. */
#ifndef FUSEMAT_RANDOM_H
#define FUSEMAT_RANDOM_H

#include "../fusemat.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These three fill a target, whose elements they number in row-major order, and they fuse. The
 * parameters are broadcast to it. If one that must be checked is an array, the call waits for it.
 */

/* low + (high - low) * u, for the u of fm_fill_uniform. Only a range of two scalars is checked: it
 * must be finite. */
FM_API fm_status fm_draw_uniform(fm_array *target, fm_random_stream *stream, fm_operand low,
                                 fm_operand high);
/* mean + deviation * z, for the z of fm_fill_normal. The deviation must not be negative. */
FM_API fm_status fm_draw_normal(fm_array *target, fm_random_stream *stream, fm_operand mean,
                                fm_operand deviation);
/* Integers or bools from `low` up to `high`, which is included if `endpoint` is true. The range
 * must lie within the target's dtype, and not be empty. They are the same on every device, and the
 * chance of each value is right to within one part in 2^32. */
FM_API fm_status fm_draw_integers(fm_array *target, fm_random_stream *stream, fm_operand low,
                                  fm_operand high, bool endpoint);

/* A vector of `count` int64 values below `population`. Without `replace` they are distinct and in a
 * random order, so that a count equal to the population gives a permutation. `chances` is NULL for
 * equal ones, or a real vector that adds up to 1, which the call waits to check. A NULL device
 * means that of `chances`, if there are any. */
FM_API fm_status fm_draw_indices(fm_array **made, fm_random_stream *stream, int64_t population,
                                 int64_t count, const fm_array *chances, bool replace,
                                 fm_device *device);
/* The elements of x at such indices along `axis`. With x as *out, it shuffles in place. */
FM_API fm_status fm_draw_elements(fm_array **out, fm_random_stream *stream, const fm_array *x,
                                  int axis, int64_t count, const fm_array *chances, bool replace);

#ifdef __cplusplus
}
#endif

#endif
