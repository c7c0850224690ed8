#include "schedule/queue.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

/* A call's instructions still fit in a batch after this many. */
enum { FULL_COUNT = FM_MAX_BATCH - FM_MAX_CALL_INSTRUCTIONS };

/* Multiply-adds that keep an H100 busy for about as long as submitting them takes. */
static const double WORK_WORTH_SUBMITTING = 1 << 26;

enum { WAS_READ = 1, WAS_WRITTEN = 2 };

static double product_work(const fm_instruction *instruction)
{
    if (instruction->form.kind != FM_DO_PRODUCT)
        return 0;
    const fm_shape *a = &instruction->inputs[0]->view.shape;
    return (double)instruction->output->view.size * (double)a->dims[a->ndim - 1];
}

static fm_status grow(fm_queue *queue, int capacity)
{
    fm_instruction *instructions =
        realloc(queue->instructions, (size_t)capacity * sizeof *instructions);
    if (!instructions)
        return fm_fail_host_memory();
    queue->instructions = instructions;
    bool *chosen = realloc(queue->chosen, (size_t)capacity * sizeof *chosen);
    if (!chosen)
        return fm_fail_host_memory();
    queue->chosen = chosen;
    queue->capacity = capacity;
    return FM_OK;
}

fm_status fm_queue_append(fm_queue *queue, const fm_instruction *instructions, int count)
{
    const int needed = queue->count + count + FM_MAX_BATCH; /* a running batch may come back */
    if (needed > queue->capacity)
        FM_TRY(grow(queue, 2 * needed));
    for (const fm_instruction *next = instructions; next < instructions + count; next++) {
        queue->instructions[queue->count] = *next;
        queue->instructions[queue->count++].ends_call = next == instructions + count - 1;
        queue->product_work += product_work(next);
        fm_instruction_begin_uses(next);
    }
    return FM_OK;
}

bool fm_queue_feeds_device(const fm_queue *queue, const fm_instruction *next, int count)
{
    for (int i = 0; i < count && queue->product_work >= WORK_WORTH_SUBMITTING; i++) {
        if (next[i].form.kind == FM_DO_PRODUCT)
            return true;
    }
    return false;
}

bool fm_queue_is_full(const fm_queue *queue)
{
    return queue->count - queue->set_aside >= FULL_COUNT;
}

bool fm_queue_writes(const fm_queue *queue, const fm_buffer *buffer)
{
    for (int i = queue->count - 1; i >= 0; i--) {
        if (queue->instructions[i].output->buffer == buffer)
            return true;
    }
    return false;
}

static int marks(const fm_array *x, uint64_t walk)
{
    return x && x->buffer->mark.walk == walk ? x->buffer->mark.value : 0;
}

static void add_mark(const fm_array *x, uint64_t walk, int mark)
{
    if (x)
        x->buffer->mark = (fm_mark){walk, marks(x, walk) | mark};
}

static void mark_buffers(const fm_instruction *instruction, uint64_t walk)
{
    add_mark(instruction->output, walk, WAS_WRITTEN);
    for (int i = 0; i < instruction->form.input_count; i++)
        add_mark(instruction->inputs[i], walk, WAS_READ);
}

static bool conflicts_with_marks(const fm_instruction *instruction, uint64_t walk)
{
    for (int i = 0; i < instruction->form.input_count; i++) {
        if (marks(instruction->inputs[i], walk) & WAS_WRITTEN)
            return true;
    }
    return marks(instruction->output, walk) != 0;
}

typedef enum { TO_DEPENDANTS, TO_PREREQUISITES } direction;

/* Widens the choice among the first `count` instructions. */
static void spread_choice(fm_queue *queue, int count, direction towards)
{
    const uint64_t walk = fm_new_walk();
    for (int step = 0; step < count; step++) {
        const int i = towards == TO_DEPENDANTS ? step : count - 1 - step;
        queue->chosen[i] = queue->chosen[i] || conflicts_with_marks(&queue->instructions[i], walk);
        if (queue->chosen[i])
            mark_buffers(&queue->instructions[i], walk);
    }
}

