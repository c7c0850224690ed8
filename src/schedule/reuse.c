/* Lets a fused step write a result over an input that dies in it. So `w = w - r * g` becomes the
 * step that `w -= r * g` is: it needs no second block, and the cache holds half as much. */
#include "schedule/blocks.h"

#include <string.h>

/* Smaller arrays gain nothing, and their kernels would vary with what is still held. */
enum { LEAST_REUSED_BYTES = 1 << 20 };

typedef struct {
    const fm_program *program;
    fm_step *step;
    int *views;
} lowered;

static bool is_store(const fm_node *node)
{
    return node->kind == FM_NODE_STORE;
}

static bool has_operand(const fm_node *node)
{
    return node->kind == FM_NODE_LOAD || node->kind == FM_NODE_INDEX ||
           node->kind == FM_NODE_GATHER || node->kind == FM_NODE_FACTOR || is_store(node);
}

static int buffer_of(const lowered *l, const fm_node *node)
{
    return l->program->views[l->views[node->source]].buffer;
}

/* Whether the node touches all of its buffer, and no other node of the step touches any. */
static bool has_buffer_to_itself(const lowered *l, const fm_node *node)
{
    for (const fm_node *other = l->step->nodes; other < l->step->nodes + l->step->node_count;
         other++) {
        if (other != node && has_operand(other) && buffer_of(l, other) == buffer_of(l, node))
            return false;
    }
    return fm_fills_buffer(l->program, l->views[node->source]);
}

static bool walk_together(const lowered *l, const fm_node *load, const fm_node *store)
{
    const fm_step_operand *from = &l->step->operands[load->source];
    const fm_step_operand *to = &l->step->operands[store->source];
    return from->dtype == to->dtype && fm_is_result_node(load) == fm_is_result_node(store) &&
           memcmp(from->strides, to->strides, (size_t)l->step->rank * sizeof *to->strides) == 0;
}

static void store_in_place(const lowered *l, const fm_node *load, fm_node *store)
{
    fm_step *step = l->step;
    const int unused = store->source;
    const int last = --step->operand_count;
    store->source = load->source;
    step->operands[unused] = step->operands[last];
    l->views[unused] = l->views[last];
    for (fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if (has_operand(node) && node->source == last)
            node->source = unused;
    }
}

/* Returns the buffer that the store may overwrite, having rewritten it; or -1. */
static int overwrite_an_input(const fm_block_assignment *blocks, const lowered *l, fm_node *store,
                              const fm_task_set *done)
{
    const int result = buffer_of(l, store);
    const int64_t bytes = l->program->buffers[result].bytes;
    if (bytes < LEAST_REUSED_BYTES || blocks->block_of[result] >= 0 ||
        !has_buffer_to_itself(l, store))
        return -1;
    for (const fm_node *load = l->step->nodes; load < store; load++) {
        if (load->kind != FM_NODE_LOAD)
            continue;
        const int input = buffer_of(l, load);
        if (fm_blocks_can_pass(blocks, input, result, done) &&
            l->program->buffers[input].bytes == bytes && walk_together(l, load, store) &&
            has_buffer_to_itself(l, load)) {
            store_in_place(l, load, store);
            return input;
        }
    }
    return -1;
}

void fm_blocks_bind_step(fm_block_assignment *blocks, fm_step *step, int *views,
                         const fm_task_set *done)
{
    const lowered l = {blocks->grouping->program, step, views};
    struct {
        int from, to;
    } passes[FM_MAX_STEP_OPERANDS];
    int count = 0;
    for (fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if (!is_store(node))
            continue;
        passes[count].to = buffer_of(&l, node);
        passes[count].from = overwrite_an_input(blocks, &l, node, done);
        count += passes[count].from >= 0;
    }
    fm_plan *plan = blocks->plan;
    step->first_address = plan->address_count;
    for (int i = 0; i < step->operand_count; i++)
        plan->address_rules[plan->address_count++] = fm_blocks_address(blocks, views[i]);
    for (int i = 0; i < count; i++)
        fm_blocks_pass(blocks, passes[i].from, passes[i].to);
}
