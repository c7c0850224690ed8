/* fusemat/fft.h: with FFTW if it is installed, and in a child process without it. */
#include "backend/cpu/fft.h"
#include "check.h"

#include <fusemat/fft.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static fm_array *transform(fm_transform kind, const fm_array *x, const fm_axes *axes,
                           const int64_t *lengths)
{
    fm_array *result = NULL;
    OK(fm_fft(&result, kind, x, axes, lengths, FM_FFT_BACKWARD));
    return keep(result);
}

static fm_array *part(fm_op op, const fm_array *x)
{
    fm_array *result = NULL;
    OK(fm_unary(&result, op, x));
    return keep(result);
}

static bool config_has(const char *words)
{
    char *text;
    OK(fm_describe_config(&text));
    const bool has = strstr(text, words);
    free(text);
    return has;
}

static void a_spectrum_and_its_inverse(void)
{
    const fm_array *half = transform(FM_RFFT, VECTOR(FM_FLOAT32, 1, 2, 3, 4), NULL, NULL);
    CHECK(fm_array_dtype(half) == FM_COMPLEX64);
    HOLDS(part(FM_OP_REAL, half), 10, -2, -2);
    HOLDS(part(FM_OP_IMAG, half), 0, 2, 0);
    HOLDS(transform(FM_IRFFT, half, NULL, NULL), 1, 2, 3, 4);
    HOLDS(transform(FM_HFFT, half, NULL, NULL), 4, 16, 12, 8);
}

static void lengths_pad_and_crop(void)
{
    const fm_array *x = counting(SHAPE(2, 3), FM_INT8);
    const fm_array *spectrum = transform(FM_FFT, x, AXES(-1, 0), (int64_t[]){2, 4});
    HOLDS(part(FM_OP_REAL, spectrum), 8, -2, 1, -1, -6, 0, 1, -1);
    HOLDS(part(FM_OP_REAL, transform(FM_FFT, x, AXES(0), (int64_t[]){-1})), 3, 5, 7, -3, -3, -3);
}

/* Every subset of five axes, odd and even, staged and not, for the sanitizers. */
static void round_trips(void)
{
    const fm_array *x = transposed(counting(SHAPE(3, 2, 5, 4, 19), FM_FLOAT32));
    for (unsigned set = 1; set < 32; set++) {
        fm_axes axes = {0};
        int64_t lengths[FM_MAX_DIMS];
        for (int axis = 4; axis >= 0; axis--) {
            lengths[axes.count] = fm_array_shape(x)->dims[axis];
            axes.axis[axes.count] = axis;
            axes.count += (int)(set >> axis & 1);
        }
        fm_array *half = NULL;
        fm_array *back = NULL;
        fm_array *error = NULL;
        OK(fm_fft(&half, FM_RFFT, x, &axes, NULL, FM_FFT_ORTHO));
        OK(fm_fft(&back, FM_IRFFT, half, &axes, lengths, FM_FFT_ORTHO));
        OK(fm_binary(&back, FM_OP_SUBTRACT, back, x));
        OK(fm_reduce(&error, FM_REDUCE_NORM2, back, NULL, false, FM_DTYPE_AUTO));
        CHECK(element(error, 0) < 0.1);
        fm_release(half);
        fm_release(back);
        fm_release(error);
    }
}

static void frequencies_and_shifts(void)
{
    fm_array *made;
    fm_array *shifted;
    OK(fm_rfftfreq(&made, 4, 0.5, FM_FLOAT32, NULL));
    HOLDS(keep(made), 0, 0.5, 1);
    OK(fm_fftfreq(&made, 5, 0.2, FM_DTYPE_AUTO, NULL));
    OK(fm_fftshift(&shifted, keep(made), NULL));
    HOLDS(keep(shifted), -2, -1, 0, 1, 2);
    OK(fm_ifftshift(&made, shifted, AXES(-1)));
    HOLDS(keep(made), 0, 1, 2, -2, -1);
}

