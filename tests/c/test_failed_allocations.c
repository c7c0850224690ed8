/* A composite that runs out of memory at any point changes nothing and leaks nothing, or else has
 * its usual results. The linker sends the library's allocations here. */
#include "check.h"
#include "core/records.h"

#include <fusemat/convolution.h>
#include <fusemat/elementwise.h>
#include <fusemat/exchange.h>
#include <fusemat/fft.h>
#include <fusemat/filters.h>
#include <fusemat/indexing.h>
#include <fusemat/linalg.h>
#include <fusemat/manipulation.h>
#include <fusemat/ndimage.h>
#include <fusemat/products.h>
#include <fusemat/random.h>
#include <fusemat/sorting.h>
#include <fusemat/spectra.h>
#include <fusemat/statistics.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 4, SIZE = SIDE * SIDE, MOST_RESULTS = 4, NEVER = -1 };

/* A shortage refuses one allocation, or if it lasts all from that one on. */
static _Thread_local struct {
    int allocations_left;
    bool lasts, has_begun;
} shortage = {.allocations_left = NEVER};

static bool is_refused(void)
{
    if (shortage.allocations_left == NEVER)
        return shortage.lasts;
    return shortage.has_begun = shortage.allocations_left-- == 0;
}

/* NOLINTBEGIN(*-reserved-identifier, cert-dcl*) */
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);
void *__real_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_aligned_alloc(size_t alignment, size_t bytes);
void *__wrap_malloc(size_t bytes);
void *__wrap_calloc(size_t count, size_t bytes);
void *__wrap_realloc(void *memory, size_t bytes);

void *__wrap_malloc(size_t bytes)
{
    return is_refused() ? NULL : __real_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t bytes)
{
    return is_refused() ? NULL : __real_calloc(count, bytes);
}

void *__wrap_realloc(void *memory, size_t bytes)
{
    return is_refused() ? NULL : __real_realloc(memory, bytes);
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    return is_refused() ? NULL : __real_aligned_alloc(alignment, bytes);
}
/* NOLINTEND(*-reserved-identifier, cert-dcl*) */

/* In place of the library's, which keep spares. */
void *fm_record_take(void)
{
    return __wrap_malloc(FM_RECORD_BYTES);
}

void fm_record_free(void *record)
{
    free(record);
}

static const double VALUES[SIZE] = {9, 1, 2, 0, 1, 8, 3, 1, 2, 3, 7, 2, 0, 1, 2, 6};

typedef struct {
    fm_array *x; /* a matrix of VALUES, which some calls write */
    fm_array *row, *indices, *mask, *chances, *z, *section;
    fm_array *made[MOST_RESULTS];
    fm_random_stream stream;
    double lent[SIZE];
} subject;

static fm_status gather_in_place(subject *s)
{
    const fm_subscript key[] = {
        {FM_SUBSCRIPT_ARRAY, {.array = s->indices}},
        {FM_SUBSCRIPT_HOST, {.host = {(int64_t[]){3, 1, 0, 2}, {2, {SIDE, 1}}, FM_INT64}}}};
    return fm_gather(&s->x, s->x, key, 2, FM_BOUNDS_CHECK);
}

static fm_status scatter_by_mask(subject *s)
{
    const fm_subscript key[] = {{FM_SUBSCRIPT_ARRAY, {.array = s->mask}},
                                {FM_SUBSCRIPT_ARRAY, {.array = s->indices}}};
    return fm_scatter(s->x, key, 2, fm_array_operand(s->row), FM_BOUNDS_CHECK);
}

static fm_status import_unaligned(subject *s)
{
    const fm_memory memory = {
        .data = (char *)s->lent + 1, .dtype = FM_INT32, .shape = {1, {2}}, .byte_strides = {4}};
    return fm_import(s->made, &memory, FM_COPY_IF_NEEDED, FM_STREAM_HOST, NULL, NULL);
}

static fm_status add_to_imaginary_parts(subject *s)
{
    fm_array *part = NULL;
    fm_status status = fm_complex_part(&part, s->z, true);
    if (status == FM_OK)
        status = fm_binary(&part, FM_OP_ADD, part, s->x);
    fm_release(part);
    return status;
}

static fm_status convolve_by(fm_convolution_method method, fm_pad_mode boundary, subject *s)
{
    const fm_convolution how = {FM_CONVOLVE_SAME, method, .boundary = boundary,
                                .confines_nonfinite = true};
    return fm_correlate(&s->x, s->x, s->section, &how, FM_DTYPE_AUTO);
}

static fm_status resample(fm_padtype padtype, subject *s)
{
    return fm_resample_poly(s->made, s->x, 0, &(fm_resampling){3, 2, .padtype = padtype}, NULL,
                            NULL);
}

