#include "ops/filters/tables.h"

#include "core/error.h"
#include "core/hash.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { SLOTS = 32, MOST_REMEMBERED_BYTES = 2 << 20 };

typedef struct {
    fm_table table;
    fm_table_maker *maker;
    size_t bytes;
    char description[];
} entry;

/* A thread takes an entry out while it uses it, so there is no lock for a fork to inherit. */
static _Atomic(entry *) slots[SLOTS];

static void discard(entry *e)
{
    if (e)
        free(e->table.data);
    free(e);
}

static fm_status make_entry(entry **made, fm_table_maker *maker, const void *description,
                            size_t bytes)
{
    entry *e = malloc(sizeof *e + bytes);
    if (!e)
        return fm_fail_host_memory();
    *e = (entry){.maker = maker, .bytes = bytes};
    memcpy(e->description, description, bytes);
    const fm_status status = maker(&e->table, description);
    if (status == FM_OK)
        *made = e;
    else
        discard(e);
    return status;
}

fm_status fm_upload_table(fm_array **made, int64_t *finding, fm_table_maker *maker,
                          const void *description, size_t bytes, fm_device *device)
{
    _Atomic(entry *) *slot = &slots[fm_hash(description, bytes) % SLOTS];
    entry *e = atomic_exchange(slot, NULL);
    if (!e || e->maker != maker || e->bytes != bytes ||
        memcmp(e->description, description, bytes) != 0) {
        discard(e);
        FM_TRY(make_entry(&e, maker, description, bytes));
    }
    const fm_table *table = &e->table;
    const fm_status status = fm_from_host(made, table->data, &(fm_shape){1, {table->count}},
                                          table->dtype, FM_ROW_MAJOR, device);
    if (finding)
        *finding = table->finding;
    const size_t held = bytes + (size_t)table->count * fm_dtype_size(table->dtype);
    discard(held <= MOST_REMEMBERED_BYTES ? atomic_exchange(slot, e) : e);
    return status;
}
