/* Correlations as products of spectra. Each temporary is released as soon as it has been used, so
 * that a device which can fuse the transforms stores none of them.
 *
 * The taps are reversed, which makes it a convolution: result i is then element
 * i + origin + taps - 1 of the full one. */
#include "fusemat/fft.h"
#include "ops/convolution/methods.h"

#include <float.h>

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

/* Some results, and the part of x that is under them. Blocks add axes in front of both. */
typedef struct {
    fm_view x, results;
    int64_t skips[FM_MAX_DIMS]; /* where the results start in the circular convolution */
} piece;

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* Passes on the status of a call that has made *next from *x, which *next then replaces. */
static fm_status replace(fm_array **x, fm_array **next, fm_status status)
{
    fm_release(*x);
    *x = *next;
    *next = NULL;
    return status;
}

/* Where the plan's axis i is in a view that may have blocks. */
static int axis_in(const fm_view *view, const spectral_job *job, int i)
{
    return job->plan->along[i].axis + view->shape.ndim - job->c->shape.ndim;
}

/* Replaces *x by its unscaled transform along the plan's axes from `first` to `end - 1`. */
static fm_status transform(fm_array **x, const spectral_job *job, int first, int end,
                           bool is_inverse)
{
    fm_axes axes = {0};
    int64_t lengths[FM_MAX_DIMS];
    for (int i = first; i < end; i++) {
        lengths[axes.count] = job->plan->along[i].length;
        axes.axis[axes.count++] = axis_in(&(*x)->view, job, i);
    }
    const bool is_real = fm_kind_of(job->dtype) == FM_KIND_REAL && end == job->plan->count;
    const fm_transform forward = is_real ? FM_RFFT : FM_FFT;
    const fm_transform inverse = is_real ? FM_IRFFT : FM_IFFT;
    fm_array *next = NULL;
    return replace(x, &next,
                   fm_fft(&next, is_inverse ? inverse : forward, *x, &axes, lengths,
                          is_inverse ? FM_FFT_FORWARD : FM_FFT_BACKWARD));
}

/* Lines are taken an axis at a time, so that none is transformed only to be cropped. */
static int axes_at_once(const spectral_job *job)
{
    return job->plan->by_lines ? 1 : job->plan->count;
}

static fm_status make_spectrum(fm_array **x, const spectral_job *job)
{
    fm_array *next = NULL;
    if ((*x)->view.dtype != job->dtype)
        FM_TRY(replace(x, &next, fm_copy(&next, *x, job->dtype, FM_KEEP_ORDER)));
    for (int end = job->plan->count; end > 0; end -= axes_at_once(job))
        FM_TRY(transform(x, job, end - axes_at_once(job), end, false));
    return FM_OK;
}

/* Replaces *x by the piece's results. Integers go by way of int64, to wrap as sums of them do. */
static fm_status make_results(fm_array **x, const spectral_job *job, const piece *p)
{
    fm_array *next = NULL;
    FM_TRY(make_spectrum(x, job));
    FM_TRY(replace(x, &next, fm_binary(&next, FM_OP_MULTIPLY, *x, job->response)));
    for (int i = 0; i < job->plan->count; i++) {
        const int axis = axis_in(&p->results, job, i);
        if (i % axes_at_once(job) == 0)
            FM_TRY(transform(x, job, i, i + axes_at_once(job), true));
        FM_TRY(
            replace(x, &next, fm_part(&next, *x, axis, p->skips[i], p->results.shape.dims[axis])));
    }
    if (fm_kind_of(job->c->dtype) >= FM_KIND_REAL)
        return FM_OK;
    FM_TRY(replace(x, &next, fm_unary(&next, FM_OP_ROUND, *x)));
    return replace(x, &next, fm_copy(&next, *x, FM_INT64, FM_KEEP_ORDER));
}

static fm_status filter_piece(const spectral_job *job, const piece *p)
{
    fm_array *x = NULL;
    fm_array *target = NULL;
    fm_status status = fm_alias(&x, job->c->x, &p->x);
    if (status == FM_OK)
        status = fm_alias(&target, job->result, &p->results);
    if (status == FM_OK)
        status = make_results(&x, job, p);
    if (status == FM_OK)
        status = fm_assign(target, fm_array_operand(x));
    fm_release(x);
    fm_release(target);
    return status;
}

/* Keeps `count` results along the plan's axis i, from `first` on. Where their windows pass an end
 * of x, the zeros with which the transform pads it stand in, at either end. */
static void narrow(piece *p, const spectral_job *job, int i, int64_t first, int64_t count)
{
    const int axis = axis_in(&p->x, job, i);
    const int64_t start = first + job->c->origins[job->plan->along[i].axis];
    const int64_t overlap = fm_taps_along(job->c, job->plan->along[i].axis) - 1;
    const int64_t inner_start = clamp(start, 0, p->x.shape.dims[axis]);
    p->x.offset += inner_start * p->x.strides[axis];
    p->x.shape.dims[axis] = clamp(start + count + overlap, 0, p->x.shape.dims[axis]) - inner_start;
    p->results.offset += first * p->results.strides[axis];
    p->results.shape.dims[axis] = count;
    p->skips[i] = start + overlap - inner_start;
}

