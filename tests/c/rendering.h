/* For tests that compile the CUDA source of plans with no GPU. */
#ifndef FM_TESTS_RENDERING_H
#define FM_TESTS_RENDERING_H

#include "check.h"

#include "backend/backend.h"
#include "backend/cuda/phased.h"

/* Of the newest CUDA, or of CUDA 12 if FUSEMAT_TEST_CUDA12 is set. */
int oldest_architecture(void);
void load_nvrtc(int architecture);

/* Finds the libraries, and turns the disk cache off. */
void compile_without_cache(void);
void compile_first_phase(const fm_phased_plan *plan, int architecture);

/* Makes the default device a CPU with this `prepare`, with no disk cache. The caller may
 * change more of the back end that it returns. */
fm_backend *open_rendering_device(fm_status (*prepare)(void *, fm_step *, int));
fm_status run_nothing(void *context, const fm_step *steps, int count, const fm_bindings *bindings);

/* A stream for one more source, which ends at the next call of either. Repeats count once. */
FILE *new_source(void);
void compile_sources(int architecture);

#endif
