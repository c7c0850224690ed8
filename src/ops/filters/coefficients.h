/* A recursive filter's coefficients, read by the host. */
#ifndef FM_OPS_FILTERS_COEFFICIENTS_H
#define FM_OPS_FILTERS_COEFFICIENTS_H

#include "ops/filters/lines.h"

#include <complex.h>

enum { FM_SECTION_ORDER = 2, FM_SECTION_SIZE = 6, FM_SECTION_FEEDBACK = 3 };
enum { FM_MAX_COEFFICIENTS = 1 << 24 };

/* The elements of x in row-major order. It waits for them. The caller frees *values with free(),
 * even if it fails. */
fm_status fm_read_coefficients(double complex **values, const char *name, const fm_array *x);
fm_status fm_check_sections(const char *name, const fm_array *sos);

/* The dtype of a filter's result: that of its operands together, or float64 for integers. The
 * list ends with NULL. */
fm_dtype fm_filtered_dtype(const fm_array *const *operands);

/* value / divisor, rounded to the precision of `dtype`. */
double complex fm_quotient(double complex value, double complex divisor, fm_dtype dtype);

#endif
