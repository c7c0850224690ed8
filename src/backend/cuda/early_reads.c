#include "backend/cuda/early_reads.h"

#include "backend/cuda/copies.h"
#include "backend/cuda/kernel_table.h"
#include "backend/cuda/launch.h"
#include "backend/cuda/streams.h"
#include "core/error.h"

#include <string.h>

/* From the driver's interface. */
enum { MAPPED = 2, IGNORES_DEFAULT_STREAM = 1 };

enum { BYTES_IN_A_WORD = 4 }; /* of the mailbox, beside its mark */
/* Some tens of microseconds. Only the driver can tell that the GPU has failed. */
enum { LOOKS_BETWEEN_QUERIES = 1 << 16 };

/* An event costs a microsecond or two, and these take an H100 over a hundred. */
static const double LONG_ACCESSES = 0x1p28;
static const double LONG_PRODUCT = 0x1p33;

static fm_status equip(fm_gpu *gpu)
{
    const size_t bytes = FM_MOST_POSTED_BYTES / BYTES_IN_A_WORD * sizeof *gpu->mailbox;
    if (!gpu->post) {
        fm_text source;
        FM_TRY(fm_text_open(&source));
        fputs("#include \"post.cu\"\n", source.stream);
        FM_TRY(fm_cuda_kernel_get(&gpu->post, gpu, &source, "fm_post"));
    }
    gpu->post->is_due = true;
    FM_TRY(fm_cuda_load_kernels(gpu));
    void *mailbox;
    FM_TRY(fm_cuda_check(fm_driver.allocate_pinned(&mailbox, bytes, MAPPED), "map host memory"));
    gpu->mailbox = memset(mailbox, 0, bytes);
    return FM_OK;
}

static fm_status prepare(void *context)
{
    fm_gpu *gpu = context;
    if (gpu->mailbox)
        return FM_OK;
    FM_TRY(fm_cuda_enter(gpu));
    return fm_cuda_leave(equip(gpu));
}

static fm_status post(void *context, const void *memory, size_t bytes)
{
    enum { THREADS = 64 };
    const fm_gpu *gpu = context;
    int64_t words[] = {(intptr_t)memory, (int64_t)bytes, (intptr_t)gpu->mailbox};
    const int64_t blocks = fm_divide_up((int64_t)bytes, (int64_t)THREADS * BYTES_IN_A_WORD);
    const fm_cuda_config config = {.grid = {(unsigned)blocks, 1, 1}, .block = {THREADS, 1, 1}};
    FM_TRY(fm_cuda_enter(gpu));
    return fm_cuda_leave(fm_cuda_start_kernel(gpu, gpu->post, config, words, false));
}

static fm_status await_word(const fm_gpu *gpu, const volatile uint64_t *word)
{
    for (unsigned looks = 1; !*word; looks++) {
        if (looks % LOOKS_BETWEEN_QUERIES)
            continue;
        const int state = fm_driver.query_stream(gpu->stream);
        if (state == FM_CUDA_NOT_READY)
            continue;
        FM_TRY(fm_cuda_check(state, "finish the queued work and copy from the GPU"));
        if (!*word)
            return fm_fail(FM_ERROR_DEVICE, "the GPU finished, but its result did not arrive");
    }
    return FM_OK;
}

static fm_status empty_mailbox(const fm_gpu *gpu, char *host, size_t bytes)
{
    for (size_t start = 0; start < bytes; start += BYTES_IN_A_WORD) {
        volatile uint64_t *word = &gpu->mailbox[start / BYTES_IN_A_WORD];
        FM_TRY(await_word(gpu, word));
        const uint32_t value = (uint32_t)*word;
        memcpy(host + start, &value, bytes - start < sizeof value ? bytes - start : sizeof value);
        *word = 0;
    }
    return FM_OK;
}

static fm_status collect(void *context, void *host, size_t bytes)
{
    FM_TRY(fm_cuda_enter(context));
    return fm_cuda_leave(empty_mailbox(context, host, bytes));
}

static bool is_long(const fm_step *step)
{
    const double size = (double)fm_step_size(step);
    if (step->kind == FM_STEP_PRODUCT)
        return size >= LONG_PRODUCT;
    for (int i = 0; i < step->node_count && step->kind == FM_STEP_FUSED_PRODUCT; i++) {
        if (step->nodes[i].kind == FM_NODE_FACTOR &&
            size * (double)step->operands[step->nodes[i].source].indexed_extent >= LONG_PRODUCT)
            return true;
    }
    return size * step->operand_count >= LONG_ACCESSES;
}

fm_status fm_cuda_note_step(fm_gpu *gpu, const fm_step *step)
{
    if (!is_long(step))
        return FM_OK;
    fm_cuda_checkpoint *oldest = &gpu->checkpoints[gpu->checkpoint_count % FM_CUDA_CHECKPOINTS];
    int error = oldest->event ? 0 : fm_driver.create_event(&oldest->event, FM_CUDA_UNTIMED_EVENT);
    error = error ? error : fm_driver.record_event(oldest->event, gpu->stream);
    oldest->steps = gpu->steps_started;
    gpu->checkpoint_count++;
    return fm_cuda_check(error, "record an event");
}

static const fm_cuda_checkpoint *first_checkpoint_after(const fm_gpu *gpu, int64_t steps)
{
    for (int age = FM_CUDA_CHECKPOINTS; age > 0; age--) {
        const int64_t number = gpu->checkpoint_count - age;
        if (number >= 0 && gpu->checkpoints[number % FM_CUDA_CHECKPOINTS].steps >= steps)
            return &gpu->checkpoints[number % FM_CUDA_CHECKPOINTS];
    }
    return NULL;
}

static bool can_overtake(const void *context, int64_t steps)
{
    return first_checkpoint_after(context, steps) != NULL;
}

static fm_status overtake(void *context, void *host, const void *memory, size_t bytes,
                          int64_t steps)
{
    fm_gpu *gpu = context;
    FM_TRY(fm_cuda_enter(gpu));
    int error = 0;
    if (!gpu->side_stream)
        error = fm_driver.create_stream(&gpu->side_stream, IGNORES_DEFAULT_STREAM);
    if (!error)
        error =
            fm_driver.follow_event(gpu->side_stream, first_checkpoint_after(gpu, steps)->event, 0);
    if (error)
        return fm_cuda_leave(fm_cuda_check(error, "order two streams"));
    return fm_cuda_leave(fm_cuda_download_on(gpu, gpu->side_stream, host, memory, bytes));
}

const fm_early_reads fm_cuda_early_reads = {prepare, post, collect, can_overtake, overtake};
