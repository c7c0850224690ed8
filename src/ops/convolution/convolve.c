/* fm_convolve and fm_correlate: check the arguments, state the work as a correlation of the larger
 * array with the smaller, and have the chosen method do it. */
#include "ops/convolution/methods.h"

typedef struct {
    const fm_array *a, *b;
    fm_convolution options;
    fm_dtype compute;
    bool correlates;
} request;

static fm_status take_dtype(const fm_call *call, fm_correlation *c, const request *r)
{
    const fm_dtype a = r->a->view.dtype;
    const fm_dtype b = r->b->view.dtype;
    c->dtype = r->compute == FM_DTYPE_AUTO ? fm_promote(a, b) : r->compute;
    FM_TRY(fm_check_dtype(c->dtype, call->name));
    if (fm_kind_of(c->dtype) < fm_kind_of(a) || fm_kind_of(c->dtype) < fm_kind_of(b))
        return fm_fail(FM_ERROR_DTYPE, "cannot compute in %s from %s and %s",
                       fm_dtype_name(c->dtype), fm_dtype_name(a), fm_dtype_name(b));
    return FM_OK;
}

static fm_status take_boundary(const fm_call *call, fm_correlation *c,
                               const fm_convolution *options)
{
    if ((unsigned)options->boundary > FM_PAD_WRAP)
        return fm_fail(FM_ERROR_ARGUMENT, "%d is not a boundary", options->boundary);
    fm_value unused;
    if (options->boundary == FM_PAD_CONSTANT && !fm_is_scalar(options->fill))
        return fm_fail(FM_ERROR_ARGUMENT, "%d is not a kind of scalar", options->fill.kind);
    if (options->boundary == FM_PAD_CONSTANT)
        FM_TRY(fm_scalar_value(&unused, options->fill, c->dtype, call->name));
    if (options->mode == FM_CONVOLVE_VALID)
        return FM_OK;
    c->boundary = (fm_boundary)options->boundary;
    if (options->boundary == FM_PAD_CONSTANT)
        c->fill = options->fill;
    return FM_OK;
}

static fm_status refuse_shapes(const request *r, const char *rule)
{
    return fm_fail(FM_ERROR_SHAPE, "shapes %s and %s %s", fm_shape_text(&r->a->view.shape).text,
                   fm_shape_text(&r->b->view.shape).text, rule);
}

/* Sets the result's shape, and where it starts in the full convolution. */
static fm_status take_shape(fm_correlation *c, int64_t *starts, const request *r)
{
    const fm_convolution_mode mode = r->options.mode;
    bool has_longer_a = false;
    bool has_longer_b = false;
    c->shape = r->a->view.shape;
    for (int i = 0; i < c->shape.ndim; i++) {
        const int64_t n = r->a->view.shape.dims[i];
        const int64_t k = r->b->view.shape.dims[i];
        if (!fm_is_filtered(c, i)) {
            if (n != k && n != 1 && k != 1)
                return refuse_shapes(r, "do not broadcast along the other axes");
            c->shape.dims[i] = n == 1 ? k : n;
            continue;
        }
        has_longer_a |= n > k;
        has_longer_b |= k > n;
        if (mode == FM_CONVOLVE_FULL) {
            c->shape.dims[i] = n + k > 0 ? n + k - 1 : 0;
        } else if (mode == FM_CONVOLVE_VALID) {
            starts[i] = (n < k ? n : k) - 1;
            c->shape.dims[i] = n + k - 1 - 2 * starts[i];
        } else {
            starts[i] = (k - (mode == FM_CONVOLVE_SAME)) / 2;
        }
    }
    if (mode == FM_CONVOLVE_VALID && has_longer_a && has_longer_b)
        return refuse_shapes(r, "have no valid part: each is the longer on some axis");
    return FM_OK;
}

