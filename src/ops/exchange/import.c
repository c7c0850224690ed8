/* Arrays over the memory of other libraries. */
#include "ops/call.h"
#include "ops/exchange/loans.h"
#include "ops/exchange/streams.h"

#include <stdlib.h>

static fm_status take_strides(fm_view *view, const fm_memory *memory)
{
    const int64_t item_size = fm_item_size(view->dtype);
    int64_t span = 1;
    for (int i = 0; i < view->shape.ndim; i++) {
        const int64_t steps = view->shape.dims[i] - 1;
        const int64_t bytes = memory->byte_strides[i];
        if (steps == 0)
            continue; /* such an axis may claim any stride */
        const int64_t stride = view->strides[i] = bytes / item_size;
        const int64_t most = (FM_MAX_ELEMENTS - span) / steps;
        if (stride > most || stride < -most)
            return fm_fail(FM_ERROR_EXCHANGE, "import: the strides span more than 2^54 elements");
        span += steps * llabs(stride);
        view->offset += stride < 0 ? -steps * stride : 0;
    }
    fm_view_measure(view);
    const uintptr_t address = (uintptr_t)memory->data;
    if ((uintptr_t)(view->offset * item_size) >= address ||
        (uintptr_t)((span - view->offset) * item_size) > UINTPTR_MAX - address)
        return fm_fail(FM_ERROR_EXCHANGE, "import: from %p, the strides lead outside any memory",
                       memory->data);
    return FM_OK;
}

/* The view of a buffer that starts at its lowest element. */
static fm_status find_view(fm_view *view, const fm_memory *memory)
{
    fm_view_dense(view, &memory->shape, memory->dtype, FM_ROW_MAJOR);
    return view->size == 0 ? FM_OK : take_strides(view, memory);
}

/* Unless each stride clears all the smaller ones, as in any slice of a dense array. A stride of 0
 * is a broadcast, which each view knows for itself. */
static bool may_overlap_itself(const fm_view *view)
{
    const int64_t *dims = view->shape.dims;
    for (int i = 0; i < view->shape.ndim; i++) {
        if (dims[i] <= 1 || view->strides[i] == 0)
            continue;
        int64_t reach = 0;
        for (int j = 0; j < view->shape.ndim; j++) {
            if (j != i && llabs(view->strides[j]) <= llabs(view->strides[i]))
                reach += (dims[j] - 1) * llabs(view->strides[j]);
        }
        if (reach >= llabs(view->strides[i]))
            return true;
    }
    return false;
}

static void lend(const fm_array *x, const fm_memory *memory, fm_loan *loan)
{
    const fm_view *view = &x->view;
    fm_buffer *buffer = x->buffer;
    if (view->size > 0) {
        buffer->data = (char *)memory->data - view->offset * fm_item_size(view->dtype);
        buffer->bytes = (view->highest + 1) * fm_item_size(view->dtype);
    }
    loan->bytes = buffer->bytes;
    buffer->loan = loan;
    buffer->dispose = fm_end_loan;
    buffer->sharers = 1;
    buffer->is_read_only = memory->is_read_only || (view->size > 0 && may_overlap_itself(view));
}

static fm_status make_borrower(fm_call *call, const fm_memory *memory, fm_stream producer)
{
    fm_view view;
    FM_TRY(find_view(&view, memory));
    call->device = memory->device;
    FM_TRY(fm_call_new(call, &call->result, &view));
    FM_TRY(fm_check_stream(call->device, producer, call->name));
    fm_limit_ended_loans(call->device);
    FM_TRY(fm_follow_stream(call->device, producer));
    fm_loan *loan = calloc(1, sizeof *loan);
    if (!loan)
        return fm_fail_host_memory();
    lend(call->result, memory, loan);
    return FM_OK;
}

/* The memory is aligned. The loan has no deleter yet. */
static fm_status borrow(fm_array **made, const fm_memory *memory, fm_stream producer)
{
    fm_call call;
    FM_TRY(fm_call_begin_new(&call, "import", made));
    return fm_call_finish(&call, make_borrower(&call, memory, producer));
}

