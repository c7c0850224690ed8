/* Keeps a read from waiting for a product only because, on the way to it, a map overwrites one of
 * that product's factors. The map writes a new buffer instead, which the old one takes over at the
 * end. A training step that works out its error last, in a scratch matrix, gains by it. */
#include "schedule/program.h"

/* Both buffers are alive meanwhile. */
enum { MOST_RENAMED_BYTES = 4 << 20 };

/* The tasks from whose results the awaited buffer is computed. */
static fm_task_set find_needed_tasks(const fm_program *program)
{
    fm_task_set needed = {0};
    for (int t = program->task_count - 1; t >= 0; t--) {
        const int output = program->tasks[t].output;
        bool is_needed = fm_buffer_of(program, output)->is_awaited;
        for (int r = fm_set_next(&needed, t); r >= 0 && !is_needed; r = fm_set_next(&needed, r + 1))
            is_needed = fm_task_reads(program, &program->tasks[r], output);
        if (is_needed)
            fm_set_add(&needed, t);
    }
    return needed;
}

static bool waits_needlessly(const fm_program *program, const fm_task_set *needed, int number)
{
    const int output = program->tasks[number].output;
    const fm_program_buffer *buffer = fm_buffer_of(program, output);
    if (program->tasks[number].form.kind != FM_DO_MAP || buffer->is_awaited ||
        buffer->bytes > MOST_RENAMED_BYTES || buffer->view_count > FM_VIEWS_PER_NEW_TASK ||
        !fm_fills_buffer(program, output))
        return false;
    for (int t = fm_writer_of(program, output, number) + 1; t < number; t++) {
        const fm_task *task = &program->tasks[t];
        if (task->form.kind == FM_DO_PRODUCT && !fm_set_has(needed, t) &&
            fm_task_reads(program, task, output))
            return true;
    }
    return false;
}

/* The new buffer has a twin of each view of the old, in the same order. */
static void move_operand(int *view, const fm_program *program, int old_buffer, int first_twin)
{
    if (*view >= 0 && program->views[*view].buffer == old_buffer)
        *view = first_twin + program->views[*view].ordinal;
}

static void rename_output(fm_program *program, int number)
{
    const fm_task map = program->tasks[number];
    const int old = program->views[map.output].buffer;
    const int first_twin = program->view_count;
    fm_program_buffer *made = &program->buffers[program->buffer_count];
    *made = program->buffers[old];
    made->is_visible = made->is_stored = false;
    for (int i = 0; i < first_twin; i++) {
        if (program->views[i].buffer != old)
            continue;
        program->views[program->view_count] = program->views[i];
        program->views[program->view_count++].buffer = program->buffer_count;
    }
    program->buffer_count++;

    for (int t = number; t < program->task_count; t++) {
        move_operand(&program->tasks[t].output, program, old, first_twin);
        for (int i = 0; i < FM_MAX_INPUTS && t > number; i++)
            move_operand(&program->tasks[t].inputs[i], program, old, first_twin);
    }
    program->tasks[program->task_count++] =
        fm_hand_over(program, map.output, program->tasks[number].output, map.op_number);
}

void fm_rename_for_read(fm_program *program)
{
    const fm_task_set needed = find_needed_tasks(program);
    const int old_count = program->task_count;
    for (int t = fm_set_next(&needed, 0); t >= 0 && program->task_count < FM_MAX_TASKS;
         t = fm_set_next(&needed, t + 1)) {
        if (waits_needlessly(program, &needed, t))
            rename_output(program, t);
    }
    if (program->task_count > old_count)
        fm_drop_unseen_tasks(program); /* nobody may see the buffer that is handed back */
}
