/* FFTs that fuse: each line along one axis stays on chip from its first op to its last.
 *
 * FM_DO_LINE_FFT is an unscaled transform of the kind in `op` along axis `axes`. Its input has any
 * strides, is converted to `dtype`, and is padded with zeros if it is short. Its output is new.
 *
 * FM_STEP_PIPELINE is a value graph cut into parts by such transforms. Its last axis is theirs, and
 * has their length; the others, one at least, number the lines. Part k is stage 2k, and has its own
 * nodes. It covers a window of each line, and its position 0 is the window's first place. No part
 * touches what another stores, except that a later one may overwrite the line that an earlier one
 * has read. */
#ifndef FM_CORE_PIPELINE_H
#define FM_CORE_PIPELINE_H

#include "fusemat.h"

typedef enum {
    FM_COMPLEX_FORWARD,
    FM_COMPLEX_INVERSE,
    FM_REAL_FORWARD,
    FM_REAL_INVERSE, /* like NumPy, it ignores the part of its input that is not Hermitian */
} fm_fft_kind;

/* The settings of FM_DO_LINE_FFT: its length, and what the back end's `lines_abreast` said. */
enum { FM_LINE_POINTS, FM_LINE_ABREAST };

enum {
    FM_MAX_PIPELINE_FFTS = 4,
    FM_MAX_PIPELINE_OPS = 32,      /* a GPU kernel repeats each for up to 32 elements */
    FM_MAX_PIPELINE_OPERANDS = 30, /* leaves a step room for the lines themselves */
};

typedef struct {
    int64_t first, count;
} fm_window;

/* The transforms are all complex, or else real ones that alternate. */
typedef struct {
    int fft_count, abreast;
    fm_dtype precision;
    fm_fft_kind kinds[FM_MAX_PIPELINE_FFTS];
    fm_window windows[FM_MAX_PIPELINE_FFTS + 1]; /* all but the last start at 0 */
} fm_pipeline;

/* The elements in a whole line of the input, and of the output. */
static inline int64_t fm_fft_reads(fm_fft_kind kind, int64_t points)
{
    return kind == FM_REAL_INVERSE ? points / 2 + 1 : points;
}

static inline int64_t fm_fft_writes(fm_fft_kind kind, int64_t points)
{
    return kind == FM_REAL_FORWARD ? points / 2 + 1 : points;
}

#endif