static const fm_window_spec CHEBYSHEV = {FM_WINDOW_CHEBYSHEV, false, 1, (double[]){60}};
static const fm_window_spec DPSS = {FM_WINDOW_DPSS, false, 1, (double[]){2}};
static const fm_cfar DETECTOR = {2, {{0, FM_CFAR_WRAP, 0, 1}, {1, FM_CFAR_SHRINK, 1, 1}}, 0, 0.1};
static const fm_neighbourhood BOX = {
    .count = 2, .along = {{0, FM_PAD_REFLECT, 3, 0}, {1, FM_PAD_REFLECT, 3, 0}}};
static const bool CROSS[] = {0, 1, 0, 1, 1, 1, 0, 1, 0};
static const fm_quantiles THIRDS = {(double[]){0.3, 0.6}, {1, {2}}, FM_QUANTILE_LINEAR};
static const fm_padding PADDINGS[] = {{.widths = {1, 2}}, {.widths = {5, 0}}};

#define ARRAY fm_array_operand
#define SEGMENTS(detrend) (&(fm_segmenting){s->row, 0, 2, 0, 1, detrend, FM_SCALING_DENSITY, true})
/* These are also planned anew each time, which is slow. Each has a kind of step of its own. */
#define REPLANNED_CALLS(X)                                                                         \
    X(fm_fft(m, FM_IFFT, x, NULL, (int64_t[]){3, 8}, FM_FFT_ORTHO))                                \
    X(fm_fft(m, FM_RFFT, x, NULL, (int64_t[]){1, 6}, FM_FFT_FORWARD))                              \
    X(convolve_by(FM_CONVOLVE_DIRECT, FM_PAD_REFLECT, s))                                          \
    X(fm_sosfilt(m, m + 1, s->section, x, 1, NULL))                                                \
    X(resample(FM_PADTYPE_LINE, s))                                                                \
    X(fm_gaussian_filter(&x, x, &BOX, (double[]){1, 2}, NULL, FM_DTYPE_AUTO))                      \
    X(fm_median_filter(&x, x, &BOX, NULL, FM_DTYPE_AUTO))
