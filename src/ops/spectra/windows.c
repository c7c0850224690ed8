/* fm_get_window: the table of windows, their checks, and those with short formulas. */
#include "ops/spectra/windows.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_DEFAULTS = 5 };

/* Beyond these, I0(beta) and 10^(decibels / 20) soon overflow. */
enum { MAX_BETA = 700, MAX_DECIBELS = 3000 };
/* The host makes this window during the call, and that many points take it some seconds. */
enum { MAX_DPSS_POINTS = 1 << 24 };

fm_operand fm_window_distances(fm_recipe *r, const fm_window_request *w, double unit)
{
    const fm_operand offsets = fm_recipe_ramp(r, w->length, -fm_window_half_width(w), w->device);
    return FM_MAP(r, DIVIDE, FM_MAP(r, ABS, offsets), fm_number(unit));
}

static fm_operand times(fm_recipe *r, fm_operand x, double factor)
{
    return FM_MAP(r, MULTIPLY, x, fm_number(factor));
}

/* start + slope * x */
static fm_operand line(fm_recipe *r, double start, double slope, fm_operand x)
{
    return FM_MAP(r, ADD_SCALED, fm_number(start), x, fm_number(slope));
}

static fm_operand boxcar(fm_recipe *r, const fm_window_request *w)
{
    return FM_MAKE(r, fm_full, &(fm_shape){1, {w->length}}, fm_real(1), FM_FLOAT64, FM_ROW_MAJOR,
                   w->device);
}

static fm_operand bartlett(fm_recipe *r, const fm_window_request *w)
{
    return line(r, 1, -1, fm_window_places(r, w));
}

static fm_operand triangle(fm_recipe *r, const fm_window_request *w)
{
    return line(r, 1, -1, fm_window_distances(r, w, ceil((double)w->whole / 2)));
}

static fm_operand bartlett_hann(fm_recipe *r, const fm_window_request *w)
{
    const fm_operand x = fm_window_places(r, w);
    const fm_operand wave = FM_MAP(r, COS, times(r, x, M_PI));
    return FM_MAP(r, ADD_SCALED, line(r, 0.62, -0.24, x), wave, fm_number(0.38));
}

static fm_operand bohman(fm_recipe *r, const fm_window_request *w)
{
    const fm_operand from_end = bartlett(r, w);
    const fm_operand angle = times(r, from_end, M_PI);
    const fm_operand sine = times(r, FM_MAP(r, SIN, angle), M_1_PI);
    return FM_MAP(r, SUBTRACT, sine, FM_MAP(r, MULTIPLY, from_end, FM_MAP(r, COS, angle)));
}

static fm_operand parzen(fm_recipe *r, const fm_window_request *w)
{
    const double unit = (double)w->whole / 2;
    const fm_operand x = fm_window_distances(r, w, unit);
    const fm_operand rest = line(r, 1, -1, x);
    const fm_operand inner = line(r, 1, -6, FM_MAP(r, MULTIPLY, FM_MAP(r, SQUARE, x), rest));
    const fm_operand outer = times(r, FM_MAP(r, MULTIPLY, FM_MAP(r, SQUARE, rest), rest), 2);
    const fm_operand is_inner = FM_MAP(r, LESS_EQUAL, x, fm_number(0.5));
    return FM_MAP(r, WHERE, is_inner, inner, outer);
}

static fm_operand cosine(fm_recipe *r, const fm_window_request *w)
{
    return FM_MAP(r, COS, fm_window_distances(r, w, (double)w->whole / M_PI));
}

static fm_operand lanczos(fm_recipe *r, const fm_window_request *w)
{
    /* So small an angle is its own sine, which makes the middle 1. */
    const fm_operand angle =
        FM_MAP(r, MAXIMUM, times(r, fm_window_places(r, w), M_PI), fm_number(0x1p-60));
    return FM_MAP(r, DIVIDE, FM_MAP(r, SIN, angle), angle);
}

static fm_operand tukey(fm_recipe *r, const fm_window_request *w)
{
    const double tapered = fmin(w->parameters[0], 1);
    if (tapered <= 0)
        return boxcar(r, w);
    const fm_operand from_end = FM_MAP(r, DIVIDE, bartlett(r, w), fm_number(tapered));
    const fm_operand angle = times(r, FM_MAP(r, MINIMUM, from_end, fm_number(1)), M_PI);
    return line(r, 0.5, -0.5, FM_MAP(r, COS, angle));
}

