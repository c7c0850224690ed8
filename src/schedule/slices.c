/* Turns a slice of an unstored result into an index map: the map that would make the whole result
 * is done once for each slice, over the same slice of its inputs. So `t = exp(x); t[1:] - t[:-1]`
 * reads x twice and stores no t. The pass runs backwards, so slices travel up a chain of maps. */
#include "schedule/program.h"

#include <stdlib.h>
#include <string.h>

/* Each costs the map's arithmetic again. A five-point stencil still fuses. */
enum { MAX_SLICES = 5 };
_Static_assert(FM_VIEWS_PER_NEW_TASK >= 2 + FM_MAX_ARITY,
               "a copy adds an output and a reader's view");

/* Where a slice lies in the map's own axes: axis i of it advances `step[i]` along `axis[i]`. */
typedef struct {
    int view;
    int64_t corner[FM_MAX_DIMS];
    int axis[FM_MAX_DIMS]; /* -1 where the slice is broadcast or of extent 1 */
    int64_t step[FM_MAX_DIMS];
} slice;

static int axis_with_stride_at_most(const fm_view *whole, int64_t stride)
{
    int best = -1;
    for (int i = 0; i < whole->shape.ndim; i++) {
        if (whole->shape.dims[i] > 1 && whole->strides[i] <= stride &&
            (best < 0 || whole->strides[i] > whole->strides[best]))
            best = i;
    }
    return best;
}

/* Fails where the slice runs from one axis into the next, as after a reshape. */
static bool locate(slice *found, const fm_view *part, const fm_view *whole)
{
    int64_t lowest[FM_MAX_DIMS];
    int64_t highest[FM_MAX_DIMS];
    for (int i = 0; i < whole->shape.ndim; i++) {
        const int64_t extent = whole->shape.dims[i];
        found->corner[i] = extent > 1 ? part->offset / whole->strides[i] % extent : 0;
        lowest[i] = highest[i] = found->corner[i];
    }
    for (int i = 0; i < part->shape.ndim; i++) {
        const int64_t stride = fm_broadcast_stride(part, part->shape.ndim, i);
        const int axis = found->axis[i] = axis_with_stride_at_most(whole, llabs(stride));
        if (axis < 0)
            continue;
        if (stride % whole->strides[axis] != 0)
            return false;
        found->step[i] = stride / whole->strides[axis];
        (stride < 0 ? lowest : highest)[axis] += found->step[i] * (part->shape.dims[i] - 1);
        if (lowest[axis] < 0 || highest[axis] >= whole->shape.dims[axis])
            return false;
    }
    return true;
}

/* Whether it is the whole result, at most transposed or reshaped, which grouping handles. */
static bool is_rearrangement(const fm_view *part, const fm_view *whole)
{
    int64_t distinct = 1;
    for (int i = 0; i < part->shape.ndim; i++)
        distinct *= part->strides[i] ? part->shape.dims[i] : 1;
    return part->offset == 0 && distinct == whole->size;
}

static bool add_slice(slice *slices, int *count, const fm_program *program, int view, int whole)
{
    for (int i = 0; i < *count; i++) {
        if (slices[i].view == view)
            return true;
    }
    if (*count == MAX_SLICES)
        return false;
    slices[*count].view = view;
    return locate(&slices[(*count)++], fm_layout(program, view), fm_layout(program, whole));
}

/* The views through which the map's result is read; 0 unless each can be computed directly. */
static int find_slices(slice *slices, const fm_program *program, int number)
{
    const int whole = program->tasks[number].output;
    const fm_program_view *result = &program->views[whole];
    if (program->tasks[number].form.kind != FM_DO_MAP || program->tasks[number].hands_over ||
        !result->has_offset || fm_buffer_of(program, whole)->is_visible ||
        !fm_fills_buffer(program, whole) || result->layout.offset != 0)
        return 0;
    int count = 0;
    for (int t = 0; t < program->task_count; t++) {
        const fm_task *task = &program->tasks[t];
        if (t != number && fm_may_overlap(program, task->output, whole))
            return 0;
        for (int i = 0; i < task->form.input_count; i++) {
            if (!fm_may_overlap(program, task->inputs[i], whole))
                continue;
            const bool needs_memory = (!fm_can_fuse(task) && !fm_is_line_fft(task)) ||
                                      (task->form.kind == FM_DO_GATHER && i == 0);
            if (t <= number || needs_memory ||
                !add_slice(slices, &count, program, task->inputs[i], whole))
                return 0;
        }
    }
    for (int i = 0; i < count; i++) {
        if (!is_rearrangement(fm_layout(program, slices[i].view), &result->layout))
            return count;
    }
    return 0;
}

