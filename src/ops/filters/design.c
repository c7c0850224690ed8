#include "ops/filters/design.h"

#include "core/formula_helpers.h"
#include "fusemat/spectra.h"
#include "ops/filters/tables.h"
#include "ops/recipe_steps.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TAPS = 1 << 28, MOST_CUTOFFS = 4096 };
/* SciPy's design for resampling: its sinc has so many zeros on each side, under this window. */
enum { ZERO_CROSSINGS = 10 };
static const fm_window_spec DEFAULT_WINDOW = {FM_WINDOW_KAISER, false, 1, (const double[]){5}};
/* The host designs and remembers a resampler up to this size, so that a call is one kernel. */
enum { MOST_REMEMBERED_TAPS = 1 << 17, MOST_REMEMBERED_PARAMETERS = 4 };

typedef struct {
    int64_t length;
    const fm_bands *bands;
    const fm_window_spec *window;
    bool is_scaled;
    double gain;
    fm_dtype dtype;
} design;

static bool passes_top(const fm_bands *bands)
{
    return (bands->cutoff_count % 2 == 0) == bands->passes_zero;
}

static fm_status check_bands(const char *name, const fm_bands *bands, int64_t length)
{
    if (!bands)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the bands are NULL", name);
    if (bands->cutoff_count < 1 || bands->cutoff_count > MOST_CUTOFFS || !bands->cutoffs)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: there must be from 1 to %d cutoffs", name,
                       MOST_CUTOFFS);
    for (int64_t i = 0; i < bands->cutoff_count; i++) {
        if (!(bands->cutoffs[i] > (i ? bands->cutoffs[i - 1] : 0) && bands->cutoffs[i] < 1))
            return fm_fail(
                FM_ERROR_ARGUMENT,
                "%s: the cutoffs must rise, and lie between 0 and half the sampling rate", name);
    }
    if (passes_top(bands) && length % 2 == 0)
        return fm_fail(FM_ERROR_ARGUMENT,
                       "%s: a filter that passes half the sampling rate needs an odd number of "
                       "taps, not %" PRId64,
                       name, length);
    return FM_OK;
}

static fm_status check(const char *name, const design *d)
{
    if (d->length < 1 || d->length > MOST_TAPS)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: a design has from 1 to 2^28 taps, not %" PRId64,
                       name, d->length);
    if (d->dtype != FM_FLOAT32 && d->dtype != FM_FLOAT64)
        return fm_fail(FM_ERROR_DTYPE, "%s: the dtype must be float32 or float64", name);
    return check_bands(name, d->bands, d->length);
}

/* The sum of the low-pass filters at the bands' tops, less those at their bottoms. */
static fm_operand ideal_taps(fm_recipe *r, const fm_bands *bands, fm_operand angles)
{
    const int mark = r->scope.count;
    fm_operand sum = fm_number(0);
    for (int64_t i = 0; i < bands->cutoff_count + passes_top(bands); i++) {
        const double edge = i < bands->cutoff_count ? bands->cutoffs[i] : 1;
        const bool is_top = (i % 2 == 0) == bands->passes_zero;
        const fm_operand phases = FM_MAP(r, MULTIPLY, angles, fm_number(is_top ? edge : -edge));
        sum = fm_recipe_keep_last(r, mark, FM_MAP(r, ADD, sum, FM_MAP(r, SIN, phases)));
    }
    return FM_MAP(r, DIVIDE, sum, angles);
}

/* The gain in the first band that passes. */
static fm_operand response_of(fm_recipe *r, const fm_bands *bands, fm_operand taps,
                              fm_operand angles)
{
    if (!bands->passes_zero) {
        const double *edges = bands->cutoffs;
        const double frequency = bands->cutoff_count == 1 ? 1 : (edges[0] + edges[1]) / 2;
        const fm_operand wave = FM_MAP(r, COS, FM_MAP(r, MULTIPLY, angles, fm_number(frequency)));
        taps = FM_MAP(r, MULTIPLY, taps, wave);
    }
    return fm_recipe_reduce(r, FM_REDUCE_SUM, taps, NULL, false, FM_DTYPE_AUTO);
}

