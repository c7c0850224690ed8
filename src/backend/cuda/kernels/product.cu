// A float32 product on Hopper's tensor cores, and the value graph that follows it.
//
// A block takes a tile: half of its threads feed the other half, the workers. If the tiles are few,
// several blocks each sum a part of the depth, and after a barrier each adds up all their parts, in
// order, for some of the rows. The generated source defines the graph as for a fused step, and
// ROWS_AT_ONCE.
#include "async_copy.cuh"
#include "grid_barrier.cuh"
#include "product_plain.cuh"

constexpr int WARPS = WORKERS / 32;
// Tiles are taken down bands of so many rows, so that those at work share their factors in L2.
constexpr int BAND = 12;

// The parts of a block's rows, by split and then by row. There are no more splits than a tile has
// rows.
using Partials = float4[2 * FM_TILE][32];

struct Shared {
    union {
        Stage stages[STAGE_COUNT];
        Partials partials;
        struct {
            TileValues values;
            Suspects suspects;
            PlainChunk plain;
        };
    };
    Sources sources;
    RingBarriers ring;
};

// Those of the tile that a block finishes.
struct Rows {
    int first, count;
};

struct ProductArguments {
    Product product;
    Arguments graph;
};

DEVICE Job find_job(const Product &p)
{
    const unsigned split = blockIdx.x % p.splits, tile = blockIdx.x / p.splits;
    const unsigned tiles = p.tiles[0] * p.tiles[1], in_matrix = tile % tiles;
    const unsigned first_row = in_matrix / p.tiles[1] / BAND * BAND;
    const unsigned rows = min(BAND, p.tiles[0] - first_row);
    const unsigned in_band = in_matrix - first_row * p.tiles[1];
    const unsigned each = (unsigned)p.chunks / p.splits, longer = p.chunks - each * p.splits;
    return {{(int)(tile / tiles), {(int)(first_row + in_band % rows), (int)(in_band / rows)}},
            (int)(split * each + min(split, longer)),
            (int)(each + (split < longer))};
}

DEVICE void set_up(Shared &shared, const Product &p, const Job &job)
{
    if (threadIdx.x < 4)
        shared.sources[threadIdx.x / 2][threadIdx.x % 2] =
            find_source(p, job, threadIdx.x / 2, threadIdx.x % 2);
    if (threadIdx.x == 32)
        shared.ring.open();
    __syncthreads();
}

DEVICE void multiply(Shared &shared, const Product &p, const Job &job)
{
    LineRange range = {};
    const bool doubts = TensorProduct{p, job, shared.stages, shared.ring}.run(shared.values, range);
    shared.suspects.ranges[threadIdx.x] = range;
    if (threadIdx.x == 0)
        shared.suspects.count = 0;
    if (meet_workers(doubts))
        redo_suspects(shared.values, shared.plain, shared.suspects, p, job, shared.sources);
}

// From here on a warp takes a row, and a thread an item of 4 columns.
DEVICE float4 *partial_item(const Product &p, int block, int row)
{
    __builtin_assume(__isGlobal(p.partials));
    return (float4 *)p.partials + (block * FM_TILE + row) * 32 + threadIdx.x % 32;
}

DEVICE float4 tile_item(const TileValues &values, int row)
{
    return ((const float4 *)values[row])[threadIdx.x % 32];
}

DEVICE void exchange_partials(Shared &shared, const Product &p, const Job &job, Rows rows)
{
#pragma unroll 2
    for (int row = threadIdx.x / 32; row < job.lines(p, 0); row += WARPS)
        *partial_item(p, blockIdx.x, row) = tile_item(shared.values, row);
    meet_workers();
    wait_for_grid(p.arrivals, p.wanted_arrivals);
    meet_workers();
    const int first_block = blockIdx.x / p.splits * p.splits;
    const float to_split = 1.0f / rows.count;
#pragma unroll 2
    for (int i = threadIdx.x / 32; i < p.splits * rows.count; i += WARPS) {
        const int split = (int)((i + 0.5f) * to_split);
        start_copy<true>(&shared.partials[i][threadIdx.x % 32],
                         partial_item(p, first_block + split, rows.first + i - split * rows.count));
    }
    await_copies<0>();
    meet_workers();
}

DEVICE float4 product_item(const Shared &shared, const Product &p, int row)
{
    if (p.splits == 1)
        return tile_item(shared.values, row);
    return shared.partials[row][threadIdx.x % 32];
}

