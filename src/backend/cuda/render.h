/* Writes the few lines of a fused kernel that differ from step to step: its constants, its ops and
 * its value graph. The rest is in kernels/. */
#ifndef FM_BACKEND_CUDA_RENDER_H
#define FM_BACKEND_CUDA_RENDER_H

#include "backend/cuda/walk.h"
#include "core/user_ops.h"

#include <stdio.h>

/* Defines the device function <op's name>_<dtype's name>, from the op table. */
void fm_cuda_write_op(FILE *out, fm_op op, fm_dtype dtype);

/* A whole source with nothing but a user's op. If it compiles, the op does in any step. */
void fm_cuda_write_trial(FILE *out, const fm_user_op *op);

/* Defines the namespace step<number>, with the step's Arguments and its function `run`. It follows
 * values.cuh. */
void fm_cuda_write_step(FILE *out, const fm_step *step, int number);
/* The start of that: it leaves the namespace open, with the value graph and no template. */
void fm_cuda_write_graph(FILE *out, const fm_step *step, const fm_cuda_walk *walk, int number);

#endif
