/* pwelch and spectrogram. Spectra here are frequencies by signals by segments. */
#include "signal/signal.h"

#include "fusemat/manipulation.h"
#include "fusemat/spectra.h"
#include "reductions/reductions.h"

#include <math.h>

static int64_t hop_of(const segmenting *s)
{
    return fm_array_size(s->window) - s->overlap;
}

static int64_t frequency_count(const segmenting *s)
{
    return s->range == ONE_SIDED ? s->points / 2 + 1 : s->points;
}

/* A segment that is longer than the transform wraps around it. That spectrum is every so many
 * frequencies of a longer one. */
static const fm_array *spectra_by_fft(const segmenting *s)
{
    const int64_t wraps = (fm_array_size(s->window) - 1) / s->points + 1;
    const fm_segmenting segments = {.window = s->window,
                                    .overlap = s->overlap,
                                    .points = wraps * s->points,
                                    .sample_rate = s->sample_rate,
                                    .scaling = FM_SCALING_NONE,
                                    .is_two_sided = s->range != ONE_SIDED};
    const fm_array *spectra = MAKE(fm_spectrogram, s->x, &segments, FM_SPECTROGRAM_COMPLEX);
    return part_along(spectra, 0, 0, wraps, frequency_count(s));
}

/* The product of a windowed wave for each frequency with the segments. */
static const fm_array *spectra_at_frequencies(const segmenting *s)
{
    const fm_shape *signals = fm_array_shape(s->x);
    const int64_t length = fm_array_size(s->window);
    const int64_t count = (signals->dims[0] - s->overlap) / hop_of(s);
    const fm_array *within = ramp(length, 0, 1, FM_INT64);
    const fm_array *angles = MAP2(MULTIPLY, as_vector(s->frequencies, 0),
                                  MAP2(MULTIPLY, within, -2 * M_PI / s->sample_rate));
    const fm_array *waves = MAP2(COMPLEX, MAP2(MULTIPLY, MAP1(COS, angles), s->window),
                                 MAP2(MULTIPLY, MAP1(SIN, angles), s->window));

    const fm_array *starts = ramp(count, 0, (double)hop_of(s), FM_INT64);
    const fm_array *places = as_line(MAP2(ADD, as_vector(within, 0), starts));
    const fm_array *segments = with_shape(MAKE(fm_take, s->x, places, 0, FM_BOUNDS_SKIP),
                                          &(fm_shape){2, {length, count * signals->dims[1]}});
    const fm_array *sums = MAKE(fm_matmul, in_precision(waves, s->precision), segments);
    const fm_shape shape = {3, {fm_array_size(s->frequencies), count, signals->dims[1]}};
    return MAKE(fm_transpose, with_shape(sums, &shape), &(fm_axes){3, {0, 2, 1}});
}

static const fm_array *spectra_of(const segmenting *s)
{
    return s->frequencies ? spectra_at_frequencies(s) : spectra_by_fft(s);
}

/* What turns squared magnitudes into power or its density. In a one-sided spectrum, a frequency
 * stands for its negative too, unless it is its own. */
static const fm_array *power_scales(const segmenting *s)
{
    const fm_array *terms = s->is_density ? MAP1(SQUARE, s->window) : s->window;
    const fm_array *total = MAKE(fm_reduce, FM_REDUCE_SUM, terms, NULL, true, FM_DTYPE_AUTO);
    const fm_array *divisor =
        s->is_density ? MAP2(MULTIPLY, total, s->sample_rate) : MAP1(SQUARE, total);
    const fm_array *scales = MAP1(RECIPROCAL, divisor);
    if (s->range == ONE_SIDED) {
        const fm_array *doubled = ramp(frequency_count(s), 0, 2, FM_INT64);
        const fm_array *is_paired = MAP2(NOT_EQUAL, MAP2(REMAINDER, doubled, s->points), 0);
        scales = MAP2(MULTIPLY, scales, MAP2(ADD, is_paired, 1.0));
    }
    return with_rank(convert(scales, s->precision), 3);
}

/* Those below frequency 0. Unlike fftshift, a centred spectrum ends with Nyquist's. */
static int64_t negative_count(const segmenting *s)
{
    return s->range == CENTRED ? (s->points - 1) / 2 : 0;
}

/* One of the last two axes has a single element. */
static const fm_array *as_result(const segmenting *s, const fm_array *spectra)
{
    const int64_t shifts[3] = {negative_count(s)};
    const fm_shape shape = folded(fm_array_shape(spectra), 2);
    const fm_array *matrix =
        with_shape(shifts[0] > 0 ? MAKE(fm_roll, spectra, shifts) : spectra, &shape);
    return s->has_time_down_rows ? reversed_axes(matrix) : matrix;
}

static const fm_array *frequencies_of(const segmenting *s)
{
    if (s->frequencies)
        return convert(s->frequencies, s->precision);
    const fm_array *cycles = ramp(frequency_count(s), (double)-negative_count(s), 1, FM_FLOAT64);
    const fm_array *fractions = MAP2(DIVIDE, cycles, (double)s->points);
    return convert(MAP2(MULTIPLY, fractions, s->sample_rate), s->precision);
}

void welch_estimate(const call *c)
{
    const segmenting s = read_segmenting(c, true);
    const fm_array *scales = power_scales(&s);
    const fm_array *trace = MAKE(fm_reduce, s.trace, squared_magnitudes(spectra_of(&s)),
                                 &(fm_axes){1, {2}}, true, FM_DTYPE_AUTO);
    const fm_array *power = as_result(&s, MAP2(MULTIPLY, trace, scales));
    const bool is_row = s.frequencies && fm_array_shape(s.frequencies)->dims[0] == 1 &&
                        fm_array_shape(s.x)->dims[1] == 1;
    give(is_row ? as_vector(power, 1) : power);
    if (c->wanted > 1)
        give(frequencies_of(&s));
}

void short_time_spectra(const call *c)
{
    const segmenting s = read_segmenting(c, false);
    const fm_array *scales = c->wanted > 3 ? power_scales(&s) : NULL;
    const fm_array *spectra = spectra_of(&s);
    const int64_t count = fm_array_shape(spectra)->dims[2];
    const fm_array *power = scales ? MAP2(MULTIPLY, squared_magnitudes(spectra), scales) : NULL;
    if (power && s.least_power > 0)
        power = MAP3(WHERE, MAP2(LESS, power, s.least_power), 0.0, power);
    give(as_result(&s, spectra));
    if (c->wanted > 1)
        give(as_vector(frequencies_of(&s), 0));
    if (c->wanted > 2) {
        const double middle = (double)fm_array_size(s.window) / 2;
        const fm_array *middles = ramp(count, middle, (double)hop_of(&s), FM_FLOAT64);
        const fm_array *times = convert(MAP2(DIVIDE, middles, s.sample_rate), s.precision);
        give(as_vector(times, s.has_time_down_rows ? 0 : 1));
    }
    if (power)
        give(as_result(&s, power));
}
