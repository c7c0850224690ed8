/* Plans for kernels/small_rank.cu and kernels/large_rank.cu. */
#include "backend/cuda/image_filter/plan.h"
#include "backend/rank_network.h"
#include "core/error.h"
#include "core/text.h"

#include <stdlib.h>

/* Measured on an H100. */
enum {
    NETWORK_THREADS = 128,
    /* A window with more elements or more axes gets a tile of half the size, which saves registers
     * and keeps a warp's loads closer together. */
    MOST_FOR_A_WHOLE_TILE = 32,
    MOST_THREADS = 1024,
    ITEMS_FOR_A_THREAD = 16,
    MOST_WORKSPACE_BYTES = 256 << 20,
};

/* The kernels' Arguments, from `constant` on. */
typedef struct {
    uint64_t constant;
    int64_t boundary, rank, tiles, capacity;
    struct {
        int64_t length, stride, before;
    } axes[FM_MAX_DIMS];
} rank_words;

static rank_words words_of(const fm_ranking *ranking, const fm_step_operand *x)
{
    rank_words words = {ranking->constant, ranking->boundary, ranking->rank, .tiles = 1};
    for (int i = 0; i < x->shape.ndim; i++) {
        words.axes[i].length = x->shape.dims[i];
        words.axes[i].stride = x->strides[i];
    }
    return words;
}

/* Opens the definitions, and returns their length. */
static size_t define_types(fm_phased_plan *plan, const fm_step *step)
{
    const fm_step_operand *x = &step->operands[FM_IMAGE_X];
    return (size_t)snprintf(
        plan->definitions, sizeof plan->definitions,
        "using T = %s;\nusing Bits = uint%d_t;\nconstexpr int RANK = %d, INPUTS = %d;\n",
        fm_cuda_type(x->dtype == FM_BOOL ? FM_UINT8 : x->dtype), 8 * (int)fm_item_size(x->dtype),
        x->shape.ndim, step->operand_count - 1);
}

static void write_array(FILE *out, const char *name, const int *values, int count)
{
    fprintf(out, "static __device__ constexpr int %s[] = {", name);
    for (int i = 0; i < count; i++)
        fprintf(out, "%d, ", values[i]);
    fputs("};\n", out);
}

/* An element is loaded where it is first needed, so that it holds a register for less time. */
static void write_load(FILE *out, const fm_rank_network *network, bool *is_loaded, int value)
{
    if (value >= network->patch_size || is_loaded[value])
        return;
    is_loaded[value] = true;
    fprintf(out, "const auto v%d = load({", value);
    for (int i = 0, stride = network->patch_size; i < network->ndim; i++) {
        stride /= network->patch[i];
        fprintf(out, i ? ", %d" : "%d", value / stride % network->patch[i]);
    }
    fputs("});\n", out);
}

static void write_network(FILE *out, const fm_rank_network *network)
{
    bool is_loaded[FM_MOST_TILE_ELEMENTS * FM_SMALL_WINDOW] = {0};
    int longest = 1;
    for (int i = 0; i < network->ndim; i++)
        longest = network->patch[i] > longest ? network->patch[i] : longest;
    write_array(out, "TILE", network->tile, network->ndim);
    write_array(out, "PATCH", network->patch, network->ndim);
    fprintf(out,
            "constexpr int TILE_SIZE = %d, LONGEST_SIDE = %d;\n"
            "template <typename Order, typename Load>\n"
            "DEVICE void select_ranks(T *results, const Load &load)\n{\n",
            network->tile_size, longest);
    for (int i = 0; i < network->count; i++) {
        const fm_comparator *comparator = &network->comparators[i];
        for (int side = 0; side < 2 && fm_is_used(comparator); side++)
            write_load(out, network, is_loaded, comparator->operands[side]);
        for (int side = 0; side < 2; side++) {
            if (comparator->is_used[side])
                fprintf(out, "const auto v%d = Order::%s(v%d, v%d);\n",
                        fm_comparator_result(network, i, side), side ? "greater" : "lesser",
                        comparator->operands[0], comparator->operands[1]);
        }
    }
    for (int i = 0; i < network->tile_size; i++) {
        write_load(out, network, is_loaded, network->results[i]);
        fprintf(out, "results[%d] = Order::leave(v%d);\n", i, network->results[i]);
    }
    fputs("}\n", out);
}

static fm_status build_network(fm_rank_network *network, const fm_ranking *ranking,
                               const fm_step_operand *x)
{
    int long_axes = 0;
    int span = 1;
    for (int i = 0; i < x->shape.ndim; i++) {
        long_axes += ranking->small.sides[i] > 1;
        span *= ranking->small.sides[i];
    }
    const bool is_whole = long_axes == 1 || (long_axes == 2 && span <= MOST_FOR_A_WHOLE_TILE);
    fm_shape limits = x->shape;
    if (!is_whole && limits.ndim > 1 && limits.dims[limits.ndim - 1] > 2)
        limits.dims[limits.ndim - 1] = 2;
    return fm_build_rank_network(network, ranking, limits.ndim, limits.dims,
                                 FM_MOST_TILE_ELEMENTS / (is_whole ? 1 : 2));
}

