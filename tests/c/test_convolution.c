/* fusemat/convolution.h: results, targets and refusals. */
#include "check.h"

#include <fusemat/convolution.h>

static fm_array *convolved(const fm_array *a, const fm_array *b, fm_convolution options)
{
    fm_array *result = NULL;
    OK(fm_convolve(&result, a, b, &options, FM_DTYPE_AUTO));
    return keep(result);
}

static void modes(void)
{
    const fm_array *x = VECTOR(FM_FLOAT32, 1, 2, 3);
    const fm_array *taps = VECTOR(FM_INT8, 1, 10);
    fm_array *lags = NULL;
    OK(fm_correlate(&lags, x, taps, NULL, FM_FLOAT64));
    HOLDS(keep(lags), 10, 21, 32, 3);
    CHECK(fm_array_dtype(lags) == FM_FLOAT64);
    fm_array *sums = NULL; /* of two dtypes that promote to float64 */
    OK(fm_convolve(&sums, VECTOR(FM_UINT64, 1, 2), taps, NULL, FM_INT64));
    HOLDS(keep(sums), 1, 12, 20);
    HOLDS(convolved(x, taps, (fm_convolution){0}), 1, 12, 23, 30);
    HOLDS(convolved(x, taps, (fm_convolution){.mode = FM_CONVOLVE_SAME}), 1, 12, 23);
    HOLDS(convolved(x, taps, (fm_convolution){.mode = FM_CONVOLVE_SAME_LATER}), 12, 23, 30);
    HOLDS(convolved(taps, x, (fm_convolution){.mode = FM_CONVOLVE_VALID}), 12, 23);
}

static void boundaries(void)
{
    const fm_array *x = VECTOR(FM_INT32, 1, 2, 3);
    const fm_array *taps = VECTOR(FM_INT32, 1, 10);
    HOLDS(convolved(x, taps, (fm_convolution){.fill = fm_int(5)}), 51, 12, 23, 35);
    HOLDS(convolved(x, taps, (fm_convolution){.boundary = FM_PAD_EDGE}), 11, 12, 23, 33);
    HOLDS(convolved(x, taps, (fm_convolution){.boundary = FM_PAD_REFLECT}), 21, 12, 23, 32);
    HOLDS(convolved(x, taps, (fm_convolution){.boundary = FM_PAD_WRAP}), 31, 12, 23, 31);
}

static void targets(void)
{
    fm_array *x = counting(SHAPE(2, 3), FM_FLOAT32);
    const fm_array *taps = reshaped(VECTOR(FM_FLOAT32, 1, 10), SHAPE(1, 2));
    const fm_convolution along_rows = {.mode = FM_CONVOLVE_SAME, .axes = AXES(-1)};
    fm_array *wider = transposed(counting(SHAPE(3, 2), FM_FLOAT64));
    OK(fm_convolve(&wider, x, taps, &along_rows, FM_DTYPE_AUTO));
    HOLDS(wider, 0, 1, 12, 3, 34, 45);
    OK(fm_convolve(&x, x, taps, &along_rows, FM_DTYPE_AUTO));
    HOLDS(x, 0, 1, 12, 3, 34, 45);
}

/* Large enough for several tiles, stages and blocks, so that the sanitizers see them. */
static void methods_agree(const fm_shape *shape, const fm_shape *taps_shape, fm_pad_mode boundary)
{
    const fm_array *x = transposed(counting(shape, FM_INT32));
    const fm_array *taps = transposed(counting(taps_shape, FM_INT16));
    const fm_array *direct =
        convolved(x, taps, (fm_convolution){.method = FM_CONVOLVE_DIRECT, .boundary = boundary});
    for (fm_convolution_method method = FM_CONVOLVE_AUTO; method <= FM_CONVOLVE_OVERLAP_SAVE;
         method++) {
        const fm_convolution options = {.method = method, .boundary = boundary};
        fm_array *other = NULL;
        const fm_status status = fm_convolve(&other, x, taps, &options, FM_DTYPE_AUTO);
        if (status != FM_OK && method > FM_CONVOLVE_DIRECT && last_error_has("need FFTW"))
            return;
        OK(status);
        fm_array *differences = NULL;
        OK(fm_binary(&other, FM_OP_SUBTRACT, keep(other), direct));
        OK(fm_reduce(&differences, FM_REDUCE_ANY, other, NULL, false, FM_DTYPE_AUTO));
        HOLDS(keep(differences), 0);
    }
}

static void methods(void)
{
    methods_agree(SHAPE(5003), SHAPE(600), FM_PAD_CONSTANT);
    methods_agree(SHAPE(150, 131), SHAPE(35, 4), FM_PAD_SYMMETRIC);
    const fm_array *few = counting(SHAPE(9), FM_FLOAT32);
    fm_convolution_method method = FM_CONVOLVE_AUTO;
    OK(fm_choose_convolution_method(&method, few, few, NULL, FM_DTYPE_AUTO));
    CHECK(method == FM_CONVOLVE_DIRECT);
    const fm_convolution by_fft = {.method = FM_CONVOLVE_FFT};
    OK(fm_choose_convolution_method(&method, few, few, &by_fft, FM_DTYPE_AUTO));
    CHECK(method == FM_CONVOLVE_SINGLE_FFT);
}

static void refusals(void)
{
    fm_array *x = VECTOR(FM_FLOAT32, 1, 2, 3);
    fm_array *none = NULL;
    REFUSED(fm_convolve(NULL, x, x, NULL, FM_DTYPE_AUTO), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_convolve(&none, NULL, x, NULL, FM_DTYPE_AUTO), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_correlate(&none, x, NULL, NULL, FM_DTYPE_AUTO), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_choose_convolution_method(NULL, x, x, NULL, FM_DTYPE_AUTO), FM_ERROR_ARGUMENT,
            "NULL");
    REFUSED(fm_convolve(&none, x, x, NULL, FM_INT32), FM_ERROR_DTYPE, "cannot compute in int32");
    REFUSED(fm_convolve(&x, x, x, NULL, FM_DTYPE_AUTO), FM_ERROR_SHAPE, "(5,)");
    const struct {
        fm_convolution options;
        fm_status status;
        const char *text;
    } cases[] = {
        {{.mode = FM_CONVOLVE_VALID + 1}, FM_ERROR_ARGUMENT, "not a mode"},
        {{.method = FM_CONVOLVE_OVERLAP_SAVE + 1}, FM_ERROR_ARGUMENT, "not a method"},
        {{.boundary = FM_PAD_WRAP + 1}, FM_ERROR_ARGUMENT, "not a boundary"},
        {{.axes = AXES(1)}, FM_ERROR_AXIS, "convolve"},
        {{.axes = &(fm_axes){FM_MAX_DIMS + 1, {0}}}, FM_ERROR_AXIS, "9 axes"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        REFUSED(fm_convolve(&none, x, x, &cases[i].options, FM_DTYPE_AUTO), cases[i].status,
                cases[i].text);
    CHECK(!none);
    HOLDS(x, 1, 2, 3);
}

int main(void)
{
    find_libraries();
    RUN(modes);
    RUN(boundaries);
    RUN(targets);
    RUN(methods);
    RUN(refusals);
    return 0;
}
