/* Behind parallel.gpu.CUDAKernel. It has two handles: the code that runs, and a kernel compiled
 * from C++ that declares the parameters' types, which PTX lacks. They can be the same. */
#ifndef GATEWAY_KERNELS_KERNELS_H
#define GATEWAY_KERNELS_KERNELS_H

#include "gateway.h"

#include "fusemat/kernels.h"

typedef struct {
    const fm_raw_kernel *code;
    const fm_kernel_parameter *parameters; /* as declared */
    int count;
} typed_kernel;

/* From the call's first two arguments. It refuses a declaration that does not fit the code. */
typed_kernel to_kernel(const call *c);
/* Such as "complex single", in scratch memory. */
const char *type_text(fm_dtype dtype);

#endif
