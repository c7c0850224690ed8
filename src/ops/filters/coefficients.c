#include "ops/filters/coefficients.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each is read as it is and widened here, so that the device has no work to do for it. */
static fm_status read_floating(double complex *values, const fm_array *x)
{
    FM_TRY(fm_read(values, x, FM_ROW_MAJOR));
    const int64_t size = fm_item_size(x->view.dtype);
    for (int64_t i = x->view.size; i-- > 0;) {
        fm_value element = {0};
        double parts[2];
        memcpy(&element, (const char *)values + i * size, (size_t)size);
        fm_value_parts(parts, element, x->view.dtype);
        memcpy(&values[i], parts, sizeof parts);
    }
    return FM_OK;
}

fm_status fm_read_coefficients(double complex **values, const char *name, const fm_array *x)
{
    *values = NULL;
    if (x->view.size > FM_MAX_COEFFICIENTS)
        return fm_fail(FM_ERROR_SHAPE, "%s: %" PRId64 " coefficients are more than the limit of %d",
                       name, x->view.size, FM_MAX_COEFFICIENTS);
    *values = calloc((size_t)x->view.size, sizeof **values);
    if (!*values)
        return fm_fail_host_memory();
    if (fm_kind_of(x->view.dtype) >= FM_KIND_REAL)
        return read_floating(*values, x);
    fm_array *reals;
    FM_TRY(fm_copy(&reals, x, FM_FLOAT64, FM_ROW_MAJOR));
    const fm_status status = read_floating(*values, reals);
    fm_release(reals);
    return status;
}

fm_status fm_check_sections(const char *name, const fm_array *sos)
{
    if (!sos)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: sos is NULL", name);
    const fm_shape *shape = &sos->view.shape;
    if (shape->ndim != 2 || shape->dims[0] == 0 || shape->dims[1] != FM_SECTION_SIZE)
        return fm_fail(FM_ERROR_SHAPE, "%s: sos must have one or more rows of 6, not shape %s",
                       name, fm_shape_text(shape).text);
    return FM_OK;
}

fm_dtype fm_filtered_dtype(const fm_array *const *operands)
{
    int count = 0;
    while (operands[count])
        count++;
    const fm_dtype dtype = fm_common_dtype(operands, count, FM_BOOL);
    return fm_kind_of(dtype) >= FM_KIND_REAL ? dtype : FM_FLOAT64;
}

double complex fm_quotient(double complex value, double complex divisor, fm_dtype dtype)
{
    const double complex exact = cimag(divisor) == 0 ? value / creal(divisor) : value / divisor;
    return fm_part_dtype(dtype) == FM_FLOAT32 ? (float complex)exact : exact;
}
