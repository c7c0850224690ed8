// A stable radix sort, a byte a pass from the lowest. The generated source defines Key, MEASURES,
// and PHASE as one of the functions below.
//
// In a pass, count_digits counts each part of each line, scan_counts works out how many of each
// digit come before each part, and distribute moves the values. With MEASURES, measure_keys first
// finds the range of the keys, and the passes that it does not need return at once.
#include "sort_passes.cuh"

constexpr int DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, WARPS = THREADS / 32;
static_assert(THREADS == DIGITS, "a thread looks after each digit");

// The workspace opens with this. Then each line has a row for each digit: a count for each part,
// and their total.
struct KeyRange {
    unsigned long long greatest, inverted_least; // both start as 0
};

template <typename V>
DEVICE Key key_of(V x)
{
    constexpr Key SIGN = (Key)1 << (8 * sizeof(V) - 1), ALL = SIGN | (SIGN - 1);
    const Key bits = to_word(x) & ALL;
    if constexpr (is_real<V>) // both zeros give SIGN
        return x != x ? ALL : bits & SIGN ? -bits : bits | SIGN;
    else
        return (V)-1 < 1 ? bits ^ SIGN : bits;
}

// Digits are those of a key's excess over the least.
struct Digits {
    Key least = 0;
    int shift, passes;

    DEVICE Digits(const Arguments &args) : shift(args.round * DIGIT_BITS), passes(args.passes)
    {
        if (MEASURES) {
            const KeyRange *range = (KeyRange *)args.workspace;
            least = ~range->inverted_least;
            passes = (63 - __clzll((range->greatest - least) | 1)) / DIGIT_BITS + 1;
        }
    }

    DEVICE int of(T x) const
    {
        return (key_of(x) - least) >> shift & (DIGITS - 1);
    }
};

// The positions in one line that this block has.
struct Part {
    int64_t line, number, origin, first, end;

    DEVICE Part(const Arguments &args)
        : line(blockIdx.x / (unsigned)args.parts), number(blockIdx.x % (unsigned)args.parts),
          origin(line * args.length), first(number * args.part_length),
          end(min(first + args.part_length, args.length))
    {
    }

    DEVICE int tile_length(int64_t at) const
    {
        return min((int64_t)TILE, end - at);
    }
};

DEVICE int64_t *row_of_counts(const Arguments &args, int64_t row)
{
    return (int64_t *)(args.workspace + sizeof(KeyRange)) + row * (args.parts + 1);
}

// A thread's items in the tile that starts at position `at`. A warp takes a stretch of the tile,
// and its lanes take turns along it.
struct Items {
    int64_t position; // of the first
    int reach;        // from there to the end of the tile
    T values[ITEMS];

    DEVICE Items(const Pass &pass, const Part &part, int64_t at)
    {
        const int slot = threadIdx.x / 32 * (32 * ITEMS) + threadIdx.x % 32;
        position = at + slot;
        reach = part.tile_length(at) - slot;
        const T *from = pass.from + part.origin + position;
        // All are asked for before any is used, or the compiler waits for each in turn.
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            values[i] = has(i) ? from[32 * i] : 0;
        if (pass.is_first && pass.args.mirror) {
#pragma unroll
            for (int i = 0; i < ITEMS; i++)
                values[i] = pass.loaded(values[i]);
        }
    }

    DEVICE bool has(int i) const
    {
        return 32 * i < reach;
    }
};

template <typename V>
DEVICE V sum_up_to_lane(V x)
{
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        const V earlier = __shfl_up_sync(ALL_LANES, x, distance);
        x += threadIdx.x % 32 >= distance ? earlier : 0;
    }
    return x;
}

// There must be a barrier between two calls for one type.
template <typename V>
DEVICE V sum_before_thread(V x)
{
    __shared__ V warp_totals[WARPS];
    V sum = sum_up_to_lane(x);
    if (threadIdx.x % 32 == 31)
        warp_totals[threadIdx.x / 32] = sum;
    __syncthreads();
#pragma unroll
    for (int warp = 0; warp < WARPS - 1; warp++)
        sum += warp < threadIdx.x / 32 ? warp_totals[warp] : 0;
    return sum - x;
}

DEVICE void measure_keys(const Arguments &args)
{
    const Pass pass(args, 0, args.passes);
    const Part part(args);
    Key least = ~(Key)0, greatest = 0;
    for (int64_t at = part.first; at < part.end; at += TILE) {
        const Items items(pass, part, at);
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            least = items.has(i) ? min(least, key_of(items.values[i])) : least;
            greatest = items.has(i) ? max(greatest, key_of(items.values[i])) : greatest;
        }
    }
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        least = min(least, __shfl_xor_sync(ALL_LANES, least, distance));
        greatest = max(greatest, __shfl_xor_sync(ALL_LANES, greatest, distance));
    }
    if (threadIdx.x % 32 == 0) {
        KeyRange *range = (KeyRange *)args.workspace;
        atomicMax(&range->greatest, (unsigned long long)greatest);
        atomicMax(&range->inverted_least, ~(unsigned long long)least);
    }
}

