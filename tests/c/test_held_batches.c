/* Batches that wait for long compiles, and plans that want too much workspace: on a CPU that
 * pretends to both, and on the stand-in GPU. */
#include "altered_cpu.h"
#include "shortage.h"
#include "stand_in.h"

#include <stdlib.h>
#include <sys/mman.h>

/* A call may be refused in a shortage, but not once that has ended. */
#define INSIST(call) CHECK((call) == FM_OK || (ends_shortage() && (call) == FM_OK))

/* Products that are large enough to be submitted early. Each element of ones @ ones is SIDE. */
enum { SIDE = 512, MOST_WORKSPACE = 1 << 28 };

static fm_device *device;
static bool is_owing, fails_to_compile, needs_a_release, wants_workspace;
static int compiles, runs, releases;

/* In memory that children share. */
static struct {
    int allocation;
    bool is_due, lasts, was_refused;
} *trial;

static fm_status prepare(void *context, fm_step *steps, int count)
{
    if (is_owing && (fails_to_compile || (needs_a_release && releases == 0)))
        return fm_fail_host_memory();
    compiles += is_owing;
    is_owing = false;
    FM_TRY(fm_cpu_backend.prepare(context, steps, count));
    if (count > 0 && wants_workspace && !steps->is_frugal)
        steps->workspace_bytes = 2 * (int64_t)MOST_WORKSPACE;
    return FM_OK;
}

static fm_status prepare_in_part(void *context, fm_step *steps, int count, bool *owes_compiles)
{
    *owes_compiles = is_owing = true;
    return fm_cpu_backend.prepare(context, steps, count);
}

static fm_status run(void *context, const fm_step *steps, int count, const fm_bindings *bindings)
{
    CHECK(!is_owing);
    runs++;
    return fm_cpu_backend.run(context, steps, count, bindings);
}

static void *allocate(void *context, size_t bytes)
{
    return bytes > MOST_WORKSPACE ? NULL : fm_cpu_backend.allocate(context, bytes);
}

static void release(void *context, void *memory, size_t bytes)
{
    releases++;
    fm_cpu_backend.release(context, memory, bytes);
}

static bool ends_shortage(void)
{
    return last_error_has("memory") && end_shortage();
}

static fm_array *ones(int64_t rows)
{
    fm_array *x = NULL;
    OK(fm_full(&x, SHAPE(rows, SIDE), fm_real(1), FM_FLOAT32, FM_ROW_MAJOR, NULL));
    OK(fm_flush());
    return x;
}

/* Queues x = x @ ones / SIDE + 1 so many times, with a number of rows that has no plan yet. Each
 * element ends as 1 + layers, and as `layers` in *before_last. */
static fm_array *queue_layers(int layers, fm_array **before_last)
{
    static int64_t rows = SIDE;
    const fm_array *weights = keep(ones(SIDE));
    fm_array *x = ones(++rows);
    compiles = runs = 0;
    if (trial->is_due)
        begin_shortage(trial->allocation, trial->lasts);
    for (int i = 0; i < layers; i++) {
        fm_array *y = NULL;
        INSIST(fm_matmul(&y, x, weights));
        INSIST(map_scalar(&y, FM_OP_DIVIDE, y, SIDE));
        INSIST(map_scalar(&y, FM_OP_ADD, y, 1));
        if (before_last && i == layers - 1)
            *before_last = keep(x);
        else
            fm_release(x);
        x = y;
    }
    return keep(x);
}

static void early_batches_compile_together(void)
{
    const fm_array *x = queue_layers(4, NULL);
    CHECK(runs == 0 && device->held.count == 3);
    CHECK(element(x, 7) == 5 && compiles == 1);
}

static void the_number_held_is_bounded(void)
{
    const fm_array *x = queue_layers(FM_MOST_HELD + 2, NULL);
    CHECK(runs == FM_MOST_HELD + 1);
    CHECK(element(x, 7) == FM_MOST_HELD + 3);
}

static void a_flush_starts_them(void)
{
    queue_layers(3, NULL);
    OK(fm_flush());
    CHECK(runs == 3 && device->held.count == 0);
}

/* The new array gets memory that the held batches use for their temporaries. */
static void an_upload_goes_behind_them(void)
{
    fm_array *before_last;
    const fm_array *x = queue_layers(4, &before_last);
    const fm_array *uploaded = counting(fm_array_shape(x), FM_FLOAT32);
    CHECK(device->held.count == 0);
    CHECK(element(before_last, 7) == 4 && element(x, 7) == 5 && element(uploaded, 7) == 7);
}

