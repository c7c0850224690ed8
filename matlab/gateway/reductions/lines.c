#include "reductions/reductions.h"

#include "fusemat/indexing.h"
#include "fusemat/manipulation.h"

lines lines_of(const request *r, const fm_array *x)
{
    if (r->axes.count == 1)
        return (lines){x, r->axes.axis[0]};
    fm_axes order = r->axes;
    for (int i = 0, next = 0; i < r->kept.ndim; i++) {
        if (next < r->axes.count && r->axes.axis[next] == i)
            next++;
        else
            order.axis[order.count++] = i;
    }
    const fm_shape columns = {2, {r->length, element_count(&r->kept)}};
    return (lines){with_shape(MAKE(fm_transpose, x, &order), &columns), 0};
}

lines part_of(lines l, int64_t start, int64_t stop, int64_t step)
{
    fm_index items[FM_MAX_DIMS];
    for (int i = 0; i < l.axis; i++)
        items[i] = (fm_index){FM_INDEX_RANGE, 0, INT64_MAX, 1};
    items[l.axis] = (fm_index){FM_INDEX_RANGE, start, stop, step};
    return (lines){MAKE(fm_slice, l.x, items, l.axis + 1), l.axis};
}

lines reversed_if(bool is_wanted, lines l)
{
    return is_wanted ? part_of(l, INT64_MAX, INT64_MIN, -1) : l;
}

lines padded(lines l, int64_t before, int64_t after)
{
    fm_padding paddings[FM_MAX_DIMS] = {0};
    paddings[l.axis] = (fm_padding){.widths = {before, after}};
    return (lines){MAKE(fm_pad, l.x, paddings, FM_PAD_CONSTANT), l.axis};
}

const fm_array *places_along(lines l)
{
    fm_shape line = *fm_array_shape(l.x);
    for (int i = 0; i < line.ndim; i++)
        line.dims[i] = i == l.axis ? line.dims[i] : 1;
    const fm_array *places =
        MAKE(fm_arange, line.dims[l.axis], fm_int(0), fm_int(1), FM_INT64, fm_array_device(l.x));
    return with_shape(places, &line);
}

const fm_array *elements_at(lines l, const fm_array *places)
{
    return MAKE(fm_take_along_axis, l.x, places, l.axis, FM_BOUNDS_SKIP);
}

void give_indices(const fm_array *places, const fm_shape *shape)
{
    give(with_shape(MAP2(ADD, places, 1.0), shape));
}
