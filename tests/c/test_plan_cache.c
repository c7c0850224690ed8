/* What shares a plan, and what happens when preparing one fails. The CPU device here counts its
 * calls to prepare, and can refuse them as a GPU short of memory would. */
#include "altered_cpu.h"

static fm_device *device;
static int prepares;
static bool needs_cached_memory;

static fm_status counting_prepare(void *context, fm_step *steps, int count)
{
    prepares++;
    if (needs_cached_memory && device->pool.cached_bytes > 0)
        return fm_fail(FM_ERROR_DEVICE, "no memory for a kernel");
    return fm_cpu_backend.prepare(context, steps, count);
}

static void slices_at_any_place_share_a_plan(void)
{
    const fm_array *data = counting(SHAPE(10), FM_FLOAT32);
    fm_array *total = VECTOR(FM_FLOAT32, 0, 0, 0);
    double first = 0;
    OK(fm_flush());
    const int before = prepares;
    for (int pair = 0; pair < 49; pair++) {
        const int starts[] = {pair / 7, pair % 7};
        for (int i = 0; i < 2; i++) {
            OK(fm_binary(&total, FM_OP_ADD, total, range_of(data, starts[i], starts[i] + 3, 1)));
            first += starts[i];
        }
        OK(fm_flush());
    }
    CHECK(prepares == before + 1);
    HOLDS(total, first, first + 98, first + 196);
}

static void the_cache_is_bounded_by_its_steps(void)
{
    enum { STEPS = 64 };
    for (int length = 2; length < 2 * FM_MAX_CACHED_STEPS / STEPS; length++) {
        for (int i = 0; i < STEPS; i++) {
            fm_array *x;
            OK(fm_full(&x, SHAPE(length + i), fm_int(1), FM_INT8, FM_ROW_MAJOR, NULL));
            keep(x);
        }
        CHECK(kernels_run() >= STEPS);
        CHECK(device->plans.step_count <= FM_MAX_CACHED_STEPS);
        release_all();
    }
    CHECK(device->plans.step_count > FM_MAX_CACHED_STEPS / 2);
}

static void preparing_may_have_the_pools_cache(void)
{
    fm_array *spare;
    OK(fm_empty(&spare, SHAPE(1 << 20), FM_INT8, FM_ROW_MAJOR, NULL));
    fm_array *x = VECTOR(FM_INT16, 1, 2);
    fm_release(spare);
    needs_cached_memory = true;
    OK(fm_unary(&x, FM_OP_SQUARE, x));
    OK(fm_flush());
    needs_cached_memory = false;
    HOLDS(x, 1, 4);
}

int main(void)
{
    alter_cpu()->prepare = counting_prepare;
    OK(fm_default_device(&device));
    RUN(slices_at_any_place_share_a_plan);
    RUN(the_cache_is_bounded_by_its_steps);
    RUN(preparing_may_have_the_pools_cache);
    return 0;
}
