/* Shapes and views, for this family and for others. */
#ifndef GATEWAY_SHAPES_H
#define GATEWAY_SHAPES_H

#include "gateway.h"

bool same_size(const fm_shape *a, const fm_shape *b);
/* As `rank` subscripts see it: the last extent takes in all that follow. */
fm_shape folded(const fm_shape *shape, int rank);
/* The same of one axis, where there may be more subscripts than an array can have dimensions. */
int64_t folded_extent(const fm_shape *shape, int64_t axis, int64_t rank);
/* Lengthens the shape with extents of 1 if need be, and refuses if it cannot be so long. */
void set_extent(fm_shape *shape, int64_t axis, int64_t length);
/* The one axis whose extent is not 1, or else -1. */
int only_long_axis(const fm_shape *shape);
fm_shape line_along(int axis, int64_t count);
/* The integers in `count` arguments, one after another, in scratch memory. */
int64_t *to_integers(const mxArray *const *arguments, int count, const char *what, int64_t *found);
/* A size such as [2, 3], with at least so many elements. */
fm_shape to_size_vector(const mxArray *argument, int least);

/* Views. The core counts in row-major order, which is column-major once the axes are reversed. */
const fm_array *reversed_axes(const fm_array *x);
/* `count` elements along one axis, which all exist. */
const fm_array *part_along(const fm_array *x, int axis, int64_t first, int64_t step, int64_t count);

/* Column-major zeros, which the caller may write until it gives them. */
fm_array *new_zeros(const fm_shape *shape, fm_dtype dtype);
/* Likewise, with what fits of x in their first corner. x must have no more dimensions. */
fm_array *resized(const fm_array *x, const fm_shape *shape, fm_dtype dtype);

#endif
