// A sparse matrix times a dense one, or a vector. A team of LANES by ACROSS threads of one warp has
// a row of the result, or with HAS_GROUPS a part of one. Its lanes share out the row's terms, and
// its threads across have COLUMNS columns each. A thread loads TERMS terms before it uses any.
#include "sparse.cuh"

struct alignas(sizeof(T)) Value {
    T is;
};

struct alignas(ALIGNMENT) Pack {
    T at[COLUMNS];
};

// sparse/plan.c fills this in as 64-bit words.
struct Arguments {
    Pack *out;
    const Index *indptr, *indices;
    const Value *values;
    const Pack *x;
    void *workspace;
    int64_t round;
    uint64_t rows, packs, groups; // the last two are for each row of x
};

template <typename V>
DEVICE V add_product(V sum, V a, V b)
{
    if constexpr (is_complex<V>)
        return {fma(-a.im, b.im, fma(a.re, b.re, sum.re)),
                fma(a.im, b.re, fma(a.re, b.im, sum.im))};
    else if constexpr (is_real<V>)
        return fma(a, b, sum);
    else
        return plus(sum, times(a, b));
}

template <typename V>
DEVICE V from_other_lane(V x, int distance)
{
    if constexpr (is_complex<V>)
        return {from_other_lane(x.re, distance), from_other_lane(x.im, distance)};
    else
        return __shfl_xor_sync(~0U, x, distance);
}

// A lane's part of one row times a column of packs, which are `stride` apart.
DEVICE Pack sum_terms(const Arguments &args, uint64_t row, int lane, const Pack *x, uint64_t stride)
{
    const Index first = args.indptr[row / BLOCK_ROWS];
    const Count count = (Count)(args.indptr[row / BLOCK_ROWS + 1] - first) * (Count)BLOCK_COLUMNS;
    const Index *indices = args.indices + first;
    const Value *values = args.values + (first * BLOCK_ROWS + row % BLOCK_ROWS) * BLOCK_COLUMNS;
    Pack sum = {};
#pragma unroll 1
    for (Count start = lane; start < count; start += LANES * TERMS) {
        Index blocks[TERMS] = {};
        Value factors[TERMS] = {};
        Pack terms[TERMS] = {};
#pragma unroll
        for (int i = 0; i < TERMS; i++) {
            const Count term = start + i * LANES;
            const uint64_t block =
                BLOCK_COLUMNS == 1 ? (uint64_t)start + i * LANES : term / (Count)BLOCK_COLUMNS;
            if (term < count) {
                blocks[i] = indices[block];
                factors[i] =
                    values[block * (BLOCK_ROWS * BLOCK_COLUMNS) + term % (Count)BLOCK_COLUMNS];
            }
        }
#pragma unroll
        for (int i = 0; i < TERMS; i++) {
            const Count term = start + i * LANES;
            if (term < count)
                terms[i] = x[(blocks[i] * BLOCK_COLUMNS + term % (Count)BLOCK_COLUMNS) * stride];
        }
#pragma unroll
        for (int i = 0; i < TERMS; i++) {
#pragma unroll
            for (int k = 0; k < COLUMNS; k++)
                sum.at[k] = add_product(sum.at[k], factors[i].is, terms[i].at[k]);
        }
    }
    return sum;
}

// The same for single entries and a vector. The warp's rows lie end to end, so its threads share
// the loads evenly however uneven the rows are, and pass the terms to their rows through shared
// memory.
DEVICE Pack sum_shared_terms(const Arguments &args, uint64_t row, int lane)
{
    constexpr int CHUNK = 32 * TERMS;
    __shared__ Value chunks[THREADS / 32][CHUNK];
    Value *chunk = chunks[threadIdx.x / 32];
    const Index own_start = args.indptr[min(row, args.rows)];
    const Index own_end = args.indptr[min(row + 1, args.rows)];
    const Index first = __shfl_sync(~0U, own_start, 0);
    const int end = own_end - first;
    const int count = __shfl_sync(~0U, end, 31);
    int next = own_start - first + lane;
    Pack sum = {};
#pragma unroll 1
    for (int start = 0; start < count; start += CHUNK) {
        const int own = start + threadIdx.x % 32;
        Index columns[TERMS] = {};
        Value factors[TERMS] = {};
        Pack terms[TERMS] = {};
#pragma unroll
        for (int i = 0; i < TERMS; i++) {
            if (own + 32 * i < count) {
                columns[i] = (args.indices + first + own)[32 * i];
                factors[i] = (args.values + first + own)[32 * i];
            }
        }
#pragma unroll
        for (int i = 0; i < TERMS; i++) {
            if (own + 32 * i < count)
                terms[i] = args.x[columns[i]];
        }
#pragma unroll
        for (int i = 0; i < TERMS; i++)
            chunk[threadIdx.x % 32 + 32 * i].is = times(factors[i].is, terms[i].at[0]);
        __syncwarp();
        for (; next < min(end, start + CHUNK); next += LANES)
            sum.at[0] = plus(sum.at[0], chunk[next - start].is);
        __syncwarp();
    }
    return sum;
}

DEVICE void multiply(const Arguments &args)
{
    const uint64_t team = ((uint64_t)blockIdx.x * THREADS + threadIdx.x) / (LANES * ACROSS);
    const int lane = threadIdx.x / ACROSS % LANES;
    const uint64_t row = HAS_GROUPS ? team / args.groups : team;
    const uint64_t pack = (HAS_GROUPS ? team % args.groups * ACROSS : 0) + threadIdx.x % ACROSS;
    const uint64_t packs = ACROSS == 1 ? 1 : args.packs;
    const bool is_inside = row < args.rows && pack < packs;
    Pack sum = {};
    if constexpr (SHARES_TERMS)
        sum = sum_shared_terms(args, row, lane);
    else if (is_inside)
        sum = sum_terms(args, row, lane, args.x + pack, packs);
#pragma unroll
    for (int distance = ACROSS; distance < ACROSS * LANES; distance *= 2) {
#pragma unroll
        for (int k = 0; k < COLUMNS; k++)
            sum.at[k] = plus(sum.at[k], from_other_lane(sum.at[k], distance));
    }
    if (is_inside && lane == 0)
        args.out[row * packs + pack] = sum;
}

extern "C" __global__ void __launch_bounds__(THREADS) fm_sparse(const Arguments args)
{
    await_earlier_kernels();
    PHASE(args);
}
