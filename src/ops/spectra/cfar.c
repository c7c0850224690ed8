/* The cell-averaging detector. Sums of training cells are only ever added to: the differences of
 * running totals would lose weak noise beside a strong target. */
#include "core/integers.h"
#include "fusemat/spectra.h"
#include "ops/convolution/direct.h"
#include "ops/recipe_steps.h"

#include <inttypes.h>
#include <math.h>

/* A longer run is summed as runs of RADIX cells, and then those, so its cost is a logarithm. */
enum { LONGEST_DIRECT_RUN = 96, RADIX = 32 };

/* Sum i, of `count` along the axis, is that of the `cells` from i + first on. */
typedef struct {
    int axis;
    fm_boundary boundary;
    int64_t first, cells, count;
} runs;

typedef struct {
    fm_recipe recipe;
    const fm_array *power;
    fm_dtype real;
    fm_operand one; /* 0-d */
} detection;

/* Over the axes so far: the training cells, and the box that they surround. A scalar 0 is none. */
typedef struct {
    fm_operand ring, box;
} region;

static fm_operand sum_directly(detection *d, const fm_array *x, runs wanted)
{
    fm_recipe *r = &d->recipe;
    fm_correlation c = {.x = x,
                        .axes = 1U << wanted.axis,
                        .shape = x->view.shape,
                        .dtype = d->real,
                        .boundary = wanted.boundary,
                        .fill = fm_int(0)};
    fm_shape taps = c.shape;
    for (int i = 0; i < taps.ndim; i++)
        taps.dims[i] = i == wanted.axis ? wanted.cells : 1;
    c.taps = FM_MAKE(r, fm_broadcast_to, d->one.array, &taps).array;
    c.origins[wanted.axis] = wanted.first;
    c.shape.dims[wanted.axis] = wanted.count;
    return FM_MAKE(r, fm_correlate_directly, r->scope.name, &c);
}

/* The same elements, with the axis as rows of RADIX. */
static fm_status split_axis(fm_array **made, const fm_array *x, int axis)
{
    fm_view view = x->view;
    fm_view_append(&view, RADIX, view.strides[axis]);
    view.shape.dims[axis] /= RADIX;
    view.strides[axis] *= RADIX;
    return fm_alias(made, x, &view);
}

/* NOLINTNEXTLINE(misc-no-recursion): each level adds a dimension */
static fm_operand sum_runs(detection *d, fm_operand x, runs wanted)
{
    fm_recipe *r = &d->recipe;
    if (!x.array)
        return x;
    const int mark = r->scope.count;
    fm_shape shape = x.array->view.shape;
    if (wanted.cells <= LONGEST_DIRECT_RUN || shape.ndim == FM_MAX_DIMS)
        return fm_recipe_keep_last(r, mark, sum_directly(d, x.array, wanted));

    const int axis = wanted.axis;
    const runs coarse = {axis, FM_BOUNDARY_CONSTANT, 0, wanted.cells / RADIX,
                         fm_divide_up(wanted.count, RADIX)};
    const runs fine = {axis, wanted.boundary, wanted.first, RADIX,
                       (coarse.count + coarse.cells - 1) * RADIX};
    const runs rest = {axis, wanted.boundary, wanted.first + coarse.cells * RADIX,
                       wanted.cells % RADIX, wanted.count};
    fm_operand sums = sum_directly(d, x.array, fine);
    sums = fm_recipe_keep_last(r, mark, FM_MAKE(r, split_axis, sums.array, axis));
    sums = fm_recipe_move_axis(r, sum_runs(d, sums, coarse), shape.ndim, axis + 1);
    shape.dims[axis] = coarse.count * RADIX;
    sums = fm_recipe_reshape(r, sums, &shape);
    sums = FM_MAKE(r, fm_part, sums.array, axis, 0, wanted.count);
    if (rest.cells > 0)
        sums = FM_MAP(r, ADD, sums, sum_directly(d, x.array, rest));
    return fm_recipe_keep_last(r, mark, sums);
}

static runs around(const detection *d, const fm_cfar_axis *along, int64_t reach)
{
    return (runs){along->axis,
                  along->edges == FM_CFAR_WRAP ? FM_BOUNDARY_WRAP : FM_BOUNDARY_CONSTANT, -reach,
                  2 * reach + 1, d->power->view.shape.dims[along->axis]};
}

/* The sums of the cells within `reach` of each. */
static fm_operand sum_around(detection *d, fm_operand x, const fm_cfar_axis *along, int64_t reach)
{
    return reach > 0 ? sum_runs(d, x, around(d, along, reach)) : x;
}

