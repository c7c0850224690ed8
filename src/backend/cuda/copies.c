#include "backend/cuda/copies.h"

#include "backend/cpu/copy.h"
#include "backend/cuda/streams.h"
#include "core/error.h"

#include <string.h>

/* The first and the last chunk overlap with nothing, so a copy wants several; the largest gives
 * a huge page to each of 16 threads, and bounds the pinned memory. */
enum {
    LEAST_STAGED_BYTES = 4 << 20,
    LEAST_CHUNK_BYTES = 2 << 20,
    MOST_CHUNK_BYTES = 32 << 20,
    WANTED_CHUNKS = 8,
};

enum { RING_SLOT_BYTES = 1 << 20, RING_ALIGNMENT = 256 };

static size_t chunk_bytes(size_t bytes)
{
    size_t chunk = LEAST_CHUNK_BYTES;
    while (chunk < MOST_CHUNK_BYTES && 2 * chunk * WANTED_CHUNKS <= bytes)
        chunk *= 2;
    return chunk;
}

static size_t length_of_chunk(size_t start, size_t chunk, size_t bytes)
{
    return bytes - start < chunk ? bytes - start : chunk;
}

static bool reserve(fm_cuda_slot *slot, size_t bytes)
{
    if (slot->bytes >= bytes)
        return true;
    void *event = slot->event;
    if (!event && fm_driver.create_event(&event, FM_CUDA_UNTIMED_EVENT))
        return false;
    slot->event = event;
    void *memory;
    if (fm_driver.wait_for_event(event) || fm_driver.allocate_pinned(&memory, bytes, 0))
        return false;
    if (slot->memory)
        fm_driver.free_pinned(slot->memory);
    slot->memory = memory;
    slot->bytes = bytes;
    return true;
}

/* Readies the slots. Without pinned memory to be had, the driver's own staging serves. */
static bool should_stage(fm_gpu *gpu, const void *host, size_t bytes)
{
    int index;
    return bytes >= LEAST_STAGED_BYTES &&
           fm_cuda_place_of(&index, host) == FM_CUDA_UNKNOWN_MEMORY &&
           reserve(&gpu->slots[0], chunk_bytes(bytes)) &&
           reserve(&gpu->slots[1], chunk_bytes(bytes));
}

static int upload_chunk(const fm_gpu *gpu, const fm_cuda_slot *slot, char *memory, const char *host,
                        size_t bytes)
{
    int error = fm_driver.wait_for_event(slot->event);
    if (error)
        return error;
    fm_cpu_copy(slot->memory, host, bytes);
    error = fm_driver.upload(memory, slot->memory, bytes, gpu->stream);
    return error ? error : fm_driver.record_event(slot->event, gpu->stream);
}

/* The last chunks are still on their way when it returns. */
static int upload_staged(const fm_gpu *gpu, char *memory, const char *host, size_t bytes)
{
    const size_t chunk = chunk_bytes(bytes);
    int error = 0;
    for (size_t start = 0; start < bytes && !error; start += chunk)
        error = upload_chunk(gpu, &gpu->slots[start / chunk % 2], memory + start, host + start,
                             length_of_chunk(start, chunk, bytes));
    return error;
}

static int upload_whole(const fm_gpu *gpu, void *memory, const void *host, size_t bytes)
{
    const int error = fm_driver.upload(memory, host, bytes, gpu->stream);
    return error ? error : fm_driver.wait_for_stream(gpu->stream);
}

/* Closes the current slot, and waits until the GPU has read the oldest. */
static int turn_ring(fm_gpu *gpu)
{
    fm_cuda_ring *ring = &gpu->ring;
    const int error = fm_driver.record_event(ring->slots[ring->current].event, gpu->stream);
    ring->current = (ring->current + 1) % FM_CUDA_RING_SLOTS;
    ring->filled = 0;
    void *event = ring->slots[ring->current].event;
    return error || !event ? error : fm_driver.wait_for_event(event);
}