/* Adds to the choice each instruction whose result only chosen ones, or none, can see. */
static void choose_unseen(fm_queue *queue)
{
    const uint64_t walk = fm_new_walk();
    for (int i = queue->count - 1; i >= 0; i--) {
        const fm_array *output = queue->instructions[i].output;
        if (output->buffer->handles == 0 && !(marks(output, walk) & WAS_READ))
            queue->chosen[i] = true;
        if (!queue->chosen[i])
            mark_buffers(&queue->instructions[i], walk);
    }
}

static bool touches_starved(const fm_instruction *instruction)
{
    for (int i = 0; i < instruction->form.input_count; i++) {
        if (instruction->inputs[i] && instruction->inputs[i]->buffer->starved)
            return true;
    }
    return instruction->output->buffer->starved;
}

/* The temporaries that feed such work wait with it, or they would have to be stored. */
static void choose_set_aside(fm_queue *queue)
{
    for (int i = 0; i < queue->count; i++)
        queue->chosen[i] = touches_starved(&queue->instructions[i]);
    spread_choice(queue, queue->count, TO_DEPENDANTS);
    choose_unseen(queue);
    spread_choice(queue, queue->count, TO_DEPENDANTS);
}

static void drop_unseen(fm_queue *queue, fm_buffer **dead)
{
    memset(queue->chosen, false, (size_t)queue->count);
    choose_unseen(queue);
    int kept = 0;
    for (int i = 0; i < queue->count; i++) {
        if (queue->chosen[i])
            fm_instruction_retire(&queue->instructions[i], dead);
        else
            queue->instructions[kept++] = queue->instructions[i];
    }
    queue->count = kept;
}

static void choose_all_but_set_aside(fm_queue *queue, fm_buffer **dead)
{
    drop_unseen(queue, dead);
    choose_set_aside(queue);
    queue->set_aside = 0;
    for (int i = 0; i < queue->count; i++) {
        queue->set_aside += queue->chosen[i];
        queue->chosen[i] = !queue->chosen[i];
    }
    queue->may_be_starved = queue->set_aside > 0;
}

/* Whether two products may run as a pair, or be terms of one new array, as in
 * `v = s * v + a @ b - c @ d`: it is not yet known if the old v will die there and lend its memory.
 * This overwrites the choice. */
static bool may_be_one_sum(fm_queue *queue, int first, int second)
{
    const fm_instruction *all = queue->instructions;
    if (all[second].form.reads_output && fm_is_fused_product(all[second].form))
        return all[second].output->buffer == all[first].output->buffer;
    if (all[second].form.reads_output ||
        !fm_same_shape(&all[first].output->view.shape, &all[second].output->view.shape))
        return false;
    memset(queue->chosen, false, (size_t)queue->count);
    queue->chosen[first] = true;
    spread_choice(queue, second + 1, TO_DEPENDANTS);
    for (int i = first; i <= second; i++) {
        if (queue->chosen[i] && all[i].output->buffer->data)
            return false;
    }
    return !queue->chosen[second];
}

/* What no earlier product touches stays behind: a scaling there may yet join a later product. */
static void choose_earlier_products(fm_queue *queue)
{
    int previous = -1;
    int last = -1;
    for (int i = 0; i < queue->count; i++) {
        if (queue->instructions[i].form.kind == FM_DO_PRODUCT) {
            previous = last;
            last = i;
        }
    }
    if (previous >= 0 && may_be_one_sum(queue, previous, last))
        last = previous;
    for (int i = 0; i < queue->count; i++)
        queue->chosen[i] = i < last && queue->instructions[i].form.kind == FM_DO_PRODUCT;
    spread_choice(queue, last, TO_DEPENDANTS);
    spread_choice(queue, last, TO_PREREQUISITES);
}

/* Where the last run of instructions that could be one group starts. A run too long for one group
 * will be cut anyway, and counts as closed. */
