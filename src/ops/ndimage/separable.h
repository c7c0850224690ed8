/* Separable filters, for the public functions that supply their weights. */
#ifndef FM_OPS_NDIMAGE_SEPARABLE_H
#define FM_OPS_NDIMAGE_SEPARABLE_H

#include "fusemat/ndimage.h"

/* fm_separable_filter under another name. With NULL weights it is fm_uniform_filter. */
fm_status fm_filter_axes(const char *name, fm_array **out, const fm_array *x,
                         const fm_neighbourhood *window, const double *weights, fm_dtype dtype);

#endif
