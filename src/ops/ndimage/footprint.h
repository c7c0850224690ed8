/* The window of a rank filter along every axis of an image, and the forms in which steps take it.
 */
#ifndef FM_OPS_NDIMAGE_FOOTPRINT_H
#define FM_OPS_NDIMAGE_FOOTPRINT_H

#include "ops/ndimage/image.h"

typedef struct {
    int ndim;
    int32_t sides[FM_MAX_DIMS], before[FM_MAX_DIMS]; /* the sides past `ndim` are 1 */
    int32_t span, count; /* the elements of the box, and those of them that are marked */
    const bool *marks;   /* the caller's; NULL if all are */
    int32_t mark_strides[FM_MAX_DIMS];
} fm_footprint;

fm_status fm_read_footprint(fm_footprint *footprint, const fm_image *image, const bool *marks,
                            const char *name);
/* The part of a box that lies along one axis. */
fm_footprint fm_side_of_box(const fm_footprint *box, int axis);
/* False if the window is not small. */
bool fm_as_small_window(fm_small_window *small, const fm_footprint *footprint);
/* Divides the image into tiles. `made` is their table, which the image keeps. */
fm_status fm_as_large_window(fm_large_window *large, fm_array **made, fm_image *image,
                             const fm_call *call, const fm_footprint *footprint);

#endif