static fm_operand gaussian(fm_recipe *r, const fm_window_request *w)
{
    const fm_operand x = fm_window_distances(r, w, w->parameters[0]);
    return FM_MAP(r, EXP, times(r, FM_MAP(r, SQUARE, x), -0.5));
}

static fm_operand general_gaussian(fm_recipe *r, const fm_window_request *w)
{
    const fm_operand x = fm_window_distances(r, w, fabs(w->parameters[1]));
    return FM_MAP(r, EXP, times(r, FM_MAP(r, POW, x, fm_number(2 * w->parameters[0])), -0.5));
}

static fm_operand exponential(fm_recipe *r, const fm_window_request *w)
{
    const double centre = isnan(w->parameters[0]) ? fm_window_half_width(w) : w->parameters[0];
    const fm_operand distances = FM_MAP(r, ABS, fm_recipe_ramp(r, w->length, -centre, w->device));
    return FM_MAP(r, EXP, FM_MAP(r, DIVIDE, distances, fm_number(-w->parameters[1])));
}

typedef struct {
    const char *name;
    fm_window_formula *formula;
    int least, most; /* parameters that the caller gives */
    int default_count;
    double defaults[MAX_DEFAULTS];
} window_row;

/* clang-format off */
static const window_row rows[] = {
    [FM_WINDOW_BOXCAR] = {"boxcar", boxcar, .most = 0},
    [FM_WINDOW_HANN] = {"hann", fm_cosine_sum_window, 0, 0, 2, {0.5, 0.5}},
    [FM_WINDOW_HAMMING] = {"hamming", fm_general_hamming_window, 0, 0, 1, {0.54}},
    [FM_WINDOW_BLACKMAN] = {"blackman", fm_cosine_sum_window, 0, 0, 3, {0.42, 0.5, 0.08}},
    [FM_WINDOW_BLACKMAN_HARRIS] = {"blackmanharris", fm_cosine_sum_window, 0, 0, 4,
                                   {0.35875, 0.48829, 0.14128, 0.01168}},
    [FM_WINDOW_NUTTALL] = {"nuttall", fm_cosine_sum_window, 0, 0, 4,
                           {0.3635819, 0.4891775, 0.1365995, 0.0106411}},
    [FM_WINDOW_FLAT_TOP] = {"flattop", fm_cosine_sum_window, 0, 0, 5,
                            {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368}},
    [FM_WINDOW_GENERAL_HAMMING] = {"general_hamming", fm_general_hamming_window,
                                   .least = 1, .most = 1},
    [FM_WINDOW_GENERAL_COSINE] = {"general_cosine", fm_cosine_sum_window,
                                  .least = 1, .most = FM_MAX_COSINE_TERMS},
    [FM_WINDOW_TAYLOR] = {"taylor", fm_taylor_window, 0, 3, 3, {4, 30, 1}},
    [FM_WINDOW_BARTLETT] = {"bartlett", bartlett, .most = 0},
    [FM_WINDOW_TRIANGLE] = {"triang", triangle, .most = 0},
    [FM_WINDOW_BARTLETT_HANN] = {"barthann", bartlett_hann, .most = 0},
    [FM_WINDOW_BOHMAN] = {"bohman", bohman, .most = 0},
    [FM_WINDOW_PARZEN] = {"parzen", parzen, .most = 0},
    [FM_WINDOW_COSINE] = {"cosine", cosine, .most = 0},
    [FM_WINDOW_LANCZOS] = {"lanczos", lanczos, .most = 0},
    [FM_WINDOW_TUKEY] = {"tukey", tukey, 0, 1, 1, {0.5}},
    [FM_WINDOW_GAUSSIAN] = {"gaussian", gaussian, .least = 1, .most = 1},
    [FM_WINDOW_GENERAL_GAUSSIAN] = {"general_gaussian", general_gaussian, .least = 2, .most = 2},
    [FM_WINDOW_EXPONENTIAL] = {"exponential", exponential, 0, 2, 2, {NAN, 1}},
    [FM_WINDOW_KAISER] = {"kaiser", fm_kaiser_window, .least = 1, .most = 1},
    [FM_WINDOW_KAISER_BESSEL_DERIVED] = {"kaiser_bessel_derived", fm_kaiser_bessel_derived_window,
                                         .least = 1, .most = 1},
    [FM_WINDOW_CHEBYSHEV] = {"chebwin", fm_chebyshev_window, .least = 1, .most = 1},
    [FM_WINDOW_DPSS] = {"dpss", fm_dpss_window, .least = 1, .most = 1},
};
/* clang-format on */

