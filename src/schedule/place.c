/* Gives a lone task its iteration space, and its operands their index maps. */
#include "schedule/group.h"

#include <stdlib.h>
#include <string.h>

static void take_shape(fm_space *space, const fm_shape *shape)
{
    *space = (fm_space){.rank = shape->ndim};
    memcpy(space->extents, shape->dims, (size_t)shape->ndim * sizeof *shape->dims);
}

static void broadcast_access(fm_access *access, const fm_program *program, int rank)
{
    for (int i = 0; i < rank && access->view >= 0; i++)
        access->strides[i] = fm_broadcast_stride(fm_layout(program, access->view), rank, i);
}

static void place_reduction_output(fm_access *access, const fm_view *output, const fm_space *space)
{
    const int ndim = output->shape.ndim;
    access->stage = FM_STAGE_RESULT;
    for (int i = 0, own = 0; i < space->rank; i++) {
        access->strides[i] = fm_is_reduced(space, i) ? 0 : fm_broadcast_stride(output, ndim, own);
        own += ndim == space->rank || !fm_is_reduced(space, i);
    }
}

static void place_fusible(fm_space *space, fm_access *accesses, const fm_program *program,
                          const fm_task *task)
{
    const bool reduces = fm_is_reduction(task->form);
    const int leader = reduces ? 0 : FM_OUTPUT_ACCESS;
    take_shape(space, &fm_layout(program, accesses[leader].view)->shape);
    int64_t *maps[FM_ACCESSES_PER_TASK];
    for (int i = 0; i < FM_ACCESSES_PER_TASK; i++) {
        broadcast_access(&accesses[i], program, space->rank);
        maps[i] = accesses[(leader + i) % FM_ACCESSES_PER_TASK].strides;
    }
    if (reduces) {
        space->reduced = task->form.axes;
        place_reduction_output(&accesses[FM_OUTPUT_ACCESS], fm_layout(program, task->output),
                               space);
    }
    if (task->form.kind == FM_DO_GATHER) {
        accesses[0].is_gathered = true;
        accesses[0].strides[task->form.axes] = 0;
    }
    fm_space_simplify(space, maps, FM_ACCESSES_PER_TASK, 1);
}

/* A BLAS wants valid strides even along an axis of extent 1. */
static void place_matrix(fm_access *access, const fm_view *matrix, int row_axis, int column_axis)
{
    const int64_t *extents = &matrix->shape.dims[matrix->shape.ndim - 2];
    int64_t row_stride = matrix->strides[matrix->shape.ndim - 2];
    int64_t column_stride = matrix->strides[matrix->shape.ndim - 1];
    if (extents[0] == 1 && extents[1] == 1)
        row_stride = column_stride = 1;
    else if (extents[0] == 1)
        row_stride = column_stride == 1 ? extents[1] : 1;
    else if (extents[1] == 1)
        column_stride = row_stride == 1 ? extents[0] : 1;
    access->strides[row_axis] = row_stride;
    access->strides[column_axis] = column_stride;
}

/* The space gets the stack's axes. */
static void place_stack(fm_space *space, fm_access *accesses, const fm_program *program,
                        const fm_task *task)
{
    const fm_shape *shape = &fm_layout(program, task->output)->shape;
    int64_t *maps[FM_ACCESSES_PER_TASK];
    take_shape(space, shape);
    space->rank -= 2;
    for (int i = 0; i < FM_ACCESSES_PER_TASK; i++) {
        broadcast_access(&accesses[i], program, shape->ndim);
        maps[i] = accesses[(FM_OUTPUT_ACCESS + i) % FM_ACCESSES_PER_TASK].strides;
    }
    fm_space_simplify(space, maps, FM_ACCESSES_PER_TASK, 1);
}

static void place_product(fm_space *space, fm_access *accesses, const fm_program *program,
                          const fm_task *task)
{
    const fm_view *a = fm_layout(program, task->inputs[0]);
    const fm_view *c = fm_layout(program, task->output);
    place_stack(space, accesses, program, task);
    const int m = space->rank;
    const int n = m + 1;
    const int k = m + 2;
    space->rank += 3;
    space->extents[m] = c->shape.dims[c->shape.ndim - 2];
    space->extents[n] = c->shape.dims[c->shape.ndim - 1];
    space->extents[k] = a->shape.dims[a->shape.ndim - 1];
    place_matrix(&accesses[FM_OUTPUT_ACCESS], c, m, n);
    place_matrix(&accesses[0], a, m, k);
    place_matrix(&accesses[1], fm_layout(program, task->inputs[1]), k, n);
}