static int add_view(fm_program *program, fm_program_view view)
{
    fm_view_measure(&view.layout);
    /* Equal views must have equal numbers, or an earlier map would be copied for each. */
    for (int i = 0; i < program->view_count; i++) {
        const fm_program_view *known = &program->views[i];
        if (known->buffer == view.buffer && known->origin == view.origin &&
            known->shift == view.shift && fm_same_shape(&known->layout.shape, &view.layout.shape) &&
            fm_steps_as(&known->layout, &view.layout))
            return i;
    }
    program->views[program->view_count] = view;
    return program->view_count++;
}

static int slice_input(fm_program *program, int input, int ndim, const slice *part,
                       const fm_shape *shape)
{
    const fm_view *old = fm_layout(program, input);
    fm_program_view view = program->views[input];
    for (int i = 0; i < ndim; i++) {
        const int64_t shift = part->corner[i] * fm_broadcast_stride(old, ndim, i);
        view.shift += shift;
        view.layout.offset += shift;
    }
    view.layout.shape = *shape;
    for (int i = 0; i < shape->ndim; i++)
        view.layout.strides[i] =
            part->axis[i] < 0 ? 0 : part->step[i] * fm_broadcast_stride(old, ndim, part->axis[i]);
    return add_view(program, view);
}

static void redirect_readers(fm_program *program, int from, int to)
{
    for (fm_task *task = program->tasks; task < program->tasks + program->task_count; task++) {
        for (int i = 0; i < task->form.input_count; i++)
            task->inputs[i] = task->inputs[i] == from ? to : task->inputs[i];
    }
}

/* A copy of the map that writes the slice to a new buffer, where its readers now find it. */
static fm_task compute_slice(fm_program *program, fm_task map, const slice *part)
{
    const fm_view *read = fm_layout(program, part->view);
    fm_shape shape = read->shape;
    for (int i = 0; i < shape.ndim; i++)
        shape.dims[i] = part->axis[i] < 0 ? 1 : shape.dims[i];
    const int ndim = fm_layout(program, map.output)->shape.ndim;
    for (int i = 0; i < map.form.input_count; i++) {
        if (map.inputs[i] >= 0)
            map.inputs[i] = slice_input(program, map.inputs[i], ndim, part, &shape);
    }

    fm_program_view view = {.buffer = program->buffer_count++, .origin = -1, .same_start_as = -1};
    fm_view_dense_like(&view.layout, &shape, read->dtype, read->strides);
    program->buffers[view.buffer] = (fm_program_buffer){
        .bytes = view.layout.size * fm_item_size(read->dtype),
        .stands_for = program->views[map.output].buffer,
    };
    map.output = add_view(program, view);
    view.layout.shape = read->shape;
    for (int i = 0; i < shape.ndim; i++)
        view.layout.strides[i] *= part->axis[i] >= 0;
    redirect_readers(program, part->view, add_view(program, view));
    return map;
}

void fm_compute_slices_directly(fm_program *program)
{
    int copies_left = FM_MAX_TASKS - program->task_count;
    for (int t = program->task_count - 1; t >= 0; t--) {
        slice slices[MAX_SLICES];
        const int count = find_slices(slices, program, t);
        if (count == 0 || count > copies_left)
            continue;
        copies_left -= count;
        fm_task copies[MAX_SLICES];
        for (int i = 0; i < count; i++)
            copies[i] = compute_slice(program, program->tasks[t], &slices[i]);
        memmove(&program->tasks[t + count], &program->tasks[t + 1],
                (size_t)(program->task_count - t - 1) * sizeof(fm_task));
        memcpy(&program->tasks[t], copies, (size_t)count * sizeof(fm_task));
        program->task_count += count - 1;
    }
}
