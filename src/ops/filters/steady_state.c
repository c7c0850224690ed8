/* The states in which a filter's response to ones is constant. */
#include "fusemat/filters.h"
#include "ops/filters/coefficients.h"

#include <stdlib.h>

typedef struct {
    const double complex *values;
    int64_t count;
} polynomial;

/* What is freed at the end. */
typedef struct {
    double complex *b, *a, *states;
} buffers;

/* The coefficients of a narrow filter cancel almost wholly. */
static long double complex sum_of(polynomial p)
{
    long double complex sum = 0;
    for (int64_t k = 0; k < p.count; k++)
        sum += p.values[k];
    return sum;
}

/* Replaces the level of the input with that of the output. */
static fm_status settle(double complex *states, long double complex *level, polynomial b,
                        polynomial a, const char *name)
{
    if (a.values[0] == 0)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the denominator must not start with 0", name);
    if (sum_of(a) == 0)
        return fm_fail(FM_ERROR_LINALG, "%s: a filter with a pole at 1 has no steady state", name);
    const long double complex input = *level;
    *level = input * sum_of(b) / sum_of(a);
    long double complex state = 0;
    for (int64_t end = b.count > a.count ? b.count : a.count; end > 1; end--) {
        const int64_t k = end - 1;
        state += k < b.count ? b.values[k] * input : 0;
        state -= k < a.count ? a.values[k] * *level : 0;
        states[k - 1] = (double complex)(state / a.values[0]);
    }
    return FM_OK;
}

/* Narrows the states where they are. */
static fm_status upload(fm_array **made, double complex *states, const fm_shape *shape,
                        fm_dtype dtype, fm_device *device)
{
    const int64_t size = fm_item_size(dtype);
    for (int64_t i = 0; i < fm_shape_size(shape); i++) {
        const fm_value value =
            fm_parts_value((const double[]){creal(states[i]), cimag(states[i])}, dtype);
        memcpy((char *)states + i * size, &value, (size_t)size);
    }
    return fm_from_host(made, states, shape, dtype, FM_ROW_MAJOR, device);
}

static fm_status lfilter_zi(buffers *held, fm_array **made, const fm_array *b, const fm_array *a,
                            fm_device *device)
{
    const char *name = "lfilter_zi";
    FM_TRY(fm_check_coefficients(name, b, "b"));
    FM_TRY(fm_check_coefficients(name, a, "a"));
    FM_TRY(fm_read_coefficients(&held->b, name, b));
    FM_TRY(fm_read_coefficients(&held->a, name, a));
    const polynomial forward = {held->b, b->view.size};
    polynomial feedback = {held->a, a->view.size};
    while (feedback.count > 1 && feedback.values[0] == 0)
        feedback = (polynomial){feedback.values + 1, feedback.count - 1};
    const int64_t longer = forward.count > feedback.count ? forward.count : feedback.count;
    held->states = calloc((size_t)longer, sizeof *held->states);
    if (!held->states)
        return fm_fail_host_memory();
    long double complex level = 1;
    FM_TRY(settle(held->states, &level, forward, feedback, name));
    return upload(made, held->states, &(fm_shape){1, {longer - 1}},
                  fm_filtered_dtype((const fm_array *[]){b, a, NULL}), device);
}

static fm_status sosfilt_zi(buffers *held, fm_array **made, const fm_array *sos, fm_device *device)
{
    const char *name = "sosfilt_zi";
    FM_TRY(fm_check_sections(name, sos));
    FM_TRY(fm_read_coefficients(&held->b, name, sos));
    const fm_shape shape = {2, {sos->view.shape.dims[0], FM_SECTION_ORDER}};
    held->states = calloc((size_t)fm_shape_size(&shape), sizeof *held->states);
    if (!held->states)
        return fm_fail_host_memory();
    long double complex level = 1;
    for (int64_t i = 0; i < shape.dims[0]; i++) {
        const double complex *section = held->b + i * FM_SECTION_SIZE;
        FM_TRY(settle(held->states + i * FM_SECTION_ORDER, &level,
                      (polynomial){section, FM_SECTION_ORDER + 1},
                      (polynomial){section + FM_SECTION_FEEDBACK, FM_SECTION_ORDER + 1}, name));
    }
    return upload(made, held->states, &shape, fm_filtered_dtype((const fm_array *[]){sos, NULL}),
                  device);
}

static fm_status end(buffers *held, fm_status status)
{
    free(held->b);
    free(held->a);
    free(held->states);
    return status;
}

fm_status fm_lfilter_zi(fm_array **made, const fm_array *b, const fm_array *a, fm_device *device)
{
    buffers held = {0};
    return end(&held, lfilter_zi(&held, made, b, a, device));
}

fm_status fm_sosfilt_zi(fm_array **made, const fm_array *sos, fm_device *device)
{
    buffers held = {0};
    return end(&held, sosfilt_zi(&held, made, sos, device));
}
