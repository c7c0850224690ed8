/* Correlations as products of spectra. Each temporary is released as soon as it has been used, so
 * that a device which can fuse the transforms stores none of them.
 *
 * The taps are reversed, which makes it a convolution: result i is then element
 * i + origin + taps - 1 of the full one. */
#include "fusemat/fft.h"
#include "ops/convolution/methods.h"

#include <float.h>

/* From this many elements on, padding all of x costs more than taking its ends apart. */
enum { LEAST_SIZE_TO_TAKE_ENDS_APART = 1 << 22 };
/* The error of a product of spectra is at most so many roundings of the product of the norms. It
 * covers the worst case of transforms of 2^40 points. */
enum { MOST_ROUNDINGS = 256 };

typedef struct {
    const fm_correlation *c;
    const fm_spectral_plan *plan;
    fm_dtype dtype; /* in which it is transformed */
    const fm_array *response;
    fm_array *result;
} spectral_job;

static bool is_complex(const spectral_job *job)
{
    return fm_kind_of(job->dtype) == FM_KIND_COMPLEX;
}

/* Passes on the status of a call that has made *next from *x, which *next then replaces. */
static fm_status replace(fm_array **x, fm_array **next, fm_status status)
{
    fm_release(*x);
    *x = *next;
    *next = NULL;
    return status;
}

/* Replaces *x by its spectrum. */
static fm_status transform(fm_array **x, const spectral_job *job, fm_fft_norm norm)
{
    fm_array *next = NULL;
    if ((*x)->view.dtype != job->dtype)
        FM_TRY(replace(x, &next, fm_copy(&next, *x, job->dtype, FM_KEEP_ORDER)));
    return replace(x, &next,
                   fm_fft(&next, is_complex(job) ? FM_FFT : FM_RFFT, *x, &job->plan->axes,
                          job->plan->lengths, norm));
}

/* Replaces *x by its circular convolution with the taps, whose response has the scale. */
static fm_status convolve_circularly(fm_array **x, const spectral_job *job)
{
    fm_array *next = NULL;
    FM_TRY(transform(x, job, FM_FFT_BACKWARD));
    FM_TRY(replace(x, &next, fm_binary(&next, FM_OP_MULTIPLY, *x, job->response)));
    return replace(x, &next,
                   fm_fft(&next, is_complex(job) ? FM_IFFT : FM_IRFFT, *x, &job->plan->axes,
                          job->plan->lengths, FM_FFT_FORWARD));
}

/* Replaces the circular convolution by the results in it: on the cut axis, those of each block. */
static fm_status crop(fm_array **x, const spectral_job *job)
{
    const fm_correlation *c = job->c;
    fm_view view = (*x)->view;
    const int first_axis = view.shape.ndim - c->shape.ndim;
    for (int i = 0; i < c->shape.ndim; i++) {
        if (!fm_is_filtered(c, i))
            continue;
        const bool is_cut = i == job->plan->cut_axis;
        const int64_t skipped = is_cut ? job->plan->block_length - job->plan->hop
                                       : c->origins[i] + fm_taps_along(c, i) - 1;
        view.shape.dims[first_axis + i] = is_cut ? job->plan->hop : c->shape.dims[i];
        view.offset += skipped * view.strides[first_axis + i];
    }
    fm_array *next = NULL;
    return replace(x, &next, fm_alias(&next, *x, &view));
}

/* target = *x's results. Integers go by way of int64, to wrap as they do when summed. */
static fm_status filter_into(fm_array *target, fm_array **x, const spectral_job *job)
{
    FM_TRY(convolve_circularly(x, job));
    FM_TRY(crop(x, job));
    if (fm_kind_of(job->c->dtype) < FM_KIND_REAL) {
        fm_array *next = NULL;
        FM_TRY(replace(x, &next, fm_unary(&next, FM_OP_ROUND, *x)));
        FM_TRY(replace(x, &next, fm_copy(&next, *x, FM_INT64, FM_KEEP_ORDER)));
    }
    return fm_assign(target, fm_array_operand(*x));
}