static void repeat_view(fm_view *view, int axis, int64_t hop, int64_t blocks)
{
    const fm_view one = *view;
    view->shape.ndim = 0;
    fm_view_append(view, blocks, hop * one.strides[axis]);
    for (int i = 0; i < one.shape.ndim; i++)
        fm_view_append(view, one.shape.dims[i], one.strides[i]);
}

/* Keeps so many whole blocks along the plan's axis i, all of which lie within x. */
static void cut(piece *p, const spectral_job *job, int i, int64_t first, int64_t blocks)
{
    const int64_t hop = job->plan->along[i].hop;
    const int axis = axis_in(&p->x, job, i);
    narrow(p, job, i, first, hop);
    repeat_view(&p->x, axis, hop, blocks);
    repeat_view(&p->results, axis, hop, blocks);
}

/* Blocks within x are taken together, and those at its ends alone, so nothing is copied. */
static fm_status walk_blocks(const spectral_job *job, const piece *whole, int i)
{
    const fm_correlation *c = job->c;
    const int axis = job->plan->along[i].axis;
    const int64_t hop = job->plan->along[i].hop;
    const int64_t extent = c->shape.dims[axis];
    const int64_t inner_end = clamp(
        c->x->view.shape.dims[axis] - c->origins[axis] - fm_taps_along(c, axis) + 1, 0, extent);
    for (int64_t first = 0; first < extent;) {
        const bool starts_inside = first + c->origins[axis] >= 0;
        const int64_t blocks =
            starts_inside ? clamp((inner_end - first) / hop, 0, job->plan->most_blocks) : 0;
        const int64_t count = blocks > 0 ? blocks * hop : clamp(extent - first, 0, hop);
        piece p = *whole;
        if (blocks > 0)
            cut(&p, job, i, first, blocks);
        else
            narrow(&p, job, i, first, count);
        FM_TRY(filter_piece(job, &p));
        first += count;
    }
    return FM_OK;
}

/* Only the slowest axis that is cut may have blocks that pass the ends. */
static fm_status filter(const spectral_job *job)
{
    piece p = {.x = job->c->x->view, .results = job->result->view};
    bool has_walk = false;
    int walked = 0;
    for (int i = 0; i < job->plan->count; i++) {
        const fm_spectral_axis *along = &job->plan->along[i];
        const int64_t extent = job->c->shape.dims[along->axis];
        if (along->hop == 0) {
            narrow(&p, job, i, 0, extent);
        } else if (has_walk) {
            cut(&p, job, i, 0, extent / along->hop);
        } else {
            has_walk = true;
            walked = i;
        }
    }
    return has_walk ? walk_blocks(job, &p, walked) : filter_piece(job, &p);
}

/* Blocks along several axes would have too many ends, so x and the result grow to whole blocks. */
static fm_status filter_padded(fm_scope *scope, const spectral_job *job)
{
    fm_correlation larger = *job->c;
    for (int i = 0; i < job->plan->count; i++) {
        const fm_spectral_axis *along = &job->plan->along[i];
        int64_t *extent = &larger.shape.dims[along->axis];
        *extent = along->hop ? fm_block_count(job->c, along) * along->hop : *extent;
    }
    fm_array **spare = fm_scope_array(scope);
    FM_TRY(fm_new_correlation_result(spare, &larger));
    FM_TRY(fm_pad_correlation(scope, &larger, fm_cut_axes(job->plan)));
    FM_TRY(filter(&(spectral_job){&larger, job->plan, job->dtype, job->response, *spare}));
    fm_view wanted = (*spare)->view;
    wanted.shape = job->c->shape;
    fm_array **corner = fm_scope_array(scope);
    FM_TRY(fm_alias(corner, *spare, &wanted));
    return fm_assign(job->result, fm_array_operand(*corner));
}

/* It has the scale of both transforms. */
static fm_status make_response(fm_array **response, const spectral_job *job)
{
    double points = 1;
    for (int i = 0; i < job->plan->count; i++)
        points *= (double)job->plan->along[i].length;
    FM_TRY(fm_reversed(response, job->c->taps, job->c->axes));
    const fm_operand factors[] = {fm_array_operand(*response),
                                  fm_scalar_operand(fm_real(1 / points))};
    fm_array *next = NULL;
    FM_TRY(replace(response, &next, fm_map(&next, FM_OP_MULTIPLY, factors, job->dtype)));
    return make_spectrum(response, job);
}

fm_status fm_correlate_spectra(fm_scope *scope, fm_array *target, const fm_correlation *c,
                               const fm_spectral_plan *plan)
{
    spectral_job job = {c, plan, fm_spectral_dtype(c), .result = target};
    fm_array **response = fm_scope_array(scope);
    FM_TRY(make_response(response, &job));
    job.response = *response;
    return __builtin_popcount(fm_cut_axes(plan)) > 1 ? filter_padded(scope, &job) : filter(&job);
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
