/* A sweep is all the transforms along one axis. The workers share its lines. */
#ifndef FM_BACKEND_CPU_FFT_SWEEP_H
#define FM_BACKEND_CPU_FFT_SWEEP_H

#include "backend/cpu/fft.h"

typedef struct {
    char *data;
    int64_t item_size;
    /* Lines are numbered by the two batches and by the signal's other axes, the fastest first. */
    fm_fft_axis along, others[FM_MAX_FFT_RANK + 1];
} fm_cpu_fft_lines;

typedef struct {
    fm_fft_kind kind;
    fm_dtype precision;
    fm_cpu_fft_lines in, out;
    int other_count;
    int64_t length, line_count;
    /* If it is not NULL, it changes each transformed line while that is dense and in the cache. */
    void (*finish)(const void *context, char *line, int64_t number);
    const void *context;
} fm_cpu_fft_sweep;

char *fm_cpu_fft_line_start(const fm_cpu_fft_lines *lines, int other_count, int64_t number);

/* The workspace that it needs, and its run. */
int64_t fm_cpu_fft_sweep_bytes(const fm_cpu_fft_sweep *sweep);
void fm_cpu_run_fft_sweep(const fm_cpu_fft_sweep *sweep, char *workspace);

/* The same for a sweep whose lines outgrow the cache, and can each be cut into shorter ones. */
bool fm_cpu_is_long_fft(const fm_cpu_fft_sweep *sweep);
int64_t fm_cpu_long_fft_bytes(const fm_cpu_fft_sweep *sweep);
void fm_cpu_run_long_fft(const fm_cpu_fft_sweep *sweep, char *workspace);

#endif
