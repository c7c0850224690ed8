/* The arithmetic of image filters that both back ends share. It is C and CUDA C at once. */
#ifndef FM_CORE_FORMULA_IMAGE_H
#define FM_CORE_FORMULA_IMAGE_H

#include "formula_boundary.h"

/* How a window's elements x and weights w are summed. The order is SciPy's, since an integer result
 * shows the last bit of a sum. */
typedef enum {
    FM_SUM_NONE,          /* the axis is not filtered */
    FM_SUM_GENERAL,       /* the last product, and then the others from the first on */
    FM_SUM_SYMMETRIC,     /* the middle product, and then (x[j] + x[size - 1 - j]) * w[j] */
    FM_SUM_ANTISYMMETRIC, /* likewise with differences */
    FM_SUM_MEAN,          /* in any order, and divided by the size */
} fm_sum_form;

/* Sums as integers, which narrower types then wrap. Out of range these give what SciPy's casts do
 * on x86-64. The first serves int32 and all that is narrower; the second uint32 and int64. */
FM_HELPER int32_t fm_truncate_int32(double x)
{
    return (int32_t)(fabs(x) < 0x1p31 ? x : -0x1p31);
}

FM_HELPER int64_t fm_truncate_int64(double x)
{
    return (int64_t)(fabs(x) < 0x1p63 ? x : -0x1p63);
}

FM_HELPER uint64_t fm_truncate_uint64(double x)
{
    const bool is_high = x >= 0x1p63;
    return (uint64_t)fm_truncate_int64(is_high ? x - 0x1p63 : x) ^ (uint64_t)is_high << 63;
}

/* Keys: unsigned integers of the type U in the order of the reals that have these bits, and back.
 * Without the offset, NaN with its sign set would come first; with it they wrap round to the end.
 */
#define FM_SIGN_BIT(U) ((U)((U)1 << (8 * sizeof(U) - 1)))
#define FM_SPREAD_SIGN(U, bits) ((U)0 - ((bits) >> (8 * sizeof(U) - 1)))
#define FM_KEY_OFFSET(U) ((U)(sizeof(U) == 4 ? 0x7FFFFFULL : 0xFFFFFFFFFFFFFULL))
#define FM_KEY_OF_REAL(U, bits)                                                                    \
    (((bits) ^ (FM_SPREAD_SIGN(U, bits) | FM_SIGN_BIT(U))) - FM_KEY_OFFSET(U))
#define FM_REAL_OF_KEY(U, key)                                                                     \
    (((key) + FM_KEY_OFFSET(U)) ^ (~FM_SPREAD_SIGN(U, (key) + FM_KEY_OFFSET(U)) | FM_SIGN_BIT(U)))

/* How a rank filter with a large window is divided. The patch that a tile's windows cover is sorted
 * once, and a window then slides through the tile along `axis`. Places in a patch are row-major. */
typedef struct {
    int32_t axis, step; /* the second is that axis's stride in the patch */
    int32_t patch_size, run_count;
    int32_t before[8], tile[8], patch[8]; /* for each axis */
} fm_tiling;

/* Neighbours along that axis in the footprint, as places from the window's first corner. A slide
 * takes `first` out of the window, and `end` into it. */
typedef struct {
    int32_t first, end;
} fm_window_run;

#endif
