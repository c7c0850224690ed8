#include "schedule/lower.h"

#include "core/error.h"
#include "schedule/batch.h"

#include <stdlib.h>
#include <string.h>

/* A source, a spread and a cast for each input, then the op, a cast and a store. */
enum { NODES_PER_TASK = 3 * FM_MAX_ARITY + 3 };

/* What the group knows of one view's element at the current position. */
typedef struct {
    const fm_access *access;
    int node;    /* its present value */
    int operand; /* -1 until it is loaded or stored */
    int writer;  /* the last task that wrote it, or -1 */
} place;

typedef struct {
    const fm_grouping *grouping;
    const fm_program *program;
    const fm_group *group;
    fm_step *step;
    int *views;
    fm_step_operand operands[FM_MAX_STEP_OPERANDS];
    place places[FM_MAX_GROUP_OPS * FM_ACCESSES_PER_TASK];
    int place_count;
} lowering;

static int add_operand(lowering *l, const fm_access *access, int indexed_axis)
{
    const fm_program_view *view = &l->program->views[access->view];
    const int number = l->step->operand_count++;
    const int64_t item_size = fm_item_size(view->layout.dtype);
    const int64_t first_byte = view->misalignment == FM_KEY_ANY_ALIGNMENT
                                   ? item_size
                                   : view->misalignment + view->shift * item_size;
    fm_step_operand *operand = &l->operands[number];
    *operand = (fm_step_operand){
        .dtype = view->layout.dtype,
        .alignment = 1 << __builtin_ctzll((uint64_t)first_byte | FM_MAX_ALIGNMENT),
        .shape = view->layout.shape,
    };
    memcpy(operand->strides, access->strides, sizeof operand->strides);
    if (l->program->buffers[view->buffer].is_index)
        operand->start = view->shift;
    if (access->is_gathered) {
        operand->indexed_extent = view->layout.shape.dims[indexed_axis];
        operand->indexed_stride = view->layout.strides[indexed_axis];
    }
    l->views[number] = access->view;
    return number;
}

static fm_node new_node(fm_node_kind kind, fm_stage stage, fm_dtype dtype, int source, int arg)
{
    return (fm_node){
        .kind = kind, .stage = stage, .dtype = dtype, .source = source, .args = {arg, -1, -1}};
}

/* A node goes in the first stage of its sort that has its args. One that is there already is not
 * added again. */
static int add_node(lowering *l, fm_node node)
{
    fm_step *step = l->step;
    for (int i = 0; i < FM_MAX_ARITY && node.args[i] >= 0; i++) {
        while (node.stage < step->nodes[node.args[i]].stage)
            node.stage += 2;
    }
    for (int i = node.args[0] + 1; i < step->node_count && node.args[0] >= 0; i++) {
        if (memcmp(&step->nodes[i], &node, sizeof node) == 0)
            return i;
    }
    if ((int)node.stage >= step->stage_count)
        step->stage_count = (int)node.stage + 1;
    step->nodes[step->node_count] = node;
    return step->node_count++;
}

static int convert(lowering *l, int node, fm_stage stage, fm_dtype dtype)
{
    return l->step->nodes[node].dtype == dtype
               ? node
               : add_node(l, new_node(FM_NODE_CAST, stage, dtype, 0, node));
}

/* The group's write of the result that an access made for each element reads; else the access. */
static const fm_access *result_behind(const lowering *l, const fm_access *access)
{
    const fm_group *group = l->group;
    for (int t = group->first_task; t >= 0 && group->spreads;
         t = fm_set_next(&group->members, t + 1)) {
        const fm_access *output = &l->grouping->accesses[t][FM_OUTPUT_ACCESS];
        if (fm_same_elements(l->program, output, access))
            return output;
    }
    return access;
}

static place *find_place(lowering *l, const fm_access *access)
{
    for (int i = l->place_count - 1; i >= 0; i--) {
        if (fm_same_access(l->program, l->places[i].access, access))
            return &l->places[i];
    }
    l->places[l->place_count] = (place){access, -1, -1, -1};
    return &l->places[l->place_count++];
}

