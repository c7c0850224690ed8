/* What all image filters do first and last. They work on views of x and of the result whose axes
 * are in the order of x's memory, so that a column-major image is as fast as any. */
#ifndef FM_OPS_NDIMAGE_IMAGE_H
#define FM_OPS_NDIMAGE_IMAGE_H

#include "backend/image_filter.h"
#include "fusemat/ndimage.h"
#include "ops/call.h"

/* The call owns the arrays, which have one axis at least. */
typedef struct {
    fm_array *x, *result;
    fm_neighbourhood window; /* with the axes as these views number them */
    double constant[2];      /* real, imaginary */
    int table_count;
    fm_array *tables[FM_MAX_DIMS]; /* handles, for fm_finish_image to release */
} fm_image;

/* How many elements of a window come before the one that it belongs to. */
static inline int32_t fm_reach_before(const fm_filter_axis *along)
{
    return (int32_t)(along->size / 2 + along->origin);
}

fm_status fm_check_neighbourhood(const fm_neighbourhood *window, const char *name);
/* Checks the arguments, and makes the call's result if it has none. */
fm_status fm_open_image(fm_image *image, fm_call *call, const fm_array *x,
                        const fm_neighbourhood *window, fm_dtype dtype);
/* In place of fm_call_finish. */
fm_status fm_finish_image(fm_image *image, fm_call *call, fm_status status);

/* Uploads a step's table, which the image keeps. It has room for one for each axis. */
fm_status fm_image_table(fm_array **made, fm_image *image, const fm_call *call, const void *data,
                         int64_t count, fm_dtype dtype);
/* A dense row-major array for a step to write: the result itself, if that `is_last` and suits. */
fm_status fm_step_output(fm_array **made, fm_call *call, const fm_image *image, fm_dtype dtype,
                         bool is_last);
fm_status fm_emit_filter(fm_call *call, fm_image_filter_variant variant, fm_array *out, fm_array *x,
                         fm_array *table, const fm_filter_settings *settings);
/* Converts to the result as ndimage.h says, unless `filtered` is the result. */
fm_status fm_store_image(fm_call *call, const fm_image *image, fm_array *filtered);

#endif
