/* Chooses which groups to merge: first along dependences, which saves memory traffic, and then
 * side by side, which saves reads and launches. */
#include "schedule/group.h"

#include "core/error.h"

#include <stdlib.h>

static void start_group(fm_grouping *grouping, int number)
{
    const fm_program *program = grouping->program;
    const fm_task *task = &program->tasks[number];
    fm_group *group = &grouping->groups[number];
    *group = (fm_group){
        .first_task = number,
        .last_task = number,
        .task_count = 1,
        .reduction_count = fm_is_reduction(task->form),
        .is_fusible = fm_can_fuse(task),
        .has_product = fm_is_fused_product(task->form),
    };
    fm_set_add(&group->members, number);
    grouping->group_of[number] = number;
    fm_place_task(&group->space, grouping->accesses[number], program, task);
    for (int i = 0; i < task->form.input_count; i++)
        group->scalar_count += task->inputs[i] < 0;
    for (int i = number - 1; i >= 0; i--) {
        if (!fm_set_has(&group->prerequisites, i) &&
            fm_tasks_conflict(program, &program->tasks[i], task)) {
            fm_set_add(&group->prerequisites, i);
            fm_set_add_all(&group->prerequisites, &grouping->groups[i].prerequisites);
        }
    }
}

/* Inputs come first, so a buffer that its first user reads is no temporary. */
static void note_buffer_uses(fm_grouping *grouping, int number)
{
    const fm_program *program = grouping->program;
    const fm_group *group = &grouping->groups[number];
    for (int i = 0; i < FM_ACCESSES_PER_TASK; i++) {
        const fm_access *access = &grouping->accesses[number][i];
        if (access->view < 0)
            continue;
        fm_buffer_use *use = &grouping->buffer_uses[program->views[access->view].buffer];
        const bool is_whole = fm_fills_buffer(program, access->view);
        if (fm_set_next(&use->users, 0) < 0)
            use->is_temporary = i == FM_OUTPUT_ACCESS && is_whole &&
                                !(group->has_product && program->tasks[number].form.reads_output) &&
                                !fm_buffer_of(program, access->view)->is_visible;
        const bool is_broadcast = i != FM_OUTPUT_ACCESS && fm_layout(program, access->view)->size !=
                                                               fm_space_size(&group->space);
        if (!group->is_fusible || !is_whole || is_broadcast)
            use->must_be_stored = use->is_temporary;
        fm_set_add(&use->users, number);
    }
}

static bool follows_line_fft(const fm_program *program, const fm_group *group)
{
    for (int fft = 0; fft < group->last_task; fft++) {
        if (!fm_is_line_fft(&program->tasks[fft]))
            continue;
        for (int t = group->first_task; t >= 0; t = fm_set_next(&group->members, t + 1)) {
            if (fm_task_reads(program, &program->tasks[t], program->tasks[fft].output))
                return true;
        }
    }
    return false;
}

/* Maps between an FFT and a reduction are first offered to the FFT: what they make of a spectrum,
 * such as its power, is seldom larger. */
static bool waits_for_pipelines(const fm_grouping *grouping, const fm_group *earlier,
                                const fm_group *later)
{
    return !grouping->has_pipelines && later->space.reduced && !earlier->space.reduced &&
           follows_line_fft(grouping->program, earlier);
}

typedef enum { PRODUCERS, ALL_PREREQUISITES } candidates;

static void merge_backwards(fm_grouping *grouping, int number, candidates wanted)
{
    const fm_program *program = grouping->program;
    const fm_task *task = &program->tasks[number];
    fm_task_set tried = {0};
    for (int i = number - 1; i >= 0; i--) {
        const int earlier = grouping->group_of[i];
        const int own = grouping->group_of[number];
        if (earlier == own || fm_set_has(&tried, earlier))
            continue;
        if (wanted == PRODUCERS ? !fm_task_reads(program, task, program->tasks[i].output)
                                : !fm_tasks_conflict(program, task, &program->tasks[i]))
            continue;
        fm_set_add(&tried, earlier);
        if (waits_for_pipelines(grouping, &grouping->groups[earlier], &grouping->groups[own]))
            continue;
        const fm_merge_outcome outcome = fm_merge_groups(grouping, earlier, own);
        if (outcome == FM_MERGED) {
            /* What stood between this task and a later producer may just have joined it. */
            tried = (fm_task_set){0};
            i = number;
        } else if (!grouping->groups[earlier].ending) {
            grouping->groups[earlier].ending = outcome;
        }
    }
}

static void merge_along_dependences(fm_grouping *grouping)
{
    for (int i = 0; i < grouping->program->task_count; i++) {
        if (grouping->groups[i].pipeline.fft_count == 0)
            grouping->groups[i].ending = FM_MERGED;
    }
    for (int i = 0; i < grouping->program->task_count; i++) {
        merge_backwards(grouping, i, PRODUCERS);
        merge_backwards(grouping, i, ALL_PREREQUISITES);
    }
}

static bool reads_group(const fm_program *program, const fm_group *group, int reader)
{
    for (int t = group->first_task; t >= 0 && t < reader; t = fm_set_next(&group->members, t + 1)) {
        if (fm_task_reads(program, &program->tasks[reader], program->tasks[t].output))
            return true;
    }
    return false;
}

/* This comes after the reductions have taken their maps, which then cost no kernel either. */
static void add_epilogue(fm_grouping *grouping, int product)
{
    fm_group *group = &grouping->groups[product];
    group->ending = FM_MERGED;
    for (int t = product + 1; t < grouping->program->task_count; t++) {
        if (grouping->group_of[t] != product && reads_group(grouping->program, group, t))
            group->ending = fm_merge_into_product(grouping, product, grouping->group_of[t]);
    }
}