static int read_input(lowering *l, int number, int input, fm_dtype dtype, fm_stage stage)
{
    const fm_task *task = &l->program->tasks[number];
    const fm_access *access = &l->grouping->accesses[number][input];
    if (access->view < 0)
        return add_node(
            l, new_node(FM_NODE_SCALAR, stage, dtype, fm_scalar_slot(task->op_number, input), -1));
    access = result_behind(l, access);
    place *known = find_place(l, access);
    if (known->node < 0) {
        const fm_node_kind kind =
            fm_buffer_of(l->program, access->view)->is_index ? FM_NODE_INDEX : FM_NODE_LOAD;
        known->operand = add_operand(l, access, 0);
        known->node = add_node(l, new_node(kind, access->stage, l->operands[known->operand].dtype,
                                           known->operand, -1));
    }
    const int value = convert(l, known->node, access->stage, dtype);
    return access->stage == stage ? value
                                  : add_node(l, new_node(FM_NODE_SPREAD, stage, dtype, 0, value));
}

static int compute_product(lowering *l, int number)
{
    const fm_task *task = &l->program->tasks[number];
    const fm_access *accesses = l->grouping->accesses[number];
    const bool is_swapped = accesses[0].strides[l->group->space.rank - 1] != 0;
    for (int i = 0; i < (task->is_pair ? 4 : 2); i++) {
        const int input = i ^ is_swapped;
        const int depth_axis =
            fm_layout(l->program, task->inputs[input])->shape.ndim - 1 - input % 2;
        const int factor = add_operand(l, &accesses[input], depth_axis);
        add_node(l, new_node(FM_NODE_FACTOR, FM_STAGE_ELEMENT, FM_FLOAT32, factor, -1));
    }
    l->step->alphas[0] = fm_scalar_slot(task->op_number, FM_INPUT_ALPHA);
    l->step->alphas[1] = fm_scalar_slot(task->second_op_number, FM_INPUT_ALPHA);
    const int product = add_node(l, new_node(FM_NODE_PRODUCT, FM_STAGE_ELEMENT, FM_FLOAT32, 0, -1));
    if (!task->form.reads_output)
        return product;
    fm_node sum = new_node(FM_NODE_OP, FM_STAGE_ELEMENT, FM_FLOAT32, 0, product);
    sum.op = FM_OP_ADD_SCALED;
    sum.args[1] = read_input(l, number, FM_OUTPUT_ACCESS, FM_FLOAT32, FM_STAGE_ELEMENT);
    sum.args[2] = add_node(l, new_node(FM_NODE_SCALAR, FM_STAGE_ELEMENT, FM_FLOAT32,
                                       fm_scalar_slot(task->op_number, FM_INPUT_BETA), -1));
    return add_node(l, sum);
}

static int compute(lowering *l, int number)
{
    const fm_task *task = &l->program->tasks[number];
    const fm_access *accesses = l->grouping->accesses[number];
    const fm_stage stage = accesses[FM_OUTPUT_ACCESS].stage;
    const fm_dtype dtype = task->form.dtype;
    const fm_op op = task->form.op;
    fm_node node = new_node(FM_NODE_OP, stage, dtype, 0, -1);
    node.op = op;
    switch (task->form.kind) {
    case FM_DO_PRODUCT:
        return compute_product(l, number);
    case FM_DO_GATHER:
        node.kind = FM_NODE_GATHER;
        node.args[0] = read_input(l, number, 1, FM_INT64, stage);
        node.source = add_operand(l, &accesses[0], task->form.axes);
        break;
    case FM_DO_REDUCE:
        node.kind = FM_NODE_REDUCE;
        node.args[0] = read_input(l, number, 0, dtype, FM_STAGE_ELEMENT);
        break;
    case FM_DO_ARG_REDUCE:
        node.kind = FM_NODE_ARG_REDUCE;
        node.dtype = FM_INT64;
        node.args[0] = read_input(l, number, 0, dtype, FM_STAGE_ELEMENT);
        node.args[1] = read_input(l, number, 1, FM_INT64, FM_STAGE_ELEMENT);
        break;
    default:
        if (op == FM_OP_POSITIVE)
            return read_input(l, number, 0, dtype, stage);
        for (int i = 0; i < task->form.input_count; i++)
            node.args[i] = read_input(l, number, i, fm_op_operand_dtype(op, i, dtype), stage);
        node.dtype = fm_op_result_dtype(op, dtype);
    }
    return add_node(l, node);
}

