/* Reads that do not wait for the work that was started after their array was written.
 *
 * `context` is what the back end's `open` made. One thread at a time calls these. Steps are counted
 * from the first that the device ran. */
#ifndef FM_BACKEND_EARLY_READS_H
#define FM_BACKEND_EARLY_READS_H

#include "backend/backend.h"

enum { FM_MOST_POSTED_BYTES = 4096 };

struct fm_early_reads {
    /* Readies `post`. A failure is not the device's. */
    fm_status (*prepare)(void *context);
    /* Has the device send a few bytes to the host when it gets to this point of its work. Each post
     * is collected before the next is made. */
    fm_status (*post)(void *context, const void *memory, size_t bytes);
    fm_status (*collect)(void *context, void *host, size_t bytes);

    /* Whether long work has been started since so many steps were. If so, `overtake` downloads what
     * those steps left, and does not wait for that work. */
    bool (*can_overtake)(const void *context, int64_t steps);
    fm_status (*overtake)(void *context, void *host, const void *memory, size_t bytes,
                          int64_t steps);
};

#endif
