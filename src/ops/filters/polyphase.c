#include "ops/filters/polyphase.h"

#include "ops/create.h"
#include "ops/map.h"

static fm_status queue(fm_call *call, const fm_polyphase_settings *settings, const fm_array *taps,
                       const fm_array *lines, int64_t outputs, fm_dtype dtype)
{
    FM_TRY(fm_call_accept(call, lines));
    const fm_shape shape = fm_lines_shape(lines, outputs);
    FM_TRY(fm_call_dense(call, &call->result, &shape, dtype, FM_ROW_MAJOR));
    if (lines->view.size == 0 || call->result->view.size == 0)
        return fm_call_fill(call, call->result, fm_int(0));
    fm_instruction routine = {
        .form = {FM_DO_POLYPHASE, .dtype = (uint8_t)dtype, .input_count = 2},
        .name = call->name,
        .output = call->result,
    };
    memcpy(routine.settings, settings, sizeof *settings);
    const bool has_planes = fm_kind_of(taps->view.dtype) == FM_KIND_COMPLEX;
    FM_TRY(fm_call_readable_lines(call, &routine.inputs[0], lines, dtype));
    FM_TRY(fm_call_row_major(call, &routine.inputs[1], taps,
                             has_planes ? dtype : fm_part_dtype(dtype)));
    return fm_call_emit(call, &routine);
}

fm_status fm_run_polyphase(fm_array **made, const char *name, const fm_polyphase_settings *settings,
                           const fm_array *taps, const fm_array *lines, int64_t outputs,
                           fm_dtype dtype)
{
    fm_array *moved = NULL;
    fm_call call;
    FM_TRY(fm_call_begin_new(&call, name, made));
    if (taps->buffer->device != lines->buffer->device)
        FM_TRY(fm_to_device(&moved, taps, lines->buffer->device));
    const fm_status status =
        fm_call_finish(&call, queue(&call, settings, moved ? moved : taps, lines, outputs, dtype));
    fm_release(moved);
    return status;
}