static int start_of_growing_group(const fm_queue *queue)
{
    int64_t size = queue->instructions[queue->count - 1].output->view.size;
    int start = queue->count;
    for (; start > 0; start--) {
        const fm_instruction *earlier = &queue->instructions[start - 1];
        const fm_array *space =
            fm_is_reduction(earlier->form) ? earlier->inputs[0] : earlier->output;
        if (earlier->form.kind == FM_DO_PRODUCT && earlier->output->view.size == size)
            return start - 1; /* it may yet take in a scaling or a sum */
        if (!fm_is_fusible(earlier->form) ||
            (earlier->output->view.size != size && space->view.size != size))
            break;
        if (queue->count - start == FM_MAX_GROUP_OPS)
            return queue->count;
        size = space->view.size;
    }
    return start;
}

static void choose(fm_queue *queue, fm_submission submission, fm_buffer **dead)
{
    if (queue->may_be_starved) {
        choose_all_but_set_aside(queue, dead);
    } else if (submission == FM_SUBMIT_EARLIER_PRODUCTS) {
        choose_earlier_products(queue);
    } else {
        const int end = submission >= FM_SUBMIT_ALL ? queue->count : start_of_growing_group(queue);
        memset(queue->chosen, true, (size_t)end);
        memset(queue->chosen + end, false, (size_t)(queue->count - end));
    }
}

bool fm_queue_take(fm_queue *queue, fm_batch *batch, fm_submission submission, fm_buffer **dead)
{
    batch->count = 0;
    if (queue->count == 0)
        return false;
    choose(queue, submission, dead);
    bool has_more = false;
    bool has_room = true;
    int kept = 0;
    queue->product_work = 0;
    for (int i = 0; i < queue->count; i++) {
        const fm_instruction *instruction = &queue->instructions[i];
        if (queue->chosen[i] && has_room) {
            batch->instructions[batch->count++] = *instruction;
            has_room = batch->count < FM_MAX_BATCH &&
                       !(instruction->ends_call && submission == FM_SUBMIT_CALL_BY_CALL);
            continue;
        }
        has_more |= queue->chosen[i];
        queue->product_work += product_work(instruction);
        queue->instructions[kept++] = *instruction;
    }
    queue->count = kept;
    return has_more;
}

void fm_queue_put_back(fm_queue *queue, fm_batch *batch)
{
    const size_t size = sizeof(fm_instruction);
    memmove(queue->instructions + batch->count, queue->instructions, (size_t)queue->count * size);
    memcpy(queue->instructions, batch->instructions, (size_t)batch->count * size);
    queue->count += batch->count;
    batch->count = 0;
}

void fm_queue_starve(fm_queue *queue, fm_buffer *buffer)
{
    buffer->starved = true;
    queue->may_be_starved = true;
}

void fm_queue_revive(fm_queue *queue)
{
    for (int i = 0; i < queue->count; i++) {
        const fm_instruction *instruction = &queue->instructions[i];
        instruction->output->buffer->starved = false;
        for (int j = 0; j < instruction->form.input_count; j++) {
            if (instruction->inputs[j])
                instruction->inputs[j]->buffer->starved = false;
        }
    }
    queue->may_be_starved = false;
    queue->set_aside = 0;
}

bool fm_queue_withholds(fm_queue *queue, const fm_buffer *buffer)
{
    if (!queue->may_be_starved)
        return false;
    choose_set_aside(queue);
    for (int i = 0; i < queue->count; i++) {
        if (queue->chosen[i] && queue->instructions[i].output->buffer == buffer)
            return true;
    }
    return false;
}

bool fm_queue_holds_up(fm_queue *queue, const fm_instruction *instructions, int count)
{
    if (!queue->may_be_starved)
        return false;
    choose_set_aside(queue);
    const uint64_t walk = fm_new_walk();
    for (int i = 0; i < queue->count; i++) {
        if (queue->chosen[i])
            mark_buffers(&queue->instructions[i], walk);
    }
    for (int i = 0; i < count; i++) {
        if (conflicts_with_marks(&instructions[i], walk))
            return true;
    }
    return false;
}
