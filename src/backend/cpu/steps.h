/* The kinds of step that the CPU back end runs. A step's `kernel` belongs to its runner. */
#ifndef FM_CPU_STEPS_H
#define FM_CPU_STEPS_H

#include "core/step.h"

typedef struct {
    /* As in fm_backend, for one step. The first two are NULL where there is nothing to do. */
    fm_status (*prepare)(fm_step *step);
    void (*discard)(void *kernel);
    void (*run)(const fm_step *step, const fm_bindings *bindings);
} fm_cpu_runner;

extern const fm_cpu_runner fm_cpu_elementwise_runner; /* a fused step without reductions */
extern const fm_cpu_runner fm_cpu_reduction_runner;
extern const fm_cpu_runner fm_cpu_product_runner;
extern const fm_cpu_runner fm_cpu_scatter_runner;
extern const fm_cpu_runner fm_cpu_scan_runner;
extern const fm_cpu_runner fm_cpu_segments_runner;
extern const fm_cpu_runner fm_cpu_sorting_runner;
extern const fm_cpu_runner fm_cpu_selection_runner;
extern const fm_cpu_runner fm_cpu_fft_runner;
extern const fm_cpu_runner fm_cpu_pipeline_runner;
extern const fm_cpu_runner fm_cpu_sparse_runner;
extern const fm_cpu_runner fm_cpu_dense_factors_runner;
extern const fm_cpu_runner fm_cpu_sparse_factors_runner;
extern const fm_cpu_runner fm_cpu_convolution_runner;
extern const fm_cpu_runner fm_cpu_polyphase_runner;
extern const fm_cpu_runner fm_cpu_recurrence_runner;
extern const fm_cpu_runner fm_cpu_image_filter_runner;

#endif
