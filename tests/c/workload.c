#include "workload.h"

#include "check.h"
#include "stand_in.h"

#include <fusemat/convolution.h>
#include <fusemat/elementwise.h>
#include <fusemat/fft.h>
#include <fusemat/filters.h>
#include <fusemat/indexing.h>
#include <fusemat/kernels.h>
#include <fusemat/linalg.h>
#include <fusemat/manipulation.h>
#include <fusemat/ndimage.h>
#include <fusemat/products.h>
#include <fusemat/random.h>
#include <fusemat/sorting.h>
#include <fusemat/spectra.h>
#include <fusemat/statistics.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double VALUES[SIZE] = {9, 1, 2, 0, 1, 8, 3, 1, 2, 3, 7, 2, 0, 1, 2, 6};

static fm_status gather_in_place(subject *s)
{
    const fm_subscript key[] = {
        {FM_SUBSCRIPT_ARRAY, {.array = s->c->indices}},
        {FM_SUBSCRIPT_HOST, {.host = {(int64_t[]){3, 1, 0, 2}, {2, {SIDE, 1}}, FM_INT64}}}};
    return fm_gather(&s->x, s->x, key, 2, FM_BOUNDS_CHECK);
}

static fm_status scatter_by_mask(subject *s)
{
    const fm_subscript key[] = {{FM_SUBSCRIPT_ARRAY, {.array = s->c->mask}},
                                {FM_SUBSCRIPT_ARRAY, {.array = s->c->indices}}};
    return fm_scatter(s->x, key, 2, fm_array_operand(s->row), FM_BOUNDS_CHECK);
}

static fm_status import_unaligned(subject *s)
{
    fm_device *cpu;
    const fm_status status = fm_device_open(&cpu, "cpu");
    if (status != FM_OK)
        return status;
    const fm_memory memory = {.device = cpu,
                              .data = (char *)s->lent + 1,
                              .dtype = FM_INT32,
                              .shape = {1, {2}},
                              .byte_strides = {4}};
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
    return fm_correlate(&s->x, s->x, s->c->section, &how, FM_DTYPE_AUTO);
}

static fm_status resample(fm_padtype padtype, subject *s)
{
    return fm_resample_poly(s->made, s->x, 0, &(fm_resampling){3, 2, .padtype = padtype}, NULL,
                            NULL);
}

static fm_status move_and_return(subject *s)
{
    fm_device *cpu;
    fm_array *moved = NULL;
    fm_status status = fm_device_open(&cpu, "cpu");
    status = status == FM_OK ? fm_to_device(&moved, s->x, cpu) : status;
    status = status == FM_OK ? fm_to_device(s->made, moved, NULL) : status;
    fm_release(moved);
    return status;
}

static fm_status upload_from_pinned(subject *s)
{
    fm_array *pinned = NULL;
    fm_status status = fm_empty_pinned(&pinned, SHAPE(SIZE), FM_FLOAT64, NULL);
    status = status == FM_OK ? fm_write(pinned, VALUES, FM_ROW_MAJOR) : status;
    status = status == FM_OK ? fm_to_device(s->made, pinned, NULL) : status;
    fm_release(pinned);
    return status;
}

static fm_status add_transpose(subject *s)
{
    fm_array *turned = NULL;
    fm_status status = fm_transpose(&turned, s->x, NULL);
    status = status == FM_OK ? fm_binary(&s->x, FM_OP_ADD, s->x, turned) : status;
    fm_release(turned);
    return status;
}

static fm_status draw_integers(subject *s)
{
    fm_array *target = NULL;
    fm_status status = fm_empty_like(&target, s->row, FM_INT64, FM_KEEP_ORDER);
    if (status == FM_OK)
        status = fm_draw_integers(target, &s->stream, fm_array_operand(s->c->indices),
                                  fm_scalar_operand(fm_int(9)), true);
    if (status == FM_OK)
        s->made[0] = target;
    else
        fm_release(target);
    return status;
}

static fm_status time_and_explain(void)
{
    fm_timer *timer;
    fm_explainer *explainer;
    double seconds;
    char *text = NULL;
    fm_status status = fm_explain_start(&explainer);
    status = status == FM_OK ? fm_explain_stop(&text, explainer) : status;
    free(text);
    status = status == FM_OK ? fm_timer_start(&timer, NULL) : status;
    return status == FM_OK ? fm_timer_stop(&seconds, timer) : status;
}

