/* A handle is a uint64: the number of a slot, and above it the slot's generation. Generations start
 * at random, so a handle of another process is as stale as one that has been released. */
#include "core/call.h"
#include "fusemat/kernels.h"

#include <stdlib.h>
#include <sys/random.h>

enum { FIRST_CAPACITY = 256, SLOT_BITS = 32 };

typedef struct {
    void *object; /* NULL if it is free */
    handle_kind kind;
    uint32_t generation, next_free;
} slot;

static slot *slots;
static uint32_t capacity, first_free;

static void grow(void)
{
    const uint32_t larger = capacity ? 2 * capacity : FIRST_CAPACITY;
    uint32_t generation;
    if (getentropy(&generation, sizeof generation) != 0)
        refuse("device", "the system gives no random numbers");
    slot *moved = larger > capacity ? realloc(slots, larger * sizeof *slots) : NULL;
    if (!moved)
        refuse("memory", "out of host memory for %u arrays", capacity);
    slots = moved;
    for (; capacity < larger; capacity++)
        slots[capacity] = (slot){.generation = generation, .next_free = capacity + 1};
}

mxArray *new_handle(handle_kind kind, void *object)
{
    if (first_free == capacity)
        grow();
    mxArray *handle = mxCreateNumericMatrix(1, 1, mxUINT64_CLASS, mxREAL);
    slot *taken = &slots[first_free];
    *(uint64_t *)mxGetData(handle) = (uint64_t)taken->generation << SLOT_BITS | first_free;
    first_free = taken->next_free;
    taken->object = object;
    taken->kind = kind;
    return handle;
}

static slot *find(const mxArray *handle)
{
    if (!handle || !mxIsUint64(handle) || mxGetNumberOfElements(handle) != 1)
        return NULL;
    const uint64_t bits = *(const uint64_t *)mxGetData(handle);
    slot *found = (uint32_t)bits < capacity ? &slots[(uint32_t)bits] : NULL;
    return found && found->object && found->generation == bits >> SLOT_BITS ? found : NULL;
}

void *handle_object(const mxArray *handle, handle_kind kind)
{
    const slot *found = find(handle);
    if (!found)
        refuse("stale", "the data no longer exists on the device");
    return found->kind == kind ? found->object : NULL;
}

static void release_slot(slot *held)
{
    if (held->kind == HOLDS_ARRAY)
        fm_release(held->object);
    else if (held->kind == HOLDS_SPARSE)
        fm_sparse_release(held->object);
    else
        fm_raw_kernel_release(held->object);
    *held = (slot){.generation = held->generation + 1, .next_free = first_free};
    first_free = (uint32_t)(held - slots);
}

void release_handle(const mxArray *handle)
{
    slot *found = find(handle);
    if (found)
        release_slot(found);
}

void handle_exists(const call *c)
{
    give_host(mxCreateLogicalScalar(find(c->arguments[0]) != NULL));
}

void release_all(const call *c)
{
    (void)c;
    for (uint32_t i = 0; i < capacity; i++) {
        if (slots[i].object)
            release_slot(&slots[i]);
    }
    check(fm_synchronize());
    check(fm_free_cached_memory());
}
