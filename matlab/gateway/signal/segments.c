/* The arguments of pwelch and spectrogram: (x, window, noverlap, nfft or f, fs), and words. */
#include "signal/signal.h"

#include "fusemat/spectra.h"

#include <inttypes.h>
#include <math.h>

enum { WINDOW = 1, OVERLAP, POINTS, SAMPLE_RATE, MOST_NUMERIC };
enum { USUAL_SEGMENTS = 8, LEAST_USUAL_POINTS = 256 };

static void read_word(segmenting *s, const mxArray *word, bool averages)
{
    if (is_word(word, "onesided"))
        s->range = ONE_SIDED;
    else if (is_word(word, "twosided"))
        s->range = TWO_SIDED;
    else if (is_word(word, "centered"))
        s->range = CENTRED;
    else if (is_word(word, "psd") || is_word(word, "power"))
        s->is_density = is_word(word, "psd");
    else if (averages && is_word(word, "maxhold"))
        s->trace = FM_REDUCE_MAX;
    else if (averages && is_word(word, "minhold"))
        s->trace = FM_REDUCE_MIN;
    else if (averages ? !is_word(word, "mean") : !is_word(word, "xaxis") && !is_word(word, "yaxis"))
        refuse_option(word);
}

/* Whether the name is that of one of spectrogram's settings. */
static bool read_setting(segmenting *s, const mxArray *name, const mxArray *setting)
{
    if (is_word(name, "MinThreshold")) {
        s->least_power = pow(10, to_real(setting, "the threshold") / 10);
        return true;
    }
    if (!is_word(name, "OutputTimeDimension"))
        return false;
    s->has_time_down_rows = is_word(setting, "downrows");
    if (!s->has_time_down_rows && !is_word(setting, "acrosscolumns"))
        refuse_option(setting);
    return true;
}

/* A length, as that of a Hamming window, or the window itself. */
static const fm_array *read_window(const call *c, int64_t samples)
{
    int64_t length = 2 * samples / (USUAL_SEGMENTS + 1);
    const fm_array *given = NULL;
    if (is_given(c, WINDOW)) {
        const value window = to_value(c->arguments[WINDOW]);
        require_vector(&window, "the window");
        if (is_complex(window.dtype))
            refuse("class", "the window must be real");
        length = element_count(&window.shape);
        if (length > 1)
            given = convert(as_line(value_array(&window)), FM_FLOAT64);
        else
            length = to_integer(c->arguments[WINDOW], "the length of the window", 1);
    } else if (is_given(c, OVERLAP)) {
        const int64_t overlap = to_integer(c->arguments[OVERLAP], "the overlap", 0);
        length = overlap < samples ? overlap + (samples - overlap) / USUAL_SEGMENTS : samples;
    }
    if (length < 1 || length > samples)
        refuse("size", "%" PRId64 " samples have no segments of %" PRId64, samples, length);
    const fm_window_spec hamming = {.kind = FM_WINDOW_HAMMING};
    return given ? given : MAKE(fm_get_window, &hamming, length, FM_FLOAT64, NULL);
}

static void read_points(segmenting *s, const call *c)
{
    s->points = LEAST_USUAL_POINTS;
    while (s->points < fm_array_size(s->window))
        s->points *= 2;
    if (!is_given(c, POINTS))
        return;
    const value given = to_value(c->arguments[POINTS]);
    if (element_count(&given.shape) == 1) {
        s->points = to_integer(c->arguments[POINTS], "the number of points", 1);
        return;
    }
    require_vector(&given, "the list of frequencies");
    if (is_complex(given.dtype))
        refuse("class", "the frequencies must be real");
    s->frequencies = convert(value_array(&given), FM_FLOAT64);
}

/* Without a rate, frequencies are in radians a sample. */
static double read_sample_rate(const call *c)
{
    if (!is_given(c, SAMPLE_RATE))
        return c->count > SAMPLE_RATE ? 1 : 2 * M_PI;
    const double rate = to_real(c->arguments[SAMPLE_RATE], "the sample rate");
    if (!(rate > 0) || isinf(rate))
        refuse("argument", "the sample rate must be positive and finite, not %g", rate);
    return rate;
}

segmenting read_segmenting(const call *c, bool averages)
{
    const value x = to_value(c->arguments[0]);
    (averages ? require_matrix : require_vector)(&x, "X");
    segmenting s = {.precision = joint_precision(x.dtype, x.dtype),
                    .range = is_complex(x.dtype) ? TWO_SIDED : ONE_SIDED,
                    .is_density = true,
                    .trace = FM_REDUCE_MEAN};
    s.x = in_precision(value_array(&x), s.precision);
    s.x = is_vector(&x.shape) ? as_vector(s.x, 0) : s.x;

    const mxArray *numeric[MOST_NUMERIC] = {c->arguments[0]};
    call rest = {.count = 1, .arguments = numeric};
    for (int i = 1; i < c->count; i++) {
        if (!averages && i + 1 < c->count && read_setting(&s, c->arguments[i], c->arguments[i + 1]))
            i++;
        else if (mxIsChar(c->arguments[i]))
            read_word(&s, c->arguments[i], averages);
        else if (rest.count < MOST_NUMERIC)
            numeric[rest.count++] = c->arguments[i];
        else
            refuse("arguments", "too many input arguments");
    }
    s.window = read_window(&rest, fm_array_shape(s.x)->dims[0]);
    const int64_t length = fm_array_size(s.window);
    s.overlap =
        is_given(&rest, OVERLAP) ? to_integer(numeric[OVERLAP], "the overlap", 0) : length / 2;
    if (s.overlap >= length)
        refuse("argument", "the overlap must be less than the %" PRId64 " samples of a segment",
               length);
    read_points(&s, &rest);
    s.sample_rate = read_sample_rate(&rest);
    if (s.frequencies)
        s.range = TWO_SIDED;
    if (s.range == ONE_SIDED && is_complex(x.dtype))
        refuse("argument", "a complex signal has no one-sided spectrum");
    return s;
}