static fm_status launch_users_kernel(subject *s)
{
    static const char source[] = ".version 7.0 .target sm_50 .address_size 64\n"
                                 ".visible .entry idle(.param .u64 x) { ret; }";
    const fm_kernel_argument argument = {FM_ARGUMENT_ARRAY, .array = s->x};
    const fm_launch_config config = {{1, 1, 1}, {1, 1, 1}, 0};
    fm_raw_kernel *kernel = NULL;
    fm_status status = fm_raw_kernel_compile(&kernel, source, "idle", NULL, 0, NULL);
    status = status == FM_OK ? fm_raw_kernel_launch(kernel, &config, &argument, 1) : status;
    fm_raw_kernel_release(kernel);
    return status;
}

static fm_status apply_users_reduction(subject *s)
{
    fm_reduction_kernel *kernel = NULL;
    fm_status status =
        fm_reduction_kernel_compile(&kernel, "a + b", fm_int(0), "x * x", FM_FLOAT64, NULL);
    if (status == FM_OK)
        status = fm_reduction_kernel_apply(s->made, kernel, s->x, AXES(0), false);
    fm_reduction_kernel_release(kernel);
    return status;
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
#define CALLS(X)                                                                                   \
    X(fm_fft(m, FM_IFFT, x, NULL, (int64_t[]){3, 8}, FM_FFT_ORTHO))                                \
    X(fm_fft(m, FM_RFFT, x, NULL, (int64_t[]){1, 6}, FM_FFT_FORWARD))                              \
    X(convolve_by(FM_CONVOLVE_DIRECT, FM_PAD_REFLECT, s))                                          \
    X(fm_sosfilt(m, m + 1, c->section, x, 1, NULL))                                                \
    X(resample(FM_PADTYPE_LINE, s))                                                                \
    X(fm_gaussian_filter(&x, x, &BOX, (double[]){1, 2}, NULL, FM_DTYPE_AUTO))                      \
    X(fm_median_filter(&x, x, &BOX, NULL, FM_DTYPE_AUTO))                                          \
    X(gather_in_place(s))                                                                          \
    X(scatter_by_mask(s))                                                                          \
    X(import_unaligned(s))                                                                         \
    X(add_to_imaginary_parts(s))                                                                   \
    X(fm_nonzero(m, x))                                                                            \
    X(fm_put_along_axis(s->row, c->indices, ARRAY(c->chances), 0, FM_BOUNDS_CHECK))                \
    X(fm_concat(&x, (const fm_array *[]){x}, 1, 0, FM_INT8))                                       \
    X(fm_repeat(m, x, ARRAY(c->indices), 1))                                                       \
    X(fm_tile(m, x, (int64_t[]){2, 3}))                                                            \
    X(fm_roll(m, x, (int64_t[]){1, 1}))                                                            \
    X(fm_diff(m, x, 2, 0))                                                                         \
    X(fm_pad(m, x, PADDINGS, FM_PAD_REFLECT))                                                      \
    X(fm_sort(&x, x, 0, true))                                                                     \
    X(fm_unique(m, m + 1, m + 2, m + 3, x, &(int){0}, true))                                       \
    X(fm_isin(&x, x, c->indices, false))                                                           \
    X(fm_digitize(&x, x, c->chances, false))                                                       \
    X(fm_bincount(m, c->indices, s->row, 0))                                                       \
    X(fm_isclose(&x, ARRAY(x), ARRAY(s->z), 0, 0, true))                                           \
    X(fm_einsum(&x, "ij,jk,kl", (const fm_array *[]){x, x, x}, 3, FM_DTYPE_AUTO))                  \
    X(fm_outer(&x, s->row, s->row))                                                                \
    X(fm_quantile(m, x, &THIRDS, false, NULL, false, FM_DTYPE_AUTO))                               \
    X(fm_nanstd(&s->row, x, 0, AXES(0), false, FM_DTYPE_AUTO))                                     \
    X(fm_nan_reduce(m, FM_REDUCE_ARGMAX, x, NULL, false, FM_DTYPE_AUTO))                           \
    X(fm_average(&s->row, m, x, x, AXES(0), false))                                                \
    X(fm_cov(&x, x, 1, s->row, c->chances, FM_DTYPE_AUTO))                                         \
    X(fm_corrcoef(m, s->z, FM_DTYPE_AUTO))                                                         \
    X(fm_interp(&x, x, c->indices, c->indices, NULL, NULL, 5))                                     \
    X(fm_trapezoid(m, x, s->row, ARRAY(NULL), 0))                                                  \
    X(fm_draw_normal(x, &s->stream, ARRAY(x), ARRAY(x)))                                           \
    X(fm_draw_elements(&x, &s->stream, x, 0, SIDE, NULL, false))                                   \
    X(fm_draw_elements(&x, &s->stream, x, 0, SIDE, c->chances, true))                              \
    X(fm_draw_indices(m, &s->stream, 1000, 2, NULL, false, NULL))                                  \
    X(fm_draw_indices(m, &s->stream, SIDE, 2, c->chances, false, NULL))                            \
    X(fm_fftshift(m, x, NULL))                                                                     \
    X(fm_fft(&x, FM_IRFFT, s->z, NULL, (int64_t[]){SIDE, SIDE}, FM_FFT_BACKWARD))                  \
    X(convolve_by(FM_CONVOLVE_SINGLE_FFT, FM_PAD_WRAP, s))                                         \
    X(convolve_by(FM_CONVOLVE_OVERLAP_SAVE, FM_PAD_CONSTANT, s))                                   \
    X(fm_lfilter(m, m + 1, c->chances, s->row, x, 0, NULL))                                        \
    X(fm_lfilter_zi(m, c->chances, s->row, NULL))                                                  \
    X(fm_sosfilt_zi(m, c->section, NULL))                                                          \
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
    X(fm_cond(m, x, FM_NORM_1))                                                                    \
    X(fm_from_host(m, VALUES, SHAPE(SIZE), FM_FLOAT64, FM_ROW_MAJOR, NULL))                        \
    X(fm_write(x, s->lent, FM_COLUMN_MAJOR))                                                       \
    X(fm_empty(m, SHAPE(0, 2), FM_INT8, FM_ROW_MAJOR, NULL))                                       \
    X(fm_eye(m, 3, 2, 1, FM_INT8, NULL))                                                           \
    X(fm_reshape(m, x, SHAPE(2, 8), FM_COLUMN_MAJOR, FM_COPY_IF_NEEDED))                           \
    X(move_and_return(s))                                                                          \
    X(upload_from_pinned(s))                                                                       \
    X(add_transpose(s))                                                                            \
    X(time_and_explain())                                                                          \
    X(fm_reduce(m, FM_REDUCE_LOGSUMEXP, x, AXES(0), true, FM_DTYPE_AUTO))                          \
    X(fm_var(&s->row, x, 1, AXES(1), false, FM_DTYPE_AUTO))                                        \
    X(fm_vector_norm(m, s->z, 3, NULL, false, FM_DTYPE_AUTO))                                      \
    X(fm_accumulate(&x, FM_REDUCE_SUM, x, 0, false, FM_DTYPE_AUTO))                                \
    X(fm_reduce_segments(m, FM_REDUCE_MEAN, x, c->offsets, 0, FM_DTYPE_AUTO))                      \
    X(fm_gemm(x, fm_real(2), x, x, fm_real(0.5)))                                                  \
    X(fm_take(&x, x, c->indices, 1, FM_BOUNDS_CHECK))                                              \
    X(fm_put(x, c->indices, s->row, 0, FM_BOUNDS_SKIP))                                            \
    X(fm_round(&x, x, -1))                                                                         \
    X(fm_tril(&x, x, 1))                                                                           \
    X(fm_kron(m, x, s->row))                                                                       \
    X(fm_tensordot(m, x, s->z, AXES(0), AXES(1)))                                                  \
    X(fm_argsort(m, x, 1, false))                                                                  \
    X(fm_searchsorted(m, s->row, x, FM_SIDE_LEFT))                                                 \
    X(fm_histogram(m, x, s->row, x))                                                               \
    X(fm_median(m, x, true, AXES(0), false))                                                       \
    X(draw_integers(s))                                                                            \
    X(fm_inv(m, x))                                                                                \
    X(fm_matrix_rank(m, x, NULL, false))                                                           \
    X(fm_sparse_from_dense(a, x))                                                                  \
    X(fm_sparse_from_entries(a, SIDE, SIDE, s->row, c->indices, c->indices))                       \
    X(fm_sparse_from_compressed(a, 2, SIDE, s->row, c->indices, c->offsets))                       \
    X(fm_sparse_eye(a, 3, SIDE, 1, FM_FLOAT32, NULL))                                              \
    X(fm_sparse_diags(a, SIDE, SIDE, (const fm_array *[]){s->row, c->chances}, (int64_t[]){1, -1}, \
                      2, FM_FLOAT64))                                                              \
    X(fm_sparse_indices(m, c->a))                                                                  \
    X(fm_sparse_sum_duplicates(a, c->a))                                                           \
    X(fm_sparse_eliminate_zeros(a, c->a))                                                          \
    X(fm_sparse_to_bsr(a, c->a, 2, 2))                                                             \
    X(fm_sparse_to_dense(m, c->a))                                                                 \
    X(fm_sparse_transpose(a, c->a))                                                                \
    X(fm_sparse_add(a, c->a, c->a))                                                                \
    X(fm_sparse_scale(a, c->a, fm_scalar_operand(fm_real(2))))                                     \
    X(fm_sparse_matmul(&x, c->a, x))                                                               \
    X(fm_sparse_rmatmul(m, s->row, c->a))                                                          \
    X(fm_sparse_kron(a, c->a, c->a, FM_SPARSE_BSR))                                                \
    X(fm_sparse_kronsum(a, c->a, c->a))                                                            \
    X(fm_kronecker_new(k, FM_KRONECKER_SUM, (fm_kronecker_factor[]){{x, NULL}, {NULL, c->a}}, 2))  \
    X(fm_kronecker_transpose(k, c->product))                                                       \
    X(fm_kronecker_matmul(m, c->product, c->flat))                                                 \
    X(fm_kronecker_rmatmul(m, c->flat, c->sum))                                                    \
    X(fm_kronecker_total(m, c->sum, AXES(0)))                                                      \
    X(fm_kronecker_diagonal(m, c->product, 1))                                                     \
    X(fm_kronecker_to_dense(m, c->sum))                                                            \
    X(fm_kronecker_solve(m, c->product, c->flat))                                                  \
    X(fm_kronecker_solve(m, c->sum, c->flat))                                                      \
    X(fm_kronecker_slogdet(m, m + 1, c->sum))                                                      \
    X(fm_kronecker_eigh(m, k, c->product))                                                         \
    X(launch_users_kernel(s))                                                                      \
    X(apply_users_reduction(s))

#define TEXT_OF(call) #call,
const char *const CALL_TEXTS[] = {CALLS(TEXT_OF)};
const int CALL_COUNT = COUNT_OF(CALL_TEXTS);

fm_status make_call(int number, subject *s)
{
    const constants *c = s->c;
    fm_array *x = s->x;
    fm_array **m = s->made;
    fm_sparse **a = &s->made_sparse;
    fm_kronecker **k = &s->made_operator;
    fm_status status = FM_OK;
#define MAKE_IF_DUE(call) status = number-- == 0 ? (call) : status;
    CALLS(MAKE_IF_DUE)
    return status;
}

bool is_unavailable(void)
{
    return last_error_has("need FFTW") || last_error_has("needs a GPU");
}

/* By an upload alone, so that the values are there even if kernels do nothing. */
#define UPLOAD(dtype, type, shape, ...) uploaded((type[]){__VA_ARGS__}, shape, dtype)

static fm_array *uploaded(const void *data, const fm_shape *shape, fm_dtype dtype)
{
    fm_array *x;
    OK(fm_from_host(&x, data, shape, dtype, FM_ROW_MAJOR, NULL));
    return keep(x);
}

/* It is symmetric, and has a stored zero, and entries out of order that share a place. */
static fm_sparse *sparse_matrix(void)
{
    fm_sparse *a;
    if (stand_in_is_installed()) { /* where no kernel could check a pattern */
        OK(fm_sparse_eye(&a, SIDE, SIDE, 1, FM_FLOAT64, NULL));
        return a;
    }
    const fm_array *values = UPLOAD(FM_FLOAT64, double, SHAPE(8), 1, 5, 1, 2, 4, 3, 0, 7);
    const fm_array *indices = UPLOAD(FM_INT32, int32_t, SHAPE(8), 1, 0, 0, 1, 1, 2, 3, 3);
    const fm_array *indptr = UPLOAD(FM_INT32, int32_t, SHAPE(SIDE + 1), 0, 2, 5, 7, 8);
    OK(fm_sparse_from_compressed(&a, SIDE, SIDE, values, indices, indptr));
    return a;
}

void make_constants(constants *c, int number)
{
    *c = (constants){.indices = UPLOAD(FM_INT32, int32_t, SHAPE(SIDE), 2, 0, 3, 1),
                     .offsets = UPLOAD(FM_INT32, int32_t, SHAPE(3), 0, 1, 4),
                     .mask = UPLOAD(FM_BOOL, bool, SHAPE(SIDE), 1, 1, 1, 1),
                     .chances = UPLOAD(FM_FLOAT64, double, SHAPE(SIDE), 0.25, 0.25, 0.25, 0.25),
                     .section = UPLOAD(FM_FLOAT64, double, SHAPE(1, 6), 1, 2, 1, 1, 0.5, 0.25),
                     .flat = uploaded(VALUES, SHAPE(SIZE), FM_FLOAT64)};
    if (!strstr(CALL_TEXTS[number], "sparse") && !strstr(CALL_TEXTS[number], "kronecker"))
        return; /* the rest take long to make */
    c->a = sparse_matrix();
    const fm_kronecker_factor factors[] = {{reshaped(c->flat, SHAPE(SIDE, SIDE)), NULL},
                                           {NULL, c->a}};
    OK(fm_kronecker_new(&c->product, FM_KRONECKER_PRODUCT, factors, 2));
    OK(fm_kronecker_new(&c->sum, FM_KRONECKER_SUM, factors, 2));
}

void release_constants(constants *c)
{
    fm_sparse_release(c->a);
    fm_kronecker_release(c->product);
    fm_kronecker_release(c->sum);
}

void make_subject(subject *s, const constants *c, bool is_shared)
{
    double pairs[SIZE][2] = {0};
    for (int i = 0; i < SIZE; i++)
        pairs[i][0] = VALUES[i];
    *s = (subject){.c = c,
                   .x = uploaded(VALUES, SHAPE(SIDE, SIDE), FM_FLOAT64),
                   .row = UPLOAD(FM_FLOAT64, double, SHAPE(SIDE), 1, 2, 3, 4),
                   .z = uploaded(pairs, SHAPE(SIDE, SIDE), FM_COMPLEX128)};
    memcpy(s->lent, VALUES, sizeof VALUES);
    fm_memory memory;
    if (is_shared)
        OK(fm_export_begin(&s->exported, &memory, s->x, FM_STREAM_HOST));
    OK(fm_unary(&s->earlier, FM_OP_SQUARE, s->row));
    keep(s->earlier);
}

void release_subject(subject *s)
{
    for (int i = 0; i < MOST_RESULTS; i++)
        fm_release(s->made[i]);
    fm_sparse_release(s->made_sparse);
    fm_kronecker_release(s->made_operator);
    fm_export_end(s->exported);
}

bool has_no_results(const subject *s)
{
    for (int i = 0; i < MOST_RESULTS; i++) {
        if (s->made[i])
            return false;
    }
    return !s->made_sparse && !s->made_operator && s->stream.position == 0;
}

static double weighted_sum(const fm_array *x)
{
    const fm_dtype dtype = fm_array_dtype(x);
    double parts[SIZE * SIZE];
    if (dtype != FM_FLOAT64 && dtype != FM_COMPLEX128) {
        fm_array *wide;
        OK(fm_copy(&wide, x, dtype == FM_COMPLEX64 ? FM_COMPLEX128 : FM_FLOAT64, FM_ROW_MAJOR));
        return weighted_sum(keep(wide));
    }
    const int64_t count = fm_array_size(x) * (dtype == FM_COMPLEX128 ? 2 : 1);
    CHECK(count <= COUNT_OF(parts));
    OK(fm_read(parts, x, FM_ROW_MAJOR));
    double total = 0;
    for (int k = 0; k < count; k++)
        total += isfinite(parts[k]) ? parts[k] * (k + 1) : k;
    return total;
}

double summarise(const subject *s)
{
    fm_array *dense = NULL;
    if (s->made_sparse)
        OK(fm_sparse_to_dense(&dense, s->made_sparse));
    else if (s->made_operator)
        OK(fm_kronecker_to_dense(&dense, s->made_operator));
    const fm_array *arrays[] = {s->x,       s->row,     s->z,       s->earlier, keep(dense),
                                s->made[0], s->made[1], s->made[2], s->made[3]};
    double total = 0;
    for (int i = 0; i < COUNT_OF(arrays); i++)
        total += arrays[i] ? weighted_sum(arrays[i]) : 0;
    return total;
}

bool summaries_agree(double a, double b)
{
    return fabs(a - b) <= 1e-9 * fabs(b);
}