static int upload_small(fm_gpu *gpu, char *memory, const char *host, size_t bytes)
{
    fm_cuda_ring *ring = &gpu->ring;
    int error = 0;
    for (size_t start = 0; start < bytes && !error;) {
        fm_cuda_slot *slot = &ring->slots[ring->current];
        if (!reserve(slot, RING_SLOT_BYTES))
            return upload_whole(gpu, memory + start, host + start, bytes - start);
        char *staged = (char *)slot->memory + ring->filled;
        const size_t length = length_of_chunk(start, RING_SLOT_BYTES - ring->filled, bytes);
        memcpy(staged, host + start, length);
        error = fm_driver.upload(memory + start, staged, length, gpu->stream);
        start += length;
        ring->filled += (length + RING_ALIGNMENT - 1) / RING_ALIGNMENT * RING_ALIGNMENT;
        if (!error && ring->filled == RING_SLOT_BYTES)
            error = turn_ring(gpu);
    }
    return error;
}

fm_status fm_cuda_upload(void *context, void *memory, const void *host, size_t bytes)
{
    fm_gpu *gpu = context;
    FM_TRY(fm_cuda_enter(gpu));
    int error;
    if (bytes < LEAST_STAGED_BYTES)
        error = upload_small(gpu, memory, host, bytes);
    else if (should_stage(gpu, host, bytes))
        error = upload_staged(gpu, memory, host, bytes);
    else
        error = upload_whole(gpu, memory, host, bytes);
    return fm_cuda_leave(fm_cuda_check(error, "copy to the GPU"));
}

static int request_chunk(const fm_gpu *gpu, void *stream, const char *memory, size_t start,
                         size_t bytes)
{
    if (start >= bytes)
        return 0;
    const size_t chunk = chunk_bytes(bytes);
    const fm_cuda_slot *slot = &gpu->slots[start / chunk % 2];
    int error = fm_driver.follow_event(stream, slot->event, 0); /* an upload may be using it */
    if (!error)
        error = fm_driver.download(slot->memory, memory + start,
                                   length_of_chunk(start, chunk, bytes), stream);
    return error ? error : fm_driver.record_event(slot->event, stream);
}

static int download_staged(const fm_gpu *gpu, void *stream, char *host, const char *memory,
                           size_t bytes)
{
    const size_t chunk = chunk_bytes(bytes);
    int error = request_chunk(gpu, stream, memory, 0, bytes);
    for (size_t start = 0; start < bytes && !error; start += chunk) {
        const fm_cuda_slot *slot = &gpu->slots[start / chunk % 2];
        error = request_chunk(gpu, stream, memory, start + chunk, bytes);
        error = error ? error : fm_driver.wait_for_event(slot->event);
        if (!error)
            fm_cpu_copy(host + start, slot->memory, length_of_chunk(start, chunk, bytes));
    }
    return error;
}

static int download_whole(const fm_gpu *gpu, void *stream, void *host, const void *memory,
                          size_t bytes)
{
    void *landing = bytes <= FM_CUDA_SMALL_DOWNLOAD_BYTES ? gpu->pinned : host;
    int error = fm_driver.download(landing, memory, bytes, stream);
    error = error ? error : fm_driver.wait_for_stream(stream);
    if (!error && landing != host)
        memcpy(host, landing, bytes);
    return error;
}

fm_status fm_cuda_download_on(fm_gpu *gpu, void *stream, void *host, const void *memory,
                              size_t bytes)
{
    const int error = should_stage(gpu, host, bytes)
                          ? download_staged(gpu, stream, host, memory, bytes)
                          : download_whole(gpu, stream, host, memory, bytes);
    return fm_cuda_check(error, "finish the queued work and copy from the GPU");
}

fm_status fm_cuda_download(void *context, void *host, const void *memory, size_t bytes)
{
    fm_gpu *gpu = context;
    FM_TRY(fm_cuda_enter(gpu));
    return fm_cuda_leave(fm_cuda_download_on(gpu, gpu->stream, host, memory, bytes));
}