static void store_what_is_seen(lowering *l, const fm_group *group)
{
    for (place *p = l->places; p < l->places + l->place_count; p++) {
        if (p->writer < 0 || !fm_result_is_seen(l->program, p->writer, &group->members))
            continue;
        if (p->operand < 0)
            p->operand = add_operand(l, p->access, 0);
        add_node(l, new_node(FM_NODE_STORE, p->access->stage, l->operands[p->operand].dtype,
                             p->operand, p->node));
    }
}

/* Only now is it known which views touch memory, and so which order of axes suits them. */
static void order_axes(lowering *l, fm_space *space)
{
    static const fm_node_kind precedence[] = {FM_NODE_STORE, FM_NODE_LOAD, FM_NODE_GATHER,
                                              FM_NODE_INDEX};
    int64_t *maps[FM_MAX_STEP_OPERANDS];
    bool is_listed[FM_MAX_STEP_OPERANDS] = {false};
    int count = 0;
    int voters = 0;
    for (int i = 0; i < 4; i++) {
        for (const fm_node *node = l->step->nodes; node < l->step->nodes + l->step->node_count;
             node++) {
            if (node->kind != precedence[i] || is_listed[node->source])
                continue;
            is_listed[node->source] = true;
            maps[count++] = l->operands[node->source].strides;
            voters += node->kind != FM_NODE_INDEX;
        }
    }
    fm_space_simplify(space, maps, count, voters);
    if (space->rank == 0)
        space->extents[space->rank++] = 1;
}

static void lower_task(lowering *l, int number)
{
    const fm_access *output = &l->grouping->accesses[number][FM_OUTPUT_ACCESS];
    const int value =
        convert(l, compute(l, number), output->stage, fm_layout(l->program, output->view)->dtype);
    place *written = find_place(l, output);
    written->node = value;
    written->writer = number;
}

static void lower_fused(lowering *l, const fm_group *group, fm_space *space)
{
    for (int t = group->first_task; t >= 0; t = fm_set_next(&group->members, t + 1))
        lower_task(l, t);
    store_what_is_seen(l, group);
    if (group->has_product)
        l->step->kind = FM_STEP_FUSED_PRODUCT;
    else
        order_axes(l, space);
}

static void lower_part(lowering *l, const fm_group *group, int part)
{
    const int first_node = l->step->node_count;
    l->place_count = 0;
    if (part > 0) {
        const fm_access *result = &l->grouping->accesses[group->ffts[part - 1]][FM_OUTPUT_ACCESS];
        const fm_dtype dtype = fm_layout(l->program, result->view)->dtype;
        place *known = find_place(l, result);
        known->node = add_node(l, new_node(FM_NODE_FROM_FFT, FM_STAGE_ELEMENT, dtype, 0, -1));
        known->writer = group->ffts[part - 1];
    }
    for (int t = group->first_task; t >= 0; t = fm_set_next(&group->members, t + 1)) {
        if (l->grouping->part_of[t] == part && !fm_is_line_fft(&l->program->tasks[t]))
            lower_task(l, t);
    }
    if (part < group->pipeline.fft_count) {
        const fm_dtype dtype = l->program->tasks[group->ffts[part]].form.dtype;
        const int value = read_input(l, group->ffts[part], 0, dtype, FM_STAGE_ELEMENT);
        add_node(l, new_node(FM_NODE_TO_FFT, FM_STAGE_ELEMENT, dtype, 0, value));
    }
    store_what_is_seen(l, group);
    for (int i = first_node; i < l->step->node_count; i++)
        l->step->nodes[i].stage = (fm_stage)(2 * part);
}

/* The lines are numbered as they would lie in the first FFT's output, and their own axis moves
 * from the front to the back. */
