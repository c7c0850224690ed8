/* Joins a line FFT to the maps that feed it, to those that use its result, and to the next FFT.
 *
 * Lines are worked on in any order, and only a line passes from part to part. So a group may
 * conflict with the one part that it joins, at the same elements, and with no other. */
#include "schedule/group.h"

typedef struct {
    fm_grouping *grouping;
    const fm_program *program;
    fm_group *host, *guest;
    int part; /* that the guest would join */
    fm_window window;
    fm_overlay overlay;
    fm_task_set members; /* of both */
    int fft;             /* the task before that part, or -1 */
    int window_view;     /* of that task's output: it starts where the window does */
} joiner;

/* One of a group's accesses. */
typedef struct {
    int task, number;
} use;

static use first_use(const fm_group *group)
{
    return (use){group->first_task, 0};
}

static use next_use(const fm_group *group, use u)
{
    return u.number < FM_OUTPUT_ACCESS ? (use){u.task, u.number + 1}
                                       : (use){fm_set_next(&group->members, u.task + 1), 0};
}

static bool writes(use u)
{
    return u.number == FM_OUTPUT_ACCESS;
}

static fm_access *access_of(const joiner *j, use u)
{
    return &j->grouping->accesses[u.task][u.number];
}

/* Unlike its access, this is all of an FFT's output, whatever the window. */
static int view_of(const joiner *j, use u)
{
    const fm_task *task = &j->program->tasks[u.task];
    return writes(u) ? task->output : task->inputs[u.number];
}

static bool is_fft(const joiner *j, use u)
{
    return fm_is_line_fft(&j->program->tasks[u.task]);
}

static bool conflict(const joiner *j, use a, use b)
{
    return (writes(a) || writes(b)) && fm_may_overlap(j->program, view_of(j, a), view_of(j, b));
}

static bool find_link(use *own, use *other, const joiner *j)
{
    for (*own = first_use(j->host); own->task >= 0; *own = next_use(j->host, *own)) {
        for (*other = first_use(j->guest); other->task >= 0; *other = next_use(j->guest, *other)) {
            if (conflict(j, *own, *other))
                return true;
        }
    }
    return false;
}

static int64_t line_count(const fm_group *pipeline)
{
    return fm_space_size(&pipeline->space) / pipeline->space.extents[0];
}

/* The first to read an FFT's output may take a slice of each line, if nobody sees the rest. */
static bool choose_window(joiner *j, use reader)
{
    const int whole = j->program->tasks[j->fft].output;
    const int64_t length = j->window.count;
    j->window_view = view_of(j, reader);
    j->window.count = fm_space_size(&j->guest->space) / line_count(j->host);
    if (!fm_start_together(j->program, whole, j->window_view)) {
        if (!j->program->views[whole].has_offset)
            return false;
        const int64_t stride = j->grouping->accesses[j->fft][FM_OUTPUT_ACCESS].strides[0];
        const int64_t offset = fm_layout(j->program, j->window_view)->offset;
        j->window.first = offset / stride;
        if (offset % stride != 0)
            return false;
    }
    return j->window.first + j->window.count <= length &&
           (j->window.count == length || !fm_result_is_seen(j->program, j->fft, &j->members));
}

/* The lines' axis must stay whole. */
static bool overlay_spaces(joiner *j, use own, use other)
{
    fm_space space = j->host->space;
    space.extents[0] = j->window.count;
    return j->window.count > 1 && fm_space_size(&space) == fm_space_size(&j->guest->space) &&
           fm_overlay_spaces(&j->overlay, &space, access_of(j, own)->strides, &j->guest->space,
                             access_of(j, other)->strides, false) &&
           j->overlay.space.extents[0] == j->window.count;
}

static bool meet_on_chip(const joiner *j, use own, use other)
{
    const bool is_result = is_fft(j, own) && writes(own);
    if (j->grouping->part_of[own.task] + is_result != j->part)
        return false;
    /* An FFT reads its input at the end of its part. */
    if (is_fft(j, other) ? writes(other) || other.task < own.task
                         : is_fft(j, own) && !is_result && own.task < other.task)
        return false;
    fm_access a = *access_of(j, own);
    fm_access b = *access_of(j, other);
    a.view = is_result ? j->window_view : a.view;
    fm_map_strides(a.strides, &j->overlay.from_host, j->overlay.space.rank);
    fm_map_strides(b.strides, &j->overlay.from_guest, j->overlay.space.rank);
    return fm_same_elements(j->program, &a, &b);
}

static bool conflicts_stay_on_chip(const joiner *j)
{
    for (use own = first_use(j->host); own.task >= 0; own = next_use(j->host, own)) {
        for (use other = first_use(j->guest); other.task >= 0; other = next_use(j->guest, other)) {
            if (conflict(j, own, other) && !meet_on_chip(j, own, other))
                return false;
        }
    }
    return true;
}

/* At least as many as the group needs in the step. */
static int count_operands(const joiner *j, const fm_group *group)
{
    int count = 0;
    for (use u = first_use(group); u.task >= 0; u = next_use(group, u)) {
        if (view_of(j, u) < 0)
            continue;
        const fm_buffer_use *buffer =
            &j->grouping->buffer_uses[j->program->views[view_of(j, u)].buffer];
        count += !buffer->is_temporary || !fm_set_includes(&j->members, &buffer->users);
    }
    return count;
}

static bool has_room(const joiner *j)
{
    const int operands = count_operands(j, j->host) + count_operands(j, j->guest);
    const int rank = j->overlay.space.rank + 1; /* a lone line gains an axis */
    return j->host->task_count + j->guest->task_count <= FM_MAX_PIPELINE_OPS &&
           j->host->scalar_count + j->guest->scalar_count <= FM_MAX_STEP_SCALARS &&
           operands <= FM_MAX_PIPELINE_OPERANDS && operands * rank <= FM_MAX_STEP_STRIDES;
}