static void refusals(void)
{
    const fm_array *x = counting(SHAPE(2, 3), FM_FLOAT32);
    const fm_axes too_many = {FM_MAX_DIMS + 1, {0}};
    fm_array *out = NULL;
    REFUSED(fm_fft(NULL, FM_FFT, x, NULL, NULL, FM_FFT_ORTHO), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_fft(&out, FM_FFT, NULL, NULL, NULL, FM_FFT_ORTHO), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_fft(&out, 6, x, NULL, NULL, FM_FFT_ORTHO), FM_ERROR_ARGUMENT, "not a transform");
    REFUSED(fm_fft(&out, FM_FFT, x, NULL, NULL, 3), FM_ERROR_ARGUMENT, "not a norm");
    REFUSED(fm_fft(&out, FM_FFT, x, &too_many, NULL, FM_FFT_ORTHO), FM_ERROR_AXIS, "9 axes");
    REFUSED(fm_fft(&out, FM_IRFFT, x, AXES(0), (int64_t[]){INT64_MAX}, FM_FFT_ORTHO),
            FM_ERROR_SHAPE, "too large");
    REFUSED(fm_fftfreq(&out, 0, 1, FM_FLOAT32, NULL), FM_ERROR_ARGUMENT, "0 points");
    REFUSED(fm_fftfreq(&out, 4, 1, 99, NULL), FM_ERROR_DTYPE, "99");
    REFUSED(fm_rfftfreq(NULL, 4, 1, FM_FLOAT32, NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_fftshift(&out, NULL, NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_fftshift(&out, x, &too_many), FM_ERROR_AXIS, "9 axes");
    CHECK(!out);
}

static fm_status copy_instead(fm_array **made, fm_transform kind, const fm_array *x,
                              const fm_axes *axes, const int64_t *lengths, fm_fft_norm norm)
{
    CHECK(axes->count == 1 && axes->axis[0] == 0 && lengths[0] > 0 && norm == FM_FFT_BACKWARD);
    OK(fm_synchronize()); /* which would deadlock under a lock */
    return kind == FM_IFFT ? FM_ERROR_MEMORY : fm_copy(made, x, FM_DTYPE_AUTO, FM_KEEP_ORDER);
}

static void without_fftw(void)
{
    const fm_array *x = VECTOR(FM_INT8, 1, 2, 3);
    fm_array *out = NULL;
    REFUSED(fm_fft(&out, FM_FFT, x, NULL, NULL, FM_FFT_BACKWARD), FM_ERROR_DEVICE, "need FFTW");
    CHECK(config_has("cpu fft: none"));
    fm_set_fallback_fft(copy_instead, "a copy");
    CHECK(fm_cpu_fallback_fft() == copy_instead); /* before any transform: convolutions ask */
    CHECK(config_has("cpu fft: a copy"));
    HOLDS(part(FM_OP_REAL, transform(FM_FFT, x, AXES(-1), NULL)), 1, 2, 3);
    REFUSED(fm_fft(&out, FM_IFFT, x, NULL, NULL, FM_FFT_BACKWARD), FM_ERROR_MEMORY, "failed");
    REFUSED(fm_fft(&out, FM_RFFT, x, NULL, NULL, FM_FFT_BACKWARD), FM_ERROR_SHAPE, "(2,)");
    CHECK(!out);
}

static void run_without_fftw(void)
{
    const pid_t child = fork();
    if (child == 0) {
        setenv("FUSEMAT_DEVICE", "cpu", true);
        setenv("FUSEMAT_FFTW", "0", true);
        RUN(without_fftw);
        exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void *keep_asking(void *has_finished)
{
    while (!*(atomic_bool *)has_finished)
        fm_cpu_has_fftw();
    return NULL;
}

static void a_child_can_ask_which_library_there_is(void)
{
    enum { FORKS = 8, PATIENCE_SECONDS = 60 };
    atomic_bool has_finished = false;
    pthread_t asker;
    CHECK(pthread_create(&asker, NULL, keep_asking, &has_finished) == 0);
    for (int i = 0; i < FORKS; i++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(PATIENCE_SECONDS);
            fm_cpu_has_fftw();
            _exit(0);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    has_finished = true;
    CHECK(pthread_join(asker, NULL) == 0);
}

int main(void)
{
    find_libraries();
    run_without_fftw();
    RUN(frequencies_and_shifts);
    RUN(refusals);
    RUN(a_child_can_ask_which_library_there_is);
    if (config_has("cpu fft: none"))
        return 0;
    RUN(a_spectrum_and_its_inverse);
    RUN(lengths_pad_and_crop);
    RUN(round_trips);
    return 0;
}