static bool needs_wide_offsets(const fm_step *step)
{
    const fm_step_operand *x = &step->operands[FM_IMAGE_X];
    int64_t span = 0;
    for (int i = 0; i < x->shape.ndim; i++)
        span += (x->shape.dims[i] - 1) * llabs(x->strides[i]);
    return span > INT32_MAX / 2 || fm_step_size(step) > INT32_MAX / 2;
}

/* How many results of a tile's row one aligned store can take. */
static int lanes_of(const fm_step_operand *out, const fm_rank_network *network)
{
    int lanes = network->ndim > 0 ? network->tile[network->ndim - 1] : 1;
    while (lanes > 1 && (out->shape.dims[out->shape.ndim - 1] % lanes != 0 ||
                         lanes * fm_item_size(out->dtype) > out->alignment))
        lanes /= 2;
    return lanes;
}

fm_status fm_cuda_plan_small_rank(fm_phased_plan *plan, const fm_step *step)
{
    const fm_ranking ranking = fm_filter_settings_of(step).ranking;
    const fm_step_operand *x = &step->operands[FM_IMAGE_X];
    fm_rank_network network;
    FM_TRY(build_network(&network, &ranking, x));
    fm_text source;
    fm_status status = fm_text_open(&source);
    if (status == FM_OK) {
        write_network(source.stream, &network);
        status = fm_text_close(&source);
    }
    free(network.comparators);
    FM_TRY(status);

    *plan =
        (fm_phased_plan){"small_rank.cu", "fm_small_rank", .preamble = source.data, .rounds = 1};
    const size_t length = define_types(plan, step);
    snprintf(plan->definitions + length, sizeof plan->definitions - length,
             "using Offset = int%d_t;\nconstexpr int HAS_CONSTANT = %d, LANES = %d;\n",
             needs_wide_offsets(step) ? 64 : 32, ranking.boundary == FM_BOUNDARY_CONSTANT,
             lanes_of(&step->operands[FM_IMAGE_OUT], &network));
    rank_words words = words_of(&ranking, x);
    for (int i = 0; i < network.ndim; i++) {
        words.axes[i].before = ranking.small.before[i];
        words.tiles *= fm_divide_up(x->shape.dims[i], network.tile[i]);
    }
    memcpy(plan->words, &words, sizeof words);
    fm_add_phase(plan, "filter_tiles", fm_divide_up(words.tiles, NETWORK_THREADS), 0)->threads =
        NETWORK_THREADS;
    return FM_OK;
}

/* The power of two that holds a key and a place. */
static int item_bytes(int key_bytes, int place_bytes)
{
    return 2 * (key_bytes > place_bytes ? key_bytes : place_bytes);
}

void fm_cuda_plan_large_rank(fm_phased_plan *plan, const fm_step *step,
                             const fm_cuda_limits *limits)
{
    const fm_ranking ranking = fm_filter_settings_of(step).ranking;
    const fm_step_operand *x = &step->operands[FM_IMAGE_X];
    const int64_t capacity = ranking.large.capacity;
    const int place_bytes = capacity <= 1 << 16 ? 2 : 4;
    const int item = item_bytes((int)fm_item_size(x->dtype), place_bytes);
    const int64_t bytes = capacity * (item + place_bytes + 1);
    const bool is_on_chip = bytes <= limits->block_shared_bytes;

    *plan = (fm_phased_plan){"large_rank.cu", "fm_large_rank", .rounds = 1};
    const size_t length = define_types(plan, step);
    snprintf(plan->definitions + length, sizeof plan->definitions - length,
             "using Place = uint%d_t;\nconstexpr int ITEM_BYTES = %d, ON_CHIP = %d;\n",
             8 * place_bytes, item, is_on_chip);
    rank_words words = words_of(&ranking, x);
    words.tiles = ranking.large.tiles;
    words.capacity = capacity;
    memcpy(plan->words, &words, sizeof words);

    fm_phase *phase = fm_add_phase(plan, "filter_tiles", words.tiles, is_on_chip ? bytes : 0);
    const int64_t threads = capacity / ITEMS_FOR_A_THREAD;
    phase->threads = threads < MOST_THREADS ? (int)threads : MOST_THREADS;
    phase->is_persistent = true;
    if (is_on_chip)
        return;
    const int64_t affordable = fm_divide_up(MOST_WORKSPACE_BYTES, bytes);
    const int64_t most =
        affordable < limits->multiprocessors ? affordable : limits->multiprocessors;
    phase->blocks = phase->blocks < most ? phase->blocks : most;
    fm_add_workspace(plan, phase->blocks * bytes);
}
