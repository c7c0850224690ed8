/* A transform by the device's FFT library: a pass for each three axes, and copies where the library
 * needs them. */
#include "ops/fft/request.h"

#include "ops/map.h"

enum { MAX_PASSES = (FM_MAX_DIMS + FM_MAX_FFT_RANK - 1) / FM_MAX_FFT_RANK };

/* Signals between two batches cost a launch for each place in the outer one. With fewer elements
 * in a launch, it would take longer than copying them. */
enum { LEAST_ELEMENTS_PER_LAUNCH = 1 << 19 };

typedef struct {
    fm_fft_kind kind;
    unsigned axes;
    int halved; /* the axis, or -1 */
    bool turns; /* its one axis becomes the fastest */
} pass;

/* Moves the fastest axes of `dense` from *left to a new set, until that is full. */
static unsigned take_axes(unsigned *left, const fm_view *dense, int room)
{
    unsigned taken = 0;
    for (; room > 0 && *left; room--) {
        int fastest = __builtin_ctz(*left);
        for (int i = fastest; i < dense->shape.ndim; i++) {
            if (*left >> i & 1 && dense->strides[i] < dense->strides[fastest])
                fastest = i;
        }
        *left &= ~(1U << fastest);
        taken |= 1U << fastest;
    }
    return taken;
}

/* An axis of one point needs no transform, and if it is the halved one the rest are complex. */
static int choose_passes(pass *passes, const fm_fft_request *request, const fm_view *dense)
{
    unsigned left = 0;
    int halved = 0;
    for (int i = 0; i < request->axes.count; i++) {
        halved = request->axes.axis[i];
        left |= (unsigned)(dense->shape.dims[halved] > 1) << halved;
    }
    int count = 0;
    if (request->kind >= FM_REAL_FORWARD && left >> halved & 1) {
        left &= ~(1U << halved);
        passes[count++] =
            (pass){request->kind, 1U << halved | take_axes(&left, dense, FM_MAX_FFT_RANK - 1),
                   halved, false};
    }
    const fm_fft_kind kind = fm_is_inverse(request->kind) ? FM_COMPLEX_INVERSE : FM_COMPLEX_FORWARD;
    while (left)
        passes[count++] = (pass){kind, take_axes(&left, dense, FM_MAX_FFT_RANK), -1, false};
    if (request->kind == FM_REAL_INVERSE && count > 1) {
        const pass real = passes[0];
        passes[0] = passes[count - 1];
        passes[count - 1] = real;
    }
    return count;
}

/* Splits the one pass over a real matrix in two, if the device is faster so. Returns the count. */
static int turn_matrix(pass *passes, int count, const fm_device *device, const fm_view *dense)
{
    if (count != 1 || passes[0].kind != FM_REAL_FORWARD || __builtin_popcount(passes[0].axes) != 2)
        return count;
    const unsigned across = passes[0].axes & ~(1U << passes[0].halved);
    const int64_t rows = dense->shape.dims[__builtin_ctz(across)];
    const int64_t columns = dense->shape.dims[passes[0].halved];
    if (rows * columns != dense->size || !device->backend->turns_fft ||
        !device->backend->turns_fft(rows, columns))
        return count;
    passes[0].axes &= ~across;
    passes[1] = (pass){FM_COMPLEX_FORWARD, across, -1, true};
    return 2;
}

static bool suits(const fm_view *view, const pass *p)
{
    fm_fft_layout layout;
    if (!fm_find_fft_layout(&layout, &view->shape, view->strides, p->axes))
        return false;
    if (p->halved < 0)
        return layout.outer.extent == 1 || layout.inner.extent == 1 ||
               view->size / layout.outer.extent >= LEAST_ELEMENTS_PER_LAUNCH;
    int64_t other_strides = layout.outer.stride;
    for (int i = 0; i < layout.rank - 1; i++)
        other_strides |= layout.signal[i].stride;
    return view->strides[p->halved] == 1 && (layout.is_dense || other_strides % 2 == 0);
}

/* Keeps the order of a dense view if that suits the pass, and else moves the pass's axes last. */
static void lay_out_for(fm_view *dense, const pass *p)
{
    if (suits(dense, p))
        return;
    const fm_shape shape = dense->shape;
    int64_t guide[FM_MAX_DIMS];
    for (int i = 0; i < shape.ndim; i++) {
        guide[i] = p->axes >> i & 1 ? 2 : 2 + FM_MAX_DIMS;
        for (int j = 0; j < shape.ndim; j++)
            guide[i] += dense->strides[j] < dense->strides[i];
    }
    if (p->halved >= 0)
        guide[p->halved] = 1;
    fm_view_dense_like(dense, &shape, dense->dtype, guide);
}