#define CALLS(X)                                                                                   \
    REPLANNED_CALLS(X)                                                                             \
    X(gather_in_place(s))                                                                          \
    X(scatter_by_mask(s))                                                                          \
    X(import_unaligned(s))                                                                         \
    X(add_to_imaginary_parts(s))                                                                   \
    X(fm_nonzero(m, x))                                                                            \
    X(fm_put_along_axis(s->row, s->indices, ARRAY(s->chances), 0, FM_BOUNDS_CHECK))                \
    X(fm_concat(&x, (const fm_array *[]){x}, 1, 0, FM_INT8))                                       \
    X(fm_repeat(m, x, ARRAY(s->indices), 1))                                                       \
    X(fm_tile(m, x, (int64_t[]){2, 3}))                                                            \
    X(fm_roll(m, x, (int64_t[]){1, 1}))                                                            \
    X(fm_diff(m, x, 2, 0))                                                                         \
    X(fm_pad(m, x, PADDINGS, FM_PAD_REFLECT))                                                      \
    X(fm_sort(&x, x, 0, true))                                                                     \
    X(fm_unique(m, m + 1, m + 2, m + 3, x, &(int){0}, true))                                       \
    X(fm_isin(&x, x, s->indices, false))                                                           \
    X(fm_digitize(&x, x, s->chances, false))                                                       \
    X(fm_bincount(m, s->indices, s->row, 0))                                                       \
    X(fm_isclose(&x, ARRAY(x), ARRAY(s->z), 0, 0, true))                                           \
    X(fm_einsum(&x, "ij,jk,kl", (const fm_array *[]){x, x, x}, 3, FM_DTYPE_AUTO))                  \
    X(fm_outer(&x, s->row, s->row))                                                                \
    X(fm_quantile(m, x, &THIRDS, false, NULL, false, FM_DTYPE_AUTO))                               \
    X(fm_nanstd(&s->row, x, 0, AXES(0), false, FM_DTYPE_AUTO))                                     \
    X(fm_nan_reduce(m, FM_REDUCE_ARGMAX, x, NULL, false, FM_DTYPE_AUTO))                           \
    X(fm_average(&s->row, m, x, x, AXES(0), false))                                                \
    X(fm_cov(&x, x, 1, s->row, s->chances, FM_DTYPE_AUTO))                                         \
    X(fm_corrcoef(m, s->z, FM_DTYPE_AUTO))                                                         \
    X(fm_interp(&x, x, s->indices, s->indices, NULL, NULL, 5))                                     \
    X(fm_trapezoid(m, x, s->row, ARRAY(NULL), 0))                                                  \
    X(fm_draw_normal(x, &s->stream, ARRAY(x), ARRAY(x)))                                           \
    X(fm_choose(&x, &s->stream, x, 0, SIDE, NULL, false))                                          \
    X(fm_choose(&x, &s->stream, x, 0, SIDE, s->chances, true))                                     \
    X(fm_choose_indices(m, &s->stream, 1000, 2, NULL, false, NULL))                                \
    X(fm_choose_indices(m, &s->stream, SIDE, 2, s->chances, false, NULL))                          \
    X(fm_fftshift(m, x, NULL))                                                                     \
    X(fm_fft(&x, FM_IRFFT, s->z, NULL, (int64_t[]){SIDE, SIDE}, FM_FFT_BACKWARD))                  \
    X(convolve_by(FM_CONVOLVE_SINGLE_FFT, FM_PAD_WRAP, s))                                         \
    X(convolve_by(FM_CONVOLVE_OVERLAP_SAVE, FM_PAD_CONSTANT, s))                                   \
    X(fm_lfilter(m, m + 1, s->chances, s->row, x, 0, NULL))                                        \
    X(fm_lfilter_zi(m, s->chances, s->row, NULL))                                                  \
    X(fm_sosfilt_zi(m, s->section, NULL))                                                          \
    X(resample(FM_PADTYPE_MEDIAN, s))                                                              \
    X(fm_firwin(m, 9, &(fm_bands){1, (double[]){0.3}, true}, &CHEBYSHEV, true, FM_FLOAT64, NULL))  \
    X(fm_get_window(m, &DPSS, 9, FM_FLOAT64, NULL))                                                \
    X(fm_hilbert(&s->z, x, -1, 0))                                                                 \
    X(fm_stft(m, x, SEGMENTS(FM_DETREND_LINEAR), FM_EXTEND_ODD, true))                             \
    X(fm_istft(m, s->z, SEGMENTS(FM_DETREND_NONE), 1, true))                                       \
    X(fm_spectrogram(m, x, SEGMENTS(FM_DETREND_NONE), FM_SPECTROGRAM_PHASE))                       \
    X(fm_welch(m, x, s->z, SEGMENTS(FM_DETREND_CONSTANT), FM_AVERAGE_MEDIAN))                      \
    X(fm_ca_cfar(m, m + 1, x, &DETECTOR))                                                          \
    X(fm_uniform_filter(&s->z, s->z, &BOX, FM_DTYPE_AUTO))                                         \
    X(fm_sobel(&x, x, 0, (fm_pad_mode[]){FM_PAD_EDGE, FM_PAD_WRAP}, fm_int(0), FM_DTYPE_AUTO))     \
    X(fm_rank_filter(m, x, &BOX, CROSS, 1, FM_INT32))                                              \
    X(fm_cholesky(m, x, true))                                                                     \
    X(fm_qr(m, m + 1, x, true))                                                                    \
    X(fm_svd(m, m + 1, m + 2, x, false, true))                                                     \
    X(fm_eigh(m, m + 1, s->z, true))                                                               \
    X(fm_eig(m, m + 1, x))                                                                         \
    X(fm_solve(m, x, s->row))                                                                      \
    X(fm_det(m, x))                                                                                \
    X(fm_slogdet(m, m + 1, x))                                                                     \
    X(fm_matrix_power(m, x, -5))                                                                   \
    X(fm_pinv(m, s->z, NULL, false))                                                               \
    X(fm_lstsq(m, m + 1, m + 2, m + 3, s->z, s->row, NULL))                                        \
    X(fm_cond(m, x, FM_NORM_1))

#define TEXT_OF(call) #call,
static const char *const CALL_TEXTS[] = {CALLS(TEXT_OF)};
static const int REPLANNED_COUNT = COUNT_OF(((const char *[]){REPLANNED_CALLS(TEXT_OF)}));

static fm_status make_call(int number, subject *s)
{
    fm_array *x = s->x;
    fm_array **m = s->made;
    fm_status status = FM_OK;
#define MAKE_IF_DUE(call) status = number-- == 0 ? (call) : status;
    CALLS(MAKE_IF_DUE)
    return status;
}