/* Sets all but the arrays and the origins. */
static fm_status check(fm_correlation *c, int64_t *starts, const char *name, fm_array **out,
                       const request *r)
{
    fm_call call; /* for its checks alone */
    FM_TRY(fm_call_begin(&call, name, out));
    FM_TRY(fm_call_accept(&call, r->a));
    FM_TRY(fm_call_accept(&call, r->b));
    if ((unsigned)r->options.mode > FM_CONVOLVE_VALID)
        return fm_fail(FM_ERROR_ARGUMENT, "%d is not a mode", r->options.mode);
    if ((unsigned)r->options.method > FM_CONVOLVE_OVERLAP_SAVE)
        return fm_fail(FM_ERROR_ARGUMENT, "%d is not a method", r->options.method);
    if (r->a->view.shape.ndim != r->b->view.shape.ndim)
        return refuse_shapes(r, "differ in their number of dimensions");
    FM_TRY(fm_call_axes(&call, &c->axes, r->options.axes, &r->a->view.shape));
    FM_TRY(take_dtype(&call, c, r));
    FM_TRY(take_boundary(&call, c, &r->options));
    FM_TRY(take_shape(c, starts, r));
    FM_TRY(fm_check_shape(&c->shape, name));
    return *out ? fm_call_result(&call, out, &c->shape, c->dtype, NULL) : FM_OK;
}

static bool has_empty_array(const fm_correlation *c)
{
    return c->x->view.size == 0 || c->taps->view.size == 0;
}

/* Along an axis where one array has a single element, it only scales a part of the other. */
static fm_status drop_single_axes(fm_scope *scope, fm_correlation *c, const int64_t *starts)
{
    for (int i = 0; i < c->shape.ndim && !has_empty_array(c); i++) {
        const bool has_one_tap = fm_taps_along(c, i) == 1;
        const bool has_one_x = c->x->view.shape.dims[i] == 1 && fm_continues_with_zeros(c);
        if (!fm_is_filtered(c, i) || !(has_one_tap || has_one_x))
            continue;
        c->axes &= ~(1U << i);
        if (has_one_tap || fm_taps_along(c, i) == c->shape.dims[i])
            continue;
        fm_array **part = fm_scope_array(scope);
        FM_TRY(fm_part(part, c->taps, i, starts[i], c->shape.dims[i]));
        c->taps = *part;
    }
    return FM_OK;
}

static int64_t filtered_size(const fm_correlation *c, const fm_array *x)
{
    int64_t size = 1;
    for (int i = 0; i < c->shape.ndim; i++)
        size *= fm_is_filtered(c, i) ? x->view.shape.dims[i] : 1;
    return size;
}

static fm_status reverse_taps(fm_scope *scope, fm_correlation *c)
{
    fm_array **reversed = fm_scope_array(scope);
    FM_TRY(fm_reversed(reversed, c->taps, c->axes));
    c->taps = *reversed;
    return FM_OK;
}

static fm_status state(fm_scope *scope, fm_correlation *c, fm_array **out, const request *r)
{
    int64_t starts[FM_MAX_DIMS] = {0};
    *c = (fm_correlation){.x = r->a, .taps = r->b};
    FM_TRY(check(c, starts, scope->name, out, r));
    if (r->correlates && fm_kind_of(c->taps->view.dtype) == FM_KIND_COMPLEX) {
        fm_array **conjugate = fm_scope_array(scope);
        FM_TRY(fm_unary(conjugate, FM_OP_CONJ, c->taps));
        c->taps = *conjugate;
    }
    if (r->correlates)
        FM_TRY(reverse_taps(scope, c));

    /* It is now a convolution, whose arrays may change places. */
    FM_TRY(drop_single_axes(scope, c, starts));
    if (fm_continues_with_zeros(c) && filtered_size(c, c->taps) > filtered_size(c, c->x)) {
        const fm_array *larger = c->taps;
        c->taps = c->x;
        c->x = larger;
    }
    for (int i = 0; i < c->shape.ndim; i++)
        c->origins[i] = starts[i] - (fm_taps_along(c, i) - 1);
    return reverse_taps(scope, c);
}

