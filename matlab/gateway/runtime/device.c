#include "gateway.h"

void synchronize(const call *c)
{
    (void)c;
    check(fm_synchronize());
}

void read_counters(const call *c)
{
    (void)c;
    const char *names[] = {[FM_COUNT_OPS] = "ops",
                           [FM_COUNT_KERNELS] = "kernels",
                           [FM_COUNT_COMPILES] = "compiles",
                           [FM_COUNT_BYTES_IN_USE] = "bytes_in_use",
                           [FM_COUNT_PEAK_BYTES] = "peak_bytes"};
    const int count = sizeof names / sizeof *names;
    mxArray *counters = mxCreateStructMatrix(1, 1, count, names);
    for (int i = 0; i < count; i++)
        mxSetFieldByNumber(counters, 0, i, mxCreateDoubleScalar((double)fm_counter_value(i)));
    give_host(counters);
}

/* The name of the default device, which an argument changes. */
void select_device(const call *c)
{
    if (c->count > 0) {
        fm_device *device;
        check(fm_device_open(&device, to_text(c->arguments[0], "the device")));
        check(fm_set_default_device(device));
    }
    give_host(mxCreateString(fm_device_name(NULL)));
}

void count_gpus(const call *c)
{
    (void)c;
    give_host(mxCreateDoubleScalar(fm_gpu_count()));
}

void inspect_device(const call *c)
{
    const char *names[] = {[FM_DEVICE_ARCHITECTURE] = "architecture",
                           [FM_DEVICE_MULTIPROCESSORS] = "multiprocessors",
                           [FM_DEVICE_TOTAL_BYTES] = "total_bytes",
                           [FM_DEVICE_FREE_BYTES] = "free_bytes",
                           "model"};
    const int numbers = sizeof names / sizeof *names - 1;
    fm_device *device;
    check(fm_device_open(&device, to_text(c->arguments[0], "the device")));
    mxArray *facts = mxCreateStructMatrix(1, 1, numbers + 1, names);
    for (int i = 0; i < numbers; i++) {
        int64_t number;
        check(fm_device_inspect(&number, device, i));
        mxSetFieldByNumber(facts, 0, i, mxCreateDoubleScalar((double)number));
    }
    mxSetFieldByNumber(facts, 0, numbers, mxCreateString(fm_device_model(device)));
    give_host(facts);
}

void flush_queue(const call *c)
{
    (void)c;
    check(fm_flush());
}