/* What is wrong with the window's parameters or its length; NULL if nothing. */
static const char *find_fault(const fm_window_spec *window, const fm_window_request *w)
{
    const double *p = w->parameters;
    switch (window->kind) {
    case FM_WINDOW_KAISER_BESSEL_DERIVED:
        if (window->is_periodic || w->length % 2)
            return "must be symmetric, and of even length";
        __attribute__((fallthrough));
    case FM_WINDOW_KAISER:
        return fabs(p[0]) <= MAX_BETA ? NULL : "needs a beta between -700 and 700";
    case FM_WINDOW_TAYLOR:
        if (!(p[0] >= 1 && p[0] <= FM_MAX_COSINE_TERMS && p[0] == floor(p[0])))
            return "needs a whole number of level sidelobes, from 1 to 1024";
        return p[1] >= 0 && p[1] <= MAX_DECIBELS ? NULL : "needs a level of 0 to 3000 dB";
    case FM_WINDOW_CHEBYSHEV:
        return fabs(p[0]) <= MAX_DECIBELS ? NULL : "needs an attenuation of 3000 dB at most";
    case FM_WINDOW_EXPONENTIAL:
        return window->is_periodic || isnan(p[0]) ? NULL : "takes no centre if it is symmetric";
    case FM_WINDOW_TUKEY:
        return isnan(p[0]) ? "needs a tapered fraction that is a number" : NULL;
    case FM_WINDOW_DPSS:
        if (w->length > MAX_DPSS_POINTS)
            return "is too long: the limit is 2^24";
        return w->length <= 1 || (p[0] > 0 && p[0] < (double)w->length / 2)
                   ? NULL
                   : "needs a half bandwidth above 0, and below half its length";
    default:
        return NULL;
    }
}

static fm_status check_arguments(const fm_window_spec *window, int64_t length, fm_dtype dtype)
{
    if (!window || (window->parameter_count > 0 && !window->parameters))
        return fm_fail(FM_ERROR_ARGUMENT, "get_window: an argument is NULL");
    if ((unsigned)window->kind >= sizeof rows / sizeof *rows)
        return fm_fail(FM_ERROR_ARGUMENT, "get_window: %d is not a window", window->kind);
    const window_row *row = &rows[window->kind];
    const bool lacks = window->parameter_count < row->least;
    if (lacks || window->parameter_count > row->most)
        return fm_fail(FM_ERROR_ARGUMENT,
                       "get_window: the parameters of '%s' number %d at %s, not %d", row->name,
                       lacks ? row->least : row->most, lacks ? "least" : "most",
                       window->parameter_count);
    if (dtype != FM_FLOAT32 && dtype != FM_FLOAT64)
        return fm_fail(FM_ERROR_DTYPE, "get_window: the dtype must be float32 or float64");
    return fm_check_shape(&(fm_shape){1, {length}}, "get_window");
}

fm_status fm_get_window(fm_array **made, const fm_window_spec *window, int64_t length,
                        fm_dtype dtype, fm_device *device)
{
    fm_recipe r;
    dtype = dtype == FM_DTYPE_AUTO ? FM_FLOAT64 : dtype;
    FM_TRY(fm_recipe_begin_new(&r, "get_window", made));
    FM_TRY(check_arguments(window, length, dtype));

    window_row row = rows[window->kind];
    fm_window_request w = {length, length + window->is_periodic, window->parameter_count,
                           window->parameters, device};
    if (w.parameter_count < row.default_count) {
        for (int i = 0; i < w.parameter_count; i++)
            row.defaults[i] = w.parameters[i];
        w.parameters = row.defaults;
        w.parameter_count = row.default_count;
    }
    const char *fault = find_fault(window, &w);
    if (fault)
        return fm_fail(FM_ERROR_ARGUMENT, "get_window: '%s' of %" PRId64 " points %s", row.name,
                       length, fault);
    const fm_operand points = length > 1 ? row.formula(&r, &w) : boxcar(&r, &w);
    return fm_recipe_end_new(&r, made, fm_recipe_convert(&r, points, dtype));
}
