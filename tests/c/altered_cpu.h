/* For tests that watch or replace a part of a back end. */
#ifndef FM_TESTS_ALTERED_CPU_H
#define FM_TESTS_ALTERED_CPU_H

#include "check.h"

#include "schedule/device.h"

/* Makes the CPU the default device, with a copy of its back end that the caller may change. */
static inline fm_backend *alter_cpu(void)
{
    static fm_backend copy;
    fm_device *cpu;
    OK(fm_device_open(&cpu, "cpu"));
    OK(fm_set_default_device(cpu));
    copy = fm_cpu_backend;
    cpu->backend = &copy;
    return &copy;
}

#endif