static fm_status design_taps(fm_array **made, const char *name, const design *d, fm_device *device)
{
    fm_recipe recipe;
    fm_recipe *r = &recipe;
    FM_TRY(check(name, d));
    FM_TRY(fm_recipe_begin_new(r, name, made));
    const fm_operand window = FM_MAKE(r, fm_get_window, d->window, d->length, FM_FLOAT64, device);
    const fm_operand times = fm_recipe_ramp(r, d->length, (double)(1 - d->length) / 2, device);
    /* So small an angle is its own sine, which gives the middle tap its limit. */
    const fm_operand angles =
        FM_MAP(r, MAXIMUM, FM_MAP(r, MULTIPLY, FM_MAP(r, ABS, times), fm_number(FM_PI)),
               fm_number(0x1p-60));
    fm_operand taps = FM_MAP(r, MULTIPLY, window, ideal_taps(r, d->bands, angles));
    if (d->is_scaled)
        taps = FM_MAP(r, DIVIDE, taps, response_of(r, d->bands, taps, angles));
    taps = FM_MAP(r, MULTIPLY, taps, fm_number(d->gain));
    return fm_recipe_end_new(r, made, fm_recipe_convert(r, taps, d->dtype));
}

fm_status fm_firwin(fm_array **made, int64_t length, const fm_bands *bands,
                    const fm_window_spec *window, bool scale, fm_dtype dtype, fm_device *device)
{
    const design d = {length, bands, window, scale, 1, dtype == FM_DTYPE_AUTO ? FM_FLOAT64 : dtype};
    return design_taps(made, "firwin", &d, device);
}

/* It has no pointers and no padding, so that it describes a table. */
typedef struct {
    int64_t rate, up, dtype;
    int64_t window, is_periodic, parameter_count;
    double parameters[MOST_REMEMBERED_PARAMETERS];
} resampler;

static int64_t length_of(const resampler *wanted)
{
    return wanted->rate * 2 * ZERO_CROSSINGS + 1;
}

static fm_status design_low_pass(fm_array **made, const resampler *wanted,
                                 const fm_window_spec *window, fm_device *device)
{
    const fm_bands bands = {1, &(double){1 / (double)wanted->rate}, true};
    const design d = {length_of(wanted),      &bands, window, true, (double)wanted->up,
                      (fm_dtype)wanted->dtype};
    return design_taps(made, "resample_poly", &d, device);
}

static fm_status make_resampler_table(fm_table *table, const void *description)
{
    const resampler *wanted = description;
    const fm_window_spec window = {(fm_window_kind)wanted->window, wanted->is_periodic,
                                   (int)wanted->parameter_count, wanted->parameters};
    *table = (fm_table){.count = length_of(wanted), .dtype = (fm_dtype)wanted->dtype};
    table->data = malloc((size_t)table->count * fm_dtype_size(table->dtype));
    if (!table->data)
        return fm_fail_host_memory();
    fm_device *cpu;
    fm_array *taps;
    FM_TRY(fm_device_open(&cpu, "cpu"));
    FM_TRY(design_low_pass(&taps, wanted, &window, cpu));
    const fm_status status = fm_read(table->data, taps, FM_ROW_MAJOR);
    fm_release(taps);
    return status;
}

fm_status fm_design_resampler(fm_array **made, int64_t up, int64_t down,
                              const fm_window_spec *window, fm_dtype dtype, fm_device *device)
{
    window = window ? window : &DEFAULT_WINDOW;
    resampler wanted = {up > down ? up : down,
                        up,
                        dtype,
                        window->kind,
                        window->is_periodic,
                        .parameter_count = window->parameter_count};
    if (length_of(&wanted) > MOST_REMEMBERED_TAPS ||
        window->parameter_count > (window->parameters ? MOST_REMEMBERED_PARAMETERS : 0))
        return design_low_pass(made, &wanted, window, device);
    for (int i = 0; i < window->parameter_count; i++)
        wanted.parameters[i] = window->parameters[i];
    return fm_upload_table(made, NULL, make_resampler_table, &wanted, sizeof wanted, device);
}
