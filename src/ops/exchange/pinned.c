/* Arrays on the CPU whose memory a GPU copies directly. */
#include "core/wait.h"
#include "fusemat/exchange.h"
#include "schedule/device.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    fm_pool *pool;
    void *data;
    int64_t bytes;
} pinned_block;

static void give_back(void *context)
{
    pinned_block *block = context;
    fm_pool_give(block->pool, block->data, block->bytes, FM_FOR_WORKSPACE);
    free(block);
}

static fm_status take_block(pinned_block **made, fm_device *gpu, int64_t bytes)
{
    pinned_block *block = malloc(sizeof *block);
    if (!block)
        return fm_fail_host_memory();
    fm_wait_begin();
    *block = (pinned_block){&gpu->pinned_pool,
                            fm_pool_take(&gpu->pinned_pool, bytes, FM_FOR_WORKSPACE), bytes};
    fm_wait_end();
    if (!block->data) {
        free(block);
        return fm_fail(FM_ERROR_MEMORY,
                       "empty_pinned: %s could not pin %" PRId64 " bytes of host memory", gpu->name,
                       bytes);
    }
    *made = block;
    return FM_OK;
}

static fm_status make_pinned(fm_array **made, fm_memory memory, fm_device *gpu)
{
    int64_t bytes = fm_item_size(memory.dtype);
    for (int i = memory.shape.ndim - 1; i >= 0; i--) {
        memory.byte_strides[i] = bytes;
        bytes *= memory.shape.dims[i];
    }
    pinned_block *block = NULL;
    FM_TRY(take_block(&block, gpu, bytes));
    memory.data = block->data;
    const fm_status status =
        fm_import(made, &memory, FM_COPY_NEVER, FM_STREAM_HOST, give_back, block);
    if (status != FM_OK)
        give_back(block);
    return status;
}

fm_status fm_empty_pinned(fm_array **made, const fm_shape *shape, fm_dtype dtype, fm_device *device)
{
    FM_TRY(fm_check_shape(shape, "empty_pinned"));
    FM_TRY(fm_check_dtype(dtype, "empty_pinned"));
    if (!device)
        FM_TRY(fm_default_device(&device));
    fm_memory memory = {.dtype = dtype, .shape = *shape};
    FM_TRY(fm_device_open(&memory.device, "cpu"));
    if (device == memory.device || fm_shape_size(shape) == 0)
        return fm_empty(made, shape, dtype, FM_ROW_MAJOR, memory.device);
    return make_pinned(made, memory, device);
}
