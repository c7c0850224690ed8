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

lines reversed_if(bool is_wanted, lines l)
{
    const int64_t length = fm_array_shape(l.x)->dims[l.axis];
    return is_wanted ? (lines){part_along(l.x, l.axis, length - 1, -1, length), l.axis} : l;
}

lines part_of(lines l, int64_t start, int64_t stop, int64_t step)
{
    const int64_t count = (stop - start + step - 1) / step;
    return (lines){part_along(l.x, l.axis, start, step, count), l.axis};
}

lines padded(lines l, int64_t before, int64_t after)
{
    fm_padding paddings[FM_MAX_DIMS] = {0};
    paddings[l.axis] = (fm_padding){.widths = {before, after}};
    return (lines){MAKE(fm_pad, l.x, paddings, FM_PAD_CONSTANT), l.axis};
}

const fm_array *predecessors(lines l)
{
    const int64_t length = fm_array_shape(l.x)->dims[l.axis];
    return padded(part_of(l, 0, length - 1, 1), 1, 0).x;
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
