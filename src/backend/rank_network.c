/* The tile is halved again and again. At each level, the elements that all windows of a part have
 * in common are sorted and merged with those of the level above, and any that can no longer be a
 * result are dropped. Equal comparators are made once, so parts also share their sorting. */
#include "backend/rank_network.h"

#include "core/error.h"

#include <stdlib.h>

enum { LESSER, GREATER, NONE = -1 };

/* Values of the network, or places in the patch. */
typedef struct {
    int count;
    int items[FM_SMALL_WINDOW];
} list;

/* Every `stride`th item of a sorted list. */
typedef struct {
    const int *first;
    int count, stride;
} sequence;

typedef struct {
    fm_rank_network *network;
    int window_count;
    uint32_t *covering; /* for each place in the patch, a bit for each window that has it */
    int capacity;       /* of comparators; 0 once memory has run out */
    /* Chains through the comparators that have the same first operand. */
    int *last_user, *earlier_user;
} builder;

/* Along `axis`, of a row-major place in a box with no empty side. */
static int coordinate(int place, const int *extents, int ndim, int axis)
{
    /* NOLINTBEGIN(clang-analyzer-core.DivideZero) */
    for (int later = axis + 1; later < ndim; later++)
        place /= extents[later];
    return place % extents[axis];
    /* NOLINTEND(clang-analyzer-core.DivideZero) */
}

/* If there is no room it returns the memory as it was. */
static void *resized(void *memory, size_t bytes, bool *has_room)
{
    void *larger = realloc(memory, bytes);
    *has_room &= larger != NULL;
    return larger ? larger : memory;
}

static void reserve(builder *b, int capacity)
{
    fm_rank_network *network = b->network;
    const int old_values = b->capacity ? fm_comparator_result(network, b->capacity, 0) : 0;
    const int values = fm_comparator_result(network, capacity, 0);
    bool has_room = true;
    network->comparators =
        resized(network->comparators, (size_t)capacity * sizeof(fm_comparator), &has_room);
    b->earlier_user = resized(b->earlier_user, (size_t)capacity * sizeof(int), &has_room);
    b->last_user = resized(b->last_user, (size_t)values * sizeof(int), &has_room);
    b->capacity = has_room ? capacity : 0;
    for (int value = old_values; value < values && has_room; value++)
        b->last_user[value] = NONE;
}

/* The lesser of two values. The greater has the next number. */
static int compare(builder *b, int one, int other)
{
    fm_rank_network *network = b->network;
    if (b->capacity > 0 && network->count == b->capacity)
        reserve(b, 2 * b->capacity);
    if (b->capacity == 0)
        return 0;
    const int first = one > other ? one : other;
    const int second = one + other - first;
    int user = b->last_user[first];
    while (user != NONE && network->comparators[user].operands[1] != second)
        user = b->earlier_user[user];
    if (user == NONE) {
        user = network->count++;
        network->comparators[user] = (fm_comparator){.operands = {first, second}};
        b->earlier_user[user] = b->last_user[first];
        b->last_user[first] = user;
    }
    return fm_comparator_result(network, user, LESSER);
}

static void append(list *to, int item)
{
    to->items[to->count++] = item;
}

static sequence whole(const list *sorted)
{
    return (sequence){sorted->items, sorted->count, 1};
}

static int item_of(sequence s, int i)
{
    return s.first[(int64_t)i * s.stride];
}

static sequence alternate(sequence s, int parity)
{
    const int count = (s.count + 1 - parity) / 2;
    return (sequence){parity && count ? s.first + s.stride : s.first, count, 2 * s.stride};
}