static fm_status borrow_bytes(fm_array **made, fm_memory memory, fm_stream producer)
{
    if (memory.shape.ndim == FM_MAX_DIMS)
        return fm_fail(FM_ERROR_EXCHANGE,
                       "import: memory that is not aligned can have at most %d dimensions",
                       FM_MAX_DIMS - 1);
    memory.byte_strides[memory.shape.ndim] = 1;
    memory.shape.dims[memory.shape.ndim++] = fm_item_size(memory.dtype);
    memory.dtype = FM_UINT8;
    FM_TRY(fm_check_shape(&memory.shape, "import"));
    return borrow(made, &memory, producer);
}

/* The views of a buffer have one element size, so its bytes are reached by an import. */
static fm_status assign_bytes(const fm_array *target, const fm_array *bytes)
{
    fm_export *exported;
    fm_memory memory;
    FM_TRY(fm_export_begin(&exported, &memory, target, FM_STREAM_UNORDERED));
    fm_array *target_bytes = NULL;
    fm_status status = borrow_bytes(&target_bytes, memory, FM_STREAM_UNORDERED);
    if (status == FM_OK)
        status = fm_assign(target_bytes, fm_array_operand(bytes));
    fm_release(target_bytes);
    fm_export_end(exported);
    return status;
}

static fm_status copy_bytes(fm_array **made, const fm_memory *memory, const fm_array *bytes)
{
    fm_array *target;
    FM_TRY(fm_empty(&target, &memory->shape, memory->dtype, FM_ROW_MAJOR, bytes->buffer->device));
    const fm_status status = assign_bytes(target, bytes);
    if (status == FM_OK)
        *made = target;
    else
        fm_release(target);
    return status;
}

static bool is_aligned(const fm_memory *memory)
{
    uintptr_t bits = (uintptr_t)memory->data;
    for (int i = 0; i < memory->shape.ndim; i++)
        bits |= memory->shape.dims[i] > 1 ? (uintptr_t)memory->byte_strides[i] : 0;
    return fm_shape_size(&memory->shape) == 0 || bits % fm_dtype_size(memory->dtype) == 0;
}

static fm_status check_import(fm_array *const *made, const fm_memory *memory, fm_copy_rule copy)
{
    if (!made || !memory)
        return fm_fail(FM_ERROR_ARGUMENT, "import: an argument is NULL");
    if ((unsigned)copy > FM_COPY_ALWAYS)
        return fm_fail(FM_ERROR_ARGUMENT, "import: %d is not a copy rule", copy);
    FM_TRY(fm_check_dtype(memory->dtype, "import"));
    FM_TRY(fm_check_shape(&memory->shape, "import"));
    if (!memory->data && fm_shape_size(&memory->shape) > 0)
        return fm_fail(FM_ERROR_ARGUMENT, "import: the data is NULL");
    if (copy == FM_COPY_NEVER && !is_aligned(memory))
        return fm_fail(FM_ERROR_EXCHANGE,
                       "import: the elements of a %s array of shape %s at address %p are not "
                       "aligned to their size, so they need a copy",
                       fm_dtype_name(memory->dtype), fm_shape_text(&memory->shape).text,
                       memory->data);
    return FM_OK;
}

fm_status fm_import(fm_array **made, const fm_memory *memory, fm_copy_rule copy, fm_stream producer,
                    void (*deleter)(void *context), void *context)
{
    FM_TRY(check_import(made, memory, copy));
    const bool aligned = is_aligned(memory);
    fm_array *borrowed;
    FM_TRY(aligned ? borrow(&borrowed, memory, producer)
                   : borrow_bytes(&borrowed, *memory, producer));
    fm_status status;
    if (!aligned)
        status = copy_bytes(made, memory, borrowed);
    else if (copy == FM_COPY_ALWAYS)
        status = fm_copy(made, borrowed, FM_DTYPE_AUTO, FM_KEEP_ORDER);
    else
        status = fm_slice(made, borrowed, NULL, 0);
    if (status == FM_OK) {
        borrowed->buffer->loan->deleter = deleter;
        borrowed->buffer->loan->context = context;
    }
    fm_release(borrowed);
    return status;
}
