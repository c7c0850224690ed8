/* Copies between the host and a GPU: the back end's `upload` and `download`.
 *
 * The GPU reads and writes only pinned host memory at full speed, and the driver stages any other
 * through one thread. So a large copy goes in chunks through two pinned slots: while the GPU works
 * on one, several threads copy the other, and share the page faults of fresh memory.
 *
 * A small upload is left in a ring of pinned slots, so that it does not wait for earlier work. */
#ifndef FM_BACKEND_CUDA_COPIES_H
#define FM_BACKEND_CUDA_COPIES_H

#include "backend/cuda/gpu.h"

/* The size of fm_gpu's `pinned`. */
enum { FM_CUDA_SMALL_DOWNLOAD_BYTES = 1 << 20 };

fm_status fm_cuda_upload(void *context, void *memory, const void *host, size_t bytes);
fm_status fm_cuda_download(void *context, void *host, const void *memory, size_t bytes);
/* Needs the GPU's context to be current. */
fm_status fm_cuda_download_on(fm_gpu *gpu, void *stream, void *host, const void *memory,
                              size_t bytes);

#endif