DEVICE void count_digits(const Arguments &args)
{
    __shared__ unsigned counts[WARPS][DIGITS];
    const Digits digits(args);
    if (args.round >= digits.passes)
        return;
    const Pass pass(args, args.round, digits.passes);
    const Part part(args);
#pragma unroll
    for (int warp = 0; warp < WARPS; warp++)
        counts[warp][threadIdx.x] = 0;
    __syncthreads();
    for (int64_t at = part.first; at < part.end; at += TILE) {
        const Items items(pass, part, at);
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            if (items.has(i))
                atomicAdd(&counts[threadIdx.x / 32][digits.of(items.values[i])], 1U);
        }
    }
    __syncthreads();
    int64_t total = 0;
#pragma unroll
    for (int warp = 0; warp < WARPS; warp++)
        total += counts[warp][threadIdx.x];
    row_of_counts(args, part.line * DIGITS + threadIdx.x)[part.number] = total;
}

// A warp replaces each count of a row, and its total, by the sum of the counts before it.
DEVICE void scan_counts(const Arguments &args)
{
    constexpr int LOADS = 8; // in flight
    if (args.round >= Digits(args).passes)
        return;
    int64_t *row = row_of_counts(args, (int64_t)blockIdx.x * WARPS + threadIdx.x / 32);
    const int parts = args.parts, lane = threadIdx.x % 32;
    int64_t carry = 0;
    for (int first = 0; first <= parts; first += 32 * LOADS) {
        int64_t counts[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            counts[i] = first + 32 * i + lane < parts ? row[first + 32 * i + lane] : 0;
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            const int64_t sum = carry + sum_up_to_lane(counts[i]);
            if (first + 32 * i + lane <= parts)
                row[first + 32 * i + lane] = sum - counts[i];
            carry = __shfl_sync(ALL_LANES, sum, 31);
        }
    }
}

// Where in the whole array the part's first value with this thread's digit goes.
DEVICE int64_t first_place(const Arguments &args, const Part &part)
{
    const int64_t *row = row_of_counts(args, part.line * DIGITS + threadIdx.x);
    int64_t earlier = 0, total = 0;
    if (args.is_scanned) {
        earlier = row[part.number];
        total = row[args.parts];
    } else {
        for (int i = 0; i < args.parts; i++) {
            earlier += i < part.number ? row[i] : 0;
            total += row[i];
        }
    }
    return part.origin + sum_before_thread(total) + earlier;
}

// Counts a digit for each lane, and returns how many like it the warp has counted before.
DEVICE int rank_in_warp(int *counts, int digit)
{
    unsigned peers = ALL_LANES;
#pragma unroll
    for (int bit = 0; bit < DIGIT_BITS; bit++) {
        const bool is_set = digit & (1 << bit);
        const unsigned lanes = __ballot_sync(ALL_LANES, is_set);
        peers &= is_set ? lanes : ~lanes;
    }
    const int earlier_peers = __popc(peers & ((1U << threadIdx.x % 32) - 1));
    const int counted = counts[digit];
    __syncwarp();
    if (earlier_peers == 0)
        counts[digit] = counted + __popc(peers);
    __syncwarp();
    return counted + earlier_peers;
}

// Each tile is put in order on chip first, so that the values of a digit are written together.
DEVICE void distribute(const Arguments &args)
{
    __shared__ int warp_slots[WARPS][DIGITS]; // a warp's counts, and then where its values go
    __shared__ int64_t displacements[DIGITS]; // from a slot to its place
    __shared__ T ordered[TILE];
    __shared__ Index ordered_indices[GIVES_INDICES ? TILE : 1];
    const Digits digits(args);
    if (args.round >= digits.passes)
        return;
    const Pass pass(args, args.round, digits.passes);
    const Part part(args);
    int *own_slots = warp_slots[threadIdx.x / 32];
    int64_t next_place = first_place(args, part);

    for (int64_t at = part.first; at < part.end; at += TILE) {
        const Items items(pass, part, at);
#pragma unroll
        for (int digit = 0; digit < DIGITS; digit += 32)
            own_slots[digit + threadIdx.x % 32] = 0;
        __syncwarp();
        // Unused slots take the highest digit, and so stay last. A rank is kept with its digit.
        int ranks[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const int digit = items.has(i) ? digits.of(items.values[i]) : DIGITS - 1;
            ranks[i] = rank_in_warp(own_slots, digit) << DIGIT_BITS | digit;
        }
        const Index *from_indices = pass.from_indices + part.origin + items.position;
        Index indices[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS && GIVES_INDICES; i++) {
            const bool is_stored = !pass.is_first && items.has(i);
            indices[i] = is_stored ? from_indices[32 * i] : (Index)items.position + 32 * i;
        }
        __syncthreads();

        int total = 0;
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++)
            total += warp_slots[warp][threadIdx.x];
        int slot = sum_before_thread(total);
        displacements[threadIdx.x] = next_place - slot;
        next_place += total;
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) {
            const int counted = warp_slots[warp][threadIdx.x];
            warp_slots[warp][threadIdx.x] = slot;
            slot += counted;
        }
        __syncthreads();

#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            slot = own_slots[ranks[i] & (DIGITS - 1)] + (ranks[i] >> DIGIT_BITS);
            ordered[slot] = items.values[i];
            if (GIVES_INDICES)
                ordered_indices[slot] = indices[i];
        }
        __syncthreads();
        const int count = part.tile_length(at);
#pragma unroll 4
        for (slot = threadIdx.x; slot < count; slot += THREADS)
            pass.store(displacements[digits.of(ordered[slot])] + slot, ordered[slot],
                       GIVES_INDICES ? ordered_indices[slot] : 0);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    fm_sorting(const Arguments args)
{
    await_earlier_kernels();
    PHASE(args);
}
