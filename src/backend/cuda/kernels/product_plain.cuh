// Finds the sums of a tile that the split may have spoiled, and redoes them in plain float32.
#include "product_tensor.cuh"

// A warp for each takes about as long for this many as the block does for its whole tile.
constexpr int MOST_SUSPECTS = 64;

// An element that is too small is off by 2^-36 of its scale at most. With 8 such, the other factor
// below 2^15 of its own scale, and as much again for the tensor cores, a sum is off by 2^-17 of the
// two scales. That may be 2^-24 of the sum, which is no more than the same sum of sizes.
constexpr float LEAST_TRUSTED = 0x1p7f;

struct Suspects {
    LineRange ranges[2 * FM_TILE];
    int count;
    uint16_t places[MOST_SUSPECTS];
};

// A thread looks at 4 columns, in every 8th row.
DEVICE void find_suspects(Suspects &suspects, const TileValues &values, const Product &p,
                          const Job &job)
{
    const int first_row = threadIdx.x / 32, first_column = threadIdx.x % 32 * 4;
    LineRange columns[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        columns[i] = suspects.ranges[FM_TILE + first_column + i];
    uint64_t doubts = 0;
#pragma unroll 2
    for (int row = first_row; row < job.lines(p, 0); row += 8) {
        const LineRange a = suspects.ranges[row];
        const float4 x = (const float4 &)values[row][first_column];
        const float sizes[] = {fabsf(x.x), fabsf(x.y), fabsf(x.z), fabsf(x.w)};
        unsigned bits = 0;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const float least = fmaf(LEAST_TRUSTED * a.loss, columns[i].peak,
                                     LEAST_TRUSTED * columns[i].loss * a.peak);
            bits |= !(sizes[i] >= least * fabsf(p.alpha) & sizes[i] < INFINITY) << i;
        }
        doubts |= (uint64_t)bits << row / 8 * 4;
    }
    for (; doubts; doubts &= doubts - 1) {
        const int bit = __ffsll(doubts) - 1, column = first_column + bit % 4;
        if (column >= job.lines(p, 1))
            continue;
        const int number = atomicAdd(&suspects.count, 1);
        if (number >= MOST_SUSPECTS)
            return;
        suspects.places[number] = (first_row + bit / 4 * 8) * FM_TILE + column;
    }
}

// By a whole warp.
DEVICE float plain_element(const Product &p, const Job &job, const Sources &sources, int row,
                           int column)
{
    constexpr int AT_ONCE = 8;
    float total = 0;
#pragma unroll 1
    for (int term = 0; term < 2; term++) {
        const Source a = sources[term][0], b = sources[term][1];
        const int first = (job.first_chunk - a.first_chunk) * FM_CHUNK;
        const int end = min(first + job.chunks * FM_CHUNK, a.depth);
        const float *x = a.start + (int64_t)row * a.line_stride;
        const float *y = b.start + (int64_t)column * b.line_stride;
        float sum = 0;
#pragma unroll 1
        for (int start = max(first, 0) + threadIdx.x % 32; start < end; start += 32 * AT_ONCE) {
#pragma unroll
            for (int i = 0, k = start; i < AT_ONCE; i++, k += 32)
                sum = fmaf(k < end ? x[(int64_t)k * a.depth_stride] : 0,
                           k < end ? y[(int64_t)k * b.depth_stride] : 0, sum);
        }
        total = fmaf(sum, p.terms[term].alpha, total);
    }
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2)
        total += __shfl_xor_sync(~0U, total, distance);
    return total;
}

// Both factors' lines at each place of a chunk.
using PlainChunk = float4[2][FM_CHUNK][FM_TILE / 4 + 1];

DEVICE void fetch_plain(PlainChunk &plain, const Source (&sources)[2], int chunk)
{
#pragma unroll 1
    for (int side = 0; side < 2; side++) {
        Fetch fetch;
        fetch.start(sources[side], chunk);
        const auto [seat, x] = fetch.arrange();
#pragma unroll
        for (int i = 0; i < 8; i++)
            plain[side][8 * i + seat.unit()][seat.first_line() / 4] = {x[0][i], x[1][i], x[2][i],
                                                                       x[3][i]};
    }
}

// A thread sums 4 rows and 4 columns in each half of the tile's.
DEVICE void plain_tile(TileValues &values, PlainChunk &plain, const Product &p, const Job &job,
                       const Sources &sources)
{
    const int row = threadIdx.x / 16, column = threadIdx.x % 16;
#pragma unroll 1
    for (int step = 0; step < job.chunks; step++) {
        const int chunk = job.first_chunk + step;
        meet_workers();
        fetch_plain(plain, sources[term_of(p, chunk)], chunk);
        meet_workers();
        float sums[8][8] = {};
#pragma unroll 2
        for (int k = 0; k < FM_CHUNK; k++) {
            const float4 a[] = {plain[0][k][row], plain[0][k][row + 16]};
            const float4 b[] = {plain[1][k][column], plain[1][k][column + 16]};
#pragma unroll
            for (int i = 0; i < 64; i++)
                sums[i / 8][i % 8] =
                    fmaf(((const float *)a)[i / 8], ((const float *)b)[i % 8], sums[i / 8][i % 8]);
        }
        const float alpha = p.terms[term_of(p, chunk)].alpha;
#pragma unroll
        for (int i = 0; i < 16; i++) {
            const float *x = &sums[i / 2][i % 2 * 4];
            float4 &total =
                (float4 &)values[i / 8 * 64 + 4 * row + i / 2 % 4][i % 2 * 64 + 4 * column];
            const float4 old = step > 0 ? total : float4{};
            total = {fmaf(x[0], alpha, old.x), fmaf(x[1], alpha, old.y), fmaf(x[2], alpha, old.z),
                     fmaf(x[3], alpha, old.w)};
        }
    }
}

// The suspects have their ranges, and a count of 0.
DEVICE void redo_suspects(TileValues &values, PlainChunk &plain, Suspects &suspects,
                          const Product &p, const Job &job, const Sources &sources)
{
    find_suspects(suspects, values, p, job);
    meet_workers();
    const int count = suspects.count;
    if (count > MOST_SUSPECTS) {
        plain_tile(values, plain, p, job, sources);
    } else {
#pragma unroll 1
        for (int i = threadIdx.x / 32; i < count; i += 8) {
            const int row = suspects.places[i] / FM_TILE, column = suspects.places[i] % FM_TILE;
            const float value = plain_element(p, job, sources, row, column);
            if (threadIdx.x % 32 == 0)
                values[row][column] = value;
        }
    }
    if (p.tally && threadIdx.x == 0)
        atomicAdd(count > MOST_SUSPECTS ? &p.tally->tiles : &p.tally->elements,
                  count > MOST_SUSPECTS ? 1 : count);
    meet_workers();
}