/* The target's contiguous axis comes last. A factor is read all along the depth, as by a gather. */
static void place_fused_product(fm_space *space, fm_access *accesses, const fm_program *program,
                                const fm_task *task)
{
    const fm_view *c = fm_layout(program, task->output);
    const bool is_by_rows = c->strides[c->shape.ndim - 1] == 1;
    place_stack(space, accesses, program, task);
    const int axes[] = {space->rank + !is_by_rows, space->rank + is_by_rows};
    space->rank += 2;
    for (int side = 0; side < 2; side++) {
        space->extents[axes[side]] = c->shape.dims[c->shape.ndim - 2 + side];
        accesses[FM_OUTPUT_ACCESS].strides[axes[side]] = c->strides[c->shape.ndim - 2 + side];
    }
    for (int i = 0; i < FM_MAX_INPUTS && task->inputs[i] >= 0; i++) {
        const fm_view *factor = fm_layout(program, task->inputs[i]);
        accesses[i].strides[axes[i % 2]] = factor->strides[factor->shape.ndim - 2 + i % 2];
        accesses[i].is_gathered = true;
    }
}

static void prepend(int64_t *list, int length, int64_t first)
{
    memmove(list + 1, list, (size_t)length * sizeof *list);
    list[0] = first;
}

static void place_scatter(fm_space *space, fm_access *accesses, const fm_program *program,
                          const fm_task *task)
{
    const int axis = task->form.axes;
    const fm_view *indices = fm_layout(program, task->inputs[0]);
    fm_access *target = &accesses[FM_OUTPUT_ACCESS];
    fm_access *values = &accesses[1];
    take_shape(space, &fm_layout(program, task->output)->shape);
    broadcast_access(target, program, space->rank);
    broadcast_access(values, program, space->rank);
    const int64_t value_stride = values->strides[axis];
    space->extents[axis] = 1;
    int64_t *maps[] = {target->strides, values->strides};
    fm_space_simplify(space, maps, 2, 2);

    int64_t *lists[] = {space->extents, target->strides, values->strides, accesses[0].strides};
    const int64_t firsts[] = {indices->size, 0, value_stride, indices->strides[0]};
    for (int i = 0; i < 4; i++)
        prepend(lists[i], space->rank, firsts[i]);
    space->rank++;
    target->is_gathered = true;
}

static void place_lines(fm_space *space, fm_access *accesses, const fm_program *program,
                        const fm_task *task)
{
    const int axis = task->form.axes;
    const fm_view *x = fm_layout(program, task->inputs[0]);
    fm_access *out = &accesses[FM_OUTPUT_ACCESS];
    take_shape(space, &x->shape);
    broadcast_access(&accesses[0], program, space->rank);
    broadcast_access(out, program, space->rank);
    out->is_gathered = task->form.kind == FM_DO_SEGMENTS;

    int64_t *lists[] = {accesses[0].strides, out->strides, space->extents};
    const int64_t firsts[] = {lists[0][axis], lists[1][axis], lists[2][axis]};
    space->extents[axis] = 1;
    fm_space_simplify(space, lists, 2, 2);
    if (space->rank == 0)
        space->extents[space->rank++] = 1;
    for (int i = 0; i < 3; i++)
        prepend(lists[i], space->rank, firsts[i]);
    space->rank++;
}

static void place_routine(fm_space *space, fm_access *accesses, const fm_program *program,
                          const fm_task *task)
{
    take_shape(space, &fm_layout(program, task->output)->shape);
    for (fm_access *access = accesses; access < accesses + FM_ACCESSES_PER_TASK; access++) {
        if (access->view < 0)
            continue;
        const fm_view *view = fm_layout(program, access->view);
        memcpy(access->strides, view->strides, (size_t)view->shape.ndim * sizeof *view->strides);
    }
}

void fm_place_task(fm_space *space, fm_access *accesses, const fm_program *program,
                   const fm_task *task)
{
    for (int i = 0; i < FM_ACCESSES_PER_TASK; i++)
        accesses[i] = (fm_access){.view = i == FM_OUTPUT_ACCESS ? task->output : task->inputs[i]};
    if (fm_is_fused_product(task->form))
        place_fused_product(space, accesses, program, task);
    else if (task->form.kind == FM_DO_PRODUCT)
        place_product(space, accesses, program, task);
    else if (task->form.kind == FM_DO_SCATTER)
        place_scatter(space, accesses, program, task);
    else if (task->form.kind == FM_DO_SCAN || task->form.kind == FM_DO_SEGMENTS ||
             fm_is_line_fft(task))
        place_lines(space, accesses, program, task);
    else if (fm_is_routine(task->form))
        place_routine(space, accesses, program, task);
    else
        place_fusible(space, accesses, program, task);
}
