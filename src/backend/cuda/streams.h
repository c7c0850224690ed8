/* Events, and the order between our stream and those of other libraries. */
#ifndef FM_BACKEND_CUDA_STREAMS_H
#define FM_BACKEND_CUDA_STREAMS_H

#include "backend/cuda/gpu.h"
#include "backend/streams.h"

extern const fm_streams fm_cuda_streams;

/* The driver's CUevent_flags. */
enum { FM_CUDA_TIMED_EVENT = 0, FM_CUDA_UNTIMED_EVENT = 2 };
enum { FM_CUDA_NOT_READY = 600 }; /* what it answers a query of unfinished work */

/* Needs the GPU's context to be current. Returns the driver's error, and then leaves no event. */
int fm_cuda_record_new_event(void **event, unsigned flags, void *stream);

#endif