/* The training cells before one cell are those after another, so one set of runs serves both. */
static fm_operand sum_both_sides(detection *d, fm_operand x, const fm_cfar_axis *along)
{
    fm_recipe *r = &d->recipe;
    if (along->training == 0)
        return fm_whole(0);
    runs wanted = around(d, along, along->guard + along->training);
    const int64_t length = wanted.count;
    const int64_t apart = wanted.cells - along->training;
    wanted.cells = along->training;
    wanted.count += apart;
    const fm_operand sums = sum_runs(d, x, wanted);
    const fm_operand before = FM_MAKE(r, fm_part, sums.array, along->axis, 0, length);
    return FM_MAP(r, ADD, before, FM_MAKE(r, fm_part, sums.array, along->axis, apart, length));
}

static fm_operand sum_training_cells(detection *d, const fm_cfar *detector)
{
    fm_recipe *r = &d->recipe;
    const int mark = r->scope.count;
    region sums = {fm_whole(0), fm_array_operand(d->power)};
    for (int i = 0; i < detector->count; i++) {
        const fm_cfar_axis *along = &detector->along[i];
        const fm_operand ring = sum_around(d, sums.ring, along, along->guard + along->training);
        const fm_operand sides = sum_both_sides(d, sums.box, along);
        sums.ring = !ring.array ? sides : !sides.array ? ring : FM_MAP(r, ADD, ring, sides);
        sums.box =
            i + 1 < detector->count ? sum_around(d, sums.box, along, along->guard) : sums.ring;
        fm_recipe_keep_only(r, mark, sums.ring, sums.box);
    }
    return sums.ring;
}

/* For each place along an axis: how many of its training cells there are, and of the others. */
static region count_along(detection *d, const fm_cfar_axis *along)
{
    fm_recipe *r = &d->recipe;
    const fm_shape *shape = &d->power->view.shape;
    const int64_t length = shape->dims[along->axis];
    region counts = {fm_whole(2 * along->training), fm_whole(2 * along->guard + 1)};
    if (along->edges == FM_CFAR_WRAP)
        return counts;
    const fm_dtype index = length <= INT32_MAX / 4 ? FM_INT32 : FM_INT64;
    const fm_operand places =
        FM_MAKE(r, fm_arange, length, fm_int(0), fm_int(1), index, fm_array_device(d->power));
    const fm_operand before = fm_recipe_along(r, places, along->axis, shape->ndim);
    const fm_operand after = FM_MAP(r, SUBTRACT, fm_whole(length - 1), before);
    const fm_operand reach = fm_whole(along->guard + along->training);
    const fm_operand guard = fm_whole(along->guard);
    const fm_operand near_before = FM_MAP(r, MINIMUM, before, guard);
    const fm_operand near = FM_MAP(r, ADD, near_before, FM_MAP(r, MINIMUM, after, guard));
    const fm_operand all_before = FM_MAP(r, MINIMUM, before, reach);
    const fm_operand all = FM_MAP(r, ADD, all_before, FM_MAP(r, MINIMUM, after, reach));
    counts.ring = fm_recipe_convert(r, FM_MAP(r, SUBTRACT, all, near), d->real);
    counts.box = FM_MAP_IN(r, d->real, ADD, near, fm_whole(1));
    if (along->edges == FM_CFAR_SKIP) {
        const fm_operand fits = FM_MAP(r, EQUAL, all, fm_whole(2 * reach.scalar.as.integer));
        counts.ring = FM_MAP(r, WHERE, fits, counts.ring, fm_number(NAN));
    }
    return counts;
}

static fm_operand count_training_cells(detection *d, const fm_cfar *detector)
{
    fm_recipe *r = &d->recipe;
    const int mark = r->scope.count;
    region counts = {fm_whole(0), d->one};
    for (int i = 0; i < detector->count; i++) {
        const region along = count_along(d, &detector->along[i]);
        const fm_operand sides = FM_MAP(r, MULTIPLY, counts.box, along.ring);
        const fm_operand wider = FM_MAP(r, ADD_SCALED, sides, counts.ring, along.ring);
        counts.ring = FM_MAP(r, ADD_SCALED, wider, counts.ring, along.box);
        counts.box = FM_MAP(r, MULTIPLY, counts.box, along.box);
        fm_recipe_keep_only(r, mark, counts.ring, counts.box);
    }
    return fm_recipe_keep_last(r, mark, counts.ring);
}

