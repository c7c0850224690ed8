/* An array as the routines of backend/filters.h see it: (outer, length, inner), where the axes that
 * are slower in memory than the filtered one are merged into the first, and the faster into the
 * last. So no layout is transposed, and a result has the order of its input. */
#ifndef FM_OPS_FILTERS_LINES_H
#define FM_OPS_FILTERS_LINES_H

#include "backend/filters.h"
#include "ops/call.h"
#include "ops/scope.h"

enum { FM_ALONG_LINES = 1 };

typedef struct {
    fm_shape shape;
    fm_axes order;  /* the slowest axis first */
    int first, end; /* the part of `order` that runs along the lines */
} fm_line_layout;

/* Checks x and the axis, which then no longer counts from the end. */
fm_status fm_line_layout_of(fm_line_layout *layout, const char *name, const fm_array *x, int *axis);

/* Between an array of the layout's shape and its lines, which the scope keeps. The lines may have
 * another length than the layout's one axis along them. `made` is not the scope's. */
fm_status fm_to_lines(fm_scope *scope, fm_array **lines, const fm_array *x,
                      const fm_line_layout *layout);
fm_status fm_from_lines(fm_scope *scope, fm_array **made, const fm_array *lines,
                        const fm_line_layout *layout);

static inline int64_t fm_line_length(const fm_array *lines)
{
    return lines->view.shape.dims[FM_ALONG_LINES];
}

static inline fm_shape fm_lines_shape(const fm_array *lines, int64_t length)
{
    fm_shape shape = lines->view.shape;
    shape.dims[FM_ALONG_LINES] = length;
    return shape;
}

/* The lines, or a copy if a routine whose result has that dtype cannot read them. */
fm_status fm_call_readable_lines(fm_call *call, fm_array **made, const fm_array *lines,
                                 fm_dtype dtype);
/* x, or a copy if it is not row-major in that dtype. */
fm_status fm_call_row_major(fm_call *call, fm_array **made, const fm_array *x, fm_dtype dtype);

/* Checks that coefficients are a vector that is not empty. `role` names them in the message. */
fm_status fm_check_coefficients(const char *name, const fm_array *x, const char *role);

#endif
