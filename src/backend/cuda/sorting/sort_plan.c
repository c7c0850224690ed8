/* Chooses between kernels/merge_sort.cu and kernels/radix_sort.cu, and sizes their work. The
 * constants follow from the sizes of shared memory and from counts of bytes moved. */
#include "backend/cuda/sorting/plan.h"

#include <string.h>

enum { THREADS = FM_CUDA_THREADS, WARPS = THREADS / 32, DIGITS = 256 };
enum { KEY_RANGE_BYTES = 16 };
/* One line is cut to fill the GPU once. Several cannot be cut as evenly, and take more waves. */
enum { WAVES_OF_LINES = 4 };
/* Each block adds up this few counts itself, which saves a launch. */
enum { MOST_UNSCANNED_PARTS = 16 };
/* Sorting a tile computes for about as long as this many merges move data. */
enum { MERGES_PER_TILE_SORT = 2 };

/* The end of Arguments in kernels/sort_passes.cuh. */
typedef struct {
    int64_t lines, length, passes;
    uint64_t mirror;
    int64_t spare_values[2], spare_indices;
    int64_t parts, team_bits, part_length, is_scanned;
} arguments;

_Static_assert(sizeof(arguments) <= FM_MAX_PHASED_WORDS * sizeof(int64_t), "they fit a plan");

static int64_t index_bytes(const fm_sort_request *r)
{
    return !r->gives_indices ? 0 : r->length <= UINT32_MAX ? 4 : 8;
}

static uint64_t mirror_of(const fm_sort_request *r)
{
    if (!r->descending)
        return 0;
    if (fm_kind_of(r->dtype) < FM_KIND_REAL)
        return UINT64_MAX;
    return (uint64_t)1 << (8 * fm_item_size(fm_part_dtype(r->dtype)) - 1);
}

/* The doublings that take `from` to `to` or beyond. */
static int doublings(int64_t from, int64_t to)
{
    int count = 0;
    while (from << count < to)
        count++;
    return count;
}

/* So that a tile and its slots fit in 48 KiB. One more than a power of two, to be odd and yet
 * waste little on lines whose length is one. */
static int most_merged_items(const fm_sort_request *r)
{
    return fm_item_size(r->dtype) <= 8 ? 17 : 9;
}

static bool radix_moves_less(const fm_sort_request *r)
{
    const int64_t value = fm_item_size(r->dtype);
    const int merges = doublings((int64_t)THREADS * most_merged_items(r), r->length);
    if (merges == 0 || fm_kind_of(r->dtype) == FM_KIND_COMPLEX)
        return false;
    const int64_t moved = 2 * (value + index_bytes(r));
    return value * (value + moved) < (MERGES_PER_TILE_SORT + merges) * moved;
}

/* These two return the items of a thread. */
static int plan_merges(fm_phased_plan *plan, arguments *args, const fm_sort_request *r)
{
    int items = most_merged_items(r);
    args->parts = fm_divide_up(r->length, (int64_t)THREADS * items);
    args->team_bits = args->parts > 1 ? doublings(1, THREADS) : doublings(items, r->length);
    while (items > 5 && (int64_t)(items - 4) << args->team_bits >= r->length)
        items -= 4;
    plan->file = "merge_sort.cu";
    plan->opening_phases = 1;
    plan->rounds = doublings(1, args->parts);
    args->passes = 1 + plan->rounds;
    const int64_t blocks = fm_divide_up(r->lines, THREADS >> args->team_bits) * args->parts;
    fm_add_phase(plan, "sort_tiles", blocks, 0);
    if (plan->rounds > 0)
        fm_add_phase(plan, "merge_tiles", blocks, 0);
    return items;
}

/* Wide integers seldom use their whole range. */
static bool measures_keys(const fm_sort_request *r)
{
    return fm_kind_of(r->dtype) == FM_KIND_INTEGER && fm_item_size(r->dtype) >= 4;
}

/* As many on each multiprocessor as leave `distribute` enough registers. */
static int resident_radix_blocks(const fm_sort_request *r)
{
    return fm_item_size(r->dtype) > 4 ? 2 : 3;
}

static int plan_radix(fm_phased_plan *plan, arguments *args, const fm_sort_request *r,
                      int multiprocessors)
{
    const int items = fm_item_size(r->dtype) + index_bytes(r) <= 8 ? 16 : 8; /* 32 KiB at most */
    const int64_t tile = (int64_t)THREADS * items;
    const int64_t wanted_parts = fm_divide_up((int64_t)resident_radix_blocks(r) * multiprocessors *
                                                  (r->lines > 1 ? WAVES_OF_LINES : 1),
                                              r->lines);
    args->part_length = fm_divide_up(r->length, wanted_parts * tile) * tile;
    if (args->part_length > INT32_MAX) /* a block counts in 32 bits */
        args->part_length = (int64_t)INT32_MAX + 1;
    args->parts = fm_divide_up(r->length, args->part_length);
    args->is_scanned = args->parts > MOST_UNSCANNED_PARTS;
    args->passes = plan->rounds = (int)fm_item_size(r->dtype);
    plan->file = "radix_sort.cu";
    plan->workspace_bytes =
        KEY_RANGE_BYTES + r->lines * DIGITS * (args->parts + 1) * (int64_t)sizeof(int64_t);

    const int64_t blocks = r->lines * args->parts;
    if (measures_keys(r)) {
        plan->opening_phases = 1;
        plan->zeroed_workspace_bytes = KEY_RANGE_BYTES;
        fm_add_phase(plan, "measure_keys", blocks, 0);
    }
    fm_add_phase(plan, "count_digits", blocks, 0);
    if (args->is_scanned)
        fm_add_phase(plan, "scan_counts", r->lines * (DIGITS / WARPS), 0);
    fm_add_phase(plan, "distribute", blocks, 0);
    return items;
}

void fm_cuda_plan_sort(fm_phased_plan *plan, const fm_step *step, int multiprocessors)
{
    const fm_sort_request r = fm_sort_request_of(step);
    const int64_t value_bytes = fm_item_size(r.dtype);
    arguments args = {r.lines, r.length, .mirror = mirror_of(&r)};
    const int items = radix_moves_less(&r) ? plan_radix(plan, &args, &r, multiprocessors)
                                           : plan_merges(plan, &args, &r);
    const int64_t size = r.lines * r.length;
    if (args.passes > 1) {
        args.spare_values[0] = fm_add_workspace(plan, size * value_bytes);
        args.spare_indices = fm_add_workspace(plan, size * index_bytes(&r));
    }
    if (args.passes > 2 && r.gives_indices)
        args.spare_values[1] = fm_add_workspace(plan, size * value_bytes);
    memcpy(plan->words, &args, sizeof args);
    snprintf(plan->definitions, sizeof plan->definitions,
             "using T = %s;\nusing Key = uint%d_t;\nusing Index = uint%d_t;\n"
             "constexpr bool GIVES_INDICES = %d, MEASURES = %d;\n"
             "constexpr int ITEMS = %d, RESIDENT_BLOCKS = %d;\n",
             fm_sorting_type(r.dtype), value_bytes > 4 ? 64 : 32, index_bytes(&r) > 4 ? 64 : 32,
             r.gives_indices, measures_keys(&r), items, resident_radix_blocks(&r));
}
