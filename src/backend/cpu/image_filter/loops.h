/* The inner loops of image filters, which filter_loops/image_filter.h defines for each set. */
#ifndef FM_CPU_IMAGE_FILTER_LOOPS_H
#define FM_CPU_IMAGE_FILTER_LOOPS_H

#include "backend/cpu/loops.h"
#include "backend/image_filter.h"

typedef void fm_cpu_convert_loop(void *to, const void *from, int64_t count);

/* For one precision of sums. The three in the middle round `count` up to whole cache lines. */
typedef struct {
    /* From each integer and real dtype to sums, and back. */
    fm_cpu_convert_loop *widen[FM_DTYPE_COUNT], *narrow[FM_DTYPE_COUNT];
    /* Element i's window is element i of each of the filter's rows. */
    void (*weigh)(void *sums, const void *const *rows, const void *weights,
                  const fm_line_filter *filter, int64_t count);
    void (*add)(void *sums, const void *a, const void *b, int64_t count); /* no input lags `sums` */
    void (*divide)(void *sums, int32_t divisor, int64_t count);
    /* Sums of `size` neighbours in each channel of a line, in a time that no size changes. */
    void (*sum_groups)(void *sums, const void *line, int32_t size, int64_t channels, int64_t count);
} fm_cpu_sum_loops;

/* A comparator works on this many bytes of keys, one from each of many windows. */
enum { FM_CPU_KEY_BLOCK = 256 };

/* Offsets of blocks in one piece of memory. A result that is not needed has a negative one. */
typedef struct {
    int32_t operands[2], lesser, greater;
} fm_cpu_comparator;

/* For keys of one size: unsigned integers in the order of the elements that they stand for. */
typedef struct {
    void (*to_keys)(void *elements, int64_t count, fm_dtype dtype);
    void (*from_keys)(void *keys, int64_t count, fm_dtype dtype);
    void (*compare)(char *blocks, const fm_cpu_comparator *comparators, int count);
} fm_cpu_key_loops;

/* A window that slides along one line of a tile. */
typedef struct {
    const fm_tiling *tiling;
    const uint32_t *ranks; /* of each place in the patch, from the first window's corner on */
    uint64_t *members;     /* scratch: a bit for each rank */
    int32_t wanted, length;
} fm_cpu_slide;

typedef struct {
    const fm_cpu_sum_loops *sums[2]; /* float32, float64 */
    const fm_cpu_key_loops *keys[4]; /* 1, 2, 4 and 8 bytes */
    /* Writes the rank in the patch of each window's result. */
    void (*slide)(uint32_t *found, const fm_cpu_slide *slide);
} fm_cpu_image_loop_set;

FM_CPU_DECLARE_IN_SETS(fm_cpu_image_loop_set, fm_cpu_image_loops);

static inline const fm_cpu_key_loops *fm_cpu_key_loops_of(fm_dtype dtype)
{
    return FM_CPU_CHOSEN(fm_cpu_image_loops)->keys[__builtin_ctzll((uint64_t)fm_item_size(dtype))];
}

#endif
