/* The matrices that take a cascade's states over 2^k zeros, by repeated squaring.
 *
 * The powers of an ill-conditioned filter rise to some size G before they decay, and a sequential
 * loop has an error of G roundings. A square cancels from G^2 to G, so its sums are kept in three
 * doubles and rounded to two. States that are carried with such a matrix then have an error of G^2
 * roundings of a twofold number, which is no more than the loop's while G is below 2^53. */
#include "core/formula_filters.h"
#include "ops/filters/cascade.h"

#include <stdlib.h>

/* Rounding errors that have decayed by so much no longer matter. */
static const double LEAST_LASTING_GAIN = 0x1p-16;

typedef struct {
    double high, middle, low;
} threefold;

/* The planes of a number: only the first is used in a real cascade. */
typedef struct {
    fm_twofold part[2];
} number;

typedef struct {
    threefold part[2];
} total;

static inline void add_to_middle(threefold *sum, fm_twofold term)
{
    const fm_twofold middle = fm_exact_sum(sum->middle, term.high);
    sum->middle = middle.high;
    sum->low += middle.low + term.low;
}

static inline void add_real_product(threefold *sum, fm_twofold a, fm_twofold b)
{
    if (a.high == 0 || b.high == 0)
        return;
    const fm_twofold leading = fm_exact_product(a.high, b.high);
    const fm_twofold high = fm_exact_sum(sum->high, leading.high);
    sum->high = high.high;
    add_to_middle(sum, fm_exact_sum(high.low, leading.low));
    add_to_middle(sum, fm_exact_product(a.high, b.low));
    add_to_middle(sum, fm_exact_product(a.low, b.high));
    sum->low += a.low * b.low;
}

static inline void add_product(total *sum, number a, number b)
{
    add_real_product(&sum->part[0], a.part[0], b.part[0]);
    add_real_product(&sum->part[0], (fm_twofold){-a.part[1].high, -a.part[1].low}, b.part[1]);
    add_real_product(&sum->part[1], a.part[0], b.part[1]);
    add_real_product(&sum->part[1], a.part[1], b.part[0]);
}

static number rounded(total sum)
{
    number value;
    for (int i = 0; i < 2; i++) {
        const fm_twofold top = fm_exact_sum(sum.part[i].high, sum.part[i].middle);
        value.part[i] = fm_exact_sum(top.high, top.low + sum.part[i].low);
    }
    return value;
}

static number coefficient(const fm_cascade *c, int64_t stage, fm_side_of_stage side, int64_t k)
{
    const double *parts = c->coefficients + fm_cascade_place(c, stage, side, k);
    const double sign = side == FM_FEEDBACK ? -1 : 1;
    return (number){{{sign * parts[0], 0}, {c->planes == 2 ? sign * parts[1] : 0, 0}}};
}

/* The states one zero after state `from` alone was 1. */
static void step_once(number *states, const fm_cascade *c, int64_t from)
{
    number x = {0};
    for (int64_t stage = 0; stage < c->stages; stage++) {
        const int64_t first = stage * c->order;
        total output = {{{.high = from == first}}};
        add_product(&output, coefficient(c, stage, FM_FORWARD, 0), x);
        const number y = rounded(output);
        for (int64_t k = 1; k <= c->order; k++) {
            total state = {{{.high = k < c->order && from == first + k}}};
            add_product(&state, coefficient(c, stage, FM_FORWARD, k), x);
            add_product(&state, coefficient(c, stage, FM_FEEDBACK, k), y);
            states[first + k - 1] = rounded(state);
        }
        x = y;
    }
}

/* Matrices are (from, to). A stage's states reach only its own and later ones. */
static void square(number *result, const number *power, const fm_cascade *c)
{
    const int64_t size = c->stages * c->order;
    for (int64_t from = 0; from < size; from++) {
        const int64_t first = from / c->order * c->order;
        for (int64_t to = 0; to < size; to++) {
            const int64_t end = (to / c->order + 1) * c->order;
            total sum = {0};
            for (int64_t via = first; via < end; via++)
                add_product(&sum, power[from * size + via], power[via * size + to]);
            result[from * size + to] = rounded(sum);
        }
    }
}

typedef enum { VANISHED, FADED, LASTING, TOO_LARGE } power_size;

/* The entries between stages scale with their gains, which say nothing of conditioning. */
static power_size size_of(const number *power, const fm_cascade *c)
{
    const int64_t size = c->stages * c->order;
    power_size found = VANISHED;
    for (int64_t i = 0; i < size * size; i++) {
        const double magnitude = fabs(power[i].part[0].high) + fabs(power[i].part[1].high);
        const bool is_within_stage = i / size / c->order == i % size / c->order;
        if (!isfinite(magnitude) || (is_within_stage && magnitude > c->most_gain))
            return TOO_LARGE;
        if (is_within_stage && magnitude >= LEAST_LASTING_GAIN)
            found = LASTING;
        else if (magnitude > 0 && found == VANISHED)
            found = FADED;
    }
    return found;
}

/* Returns the number of levels that it wrote. `work` has room for two matrices. */
static int64_t write_powers(fm_twofold *powers, int64_t *lasting_levels, const fm_cascade *c,
                            number *work)
{
    const int64_t size = c->stages * c->order;
    number *power = work;
    number *spare = work + size * size;
    for (int64_t from = 0; from < size; from++)
        step_once(power + from * size, c, from);
    int64_t levels = 0;
    for (int bits = 1; levels < c->levels; bits++) {
        number *root = power;
        square(spare, root, c);
        power = spare;
        spare = root;
        const power_size found = size_of(power, c);
        if (found == TOO_LARGE)
            return 0;
        if (bits < FM_LEAST_CHUNK_BITS)
            continue;
        for (int64_t plane = 0; plane < c->planes; plane++) {
            for (int64_t i = 0; i < size * size; i++)
                *powers++ = power[i].part[plane];
        }
        levels++;
        if (found == LASTING)
            *lasting_levels = levels;
        if (found == VANISHED)
            break;
    }
    return levels;
}

fm_status fm_make_cascade_table(fm_table *table, const void *description)
{
    const fm_cascade *c = description;
    const int64_t size = c->stages * c->order;
    const int64_t coefficients = fm_coefficient_count(c->stages, c->order, c->planes);
    const int64_t each = fm_power_count(size, c->planes);
    double *values = malloc((size_t)(coefficients + c->levels * each) * sizeof *values);
    *table = (fm_table){values, coefficients, .dtype = FM_FLOAT64};
    if (!values)
        return fm_fail_host_memory();
    memcpy(values, c->coefficients, (size_t)coefficients * sizeof *values);
    if (c->levels == 0)
        return FM_OK;
    number *work = calloc((size_t)(2 * size * size), sizeof *work);
    if (!work)
        return fm_fail_host_memory();
    table->count +=
        each * write_powers((fm_twofold *)(values + coefficients), &table->finding, c, work);
    free(work);
    return FM_OK;
}
