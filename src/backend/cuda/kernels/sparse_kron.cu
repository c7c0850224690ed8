// The entries of a Kronecker product or sum, in the order of CSR: see backend/sparse.h. Each thread
// has a run of ITEMS entries, however long the rows are. Where row (i, k) starts is a formula, so a
// thread finds its first entry by two searches of the factors, and a cursor then walks on from it.
// The runs pass through shared memory, so that stores are coalesced.
#include "sparse.cuh"

// sparse/plan.c fills this in as 64-bit words.
struct Arguments {
    T *out;
    const Index *outer;
    const T *outer_items;
    const Index *inner;
    const T *inner_items;
    void *workspace;
    int64_t round;
    int64_t count, outer_rows, inner_rows;
};

// A cursor is made for row (i, k), and may then skip some of its entries.
struct ProductCursor {
    Index outer, outer_end, inner, inner_start, inner_end;

    static DEVICE Index start_of(const Arguments &args, Index i)
    {
        return args.outer[i] * args.inner[args.inner_rows];
    }

    static DEVICE Index start_within(const Arguments &args, Index i, Index k)
    {
        return (args.outer[i + 1] - args.outer[i]) * args.inner[k];
    }

    DEVICE ProductCursor(const Arguments &args, Index i, Index k)
        : outer(args.outer[i]), outer_end(args.outer[i + 1]), inner(args.inner[k]),
          inner_start(inner), inner_end(args.inner[k + 1])
    {
    }

    DEVICE void skip(Index count)
    {
        outer += count / (inner_end - inner_start);
        inner += count % (inner_end - inner_start);
    }

    DEVICE bool is_spent() const
    {
        return outer == outer_end || inner == inner_end;
    }

    DEVICE T take(const Arguments &args, Index, Index)
    {
        const T a = args.outer_items[outer];
        const T b = args.inner_items[inner];
        if (++inner == inner_end) {
            inner = inner_start;
            outer++;
        }
        return MULTIPLIES ? times(a, b) : plus(a, b);
    }
};

// A row of a table of diagonals.
struct alignas(16) Row {
    Index start, diagonal, right, diagonals_before;
};

DEVICE const Row *rows_of(const Index *table)
{
    return (const Row *)table;
}

// It merges the rows. The outer one's entries come before or after all the inner one's, but for
// that on the diagonal, which comes when the inner row reaches its own.
struct SumCursor {
    Index outer, outer_diagonal, outer_right, outer_end;
    Index inner, inner_diagonal, inner_right, inner_end;

    static DEVICE Index start_of(const Arguments &args, Index i)
    {
        const Row row = rows_of(args.outer)[i];
        const Row totals = rows_of(args.inner)[args.inner_rows];
        return row.start * (Index)args.inner_rows + i * totals.start -
               row.diagonals_before * totals.diagonals_before;
    }

    static DEVICE Index start_within(const Arguments &args, Index i, Index k)
    {
        const Row a = rows_of(args.outer)[i];
        const Row b = rows_of(args.inner)[k];
        return k * (rows_of(args.outer)[i + 1].start - a.start) + b.start -
               (a.right - a.diagonal) * b.diagonals_before;
    }

    DEVICE SumCursor(const Arguments &args, Index i, Index k)
    {
        const Row a = rows_of(args.outer)[i];
        const Row b = rows_of(args.inner)[k];
        outer = a.start, outer_diagonal = a.diagonal, outer_right = a.right;
        inner = b.start, inner_diagonal = b.diagonal, inner_right = b.right;
        outer_end = rows_of(args.outer)[i + 1].start;
        inner_end = rows_of(args.inner)[k + 1].start;
    }

    static DEVICE void advance(Index &place, Index end, Index &count)
    {
        const Index step = min(end - place, count);
        place += step;
        count -= step;
    }

    DEVICE void skip(Index count)
    {
        advance(outer, outer_diagonal, count);
        advance(inner, inner_diagonal, count);
        if (count > 0 && (outer < outer_right || inner < inner_right)) {
            outer = outer_right;
            inner = inner_right;
            count--;
        }
        advance(inner, inner_end, count);
        outer += count;
    }

    DEVICE bool is_spent() const
    {
        return outer == outer_end && inner == inner_end;
    }

    DEVICE T take(const Arguments &args, Index i, Index k)
    {
        const bool is_left = outer < outer_diagonal;
        const bool is_due = outer < outer_right && inner == inner_diagonal;
        const bool takes_outer = is_left || is_due || inner == inner_end;
        const bool takes_inner = !takes_outer || (!is_left && inner < inner_right);
        T a = convert<T>(GIVES_COLUMNS ? i * (Index)args.inner_rows : 0);
        T b = convert<T>(GIVES_COLUMNS ? k : 0);
        if (takes_outer)
            a = args.outer_items[outer++];
        if (takes_inner)
            b = args.inner_items[inner++];
        return plus(a, b);
    }
};

template <typename Cursor>
DEVICE void write_run(T *run, int length, Index first, const Arguments &args)
{
    // It searches again after an empty row, since any number more may follow.
    for (int done = 0; done < length;) {
        Index place = first + done;
        Index i =
            row_with(place, args.outer_rows, [&](Index i) { return Cursor::start_of(args, i); });
        place -= Cursor::start_of(args, i);
        Index k = row_with(place, args.inner_rows,
                           [&](Index k) { return Cursor::start_within(args, i, k); });
        Cursor cursor(args, i, k);
        cursor.skip(place - Cursor::start_within(args, i, k));
        while (!cursor.is_spent()) {
            run[done++] = cursor.take(args, i, k);
            if (done == length)
                return;
            if (cursor.is_spent()) {
                if (++k == (Index)args.inner_rows)
                    k = 0, i++;
                cursor = Cursor(args, i, k);
            }
        }
    }
}

template <typename Cursor>
DEVICE void write_entries(const Arguments &args)
{
    constexpr int SPAN = 32 * ITEMS;
    __shared__ __align__(16) T spans[THREADS / 32][SPAN];
    const int warp = threadIdx.x / 32;
    const int lane = threadIdx.x % 32;
    const int64_t first = ((int64_t)blockIdx.x * (THREADS / 32) + warp) * SPAN;
    const int count = min(args.count - first, (int64_t)SPAN);
    T *span = spans[warp];
    write_run<Cursor>(span + lane * ITEMS, min(count - lane * ITEMS, ITEMS), first + lane * ITEMS,
                      args);
    __syncwarp();
    if (count < SPAN) {
        for (int i = lane; i < count; i += 32)
            args.out[first + i] = span[i];
        return;
    }
    // The output is a whole array, so every span is aligned.
#pragma unroll
    for (int i = lane; i < SPAN * sizeof(T) / sizeof(uint4); i += 32)
        ((uint4 *)(args.out + first))[i] = ((const uint4 *)span)[i];
}

extern "C" __global__ void __launch_bounds__(THREADS) fm_sparse(const Arguments args)
{
    await_earlier_kernels();
    PHASE(args);
}
