/* The source and the arguments of kernels/interpreter.cu. */
#ifndef FM_BACKEND_CUDA_INTERPRETER_H
#define FM_BACKEND_CUDA_INTERPRETER_H

#include "backend/cuda/launch.h"

/* Its source depends on the step's features alone. */
extern const fm_cuda_template fm_cuda_interpreter;

/* Whether the step is element-wise, and small enough to finish far sooner than a compile. */
bool fm_cuda_can_interpret(const fm_step *step);
/* A bit for each costly part of the interpreter that the step needs. */
unsigned fm_cuda_interpreter_features(const fm_step *step);

#endif
