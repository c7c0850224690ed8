/* How both kinds of rank filter read x and write out: a line at a time, as keys. */
#ifndef FM_CPU_IMAGE_FILTER_KEYS_H
#define FM_CPU_IMAGE_FILTER_KEYS_H

#include "backend/cpu/box.h"
#include "backend/cpu/image_filter/loops.h"

typedef struct {
    fm_ranking ranking;
    const fm_step_operand *x, *out;
    const char *x_data;
    char *out_data;
    const fm_cpu_key_loops *loops;
    int64_t size; /* of an element */
} fm_cpu_ranked;

fm_cpu_ranked fm_cpu_ranked_of(const fm_step *step, const fm_bindings *bindings);

/* Every `step`th element along `axis` from a position on. They may lie outside x. */
void fm_cpu_read_keys(char *keys, const fm_cpu_ranked *image, const int64_t *position, int axis,
                      int64_t step, int64_t count);
/* Those that lie outside are left out. It spoils the keys. */
void fm_cpu_write_keys(const fm_cpu_ranked *image, char *keys, const int64_t *position, int axis,
                       int64_t step, int64_t count);

#endif
