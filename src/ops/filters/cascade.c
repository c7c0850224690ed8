#include "ops/filters/cascade.h"

#include "ops/create.h"
#include "ops/views.h"

#include <stdlib.h>

/* Shorter lines are done as soon without cuts, and so many lines fill any device. */
enum { LEAST_CUT_LENGTH = 512, MOST_CUT_LINES = 1 << 16 };

static size_t bytes_of(const fm_cascade *c)
{
    return sizeof *c +
           (size_t)fm_coefficient_count(c->stages, c->order, c->planes) * sizeof(double);
}

fm_status fm_cascade_new(fm_cascade **made, int64_t stages, int64_t order, int64_t planes)
{
    const fm_cascade sizes = {stages, order, planes, .most_gain = 0x1p53};
    *made = calloc(1, bytes_of(&sizes));
    if (!*made)
        return fm_fail_host_memory();
    **made = sizes;
    return FM_OK;
}

/* A power costs the cube of the states, which a line must be long enough to repay. */
static int64_t useful_levels(int64_t states, const fm_array *lines)
{
    const int64_t length = fm_line_length(lines);
    if (states > FM_MAX_STATES || length < LEAST_CUT_LENGTH ||
        length < states * states * states / 2 || lines->view.size / length > MOST_CUT_LINES)
        return 0;
    return 64 - __builtin_clzll((uint64_t)length - 1) - FM_LEAST_CHUNK_BITS;
}

static fm_status queue(fm_call *call, const fm_recurrence_settings *settings, const fm_array *table,
                       const fm_array *lines, const fm_array *initial, fm_dtype dtype)
{
    FM_TRY(fm_call_accept(call, lines));
    const int64_t states = settings->keeps_final ? settings->stages * settings->order : 0;
    const fm_shape each = fm_lines_shape(lines, fm_line_length(lines) + states);
    FM_TRY(fm_check_shape(&each, call->name));
    FM_TRY(fm_call_dense(call, &call->result, &(fm_shape){1, {fm_shape_size(&each)}}, dtype,
                         FM_ROW_MAJOR));
    fm_instruction routine = {
        .form = {FM_DO_RECURRENCE, .dtype = (uint8_t)dtype, .input_count = 3},
        .name = call->name,
        .output = call->result,
        .inputs = {NULL, fm_input(table), fm_input(table)},
    };
    memcpy(routine.settings, settings, sizeof *settings);
    FM_TRY(fm_call_readable_lines(call, &routine.inputs[0], lines, dtype));
    if (initial)
        FM_TRY(fm_call_row_major(call, &routine.inputs[2], initial, dtype));
    return fm_call_emit(call, &routine);
}

static fm_status view_within(fm_array **made, const fm_array *flat, int64_t offset, fm_shape shape)
{
    fm_view view;
    fm_view_dense(&view, &shape, flat->view.dtype, FM_ROW_MAJOR);
    view.offset = offset;
    return fm_alias(made, flat, &view);
}

static fm_status run(fm_scope *scope, fm_array **made, fm_array *final, fm_cascade *c,
                     const fm_array *lines, const fm_array *initial, fm_dtype dtype)
{
    fm_array **table = fm_scope_array(scope);
    fm_array **flat = fm_scope_array(scope);
    fm_array **last_states = fm_scope_array(scope);
    const int64_t states = c->stages * c->order;
    c->levels = useful_levels(states, lines);
    int64_t lasting_levels;
    FM_TRY(fm_upload_table(table, &lasting_levels, fm_make_cascade_table, c, bytes_of(c),
                           lines->buffer->device));
    const int64_t powers =
        (*table)->view.size - fm_coefficient_count(c->stages, c->order, c->planes);
    const fm_recurrence_settings settings = {.stages = c->stages,
                                             .order = c->order,
                                             .planes = c->planes,
                                             .levels = powers / fm_power_count(states, c->planes),
                                             .lasting_levels = lasting_levels,
                                             .has_initial = initial != NULL,
                                             .keeps_final = final != NULL};
    fm_call call;
    FM_TRY(fm_call_begin_new(&call, scope->name, flat));
    FM_TRY(fm_call_finish(&call, queue(&call, &settings, *table, lines, initial, dtype)));
    if (final) {
        FM_TRY(view_within(last_states, *flat, lines->view.size, fm_lines_shape(lines, states)));
        FM_TRY(fm_assign(final, fm_array_operand(*last_states)));
    }
    return view_within(made, *flat, 0, lines->view.shape);
}

fm_status fm_run_cascade(fm_array **made, fm_array *final, const char *name, fm_cascade *cascade,
                         const fm_array *lines, const fm_array *initial, fm_dtype dtype)
{
    fm_scope scope;
    fm_scope_begin(&scope, name);
    return fm_scope_end(&scope, run(&scope, made, final, cascade, lines, initial, dtype));
}
