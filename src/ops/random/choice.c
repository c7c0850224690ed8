/* Samples and permutations, composed of draws, sorts and searches. */
#include "fusemat/random.h"
#include "fusemat/sorting.h"
#include "ops/random/draw.h"
#include "ops/scope.h"
#include "ops/views.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* Of 2 * count + SPARE_DRAWS draws from a population SPARSE_FACTOR times as large, fewer than
 * `count` are distinct with a chance below 2^-128. */
enum { SPARE_DRAWS = 64, SPARSE_FACTOR = 4 };

typedef struct {
    fm_random_stream *stream;
    int64_t population, count;
    const fm_array *chances;
    bool replace;
    fm_device *device;
    fm_random_stream own; /* the places in the stream that the sample has taken */
    fm_scope scope;
} sampler;

static fm_status new_vector(const sampler *s, fm_array **made, int64_t length, fm_dtype dtype)
{
    return fm_empty_deferred(made, &(fm_shape){1, {length}}, dtype, FM_ROW_MAJOR, s->device);
}

static fm_status draw_up_to(sampler *s, fm_array **made, int64_t length, fm_dtype dtype,
                            uint64_t most)
{
    FM_TRY(new_vector(s, made, length, dtype));
    return fm_draw_integers(*made, &s->own, fm_scalar_operand(fm_int(0)),
                            fm_scalar_operand((fm_scalar){FM_SCALAR_UINT, {.natural = most}}),
                            true);
}

/* The places of the `count` least keys. A copy lets the rest of their order be freed. */
static fm_status find_least(sampler *s, fm_array **made, const fm_array *keys)
{
    if (keys->view.size == s->count)
        return fm_argsort(made, keys, 0, false);
    fm_array **order = fm_scope_array(&s->scope);
    fm_array **first = fm_scope_array(&s->scope);
    FM_TRY(fm_argsort(order, keys, 0, false));
    FM_TRY(fm_stretch(first, *order, 0, 0, s->count));
    return fm_copy(made, *first, FM_INT64, FM_ROW_MAJOR);
}

static fm_status permute(sampler *s, fm_array **made)
{
    fm_array **keys = fm_scope_array(&s->scope);
    FM_TRY(draw_up_to(s, keys, s->population, FM_UINT64, UINT64_MAX));
    return find_least(s, made, *keys);
}

/* Draws with replacement and skips the repeats, so the cost does not depend on the population. */
static fm_status skip_repeats(sampler *s, fm_array **made, int64_t draws)
{
    fm_scope *scope = &s->scope;
    fm_array **values = fm_scope_array(scope), **turns = fm_scope_array(scope);
    fm_array **sorted = fm_scope_array(scope), **earlier = fm_scope_array(scope);
    fm_array **later = fm_scope_array(scope), **repeats = fm_scope_array(scope);
    fm_array **later_turns = fm_scope_array(scope), **places = fm_scope_array(scope);
    FM_TRY(draw_up_to(s, values, draws, FM_INT64, (uint64_t)s->population - 1));
    FM_TRY(fm_argsort(turns, *values, 0, false));
    FM_TRY(fm_take(sorted, *values, *turns, 0, FM_BOUNDS_SKIP));
    FM_TRY(fm_stretch(earlier, *sorted, 0, 0, draws - 1));
    FM_TRY(fm_stretch(later, *sorted, 0, 1, draws));
    FM_TRY(fm_binary(repeats, FM_OP_EQUAL, *earlier, *later));
    FM_TRY(fm_stretch(later_turns, *turns, 0, 1, draws));
    const fm_operand to_the_back[] = {fm_array_operand(*repeats), fm_scalar_operand(fm_int(draws)),
                                      fm_array_operand(*later_turns)};
    FM_TRY(fm_map(later_turns, FM_OP_WHERE, to_the_back, FM_INT64));
    FM_TRY(find_least(s, places, *turns));
    return fm_take(made, *sorted, *places, 0, FM_BOUNDS_SKIP);
}

/* The running totals are integers, and so exact: they never fall, an element of chance 0 is never
 * chosen, and all devices agree. */
static fm_status search_totals(sampler *s, fm_array **made)
{
    fm_scope *scope = &s->scope;
    fm_array **scaled = fm_scope_array(scope), **totals = fm_scope_array(scope);
    fm_array **last = fm_scope_array(scope), **draws = fm_scope_array(scope);
    const fm_operand in_fixed_point[] = {fm_array_operand(s->chances),
                                         fm_scalar_operand(fm_real(0x1p63))};
    FM_TRY(fm_map(scaled, FM_OP_MULTIPLY, in_fixed_point, FM_FLOAT64));
    FM_TRY(fm_accumulate(totals, FM_REDUCE_SUM, *scaled, 0, false, FM_UINT64));
    FM_TRY(fm_stretch(last, *totals, 0, s->population - 1, s->population));
    uint64_t total;
    FM_TRY(fm_read(&total, *last, FM_ROW_MAJOR));
    FM_TRY(draw_up_to(s, draws, s->count, FM_UINT64, total - 1));
    return fm_searchsorted(made, *totals, *draws, FM_SIDE_RIGHT);
}

/* A race in which each element arrives at an exponential time with its chance as the rate. The
 * times are kept as logarithms, which no small chance can overflow. */