static void their_memory_is_not_released(void)
{
    OK(fm_free_cached_memory());
    const fm_array *x = queue_layers(4, NULL);
    releases = 0;
    fm_pool_empty(&device->pool);
    CHECK(releases == 0 && element(x, 7) == 5);
    OK(fm_free_cached_memory());
    CHECK(releases > 0);
}

static void a_failed_compile_loses_nothing(void)
{
    const fm_array *x = queue_layers(4, NULL);
    fails_to_compile = true;
    CHECK(fm_synchronize() == FM_ERROR_MEMORY);
    fails_to_compile = false;
    CHECK(element(x, 7) == 5);
}

static void released_arrays_make_room_for_their_kernels(void)
{
    OK(fm_free_cached_memory());
    fm_array *spare = ones(4L * SIDE);
    const fm_array *x = queue_layers(4, NULL);
    needs_a_release = true;
    releases = 0;
    CHECK(fm_synchronize() == FM_ERROR_MEMORY);
    fm_release(spare);
    CHECK(element(x, 7) == 5);
    needs_a_release = false;
}

static void a_plan_does_without_workspace_that_it_cannot_have(void)
{
    wants_workspace = true;
    CHECK(element(queue_layers(1, NULL), 7) == 2);
    wants_workspace = false;
}

static void run_layers_in_a_shortage(void)
{
    const fm_array *x = queue_layers(3, NULL);
    const int held = device->held.count;
    INSIST(fm_flush());
    trial->was_refused = end_shortage();
    CHECK(trial->was_refused || held == 2);
    CHECK(element(range_of(x, 0, 1, 1), 7) == 4 || stand_in_is_installed());
    CHECK(device->held.count == 0 && SLIST_EMPTY(&device->pool.pins));
}

static void fail_each_allocation(void (*attempt)(void), bool lasts)
{
    trial->lasts = lasts;
    trial->is_due = trial->was_refused = true;
    for (trial->allocation = 0; trial->was_refused; trial->allocation++)
        attempt();
    trial->is_due = false;
    CHECK(trial->allocation > 1);
}

static void attempt_here(void)
{
    RUN(run_layers_in_a_shortage);
}

static void use_the_stand_in(void)
{
    stand_in_install();
    CHECK(setenv("FUSEMAT_MATMUL", "split", true) == 0);
    OK(fm_device_open(&device, "cuda"));
    OK(fm_set_default_device(device));
}

static void attempt_on_the_stand_in(void)
{
    use_the_stand_in();
    attempt_here();
}

/* Only kernels that are new to a process are waited for. */
static void attempt_in_a_child(void)
{
    in_a_child(attempt_on_the_stand_in);
}

static const fm_array *inherited;

static void read_inherited(void)
{
    float value;
    if (stand_in_is_installed())
        REFUSED(fm_read(&value, inherited, FM_ROW_MAJOR), FM_ERROR_DEVICE, "after a fork");
    else
        CHECK(element(inherited, 7) == 4);
}

static void a_fork_leaves_them_to_each_process(void)
{
    inherited = queue_layers(3, NULL);
    CHECK(device->held.count == 2);
    in_a_child(read_inherited);
    CHECK(element(inherited, 7) == 4 || stand_in_is_installed());
}

static void fork_on_the_stand_in(void)
{
    use_the_stand_in();
    RUN(a_fork_leaves_them_to_each_process);
}

int main(void)
{
    trial = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(trial != MAP_FAILED);
    find_libraries();
    fail_each_allocation(attempt_in_a_child, true);
    in_a_child(fork_on_the_stand_in);
    fm_backend *backend = alter_cpu();
    backend->prepare = prepare;
    backend->prepare_in_part = prepare_in_part;
    backend->run = run;
    OK(fm_default_device(&device));
    device->pool.allocate = allocate;
    device->pool.release = release;
    RUN(early_batches_compile_together);
    RUN(the_number_held_is_bounded);
    RUN(a_flush_starts_them);
    RUN(an_upload_goes_behind_them);
    RUN(their_memory_is_not_released);
    RUN(a_failed_compile_loses_nothing);
    RUN(released_arrays_make_room_for_their_kernels);
    RUN(a_plan_does_without_workspace_that_it_cannot_have);
    RUN(a_fork_leaves_them_to_each_process);
    fail_each_allocation(attempt_here, false);
    return 0;
}