static void prepare(subject *s, bool is_shared)
{
    *s = (subject){.row = VECTOR(FM_FLOAT64, 1, 2, 3, 4),
                   .indices = VECTOR(FM_INT32, 2, 0, 3, 1),
                   .mask = VECTOR(FM_BOOL, 1, 1, 1, 1),
                   .chances = VECTOR(FM_FLOAT64, 0.25, 0.25, 0.25, 0.25),
                   .section = reshaped(VECTOR(FM_FLOAT64, 1, 2, 1, 1, 0.5, 0.25), SHAPE(1, 6)),
                   .z = reshaped(vector_of(VALUES, SIZE, FM_COMPLEX128), SHAPE(SIDE, SIDE))};
    memcpy(s->lent, VALUES, sizeof VALUES);
    const fm_memory memory = {.data = s->lent,
                              .dtype = FM_FLOAT64,
                              .shape = *SHAPE(SIDE, SIDE),
                              .byte_strides = {SIDE * sizeof(double), sizeof(double)}};
    OK(fm_import(&s->x, &memory, is_shared ? FM_COPY_NEVER : FM_COPY_ALWAYS, FM_STREAM_HOST, NULL,
                 NULL));
    keep(s->x);
}

static bool is_unchanged(const subject *s)
{
    double whole[SIZE][2];
    OK(fm_read(whole, s->z, FM_ROW_MAJOR));
    bool is_same = s->stream.position == 0 && has_values(s->x, VALUES, SIZE) &&
                   has_values(s->row, (double[]){1, 2, 3, 4}, SIDE);
    for (int i = 0; i < SIZE; i++)
        is_same &= whole[i][0] == VALUES[i] && whole[i][1] == 0 && !s->made[i % MOST_RESULTS];
    return is_same;
}

/* A weighted sum of all that a call may make or write. */
static double summarise(const subject *s)
{
    enum { MOST_ELEMENTS = 256 };
    const fm_array *arrays[] = {s->x, s->row, s->z, s->made[0], s->made[1], s->made[2], s->made[3]};
    double total = 0;
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        if (!arrays[i])
            continue;
        double parts[2 * MOST_ELEMENTS];
        fm_array *wide = NULL;
        CHECK(fm_array_size(arrays[i]) <= MOST_ELEMENTS);
        OK(fm_copy(&wide, arrays[i], FM_COMPLEX128, FM_KEEP_ORDER));
        OK(fm_read(parts, keep(wide), FM_ROW_MAJOR));
        for (int k = 0; k < 2 * fm_array_size(wide); k++)
            total += isfinite(parts[k]) ? parts[k] * (k + 1) : k;
    }
    return total;
}

static void finish(subject *s)
{
    OK(fm_synchronize());
    for (int i = 0; i < MOST_RESULTS; i++)
        fm_release(s->made[i]);
    release_all();
    CHECK(bytes_in_use() == 0);
}

/* NaN if the call needs FFTW, and that is not installed. */
static double usual_summary(int number)
{
    subject s;
    prepare(&s, false);
    const fm_status status = make_call(number, &s);
    CHECK(status == FM_OK || last_error_has("need FFTW"));
    const double summary = status == FM_OK ? summarise(&s) : NAN;
    finish(&s);
    return summary;
}

/* Returns whether the call, or the planning of its work, got as far as that allocation. */
static bool fail_allocation(int allocation, int number, bool is_shared, bool lasts, double usual)
{
    subject s;
    prepare(&s, is_shared);
    OK(fm_free_cached_memory());
    fm_explainer *explainer = NULL;
    if (number < REPLANNED_COUNT && !is_shared && !lasts) /* an explained batch is planned anew */
        OK(fm_explain_start(&explainer));
    shortage.allocations_left = allocation;
    shortage.lasts = lasts;
    const fm_status status = make_call(number, &s);
    const fm_status flushed = status == FM_OK ? fm_flush() : FM_OK;
    const bool was_refused = shortage.has_begun;
    shortage.allocations_left = NEVER;
    shortage.lasts = shortage.has_begun = false;
    char *explanation = NULL;
    if (explainer)
        OK(fm_explain_stop(&explanation, explainer));
    free(explanation);
    CHECK(flushed == FM_OK || (was_refused && flushed == FM_ERROR_MEMORY));
    const bool is_right = status == FM_OK
                              ? fabs(summarise(&s) - usual) <= 1e-9 * fabs(usual)
                              : was_refused && status == FM_ERROR_MEMORY && is_unchanged(&s);
    if (!is_right)
        (void)fprintf(stderr, "allocation %d of %s: %s\n", allocation, CALL_TEXTS[number],
                      fm_last_error());
    CHECK(is_right);
    finish(&s);
    return was_refused;
}

int main(void)
{
    setenv("FUSEMAT_DEVICE", "cpu", true);
    find_libraries();
    for (int number = 0; number < COUNT_OF(CALL_TEXTS); number++) {
        const double usual = usual_summary(number);
        for (int way = 0; way < 4 && !isnan(usual); way++) {
            int allocation = 0;
            while (fail_allocation(allocation, number, way & 1, way & 2, usual))
                allocation++;
            CHECK(allocation > 0);
        }
    }
    return 0;
}