static bool has_reduction(const fm_program *program)
{
    for (int i = 0; i < program->task_count; i++) {
        if (fm_is_reduction(program->tasks[i].form))
            return true;
    }
    return false;
}

bool fm_is_plain_copy(const fm_program *program, const fm_group *group)
{
    const fm_task *task = &program->tasks[group->first_task];
    const int source = task->inputs[0];
    if (group->task_count != 1 || task->form.kind != FM_DO_MAP || task->form.op != FM_OP_POSITIVE ||
        source < 0)
        return false;
    const fm_view *from = fm_layout(program, source);
    const fm_view *to = fm_layout(program, task->output);
    return from->dtype == task->form.dtype && to->dtype == task->form.dtype &&
           !fm_buffer_of(program, source)->is_visible && fm_fills_buffer(program, source) &&
           fm_fills_buffer(program, task->output) && fm_steps_as(from, to) &&
           !fm_may_overlap(program, source, task->output);
}

static bool share_a_whole_read(const fm_grouping *grouping, const fm_group *a, const fm_group *b)
{
    const fm_program *program = grouping->program;
    for (int t = a->first_task; t >= 0; t = fm_set_next(&a->members, t + 1)) {
        for (int i = 0; i < FM_MAX_INPUTS; i++) {
            const int view = program->tasks[t].inputs[i];
            if (view >= 0 && fm_layout(program, view)->size == fm_space_size(&a->space) &&
                fm_sets_meet(&grouping->buffer_uses[program->views[view].buffer].users,
                             &b->members))
                return true;
        }
    }
    return false;
}

/* A plain copy may cost nothing alone, and unrelated work would only slow a reduction. */
static bool are_worth_pairing(const fm_grouping *grouping, const fm_group *a, const fm_group *b)
{
    if (a->task_count == 0 || fm_space_size(&a->space) != fm_space_size(&b->space) ||
        fm_is_plain_copy(grouping->program, a) || fm_is_plain_copy(grouping->program, b))
        return false;
    return !(a->space.reduced || b->space.reduced) || share_a_whole_read(grouping, a, b);
}

static void merge_sideways(fm_grouping *grouping, int number)
{
    const fm_group *group = &grouping->groups[number];
    for (int i = number - 1; i >= 0 && group->task_count > 0; i--) {
        if (are_worth_pairing(grouping, &grouping->groups[i], group))
            fm_merge_groups(grouping, i, number);
    }
}

/* The tasks that write an awaited buffer, with their groups and all that those must follow. */
static fm_task_set find_urgent_tasks(const fm_grouping *grouping)
{
    const fm_program *program = grouping->program;
    fm_task_set urgent = {0};
    for (int t = 0; t < program->task_count; t++) {
        if (!fm_buffer_of(program, program->tasks[t].output)->is_awaited)
            continue;
        fm_set_add_all(&urgent, &grouping->groups[grouping->group_of[t]].members);
        fm_set_add_all(&urgent, &grouping->groups[grouping->group_of[t]].prerequisites);
    }
    return urgent;
}

/* Urgent work comes first. Otherwise it is as near to the program's order as may be, which keeps
 * temporaries short-lived. */
static void order_groups(fm_grouping *grouping)
{
    const fm_task_set urgent = find_urgent_tasks(grouping);
    fm_task_set done = {0};
    for (int t = 0; t < grouping->program->task_count; t++) {
        const fm_group *group = &grouping->groups[grouping->group_of[t]];
        if (t != group->last_task || fm_set_has(&done, t) ||
            !fm_set_includes(&done, &group->prerequisites) ||
            !(fm_set_has(&urgent, t) || fm_set_includes(&done, &urgent)))
            continue;
        grouping->order[grouping->step_count++] = grouping->group_of[t];
        fm_set_add_all(&done, &group->members);
        t = -1;
    }
}

fm_status fm_group_tasks(fm_grouping *grouping, const fm_program *program)
{
    const size_t tasks = (size_t)program->task_count + 1;
    *grouping = (fm_grouping){
        .program = program,
        .accesses = malloc(tasks * sizeof *grouping->accesses),
        .buffer_uses = calloc((size_t)program->buffer_count, sizeof(fm_buffer_use)),
        .groups = malloc(tasks * sizeof(fm_group)),
        .group_of = malloc(tasks * sizeof(int)),
        .part_of = calloc(tasks, sizeof(int)),
        .order = malloc(tasks * sizeof(int)),
    };
    if (!grouping->accesses || !grouping->buffer_uses || !grouping->groups || !grouping->group_of ||
        !grouping->part_of || !grouping->order)
        return fm_fail_host_memory();
    for (int i = 0; i < program->task_count; i++) {
        start_group(grouping, i);
        note_buffer_uses(grouping, i);
    }
    /* Spreading comes second, or it would take an op from the reduction or the FFT that consumes
     * it. */
    merge_along_dependences(grouping);
    fm_build_pipelines(grouping);
    grouping->has_pipelines = true;
    if (has_reduction(program))
        merge_along_dependences(grouping);
    for (int i = 0; i < program->task_count; i++) {
        if (grouping->groups[i].has_product)
            add_epilogue(grouping, i);
    }
    for (int i = 0; i < program->task_count; i++)
        merge_sideways(grouping, i);
    order_groups(grouping);
    return FM_OK;
}

void fm_grouping_free(fm_grouping *grouping)
{
    free(grouping->accesses);
    free(grouping->buffer_uses);
    free(grouping->groups);
    free(grouping->group_of);
    free(grouping->part_of);
    free(grouping->order);
}