// The sums replace the first split's parts.
DEVICE void sum_partials(Partials &partials, const Product &p, Rows rows)
{
#pragma unroll 1
    for (int row = threadIdx.x / 32; row < rows.count; row += WARPS) {
        float4 sum = {};
#pragma unroll 4
        for (int split = 0; split < p.splits; split++) {
            const float4 x = partials[split * rows.count + row][threadIdx.x % 32];
            sum = {sum.x + x.x, sum.y + x.y, sum.z + x.z, sum.w + x.w};
        }
        partials[row][threadIdx.x % 32] = sum;
    }
}

// Of an item in the block's first row. False if it lies outside.
DEVICE bool locate_item(Position &position, const Arguments &args, const Job &job, Rows rows,
                        int item)
{
    split_item<0, RANK - 2>(position, job.matrix, args);
    position.at[RANK - 2] = job.numbers[0] * FM_TILE + rows.first;
    position.at[RANK - 1] = job.numbers[1] * 32 + item;
    spread_lanes(position, args);
    return position.at[RANK - 1] < (Offset)args.axes[RANK - 1].extent;
}

// So that memory is at work on the graph's loads while the tensor cores finish.
DEVICE void prefetch_rows(const Arguments &args, const Job &job, Rows rows)
{
    constexpr int CACHE_LINES = 4; // in a row
    Position start;
    if (!locate_item(start, args, job, rows, threadIdx.x % CACHE_LINES * (32 / CACHE_LINES)))
        return;
#pragma unroll 1
    for (int row = threadIdx.x % WORKERS / CACHE_LINES; row < rows.count;
         row += WORKERS / CACHE_LINES) {
        Position position = start;
        position.at[RANK - 2] += row;
        prefetch(args, position);
    }
}

DEVICE void finish_rows(const Shared &shared, const Product &p, const Arguments &args,
                        const Job &job, Rows rows)
{
    Position start;
    if (!locate_item(start, args, job, rows, threadIdx.x % 32))
        return;
#pragma unroll 1
    for (int row = threadIdx.x / 32; row < rows.count; row += ROWS_AT_ONCE * WARPS) {
        Position positions[ROWS_AT_ONCE];
        Elements elements[ROWS_AT_ONCE];
        // All loads come first: the compiler cannot move one above a store that may alias it.
#pragma unroll
        for (int i = 0; i < ROWS_AT_ONCE; i++) {
            positions[i] = start;
            positions[i].at[RANK - 2] += row + i * WARPS;
            if (row + i * WARPS < rows.count)
                load(elements[i], args, positions[i]);
        }
#pragma unroll
        for (int i = 0; i < ROWS_AT_ONCE; i++) {
            if (row + i * WARPS >= rows.count)
                break;
            const float4 x = product_item(shared, p, row + i * WARPS);
            Results no_results;
            ItemTotals<1> no_totals;
            elements[i].product = {x.x, x.y, x.z, x.w};
            compute_elements<0>(elements[i], no_results, no_totals, args, positions[i]);
            store(elements[i], args, positions[i]);
        }
    }
}

DEVICE Rows find_rows(const Product &p, const Job &job)
{
    const unsigned split = blockIdx.x % p.splits, rows = job.lines(p, 0);
    const int first = rows * split / p.splits;
    return {first, (int)(rows * (split + 1) / p.splits) - first};
}

extern "C" __global__ void __launch_bounds__(FM_PRODUCT_THREADS, 1)
    fm_product(const __grid_constant__ ProductArguments args)
{
    static_assert(sizeof(Shared) + 1024 <= SHARED_BYTES);
    Shared &shared = *(Shared *)(shared_memory + (-shared_address(shared_memory) & 1023));
    const Product &p = args.product;
    const Job job = find_job(p);
    set_up(shared, p, job);
    await_earlier_kernels();
    if (threadIdx.x >= WORKERS) {
        give_registers();
        Feeder{p, job, shared.sources, shared.stages, shared.ring}.run();
        __syncwarp();
        prefetch_rows(args.graph, job, find_rows(p, job));
    } else {
        take_registers();
        multiply(shared, p, job);
        const Rows rows = find_rows(p, job);
        if (p.splits > 1) {
            exchange_partials(shared, p, job, rows);
            sum_partials(shared.partials, p, rows);
        }
        finish_rows(shared, p, args.graph, job, rows);
    }
}
