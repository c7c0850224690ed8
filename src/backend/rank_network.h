/* Selection networks for rank filters: straight-line programs of minima and maxima.
 *
 * One network gives the results of a tile of neighbouring elements, from the patch that their
 * windows cover. What several windows have in common is sorted once. */
#ifndef FM_BACKEND_RANK_NETWORK_H
#define FM_BACKEND_RANK_NETWORK_H

#include "backend/image_filter.h"

enum { FM_MOST_TILE_ELEMENTS = 16 };

/* Values are numbered: first the patch's elements, row-major; and then two for each comparator,
 * which are the lesser and the greater of its operands. */
typedef struct {
    int operands[2];
    bool is_used[2];
} fm_comparator;

static inline bool fm_is_used(const fm_comparator *comparator)
{
    return comparator->is_used[0] || comparator->is_used[1];
}

typedef struct {
    int ndim;
    int tile[FM_MAX_DIMS], patch[FM_MAX_DIMS];
    int tile_size, patch_size;
    int results[FM_MOST_TILE_ELEMENTS]; /* their values, row-major */
    int count;
    fm_comparator *comparators; /* in an order in which they can run; some may be unused */
} fm_rank_network;

static inline int fm_comparator_result(const fm_rank_network *network, int comparator, int side)
{
    return network->patch_size + 2 * comparator + side;
}

/* Chooses a tile of up to `most` elements, and of up to `limits` along each axis, and builds its
 * network. On success the caller frees `comparators`. */
fm_status fm_build_rank_network(fm_rank_network *network, const fm_ranking *ranking, int ndim,
                                const int64_t *limits, int most);

#endif