/* Batcher's odd-even merge, which takes any two lengths. */
static void merge(builder *b, list *merged, sequence one, sequence other)
{
    merged->count = 0;
    if (one.count == 0 || other.count == 0) {
        for (int i = 0; i < one.count + other.count; i++)
            append(merged, item_of(one.count ? one : other, i));
        return;
    }
    if (one.count == 1 && other.count == 1) {
        const int lesser = compare(b, *one.first, *other.first);
        append(merged, lesser);
        append(merged, lesser + GREATER);
        return;
    }
    list evens = {0};
    list odds = {0};
    merge(b, &evens, alternate(one, 0), alternate(other, 0));
    merge(b, &odds, alternate(one, 1), alternate(other, 1));
    append(merged, evens.items[0]);
    for (int i = 0; i < odds.count || i + 1 < evens.count; i++) {
        if (i < odds.count && i + 1 < evens.count) {
            const int lesser = compare(b, odds.items[i], evens.items[i + 1]);
            append(merged, lesser);
            append(merged, lesser + GREATER);
        } else {
            append(merged, i < odds.count ? odds.items[i] : evens.items[i + 1]);
        }
    }
}

/* Splits by geometry, so that the same piece of a row or a column is met in many sorts. */
static void sort(builder *b, list *sorted, const list *places)
{
    const fm_rank_network *network = b->network;
    int axis = NONE;
    int middle = 0;
    for (int i = 0; i < network->ndim && axis == NONE; i++) {
        int least = network->patch[i];
        int greatest = 0;
        for (int j = 0; j < places->count; j++) {
            const int at = coordinate(places->items[j], network->patch, network->ndim, i);
            least = at < least ? at : least;
            greatest = at > greatest ? at : greatest;
        }
        if (least < greatest) {
            axis = i;
            middle = (least + greatest + 1) / 2;
        }
    }
    if (axis == NONE) {
        *sorted = *places;
        return;
    }
    list halves[2] = {0};
    list sorted_halves[2];
    for (int j = 0; j < places->count; j++) {
        const int place = places->items[j];
        append(&halves[coordinate(place, network->patch, network->ndim, axis) >= middle], place);
    }
    for (int half = 0; half < 2; half++)
        sort(b, &sorted_halves[half], &halves[half]);
    merge(b, sorted, whole(&sorted_halves[0]), whole(&sorted_halves[1]));
}

/* One item of a merge costs less by itself: it is the least, over all ways to take rank + 1 items
 * from the starts of the two lists, of the greatest one taken. */
static int pick(builder *b, const list *one, const list *other, int rank)
{
    int least = NONE;
    for (int taken = 0; taken <= rank + 1 && taken <= one->count; taken++) {
        const int others = rank + 1 - taken;
        if (others > other->count)
            continue;
        const int mine = taken > 0 ? one->items[taken - 1] : NONE;
        const int theirs = others > 0 ? other->items[others - 1] : NONE;
        const int greatest = mine == NONE     ? theirs
                             : theirs == NONE ? mine
                                              : compare(b, mine, theirs) + GREATER;
        least = least == NONE ? greatest : compare(b, least, greatest);
    }
    return least;
}

/* A part of the tile, and what is known of the elements that its windows have in common. */
typedef struct {
    uint32_t windows;
    int extents[FM_MAX_DIMS];
    int unseen;      /* how many more elements each window has */
    int rank;        /* of the result, among the candidates and those */
    list candidates; /* sorted */
} part;

static bool is_in_all(const builder *b, int place, uint32_t windows)
{
    return windows != 0 && (b->covering[place] & windows) == windows;
}

static void absorb(builder *b, part *p, const list *sorted)
{
    list merged = {0};
    merge(b, &merged, whole(&p->candidates), whole(sorted));
    p->unseen -= sorted->count;
    const int dropped = p->rank > p->unseen ? p->rank - p->unseen : 0;
    p->candidates.count = 0;
    for (int i = 0; i <= p->rank && i < merged.count; i++) {
        if (i >= dropped)
            append(&p->candidates, merged.items[i]);
    }
    p->rank -= dropped;
}

