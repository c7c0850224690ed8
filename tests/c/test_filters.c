/* fusemat/filters.h. */
#include "backend/cpu/loops.h"
#include "check.h"

#include <fusemat/filters.h>

#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const fm_window_spec BOXCAR = {.kind = FM_WINDOW_BOXCAR};

static void recursive_filters_keep_their_states(void)
{
    const fm_array *x = VECTOR(FM_FLOAT32, 4, 0, 2);
    const fm_array *a = VECTOR(FM_FLOAT32, 2, -1);
    fm_array *y;
    fm_array *final;
    OK(fm_lfilter(&y, &final, VECTOR(FM_FLOAT32, 2), a, x, 0, VECTOR(FM_FLOAT32, 4)));
    HOLDS(keep(y), 8, 4, 4);
    HOLDS(keep(final), 2);
    OK(fm_lfilter(&y, &final, a, VECTOR(FM_FLOAT32, 1), x, -1, NULL));
    HOLDS(keep(y), 8, -4, 4);
    HOLDS(keep(final), -2);
    OK(fm_lfilter_zi(&y, VECTOR(FM_FLOAT32, 2), a, fm_array_device(x)));
    HOLDS(keep(y), 1);

    const fm_array *sos = reshaped(VECTOR(FM_FLOAT32, 1, 0, 0, 1, -0.5, 0), SHAPE(1, 6));
    OK(fm_sosfilt(&y, &final, sos, x, 0, NULL));
    HOLDS(keep(y), 4, 2, 3);
    HOLDS(keep(final), 1.5, 0);
    OK(fm_sosfilt_zi(&y, sos, fm_array_device(x)));
    HOLDS(keep(y), 1, 0);
}

static void a_long_line_is_summed_exactly(void)
{
    enum { LENGTH = 20001 };
    fm_array *y;
    OK(fm_lfilter(&y, NULL, VECTOR(FM_FLOAT64, 1), VECTOR(FM_FLOAT64, 1, -1),
                  counting(SHAPE(LENGTH), FM_FLOAT32), 0, NULL));
    CHECK(element(keep(y), LENGTH - 1) == LENGTH * (LENGTH - 1.0) / 2);
    OK(fm_sosfilt(&y, NULL, reshaped(VECTOR(FM_FLOAT32, 1, -2, 1, 1, -2, 1), SHAPE(1, 6)),
                  counting(SHAPE(LENGTH), FM_FLOAT32), 0, NULL));
    CHECK(element(keep(y), LENGTH - 1) == LENGTH - 1);
}

static void rates_change(void)
{
    const fm_array *x = VECTOR(FM_FLOAT64, 2, 4, 8);
    fm_array *y;
    OK(fm_upfirdn(&y, VECTOR(FM_FLOAT64, 1, 1), x, 0,
                  &(fm_resampling){2, 1, .padtype = FM_PADTYPE_EDGE}));
    HOLDS(keep(y), 2, 2, 4, 4, 8, 8);
    OK(fm_resample_poly(&y, x, 0, &(fm_resampling){4, 2, .padtype = FM_PADTYPE_LINE},
                        VECTOR(FM_FLOAT64, 0.25, 0.5, 0.25), NULL));
    HOLDS(keep(y), 2, 3, 4, 6, 8, 9.5);
    OK(fm_resample_poly(&y, x, 0, &(fm_resampling){2, 1, .padtype = FM_PADTYPE_MEDIAN}, NULL,
                        NULL));
    CHECK(fabs(element(keep(y), 2) - 4) < 1e-12);
    OK(fm_firwin(&y, 3, &(fm_bands){1, &(double){0.5}, true}, &BOXCAR, false, FM_DTYPE_AUTO,
                 fm_array_device(x)));
    CHECK(element(keep(y), 1) == 0.5);
}

static void bad_arguments_are_refused(void)
{
    const fm_array *x = VECTOR(FM_FLOAT32, 1, 2);
    const fm_array *sos = reshaped(VECTOR(FM_FLOAT32, 1, 0, 0, 1, 0, 0), SHAPE(1, 6));
    const fm_resampling how = {2, 1, .padtype = FM_PADTYPE_EDGE};
    const fm_bands bands = {1, &(double){0.5}, true};
    fm_device *device = fm_array_device(x);
    fm_array *y = NULL;
    REFUSED(fm_lfilter(NULL, &y, x, x, x, 0, NULL), FM_ERROR_ARGUMENT, "lfilter");
    REFUSED(fm_lfilter(&y, NULL, NULL, x, x, 0, NULL), FM_ERROR_ARGUMENT, "b is NULL");
    REFUSED(fm_lfilter(&y, NULL, x, x, NULL, 0, NULL), FM_ERROR_ARGUMENT, "lfilter");
    REFUSED(fm_lfilter(&y, NULL, x, x, x, 0, x), FM_ERROR_SHAPE, "zi must have shape (1,)");
    REFUSED(fm_sosfilt(NULL, NULL, sos, x, 0, NULL), FM_ERROR_ARGUMENT, "sosfilt");
    REFUSED(fm_sosfilt(&y, NULL, NULL, x, 0, NULL), FM_ERROR_ARGUMENT, "sos is NULL");
    REFUSED(fm_sosfilt_zi(NULL, sos, device), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_lfilter_zi(&y, x, NULL, device), FM_ERROR_ARGUMENT, "a is NULL");
    REFUSED(fm_upfirdn(NULL, x, x, 0, &how), FM_ERROR_ARGUMENT, "upfirdn");
    REFUSED(fm_upfirdn(&y, x, x, 0, NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_upfirdn(&y, x, x, 0, &(fm_resampling){1, 1, .padtype = FM_PADTYPE_MEAN}),
            FM_ERROR_ARGUMENT, "padtypes");
    REFUSED(fm_resample_poly(&y, NULL, 0, &how, NULL, NULL), FM_ERROR_ARGUMENT, "resample_poly");
    REFUSED(fm_firwin(&y, 3, NULL, &BOXCAR, true, FM_FLOAT32, device), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_firwin(&y, 3, &bands, &BOXCAR, true, FM_INT8, device), FM_ERROR_DTYPE, "firwin");
    CHECK(!y);
}

static void check_results(void)
{
    RUN(recursive_filters_keep_their_states);
    RUN(a_long_line_is_summed_exactly);
    RUN(rates_change);
}

/* Plans keep their loops, so this takes a process of its own. */
static void check_results_with(const fm_cpu_loop_set *set)
{
    const pid_t child = fork();
    if (child == 0) {
        CHECK(setenv("FUSEMAT_DEVICE", "cpu", 1) == 0);
        if (fm_cpu_switch_loops(set))
            check_results();
        _exit(0);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

int main(void)
{
    check_results_with(&fm_cpu_baseline_loops);
#ifdef __x86_64__
    check_results_with(&fm_cpu_avx2_loops);
#endif
    find_libraries();
    check_results();
    RUN(bad_arguments_are_refused);
    return 0;
}
