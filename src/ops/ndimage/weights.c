/* The separable filters whose weights have names. */
#include "ops/ndimage/image.h"
#include "ops/ndimage/separable.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ORDER = 100 };

/* A derivative of the Gaussian at x, over its value there: Hermite's recurrence. */
static double derivative_factor(double x, double variance, int order)
{
    double earlier = 0;
    double factor = 1;
    for (int n = 0; n < order; n++) {
        const double next = -(x * factor + n * earlier) / variance;
        earlier = factor;
        factor = next;
    }
    return factor;
}

static fm_status write_gaussian(double *weights, int64_t size, double sigma, int order,
                                const char *name)
{
    const double variance = sigma * sigma;
    if (!weights)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the weights are NULL", name);
    if (size < 1 || size > FM_MAX_FILTER_SIZE || size % 2 == 0)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the size must be odd and below %d, not %" PRId64,
                       name, FM_MAX_FILTER_SIZE, size);
    if (!(sigma > 0) || !isfinite(1 / variance))
        return fm_fail(FM_ERROR_ARGUMENT, "%s: sigma must be positive, not %g", name, sigma);
    if (order < 0 || order > MOST_ORDER)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the order must be from 0 to %d, not %d", name,
                       MOST_ORDER, order);
    const int64_t radius = size / 2;
    double total = 0;
    for (int64_t i = 0; i < size; i++) {
        weights[i] = exp(-0.5 / variance * (double)((radius - i) * (radius - i)));
        total += weights[i];
    }
    for (int64_t i = 0; i < size; i++)
        weights[i] = weights[i] / total * derivative_factor((double)(radius - i), variance, order);
    return FM_OK;
}

fm_status fm_gaussian_weights(double *weights, int64_t size, double sigma, int order)
{
    return write_gaussian(weights, size, sigma, order, "gaussian_weights");
}

fm_status fm_gaussian_filter(fm_array **out, const fm_array *x, const fm_neighbourhood *window,
                             const double *sigmas, const int *orders, fm_dtype dtype)
{
    const char *name = "gaussian_filter";
    FM_TRY(fm_check_neighbourhood(window, name));
    if (!sigmas)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the sigmas are NULL", name);
    int64_t starts[FM_MAX_DIMS + 1] = {0};
    for (int i = 0; i < window->count; i++)
        starts[i + 1] = starts[i] + window->along[i].size;
    double *weights = calloc((size_t)starts[window->count] + 1, sizeof *weights);
    if (!weights)
        return fm_fail_host_memory();
    fm_status status = FM_OK;
    for (int i = 0; i < window->count && status == FM_OK; i++)
        status = write_gaussian(weights + starts[i], window->along[i].size, sigmas[i],
                                orders ? orders[i] : 0, name);
    if (status == FM_OK)
        status = fm_filter_axes(name, out, x, window, weights, dtype);
    free(weights);
    return status;
}

fm_status fm_sobel(fm_array **out, const fm_array *x, int axis, const fm_pad_mode *modes,
                   fm_scalar constant, fm_dtype dtype)
{
    enum { SIZE = 3 };
    const fm_call call = {.name = "sobel"};
    if (!x || !modes)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: an argument is NULL", call.name);
    FM_TRY(fm_call_axis(&call, &(unsigned){0}, &axis, &x->view.shape));
    fm_neighbourhood window = {1, {{axis, modes[axis], SIZE, 0}}, constant};
    double weights[FM_MAX_DIMS][SIZE] = {{-1, 0, 1}};
    for (int other = 0; other < x->view.shape.ndim; other++) {
        if (other == axis)
            continue;
        memcpy(weights[window.count], (const double[]){1, 2, 1}, sizeof *weights);
        window.along[window.count++] = (fm_filter_axis){other, modes[other], SIZE, 0};
    }
    return fm_filter_axes(call.name, out, x, &window, (const double *)weights, dtype);
}