static void order_lines(lowering *l, const fm_group *group, fm_space *space)
{
    const int count = 1 + l->step->operand_count;
    fm_access guide = l->grouping->accesses[group->ffts[0]][FM_OUTPUT_ACCESS];
    int64_t *maps[1 + FM_MAX_STEP_OPERANDS];
    int64_t along[1 + FM_MAX_STEP_OPERANDS];
    for (int i = 0; i < count; i++) {
        maps[i] = i == 0 ? guide.strides : l->operands[i - 1].strides;
        along[i] = maps[i][0];
    }
    space->extents[0] = 1;
    fm_space_simplify(space, maps, count, 1);
    if (space->rank == 0)
        space->extents[space->rank++] = 1;
    for (int i = 0; i < count; i++)
        maps[i][space->rank] = along[i];
    space->extents[space->rank++] =
        (int64_t)l->program->tasks[group->ffts[0]].settings[FM_LINE_POINTS];
}

static void lower_pipeline(lowering *l, const fm_group *group, fm_space *space)
{
    l->step->kind = FM_STEP_PIPELINE;
    l->step->pipeline = group->pipeline;
    for (int part = 0; part <= group->pipeline.fft_count; part++)
        lower_part(l, group, part);
    l->step->stage_count = 2 * group->pipeline.fft_count + 1;
    order_lines(l, group, space);
}

static void lower_call(lowering *l, int number)
{
    static const fm_step_kind kinds[] = {
        [FM_DO_PRODUCT] = FM_STEP_PRODUCT,
        [FM_DO_SCATTER] = FM_STEP_SCATTER,
        [FM_DO_SCAN] = FM_STEP_SCAN,
        [FM_DO_SEGMENTS] = FM_STEP_SEGMENTS,
        [FM_DO_SORTING] = FM_STEP_SORTING,
        [FM_DO_SELECTION] = FM_STEP_SELECTION,
        [FM_DO_FFT] = FM_STEP_FFT,
        [FM_DO_SPARSE] = FM_STEP_SPARSE,
        [FM_DO_DENSE_FACTORS] = FM_STEP_DENSE_FACTORS,
        [FM_DO_SPARSE_FACTORS] = FM_STEP_SPARSE_FACTORS,
        [FM_DO_CONVOLUTION] = FM_STEP_CONVOLUTION,
        [FM_DO_POLYPHASE] = FM_STEP_POLYPHASE,
        [FM_DO_RECURRENCE] = FM_STEP_RECURRENCE,
        [FM_DO_IMAGE_FILTER] = FM_STEP_IMAGE_FILTER,
    };
    const fm_task *task = &l->program->tasks[number];
    const fm_access *accesses = l->grouping->accesses[number];
    l->step->kind = kinds[task->form.kind];
    l->step->op = task->form.op;
    l->step->variant = task->form.op;
    l->step->axes = task->form.axes;
    if (task->settings)
        memcpy(l->step->settings, task->settings, sizeof l->step->settings);
    l->step->alphas[0] = fm_scalar_slot(task->op_number, FM_INPUT_ALPHA);
    l->step->beta = fm_scalar_slot(task->op_number, FM_INPUT_BETA);
    add_operand(l, &accesses[FM_OUTPUT_ACCESS], task->form.axes);
    for (int i = 0; i < task->form.input_count && task->inputs[i] >= 0; i++)
        add_operand(l, &accesses[i], task->form.axes);
}

fm_status fm_lower_group(fm_step *step, int views[FM_MAX_STEP_OPERANDS],
                         const fm_grouping *grouping, const fm_group *group)
{
    *step =
        (fm_step){.nodes = malloc((size_t)group->task_count * NODES_PER_TASK * sizeof(fm_node))};
    if (!step->nodes)
        return fm_fail_host_memory();
    lowering l;
    l.grouping = grouping;
    l.program = grouping->program;
    l.group = group;
    l.step = step;
    l.views = views;
    l.place_count = 0;
    fm_space space = group->space;
    if (group->pipeline.fft_count > 0)
        lower_pipeline(&l, group, &space);
    else if (group->has_product || fm_is_fusible(l.program->tasks[group->first_task].form))
        lower_fused(&l, group, &space);
    else
        lower_call(&l, group->first_task);

    step->rank = space.rank;
    step->reduced_axes = space.reduced;
    memcpy(step->extents, space.extents, sizeof step->extents);
    const size_t operand_bytes = (size_t)step->operand_count * sizeof(fm_step_operand);
    step->operands = malloc(operand_bytes);
    if (!step->operands)
        return fm_fail_host_memory();
    memcpy(step->operands, l.operands, operand_bytes);
    return FM_OK;
}
