/* The start and the end of a call, for the entry point. */
#ifndef GATEWAY_CORE_CALL_H
#define GATEWAY_CORE_CALL_H

#include "gateway.h"

/* If the first result is `bare`, it is a handle that the method makes a gpuArray of. */
void begin_call(const call *c, mxArray **results, bool is_bare);
void end_call(void);

/* Does nothing with a stale handle. */
void release_handle(const mxArray *handle);

#endif