static fm_status race(sampler *s, fm_array **made)
{
    fm_array **times = fm_scope_array(&s->scope), **rates = fm_scope_array(&s->scope);
    FM_TRY(fm_map(rates, FM_OP_LOG, (fm_operand[]){fm_array_operand(s->chances)}, FM_FLOAT64));
    FM_TRY(new_vector(s, times, s->population, FM_FLOAT64));
    FM_TRY(fm_fill_uniform(*times, &s->own, FM_ROW_MAJOR));
    FM_TRY(fm_unary(times, FM_OP_LOG, *times));
    FM_TRY(fm_unary(times, FM_OP_NEGATIVE, *times));
    FM_TRY(fm_unary(times, FM_OP_LOG, *times));
    FM_TRY(fm_binary(times, FM_OP_SUBTRACT, *times, *rates));
    return find_least(s, made, *times);
}

static fm_status check_chances(sampler *s)
{
    enum { SUM, LEAST, POSSIBLE, FACTS };
    static const fm_reduction reductions[] = {FM_REDUCE_SUM, FM_REDUCE_MIN,
                                              FM_REDUCE_COUNT_NONZERO};
    const char *name = s->scope.name;
    const fm_view *view = &s->chances->view;
    if (view->shape.ndim != 1 || view->size != s->population || view->size == 0)
        return fm_fail(FM_ERROR_SHAPE, "%s: p has shape %s, but the population is %" PRId64, name,
                       fm_shape_text(&view->shape).text, s->population);
    fm_array **found[FACTS];
    double facts[FACTS];
    for (int i = 0; i < FACTS; i++) {
        found[i] = fm_scope_array(&s->scope);
        FM_TRY(fm_reduce(found[i], reductions[i], s->chances, NULL, false, FM_FLOAT64));
    }
    for (int i = 0; i < FACTS; i++)
        FM_TRY(fm_read(&facts[i], *found[i], FM_ROW_MAJOR));
    if (!(facts[LEAST] >= 0))
        return fm_fail(FM_ERROR_ARGUMENT, "%s: p has a value that is negative or NaN", name);
    if (fabs(facts[SUM] - 1) > sqrt(view->dtype == FM_FLOAT32 ? FLT_EPSILON : DBL_EPSILON))
        return fm_fail(FM_ERROR_ARGUMENT, "%s: p adds up to %.9g, not 1", name, facts[SUM]);
    if (!s->replace && facts[POSSIBLE] < (double)s->count)
        return fm_fail(FM_ERROR_ARGUMENT,
                       "%s: p allows only %.0f elements, but %" PRId64 " must be distinct", name,
                       facts[POSSIBLE], s->count);
    return FM_OK;
}

static fm_status check_sample(sampler *s)
{
    if (!s->stream)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: the stream is NULL", s->scope.name);
    FM_TRY(fm_check_shape(&(fm_shape){1, {s->count}}, s->scope.name));
    if (s->population < (s->replace ? s->count > 0 : s->count))
        return fm_fail(FM_ERROR_ARGUMENT,
                       "%s: cannot choose %" PRId64 " of %" PRId64 " %s replacement", s->scope.name,
                       s->count, s->population, s->replace ? "with" : "without");
    return s->chances ? check_chances(s) : FM_OK;
}

/* After a failure *made may still hold a handle. */
static fm_status draw_indices(sampler *s, fm_array **made)
{
    if (s->chances)
        return s->replace ? search_totals(s, made) : race(s, made);
    if (s->replace)
        return draw_up_to(s, made, s->count, FM_INT64, (uint64_t)s->population - 1);
    const int64_t draws = 2 * s->count + SPARE_DRAWS;
    return s->population / SPARSE_FACTOR >= draws ? skip_repeats(s, made, draws) : permute(s, made);
}

/* The elements of x along the axis, or with no x their indices. */
static fm_status sample(sampler *s, fm_array **out, const fm_array *x, int axis)
{
    FM_TRY(check_sample(s));
    const uint64_t start = s->stream->position;
    s->own = *s->stream;
    s->stream->position += FM_INTEGER_DRAW_PLACES; /* no method takes more */
    fm_array **indices = fm_scope_array(&s->scope);
    fm_status status = draw_indices(s, indices);
    if (status == FM_OK)
        status =
            x ? fm_take(out, x, *indices, axis, FM_BOUNDS_SKIP) : fm_slice(out, *indices, NULL, 0);
    if (status != FM_OK)
        fm_rewind_stream(s->stream, start, start + FM_INTEGER_DRAW_PLACES);
    return status;
}

static fm_status choose(fm_call *call, sampler s, fm_array **out, const fm_array *x, int axis)
{
    if (s.chances)
        FM_TRY(fm_call_accept(call, s.chances));
    s.device = call->device;
    fm_scope_begin(&s.scope, call->name);
    return fm_scope_end(&s.scope, sample(&s, out, x, axis));
}

fm_status fm_draw_indices(fm_array **made, fm_random_stream *stream, int64_t population,
                          int64_t count, const fm_array *chances, bool replace, fm_device *device)
{
    fm_call call;
    FM_TRY(fm_call_begin_new(&call, "choice", made));
    call.device = device;
    return choose(&call, (sampler){.stream = stream, population, count, chances, replace}, made,
                  NULL, 0);
}

fm_status fm_draw_elements(fm_array **out, fm_random_stream *stream, const fm_array *x, int axis,
                           int64_t count, const fm_array *chances, bool replace)
{
    fm_call call;
    FM_TRY(fm_call_begin(&call, "choice", out));
    FM_TRY(fm_call_accept(&call, x));
    FM_TRY(fm_call_axis(&call, &(unsigned){0}, &axis, &x->view.shape));
    fm_shape shape = x->view.shape;
    shape.dims[axis] = count;
    FM_TRY(fm_check_shape(&shape, call.name));
    if (*out)
        FM_TRY(fm_call_result(&call, out, &shape, x->view.dtype, NULL));
    const int64_t population = x->view.shape.dims[axis];
    return choose(&call, (sampler){.stream = stream, population, count, chances, replace}, out, x,
                  axis);
}