/* For transforms, *padded is the correlation with zeros alone around x. */
static fm_status choose(fm_scope *scope, fm_correlation_choice *choice, fm_correlation *padded,
                        const fm_correlation *c, fm_convolution_method wanted)
{
    *choice = (fm_correlation_choice){.method = FM_CONVOLVE_DIRECT};
    if (has_empty_array(c))
        return FM_OK;
    *choice = fm_choose_correlation(c, c->axes ? wanted : FM_CONVOLVE_DIRECT);
    if (choice->method == FM_CONVOLVE_DIRECT)
        return FM_OK;
    *padded = *c;
    if (!fm_continues_with_zeros(c))
        FM_TRY(fm_pad_correlation(scope, padded, c->axes));
    if (wanted != FM_CONVOLVE_AUTO)
        return FM_OK;
    bool can_transform =
        choice->plan.by_lines || fm_device_require(fm_array_device(c->x), FM_NEEDS_FFT) == FM_OK;
    if (can_transform && fm_kind_of(c->dtype) < FM_KIND_REAL)
        FM_TRY(fm_spectra_are_exact(&can_transform, scope, padded));
    if (!can_transform)
        *choice = fm_choose_correlation(c, FM_CONVOLVE_DIRECT);
    return FM_OK;
}

static fm_status convolve(fm_scope *scope, fm_array **out, const request *r)
{
    fm_correlation c;
    fm_correlation padded;
    fm_correlation_choice choice;
    FM_TRY(state(scope, &c, out, r));
    FM_TRY(choose(scope, &choice, &padded, &c, r->options.method));
    if (choice.method == FM_CONVOLVE_DIRECT && !choice.sums_windows)
        return fm_correlate_directly(out, scope->name, &c);

    fm_array **result = fm_scope_array(scope);
    if (choice.method == FM_CONVOLVE_DIRECT) {
        FM_TRY(fm_correlate_windows(scope, result, &c));
    } else {
        FM_TRY(fm_new_correlation_result(result, &c));
        FM_TRY(fm_correlate_spectra(scope, *result, &padded, &choice.plan));
        if (r->options.confines_nonfinite && fm_kind_of(c.dtype) >= FM_KIND_REAL)
            FM_TRY(fm_repair_correlation(*result, scope->name, &c));
    }
    if (*out)
        return fm_assign(*out, fm_array_operand(*result));
    *out = *result;
    *result = NULL;
    return FM_OK;
}

static request request_of(const fm_array *a, const fm_array *b, const fm_convolution *options,
                          fm_dtype compute, bool correlates)
{
    return (request){a, b, options ? *options : (fm_convolution){0}, compute, correlates};
}

fm_status fm_convolve(fm_array **out, const fm_array *a, const fm_array *b,
                      const fm_convolution *options, fm_dtype compute)
{
    const request r = request_of(a, b, options, compute, false);
    fm_scope scope;
    fm_scope_begin(&scope, "convolve");
    return fm_scope_end(&scope, convolve(&scope, out, &r));
}

fm_status fm_correlate(fm_array **out, const fm_array *a, const fm_array *b,
                       const fm_convolution *options, fm_dtype compute)
{
    const request r = request_of(a, b, options, compute, true);
    fm_scope scope;
    fm_scope_begin(&scope, "correlate");
    return fm_scope_end(&scope, convolve(&scope, out, &r));
}

static fm_status find_method(fm_scope *scope, fm_convolution_method *method, const request *r)
{
    if (!method)
        return fm_fail(FM_ERROR_ARGUMENT, "the place for the result is NULL");
    fm_correlation c;
    fm_correlation padded;
    fm_correlation_choice choice;
    FM_TRY(state(scope, &c, fm_scope_array(scope), r));
    FM_TRY(choose(scope, &choice, &padded, &c, r->options.method));
    *method = choice.method;
    return FM_OK;
}

fm_status fm_choose_convolution_method(fm_convolution_method *method, const fm_array *a,
                                       const fm_array *b, const fm_convolution *options,
                                       fm_dtype compute)
{
    const request r = request_of(a, b, options, compute, false);
    fm_scope scope;
    fm_scope_begin(&scope, "choose_convolution_method");
    return fm_scope_end(&scope, find_method(&scope, method, &r));
}
