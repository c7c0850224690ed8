/* A device's queue of instructions, and the choice of which to run next.
 *
 * Everything here needs fm_ownership_lock, and all but the first four the device's run lock too.
 * Dependences are judged by whole buffers: the planner looks closer. */
#ifndef FM_SCHEDULE_QUEUE_H
#define FM_SCHEDULE_QUEUE_H

#include "schedule/batch.h"

typedef struct {
    fm_instruction *instructions;
    bool *chosen; /* scratch, one for each instruction */
    int count, capacity;
    int set_aside;       /* how many wait for memory, when last counted */
    bool may_be_starved; /* some buffer of it may be marked so */
    double product_work; /* multiply-adds of its products */
} fm_queue;

typedef enum {
    FM_SUBMIT_NOTHING,
    FM_SUBMIT_EARLIER_PRODUCTS, /* those before the last, with what feeds them and what they feed */
    FM_SUBMIT_CLOSED,           /* all but the group that is still growing */
    FM_SUBMIT_ALL,
    FM_SUBMIT_CALL_BY_CALL, /* all, in batches that need no more memory than eager mode */
} fm_submission;

fm_status fm_queue_append(fm_queue *queue, const fm_instruction *instructions, int count);
/* What should be submitted before `next` joins the queue's work, by the program alone. */
bool fm_queue_feeds_device(const fm_queue *queue, const fm_instruction *next, int count);
bool fm_queue_is_full(const fm_queue *queue);
bool fm_queue_writes(const fm_queue *queue, const fm_buffer *buffer);

/* Moves instructions into the batch, as many as fit, but none that is set aside. Returns whether
 * more were chosen than fitted. Buffers that die because nobody wants their result join *dead. */
bool fm_queue_take(fm_queue *queue, fm_batch *batch, fm_submission submission, fm_buffer **dead);
/* Returns a batch that did not run to the front. There is always room. */
void fm_queue_put_back(fm_queue *queue, fm_batch *batch);

/* Sets aside the work on a buffer, and all that depends on it; and takes up all such work again. */
void fm_queue_starve(fm_queue *queue, fm_buffer *buffer);
void fm_queue_revive(fm_queue *queue);
/* Whether a write to the buffer is set aside. */
bool fm_queue_withholds(fm_queue *queue, const fm_buffer *buffer);
/* Whether these instructions, which are not queued, must follow work that is set aside. */
bool fm_queue_holds_up(fm_queue *queue, const fm_instruction *instructions, int count);

#endif