/* What multiplies the sum of n cells. Noise passes c times it with the probability (1 + c)^-n. */
static fm_operand find_gains(detection *d, const fm_cfar *detector)
{
    fm_recipe *r = &d->recipe;
    const int mark = r->scope.count;
    const fm_operand counts = count_training_cells(d, detector);
    const bool has_factor = detector->factor != 0;
    const fm_operand share = FM_MAP(
        r, DIVIDE, fm_number(has_factor ? detector->factor : -log(detector->false_alarms)), counts);
    return fm_recipe_keep_last(r, mark, has_factor ? share : FM_MAP(r, EXPM1, share));
}

/* Also shortens a window to what can matter, so that its size costs nothing. */
static fm_status take_axis(const detection *d, unsigned *seen, fm_cfar_axis *along)
{
    const fm_shape *shape = &d->power->view.shape;
    FM_TRY(fm_recipe_axis(&d->recipe, seen, &along->axis, shape));
    const int64_t length = shape->dims[along->axis];
    if ((unsigned)along->edges > FM_CFAR_SKIP)
        return fm_fail(FM_ERROR_ARGUMENT, "ca_cfar: %d is not a rule for edges", along->edges);
    if (along->guard < 0 || along->training < 0)
        return fm_fail(FM_ERROR_ARGUMENT,
                       "ca_cfar: there cannot be %" PRId64 " guard and %" PRId64 " training cells",
                       along->guard, along->training);
    along->guard = along->guard < length ? along->guard : length;
    along->training = along->training < length ? along->training : length;
    if (along->edges == FM_CFAR_WRAP && length > 0 &&
        2 * (along->guard + along->training) >= length)
        return fm_fail(FM_ERROR_SHAPE,
                       "ca_cfar: the window would wrap onto itself along axis %d of "
                       "shape %s",
                       along->axis, fm_shape_text(shape).text);
    return FM_OK;
}

static fm_status take_detector(const detection *d, fm_cfar *detector)
{
    if (fm_kind_of(d->power->view.dtype) == FM_KIND_COMPLEX)
        return fm_fail(FM_ERROR_DTYPE, "ca_cfar: powers are real, not %s",
                       fm_dtype_name(d->power->view.dtype));
    const double chance = detector->false_alarms;
    if (detector->factor == 0 ? !(chance > 0 && chance < 1)
                              : !(detector->factor > 0 && chance == 0))
        return fm_fail(FM_ERROR_ARGUMENT,
                       "ca_cfar: it needs either a probability between 0 and 1 or a positive "
                       "factor, not %g and %g",
                       chance, detector->factor);
    if (detector->count < 1 || detector->count > FM_MAX_DIMS)
        return fm_fail(FM_ERROR_AXIS, "ca_cfar: cannot work along %d axes", detector->count);
    unsigned seen = 0;
    bool trains = false;
    for (int i = 0; i < detector->count; i++) {
        trains |= detector->along[i].training > 0;
        FM_TRY(take_axis(d, &seen, &detector->along[i]));
    }
    return trains ? FM_OK : fm_fail(FM_ERROR_ARGUMENT, "ca_cfar: there are no training cells");
}

static fm_operand find_thresholds(detection *d, const fm_cfar *detector)
{
    fm_recipe *r = &d->recipe;
    if (d->power->view.size == 0)
        return FM_MAKE(r, fm_empty_like, d->power, d->real, FM_KEEP_ORDER);
    d->one = FM_MAKE(r, fm_full, &(fm_shape){0}, fm_int(1), d->real, FM_ROW_MAJOR,
                     fm_array_device(d->power));
    const fm_operand sums = sum_training_cells(d, detector);
    return fm_recipe_keep_last(r, 0, FM_MAP(r, MULTIPLY, sums, find_gains(d, detector)));
}

fm_status fm_ca_cfar(fm_array **made_thresholds, fm_array **made_detections, const fm_array *power,
                     const fm_cfar *detector)
{
    detection d = {.power = power};
    fm_recipe *r = &d.recipe;
    FM_TRY(fm_recipe_begin(r, "ca_cfar", &(fm_array *){NULL}, power));
    if (!detector)
        return fm_fail(FM_ERROR_ARGUMENT, "ca_cfar: the detector is NULL");
    fm_cfar checked = *detector;
    FM_TRY(take_detector(&d, &checked));
    d.real = power->view.dtype == FM_FLOAT32 ? FM_FLOAT32 : FM_FLOAT64;

    const fm_operand thresholds = find_thresholds(&d, &checked);
    const fm_operand detections = FM_MAP(r, GREATER, fm_array_operand(power), thresholds);
    if (r->status == FM_OK && made_thresholds)
        *made_thresholds = fm_scope_hand_over(&r->scope, thresholds.array);
    if (r->status == FM_OK && made_detections)
        *made_detections = fm_scope_hand_over(&r->scope, detections.array);
    return fm_scope_end(&r->scope, r->status);
}
