/* Makes one task of two fused products into one target, which is then read and written once. */
#include "schedule/program.h"

static bool can_be_paired(const fm_task *task)
{
    return fm_is_fused_product(task->form) && !task->is_pair &&
           task->inputs[FM_INPUT_ALPHA] == FM_KEY_MODERATE_SCALAR;
}

static bool can_move_down(const fm_program *program, int from, int to)
{
    for (int i = from + 1; i < to; i++) {
        if (!program->tasks[i].is_dropped &&
            fm_tasks_conflict(program, &program->tasks[from], &program->tasks[i]))
            return false;
    }
    return true;
}

static void pair_with_earlier(fm_program *program, int number)
{
    fm_task *second = &program->tasks[number];
    const int earlier = fm_writer_of(program, second->output, number);
    if (earlier < 0)
        return;
    fm_task *first = &program->tasks[earlier];
    if (!can_be_paired(first) || first->output != second->output ||
        !can_move_down(program, earlier, number))
        return;
    fm_task pair = *first;
    pair.is_pair = true;
    pair.second_op_number = second->op_number;
    pair.inputs[2 + FM_INPUT_A] = second->inputs[FM_INPUT_A];
    pair.inputs[2 + FM_INPUT_B] = second->inputs[FM_INPUT_B];
    pair.folded_ops += 1 + second->folded_ops;
    *second = pair;
    first->is_dropped = true;
}

void fm_pair_products(fm_program *program)
{
    for (int i = 0; i < program->task_count; i++) {
        fm_task *task = &program->tasks[i];
        /* A fused product can store its result anywhere, so the copy had better join it. */
        if (task->hands_over && fm_is_fused_product(task[-1].form))
            task->hands_over = false;
        if (!task->is_dropped && can_be_paired(task) && task->has_unit_beta)
            pair_with_earlier(program, i);
    }
}
