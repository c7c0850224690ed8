// The merged order of two patterns' entries: see backend/sparse.h. Each entry has a thread, which
// finds its row, and then how many entries of the other pattern come before it.
#include "sparse.cuh"

struct Side {
    const Index *indptr, *indices;
};

// sparse/plan.c fills this in as 64-bit words.
struct Arguments {
    Index *out;
    Side outer, inner;
    void *workspace;
    int64_t round;
    int64_t rows, outer_count, inner_count;
};

DEVICE void merge(const Arguments &args)
{
    const int64_t total = args.outer_count + args.inner_count;
    const int64_t thread = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (thread >= total)
        return;
    const bool is_outer = thread < args.outer_count;
    const Side own = is_outer ? args.outer : args.inner;
    const Side other = is_outer ? args.inner : args.outer;
    const Index place = is_outer ? thread : thread - args.outer_count;
    const Index column = own.indices[place];
    const Index row = row_with(place, args.rows, [&](Index i) { return own.indptr[i]; });

    const Index end = other.indptr[row + 1];
    Index before = other.indptr[row];
    for (Index high = end; before < high;) {
        const Index middle = before + (high - before) / 2;
        if (other.indices[middle] < column)
            before = middle + 1;
        else
            high = middle;
    }
    const bool coincides = before < end && other.indices[before] == column;
    const Index slot = place + before + (coincides && !is_outer);
    args.out[slot] = is_outer ? place : args.outer_count;
    if (is_outer)
        args.out[total + slot] = coincides ? before : args.inner_count;
    else
        args.out[total + slot] = coincides ? args.inner_count : place;
    args.out[2 * total + slot] = column;
}

extern "C" __global__ void __launch_bounds__(THREADS) fm_sparse(const Arguments args)
{
    await_earlier_kernels();
    PHASE(args);
}