/* `p` has what was known of the larger part, whose windows are `outer`. */
static void select_in(builder *b, part p, uint32_t outer)
{
    fm_rank_network *network = b->network;
    list places = {0};
    list sorted;
    for (int place = 0; place < network->patch_size; place++) {
        if (is_in_all(b, place, p.windows) && !is_in_all(b, place, outer))
            append(&places, place);
    }
    sort(b, &sorted, &places);
    int axis = 0;
    for (int i = 1; i < network->ndim; i++)
        axis = p.extents[i] > p.extents[axis] ? i : axis;
    if (p.extents[axis] == 1) {
        network->results[__builtin_ctz(p.windows)] = pick(b, &p.candidates, &sorted, p.rank);
        return;
    }
    absorb(b, &p, &sorted);
    p.extents[axis] /= 2;
    uint32_t halves[2] = {0};
    for (int i = 0; i < network->tile_size; i++) {
        const int half = coordinate(i, network->tile, network->ndim, axis) / p.extents[axis] % 2;
        halves[half] |= p.windows & 1U << i;
    }
    for (int half = 0; half < 2; half++) {
        p.windows = halves[half];
        select_in(b, p, halves[0] | halves[1]);
    }
}

/* Doubles the tile along the axis where the windows overlap most, while they overlap at all. */
static void choose_tile(fm_rank_network *network, const int *sides, const int64_t *limits, int most)
{
    int *tile = network->tile;
    for (int i = 0; i < network->ndim; i++)
        tile[i] = 1;
    for (; 2 * network->tile_size <= most; network->tile_size *= 2) {
        int best = NONE;
        for (int i = 0; i < network->ndim; i++) {
            const bool can_grow =
                sides[i] > 1 && 2 * tile[i] <= sides[i] + 1 && tile[i] <= limits[i] / 2;
            if (can_grow && (best == NONE || sides[i] * tile[best] > sides[best] * tile[i]))
                best = i;
        }
        if (best == NONE)
            break;
        tile[best] *= 2;
    }
    for (int i = 0; i < network->ndim; i++) {
        network->patch[i] = tile[i] + sides[i] - 1;
        network->patch_size *= network->patch[i];
    }
}

static void cover(builder *b, const fm_small_window *shape, const int *sides)
{
    const fm_rank_network *network = b->network;
    for (int element = 0; element < FM_SMALL_WINDOW; element++) {
        if (!(shape->footprint[element / 64] >> element % 64 & 1))
            continue;
        b->window_count++;
        for (int window = 0; window < network->tile_size; window++) {
            int place = 0;
            for (int i = 0; i < network->ndim; i++)
                place = place * network->patch[i] + coordinate(element, sides, network->ndim, i) +
                        coordinate(window, network->tile, network->ndim, i);
            b->covering[place] |= 1U << window;
        }
    }
}

static void use(fm_rank_network *network, int value)
{
    const int result = value - network->patch_size;
    if (result >= 0)
        network->comparators[result / 2].is_used[result % 2] = true;
}

static void mark_uses(fm_rank_network *network)
{
    for (int i = 0; i < network->tile_size; i++)
        use(network, network->results[i]);
    for (int i = network->count - 1; i >= 0; i--) {
        const fm_comparator *comparator = &network->comparators[i];
        if (fm_is_used(comparator)) {
            use(network, comparator->operands[0]);
            use(network, comparator->operands[1]);
        }
    }
}

fm_status fm_build_rank_network(fm_rank_network *network, const fm_ranking *ranking, int ndim,
                                const int64_t *limits, int most)
{
    enum { FIRST_CAPACITY = 1024 };
    *network = (fm_rank_network){.ndim = ndim, .tile_size = 1, .patch_size = 1};
    int sides[FM_MAX_DIMS] = {0};
    for (int i = 0; i < ndim; i++)
        sides[i] = ranking->small.sides[i];
    choose_tile(network, sides, limits, most);

    builder b = {network, .covering = calloc((size_t)network->patch_size, sizeof *b.covering)};
    if (b.covering)
        reserve(&b, FIRST_CAPACITY);
    if (b.capacity > 0) {
        cover(&b, &ranking->small, sides);
        part all = {UINT32_MAX >> (32 - network->tile_size), .unseen = b.window_count,
                    .rank = ranking->rank};
        memcpy(all.extents, network->tile, sizeof all.extents);
        select_in(&b, all, 0);
    }
    free(b.covering);
    free(b.last_user);
    free(b.earlier_user);
    if (b.capacity == 0) {
        free(network->comparators);
        return fm_fail_host_memory();
    }
    mark_uses(network);
    return FM_OK;
}
