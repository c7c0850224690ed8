/* Rank filters, of which the median is one. */
#include "ops/ndimage/footprint.h"

#include <inttypes.h>

/* An integer is kept exactly, and a real is converted as a sum would be. */
static uint64_t constant_word(const fm_image *image)
{
    const fm_dtype dtype = image->x->view.dtype;
    const fm_scalar given = image->window.constant;
    if (fm_kind_of(dtype) == FM_KIND_REAL)
        return fm_parts_value(image->constant, dtype).u64;
    const uint64_t whole =
        given.kind <= FM_SCALAR_UINT ? given.as.natural : fm_truncate_uint64(image->constant[0]);
    return dtype == FM_BOOL ? (uint8_t)whole != 0 : whole;
}

/* Replaces *x with that rank of each of its windows. */
static fm_status rank_windows(fm_array **x, fm_image *image, fm_call *call,
                              const fm_footprint *footprint, int32_t rank, bool is_last)
{
    fm_filter_settings settings = {0};
    fm_ranking *ranking = &settings.ranking;
    ranking->rank = rank;
    ranking->boundary = (fm_boundary)image->window.along[0].mode;
    ranking->constant = constant_word(image);
    fm_array *table = NULL;
    const bool is_small = fm_as_small_window(&ranking->small, footprint);
    if (!is_small)
        FM_TRY(fm_as_large_window(&ranking->large, &table, image, call, footprint));
    fm_array *source = *x;
    FM_TRY(fm_step_output(x, call, image, source->view.dtype, is_last));
    return fm_emit_filter(call, is_small ? FM_FILTER_SMALL_RANK : FM_FILTER_LARGE_RANK, *x, source,
                          table, &settings);
}

static bool is_extreme_of_large_box(const fm_footprint *footprint, int32_t rank)
{
    return footprint->span > FM_SMALL_WINDOW && footprint->count == footprint->span &&
           (rank == 0 || rank == footprint->count - 1);
}

/* The least or the greatest in a box can be found along each axis in turn. */
static fm_status rank_by_sides(fm_array **x, fm_image *image, fm_call *call,
                               const fm_footprint *box, bool is_greatest)
{
    for (int32_t axis = 0, left = box->span; left > 1; axis++) {
        const fm_footprint side = fm_side_of_box(box, axis);
        left /= side.span;
        if (side.span > 1)
            FM_TRY(rank_windows(x, image, call, &side, is_greatest ? side.span - 1 : 0, left == 1));
    }
    return FM_OK;
}

/* A NULL rank is the median's. */
static fm_status rank_image(fm_image *image, fm_call *call, const bool *marks, const int64_t *rank)
{
    const fm_view *x = &image->x->view;
    if (fm_kind_of(x->dtype) == FM_KIND_COMPLEX)
        return fm_fail(FM_ERROR_DTYPE, "%s: elements of dtype %s have no order", call->name,
                       fm_dtype_name(x->dtype));
    fm_footprint footprint;
    FM_TRY(fm_read_footprint(&footprint, image, marks, call->name));
    const int64_t wanted = rank ? *rank : footprint.count / 2;
    if (wanted < -footprint.count || wanted >= footprint.count)
        return fm_fail(FM_ERROR_ARGUMENT, "%s: a footprint of %d elements has no rank %" PRId64,
                       call->name, footprint.count, wanted);
    if (x->size == 0)
        return FM_OK;
    const int32_t place = (int32_t)(wanted < 0 ? wanted + footprint.count : wanted);
    fm_array *ranked = image->x;
    if (is_extreme_of_large_box(&footprint, place))
        FM_TRY(rank_by_sides(&ranked, image, call, &footprint, place > 0));
    else if (footprint.span > 1)
        FM_TRY(rank_windows(&ranked, image, call, &footprint, place, true));
    return fm_store_image(call, image, ranked);
}

static fm_status filter(const char *name, fm_array **out, const fm_array *x,
                        const fm_neighbourhood *window, const bool *marks, const int64_t *rank,
                        fm_dtype dtype)
{
    fm_call call;
    fm_image image = {0};
    FM_TRY(fm_call_begin(&call, name, out));
    fm_status status = fm_open_image(&image, &call, x, window, dtype);
    if (status == FM_OK)
        status = rank_image(&image, &call, marks, rank);
    return fm_finish_image(&image, &call, status);
}

fm_status fm_rank_filter(fm_array **out, const fm_array *x, const fm_neighbourhood *window,
                         const bool *footprint, int64_t rank, fm_dtype dtype)
{
    return filter("rank_filter", out, x, window, footprint, &rank, dtype);
}

fm_status fm_median_filter(fm_array **out, const fm_array *x, const fm_neighbourhood *window,
                           const bool *footprint, fm_dtype dtype)
{
    return filter("median_filter", out, x, window, footprint, NULL, dtype);
}
