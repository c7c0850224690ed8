/* Small vectors that the host works out from a description: a filter's taps, or the powers of its
 * transition. The latest few are remembered, since a stream repeats its filter for every piece. */
#ifndef FM_OPS_FILTERS_TABLES_H
#define FM_OPS_FILTERS_TABLES_H

#include "fusemat.h"

typedef struct {
    void *data; /* from malloc */
    int64_t count;
    fm_dtype dtype;
    int64_t finding; /* what else the maker has to tell */
} fm_table;

/* Its result depends on the bytes of the description alone. It is given a table with no data, and
 * any that it leaves is freed if it fails. */
typedef fm_status fm_table_maker(fm_table *table, const void *description);

/* `finding` may be NULL. */
fm_status fm_upload_table(fm_array **made, int64_t *finding, fm_table_maker *maker,
                          const void *description, size_t bytes, fm_device *device);

#endif