/* `count` pieces of x along the axis, `hop` apart, which a new first axis numbers. */
static fm_status pieces_of(fm_array **made, const fm_array *x, int axis, int64_t first,
                           int64_t length, int64_t hop, int64_t count)
{
    const fm_view *whole = &x->view;
    fm_view view = {.dtype = whole->dtype, .offset = whole->offset + first * whole->strides[axis]};
    fm_view_append(&view, count, hop * whole->strides[axis]);
    for (int i = 0; i < whole->shape.ndim; i++)
        fm_view_append(&view, i == axis ? length : whole->shape.dims[i], whole->strides[i]);
    return fm_alias(made, x, &view);
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* Places `first` to `end - 1` of x along the axis: a view, or if some are outside it a copy. */
static fm_status stretch_of(fm_array **made, const fm_array *x, int axis, int64_t first,
                            int64_t end)
{
    const int64_t inner_first = clamp(0, first, end);
    const int64_t inner_end = clamp(x->view.shape.dims[axis], inner_first, end);
    FM_TRY(fm_part(made, x, axis, inner_first, inner_end - inner_first));
    if (inner_first == first && inner_end == end)
        return FM_OK;
    fm_padding paddings[FM_MAX_DIMS] = {0};
    paddings[axis].widths[0] = inner_first - first;
    paddings[axis].widths[1] = end - inner_end;
    fm_array *next = NULL;
    return replace(made, &next, fm_pad(&next, *made, paddings, FM_PAD_CONSTANT));
}

/* The place in x at which block 0 starts. */
static int64_t first_place(const spectral_job *job)
{
    const int axis = job->plan->cut_axis;
    return job->c->origins[axis] + fm_taps_along(job->c, axis) - 1 + job->plan->hop -
           job->plan->block_length;
}

enum { BLOCKS, TARGET, SPARE, PART, HANDLES };

static fm_status filter_blocks_with(fm_array **held, const spectral_job *job, int64_t first,
                                    int64_t count)
{
    const int axis = job->plan->cut_axis;
    const int64_t hop = job->plan->hop;
    const int64_t length = job->plan->block_length;
    const int64_t start = first_place(job) + first * hop;
    fm_array *next = NULL;
    FM_TRY(stretch_of(&held[BLOCKS], job->c->x, axis, start, start + (count - 1) * hop + length));
    FM_TRY(
        replace(&held[BLOCKS], &next, pieces_of(&next, held[BLOCKS], axis, 0, length, hop, count)));

    const int64_t wanted = job->c->shape.dims[axis] - first * hop;
    if (wanted >= count * hop) {
        FM_TRY(pieces_of(&held[TARGET], job->result, axis, first * hop, hop, hop, count));
        return filter_into(held[TARGET], &held[BLOCKS], job);
    }
    fm_correlation longer = *job->c; /* the last block has results to spare */
    longer.shape.dims[axis] = count * hop;
    FM_TRY(fm_new_correlation_result(&held[SPARE], &longer));
    FM_TRY(pieces_of(&held[TARGET], held[SPARE], axis, 0, hop, hop, count));
    FM_TRY(filter_into(held[TARGET], &held[BLOCKS], job));
    FM_TRY(replace(&held[BLOCKS], &next, fm_part(&next, held[SPARE], axis, 0, wanted)));
    FM_TRY(fm_part(&held[PART], job->result, axis, first * hop, wanted));
    return fm_assign(held[PART], fm_array_operand(held[BLOCKS]));
}

static fm_status filter_blocks(const spectral_job *job, int64_t first, int64_t end)
{
    fm_status status = FM_OK;
    for (; first < end && status == FM_OK; first += job->plan->most_blocks) {
        fm_array *held[HANDLES] = {0};
        status =
            filter_blocks_with(held, job, first, clamp(end - first, 0, job->plan->most_blocks));
        for (int i = 0; i < HANDLES; i++)
            fm_release(held[i]);
    }
    return status;
}

/* The blocks that lie within x, and all of whose results are wanted, need no copy. */
static fm_status overlap_and_save(const spectral_job *job)
{
    const int axis = job->plan->cut_axis;
    const int64_t hop = job->plan->hop;
    const int64_t extent = job->c->shape.dims[axis];
    const int64_t count = (extent + hop - 1) / hop;
    if (job->c->x->view.size < LEAST_SIZE_TO_TAKE_ENDS_APART)
        return filter_blocks(job, 0, count);
    const int64_t start = first_place(job);
    const int64_t room = job->c->x->view.shape.dims[axis] - start - job->plan->block_length;
    const int64_t inner_first = clamp((hop - 1 - start) / hop, 0, count);
    const int64_t inner_end = clamp(clamp((room + hop) / hop, 0, extent / hop), inner_first, count);
    FM_TRY(filter_blocks(job, 0, inner_first));
    FM_TRY(filter_blocks(job, inner_first, inner_end));
    return filter_blocks(job, inner_end, count);
}

fm_status fm_correlate_spectra(fm_scope *scope, fm_array *target, const fm_correlation *c,
                               const fm_spectral_plan *plan)
{
    spectral_job job = {c, plan, fm_kind_of(c->dtype) < FM_KIND_REAL ? FM_FLOAT64 : c->dtype,
                        .result = target};
    fm_array **response = fm_scope_array(scope);
    FM_TRY(fm_reversed(response, c->taps, c->axes));
    FM_TRY(transform(response, &job, FM_FFT_FORWARD));
    job.response = *response;
    if (plan->cut_axis >= 0)
        return overlap_and_save(&job);
    fm_array **whole = fm_scope_array(scope);
    FM_TRY(fm_alias(whole, c->x, &c->x->view));
    return filter_into(target, whole, &job);
}

fm_status fm_spectra_are_exact(bool *are_exact, fm_scope *scope, const fm_correlation *c)
{
    fm_array **norms[] = {fm_scope_array(scope), fm_scope_array(scope), fm_scope_array(scope)};
    FM_TRY(fm_reduce(norms[0], FM_REDUCE_NORM2, c->x, NULL, false, FM_FLOAT64));
    FM_TRY(fm_reduce(norms[1], FM_REDUCE_NORM2, c->taps, NULL, false, FM_FLOAT64));
    FM_TRY(fm_binary(norms[2], FM_OP_MULTIPLY, *norms[0], *norms[1]));
    double product;
    FM_TRY(fm_read(&product, *norms[2], FM_ROW_MAJOR));
    *are_exact = product * MOST_ROUNDINGS * DBL_EPSILON < 0.5;
    return FM_OK;
}
