/* Progressions are slices. Lists of places then make one gather or one scatter. */
#include "fusemat/indexing.h"
#include "indexing/indexing.h"

const fm_array *listed_places(const subscript *item)
{
    if (item->places)
        return item->places;
    return MAKE(fm_arange, item->count, fm_int(item->first), fm_int(item->step), FM_INT64, NULL);
}

const fm_array *selected_window(const fm_array *x, const subscripts *s)
{
    if (fm_array_shape(x)->ndim != s->count) {
        const fm_shape seen = folded(fm_array_shape(x), s->count);
        x = with_shape(x, &seen);
    }
    for (int i = 0; i < s->count; i++) {
        const subscript *item = &s->items[i];
        if (item->mask)
            x = part_along(x, i, 0, 1, item->count);
        else if (!item->places)
            x = part_along(x, i, item->first, item->step, item->count);
    }
    return x;
}

/* The core's subscripts for the window with its axes reversed; false if there is no list. Each axis
 * from the first list to the last gets a list that runs along it, so that they keep their order. */
static bool make_key(fm_subscript key[FM_MAX_DIMS], const subscripts *s)
{
    int lowest = s->count;
    int highest = -1;
    for (int i = 0; i < s->count; i++) {
        lowest = s->items[i].places && i < lowest ? i : lowest;
        highest = s->items[i].places ? i : highest;
    }
    for (int i = 0; i < s->count && highest >= 0; i++) {
        const subscript *item = &s->items[i];
        fm_subscript *entry = &key[s->count - 1 - i];
        if (i < lowest || i > highest) {
            *entry = (fm_subscript){.as.basic = {FM_INDEX_RANGE, INT64_MIN, INT64_MAX, 1}};
            continue;
        }
        const subscript all = progression(0, 1, item->count);
        const fm_array *places = listed_places(item->places ? item : &all);
        *entry = (fm_subscript){FM_SUBSCRIPT_ARRAY, .as.array = with_rank(places, i - lowest + 1)};
    }
    return highest >= 0;
}

const fm_array *read_selection(const fm_array *x, const subscripts *s)
{
    x = selected_window(x, s);
    fm_subscript key[FM_MAX_DIMS];
    if (!make_key(key, s))
        return x;
    return reversed_axes(MAKE(fm_gather, reversed_axes(x), key, s->count, FM_BOUNDS_SKIP));
}

void write_selection(fm_array *target, const subscripts *s, fm_operand values)
{
    if (values.array) {
        const fm_shape shape = fm_array_size(values.array) == 1 ? (fm_shape){0} : selected_shape(s);
        values.array = with_shape(values.array, &shape);
    }
    const fm_array *window = selected_window(target, s);
    fm_subscript key[FM_MAX_DIMS];
    if (!make_key(key, s)) {
        check(fm_assign((fm_array *)window, values));
        return;
    }
    values.array = values.array ? reversed_axes(values.array) : NULL;
    check(fm_scatter((fm_array *)reversed_axes(window), key, s->count, values, FM_BOUNDS_SKIP));
}