static bool continues_lines(const joiner *j, const fm_task *next)
{
    const fm_task *last = &j->program->tasks[j->fft];
    const bool is_real = last->form.op >= FM_REAL_FORWARD;
    return j->part < FM_MAX_PIPELINE_FFTS && j->window.first == 0 &&
           j->overlay.from_guest.axis[0] == 0 && j->guest->space.extents[0] == j->window.count &&
           next->settings[FM_LINE_POINTS] == last->settings[FM_LINE_POINTS] &&
           fm_part_dtype(next->form.dtype) == j->host->pipeline.precision &&
           is_real == (next->form.op >= FM_REAL_FORWARD) &&
           (!is_real || next->form.op != last->form.op);
}

static void add_fft(fm_group *group, const fm_program *program, int number)
{
    const fm_task *task = &program->tasks[number];
    fm_pipeline *pipeline = &group->pipeline;
    group->ffts[pipeline->fft_count] = number;
    pipeline->kinds[pipeline->fft_count++] = task->form.op;
    pipeline->windows[pipeline->fft_count] =
        (fm_window){0, fm_fft_writes(task->form.op, (int64_t)task->settings[FM_LINE_POINTS])};
}

static bool has_maps(const joiner *j)
{
    for (int t = j->host->first_task; t >= 0; t = fm_set_next(&j->host->members, t + 1)) {
        if (j->grouping->part_of[t] == j->part)
            return true;
    }
    return false;
}

static fm_merge_outcome check(joiner *j)
{
    const fm_task *leader = &j->program->tasks[j->guest->first_task];
    const bool is_next_fft = fm_is_line_fft(leader) && j->guest->pipeline.fft_count == 0;
    use own;
    use other;
    if (!find_link(&own, &other, j) || !(j->guest->is_fusible || (is_next_fft && j->fft >= 0)))
        return FM_APART_NOT_FUSIBLE;
    if (fm_have_step_between(j->grouping, j->host, j->guest))
        return FM_APART_STEP_BETWEEN;
    if (j->fft >= 0 && !has_maps(j) && (own.task != j->fft || !choose_window(j, other)))
        return FM_APART_OVERLAP;
    if (j->guest->space.reduced || !overlay_spaces(j, own, other))
        return FM_APART_SHAPES;
    if (is_next_fft && !continues_lines(j, leader))
        return FM_APART_LINES;
    if (!conflicts_stay_on_chip(j))
        return FM_APART_OVERLAP;
    return has_room(j) ? FM_MERGED : FM_APART_FULL;
}

static fm_merge_outcome join(fm_grouping *grouping, fm_group *host, int task, int part)
{
    joiner j = {grouping,
                grouping->program,
                host,
                &grouping->groups[grouping->group_of[task]],
                part,
                host->pipeline.windows[part],
                .members = host->members,
                .fft = part > 0 ? host->ffts[part - 1] : -1};
    fm_set_add_all(&j.members, &j.guest->members);
    fm_access *result = part > 0 ? &grouping->accesses[j.fft][FM_OUTPUT_ACCESS] : NULL;
    j.window_view = result ? result->view : -1;
    const fm_merge_outcome outcome = check(&j);
    if (outcome != FM_MERGED)
        return outcome;

    if (result)
        result->view = j.window_view;
    host->pipeline.windows[part] = j.window;
    for (int t = j.guest->first_task; t >= 0; t = fm_set_next(&j.guest->members, t + 1))
        grouping->part_of[t] = part;
    if (!j.guest->is_fusible)
        add_fft(host, grouping->program, task);
    j.guest->ending = FM_MERGED;
    fm_absorb_group(grouping, host, j.guest, &j.overlay);
    return FM_MERGED;
}

static void join_producer(fm_grouping *grouping, int number)
{
    const fm_task *tasks = grouping->program->tasks;
    int producer = number - 1;
    while (producer >= 0 &&
           !fm_task_reads(grouping->program, &tasks[number], tasks[producer].output))
        producer--;
    if (producer >= 0)
        join(grouping, &grouping->groups[number], producer, 0);
}

static bool reads_last_part(const fm_grouping *grouping, const fm_group *group, int reader)
{
    const fm_task *tasks = grouping->program->tasks;
    for (int t = group->first_task; t >= 0 && t < reader; t = fm_set_next(&group->members, t + 1)) {
        if (grouping->part_of[t] + fm_is_line_fft(&tasks[t]) == group->pipeline.fft_count &&
            fm_task_reads(grouping->program, &tasks[reader], tasks[t].output))
            return true;
    }
    return false;
}

static void build_pipeline(fm_grouping *grouping, int number)
{
    const fm_task *task = &grouping->program->tasks[number];
    fm_group *group = &grouping->groups[number];
    group->pipeline = (fm_pipeline){.abreast = (int)task->settings[FM_LINE_ABREAST],
                                    .precision = fm_part_dtype(task->form.dtype),
                                    .windows = {{0, group->space.extents[0]}}};
    group->ending = FM_MERGED;
    add_fft(group, grouping->program, number);
    join_producer(grouping, number);
    for (int t = number + 1; t < grouping->program->task_count; t++) {
        if (grouping->group_of[t] != number && reads_last_part(grouping, group, t))
            group->ending = join(grouping, group, t, group->pipeline.fft_count);
    }
}

void fm_build_pipelines(fm_grouping *grouping)
{
    for (int t = 0; t < grouping->program->task_count; t++) {
        if (fm_is_line_fft(&grouping->program->tasks[t]) && grouping->group_of[t] == t)
            build_pipeline(grouping, t);
    }
}
