/* Between linear indices and subscripts. Indices on the device are waited for, to be checked. */
#include "indexing/indexing.h"
#include "reductions/reductions.h"

const fm_array *with_integer(fm_op op, const fm_array *x, int64_t integer, fm_dtype compute)
{
    const fm_operand operands[] = {fm_array_operand(x), fm_scalar_operand(fm_int(integer))};
    return MAKE(fm_map, op, operands, compute);
}

void unravel(const fm_array **parts, const fm_array *places, const fm_shape *shape)
{
    for (int i = 0; i < shape->ndim - 1; i++) {
        parts[i] = with_integer(FM_OP_REMAINDER, places, shape->dims[i], FM_INT64);
        places = with_integer(FM_OP_FLOOR_DIVIDE, places, shape->dims[i], FM_INT64);
    }
    parts[shape->ndim - 1] = places;
}

/* The first argument is a size, and the others are subscripts into it. */
static void read_indices(subscripts *s, const call *c)
{
    const fm_shape whole = to_size_vector(c->arguments[0], 1);
    read_arguments(s, c->arguments + 1, c->count - 1, &whole);
    for (const subscript *item = s->items; item < s->items + s->count; item++) {
        if (item->is_colon || item->is_logical)
            refuse("class", "the subscripts must be numeric");
        if (!same_size(&item->shape, &s->items->shape))
            refuse("size", "subscripts of sizes %s and %s do not match",
                   shape_text(&s->items->shape), shape_text(&item->shape));
    }
    check_bounds(s);
}

void subscripts_to_indices(const call *c)
{
    subscripts s;
    read_indices(&s, c);
    const fm_array *places = listed_places(&s.items[s.count - 1]);
    for (int i = s.count - 2; i >= 0; i--)
        places = MAKE(fm_binary, FM_OP_ADD, listed_places(&s.items[i]),
                      with_integer(FM_OP_MULTIPLY, places, s.seen.dims[i], FM_INT64));
    give_indices(places, &s.items->shape);
}

void indices_to_subscripts(const call *c)
{
    subscripts s;
    read_indices(&s, c);
    const fm_shape seen = folded(&s.whole, c->wanted);
    const fm_array *parts[FM_MAX_DIMS];
    unravel(parts, listed_places(s.items), &seen);
    for (int i = 0; i < c->wanted; i++)
        give_indices(parts[i], &s.items->shape);
}
