/* Devices, settings, names, and the calls that watch the queue. */
#include "check.h"

#include <stdlib.h>
#include <string.h>

/* Settings are read until a device opens, so this comes first. */
static void bad_settings_are_refused(void)
{
    fm_device *device = NULL;
    CHECK(setenv("FUSEMAT_MEMORY_LIMIT", "1G", true) == 0);
    REFUSED(fm_device_open(&device, "cpu"), FM_ERROR_ARGUMENT, "FUSEMAT_MEMORY_LIMIT is '1G'");
    CHECK(unsetenv("FUSEMAT_MEMORY_LIMIT") == 0 && device == NULL);
}

static void devices(void)
{
    fm_device *cpu = NULL;
    fm_device *again = NULL;
    REFUSED(fm_device_open(&cpu, "cuda:x"), FM_ERROR_ARGUMENT, "'cuda:x' is not a device");
    REFUSED(fm_device_open(&cpu, "cuda:9999"), FM_ERROR_DEVICE, "no device cuda:9999");
    OK(fm_device_open(&cpu, "cpu"));
    OK(fm_device_open(&again, "cpu"));
    int64_t total;
    int64_t unused;
    OK(fm_device_inspect(&total, NULL, FM_DEVICE_TOTAL_BYTES));
    OK(fm_device_inspect(&unused, NULL, FM_DEVICE_FREE_BYTES));
    CHECK(unused > 0 && total > 0 && strcmp(fm_device_model(cpu), "CPU") == 0);
    CHECK(fm_gpu_count() > 0 || fm_device_open(&(fm_device *){NULL}, "cuda") == FM_ERROR_DEVICE);
    REFUSED(fm_device_inspect(&total, cpu, (fm_device_property)9), FM_ERROR_ARGUMENT, "property");
    CHECK(cpu == again);

    char *config;
    OK(fm_describe_config(&config));
    CHECK(strstr(config, FM_VERSION) && strstr(config, "default device: c"));
    free(config);
}

static void null_pointers_are_refused(void)
{
    fm_device *device;
    double seconds;
    char *text;
    REFUSED(fm_device_open(&device, NULL), FM_ERROR_ARGUMENT, "device_open");
    REFUSED(fm_device_open(NULL, "cpu"), FM_ERROR_ARGUMENT, "device_open");
    REFUSED(fm_default_device(NULL), FM_ERROR_ARGUMENT, "default_device");
    REFUSED(fm_set_default_device(NULL), FM_ERROR_ARGUMENT, "set_default_device");
    REFUSED(fm_add_library_folder(NULL), FM_ERROR_ARGUMENT, "add_library_folder");
    REFUSED(fm_describe_config(NULL), FM_ERROR_ARGUMENT, "describe_config");
    REFUSED(fm_timer_start(NULL, NULL), FM_ERROR_ARGUMENT, "timer_start");
    REFUSED(fm_timer_stop(&seconds, NULL), FM_ERROR_ARGUMENT, "timer_stop");
    REFUSED(fm_explain_start(NULL), FM_ERROR_ARGUMENT, "explain_start");
    REFUSED(fm_explain_stop(&text, NULL), FM_ERROR_ARGUMENT, "explain_stop");
}

static void names(void)
{
    CHECK(strcmp(fm_dtype_name(FM_COMPLEX64), "complex64") == 0);
    CHECK(fm_dtype_size(FM_COMPLEX64) == 8);
    CHECK(!fm_dtype_name(FM_DTYPE_AUTO) && fm_dtype_size(FM_DTYPE_COUNT) == 0);
    CHECK(strcmp(fm_op_name(FM_OP_WHERE), "where") == 0 && fm_op_arity(FM_OP_WHERE) == 3);
    CHECK(!fm_op_name(FM_OP_COUNT) && fm_op_arity(FM_OP_COUNT) == 0);
}

static void a_timer_runs_the_queue(void)
{
    fm_array *x = counting(SHAPE(4), FM_FLOAT32);
    const int64_t kernels = fm_counter_value(FM_COUNT_KERNELS);
    const int64_t ops = fm_counter_value(FM_COUNT_OPS);
    fm_timer *timer;
    double seconds = -1;
    OK(fm_timer_start(&timer, NULL));
    OK(fm_unary(&x, FM_OP_EXP, x));
    CHECK(fm_counter_value(FM_COUNT_OPS) == ops + 1);
    CHECK(fm_counter_value(FM_COUNT_KERNELS) == kernels);
    OK(fm_timer_stop(&seconds, timer));
    CHECK(fm_counter_value(FM_COUNT_KERNELS) == kernels + 1 && seconds >= 0);
}

static void an_explanation_lists_the_ops_of_each_kernel(void)
{
    fm_array *x = counting(SHAPE(4), FM_FLOAT32);
    fm_explainer *explainer;
    char *text;
    OK(fm_explain_start(&explainer));
    OK(fm_unary(&x, FM_OP_EXP, x));
    OK(fm_unary(&x, FM_OP_SQRT, x));
    OK(fm_explain_stop(&text, explainer));
    CHECK(strstr(text, "loading 1 and storing 1: exp, sqrt"));
    free(text);
}

static int waits_begun, waits_ended;

static void *begin_wait(void)
{
    CHECK(waits_begun++ == waits_ended);
    return &waits_ended;
}

static void end_wait(void *token)
{
    ++*(int *)token;
}

static void hooks_bracket_waits_and_not_queuing(void)
{
    fm_array *x = counting(SHAPE(4), FM_FLOAT32);
    fm_set_wait_hooks(begin_wait, end_wait);
    OK(fm_unary(&x, FM_OP_NEGATIVE, x));
    CHECK(waits_begun == 0);
    HOLDS(x, 0, -1, -2, -3);
    CHECK(waits_begun > 0 && waits_ended == waits_begun);
    fm_set_wait_hooks(NULL, NULL);
}

int main(void)
{
    find_libraries();
    RUN(bad_settings_are_refused);
    RUN(devices);
    RUN(null_pointers_are_refused);
    RUN(names);
    RUN(a_timer_runs_the_queue);
    RUN(an_explanation_lists_the_ops_of_each_kernel);
    RUN(hooks_bracket_waits_and_not_queuing);
    return 0;
}