/* Writes zeros to all of the target but a corner of this shape. */
static fm_status pad(fm_call *call, fm_array *target, const fm_shape *corner)
{
    fm_view rest = target->view;
    for (int i = 0; i < corner->ndim; i++) {
        fm_view margin = rest;
        margin.shape.dims[i] -= corner->dims[i];
        margin.offset += corner->dims[i] * margin.strides[i];
        rest.shape.dims[i] = corner->dims[i];
        if (margin.shape.dims[i] == 0)
            continue;
        fm_array *zeros;
        FM_TRY(fm_call_alias(call, &zeros, target, &margin));
        FM_TRY(fm_call_fill(call, zeros, fm_int(0)));
    }
    return FM_OK;
}

/* Memory of our own is aligned, wherever it comes to be. Imported memory stays where it is. */
static bool starts_as_complex(const fm_array *x)
{
    const int64_t start = (x->buffer->loan ? (intptr_t)x->buffer->data : 0) +
                          x->view.offset * fm_item_size(x->view.dtype);
    return start % (2 * fm_item_size(fm_part_dtype(x->view.dtype))) == 0;
}

/* What the first pass reads: x itself if it can be, and else a new array laid out as `dense`. */
static fm_status prepare_input(fm_call *call, fm_array **ready, const fm_fft_request *request,
                               const fm_array *x, fm_view *dense, const pass *first)
{
    fm_array *source;
    FM_TRY(fm_call_crop(call, &source, x, &dense->shape));
    const bool adjusts = fm_is_inverse(request->kind) && fm_adjusts_spectrum(request);
    *ready = source;
    if (first && first->kind != FM_REAL_INVERSE && !adjusts && source->view.dtype == dense->dtype &&
        source->view.size == dense->size && starts_as_complex(source) &&
        suits(&source->view, first))
        return FM_OK;
    if (first)
        lay_out_for(dense, first);
    fm_array *corner;
    FM_TRY(fm_call_new(call, ready, dense));
    FM_TRY(fm_call_crop(call, &corner, *ready, &source->view.shape));
    FM_TRY(adjusts ? fm_adjust_spectrum(call, &corner, request, source)
                   : fm_call_copy(call, corner, source));
    return pad(call, *ready, &source->view.shape);
}

/* Replaces *x by its transform. */
static fm_status add_pass(fm_call *call, fm_array **x, const fm_fft_request *request, const pass *p)
{
    fm_instruction fft = {
        .form = {FM_DO_FFT, (uint8_t)p->kind, .axes = (uint8_t)p->axes, .input_count = 1},
        .name = call->name,
        .inputs = {*x},
    };
    if (!suits(&(*x)->view, p)) { /* then it is an earlier pass's result, and so dense */
        fm_view moved = (*x)->view;
        lay_out_for(&moved, p);
        FM_TRY(fm_call_new(call, &fft.inputs[0], &moved));
        FM_TRY(fm_call_copy(call, fft.inputs[0], *x));
    }
    const fm_view *in = &fft.inputs[0]->view;
    const bool is_real = p->halved >= 0;
    fft.form.dtype = (uint8_t)(is_real ? request->out_dtype : in->dtype);
    int64_t guide[FM_MAX_DIMS];
    for (int i = 0; i < in->shape.ndim; i++)
        guide[i] = !p->turns ? in->strides[i] : p->axes >> i & 1 ? 1 : 2;
    FM_TRY(fm_call_result(call, &fft.output, is_real ? &request->out_shape : &in->shape,
                          fft.form.dtype, guide));
    FM_TRY(fm_device_admit_fft(call->device, &fft));
    *x = fft.output;
    return fm_call_emit(call, &fft);
}

fm_status fm_call_fft_passes(fm_call *call, fm_array **result, const fm_fft_request *request,
                             const fm_array *x)
{
    fm_view dense;
    fm_view_dense_like(&dense, &request->in_shape, request->in_dtype, x->view.strides);
    pass passes[MAX_PASSES];
    const int count =
        turn_matrix(passes, choose_passes(passes, request, &dense), call->device, &dense);
    if (request->kind == FM_REAL_FORWARD && (count == 0 || passes[0].halved < 0))
        dense.dtype = request->out_dtype;
    FM_TRY(prepare_input(call, result, request, x, &dense, count > 0 ? passes : NULL));
    for (int i = 0; i < count; i++)
        FM_TRY(add_pass(call, result, request, &passes[i]));
    const fm_array *raw = *result;
    if (raw->view.dtype == request->out_dtype)
        return FM_OK;
    *result = NULL;
    return fm_call_unary(call, result, FM_OP_REAL, raw, FM_DTYPE_AUTO);
}
