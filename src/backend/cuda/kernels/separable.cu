// Separable image filters. The generated source defines the types In, Out and Sum; PARTS, CHANNELS,
// RUN, and CHUNK_ROWS or 0; for each direction whether it FILTERS, a FORM, and a SIZE or 0;
// RESIDENT_BLOCKS; and PHASE.
//
// A row is `width` reals. A thread sums a run of windows that follow each other along the filtered
// axis. Down, the threads of a warp take neighbouring columns, straight from memory. Across, they
// work in shared memory.
#include "image_edges.cuh"
#include "window_sums.cuh"

constexpr bool HAS_WEIGHTS = DOWN_FORM != FM_SUM_MEAN && ACROSS_FORM != FM_SUM_MEAN;

struct Filter {
    int64_t length, size, before, boundary, first_weight;
};

// image_filter/separable.c fills this in as 64-bit words.
struct Arguments {
    Out *out;
    const void *inputs[1 + HAS_WEIGHTS];
    Sum *chunk_sums;
    int64_t round;
    int64_t images, width, image_stride, row_stride;
    Filter down, across;
    double constant[2];
    int64_t pieces_down, pieces_across; // of one image: tiles, or runs
    int64_t team;                       // the threads that work on one piece of a row
    int64_t pitch;                      // of those pieces in shared memory
    int64_t chunks;                     // in a column, from the first window's start on

    DEVICE const In *image(int64_t number) const
    {
        return (const In *)inputs[0] + number * image_stride;
    }

    DEVICE const Sum *weights(const Filter &filter) const
    {
        return (const Sum *)inputs[HAS_WEIGHTS] + filter.first_weight;
    }

    DEVICE Sum constant_at(int64_t real) const
    {
        return real % PARTS ? constant[1] : constant[0];
    }
};

DEVICE Out narrow(Sum sum)
{
    if constexpr (is_real<Out>)
        return (Out)sum;
    else if constexpr (is_same<Sum, float>)
        return (Out)(int)sum;
    else if constexpr (is_same<Out, uint64_t>)
        return fm_truncate_uint64(sum);
    else if constexpr (is_same<Out, int64_t> || is_same<Out, uint32_t>)
        return (Out)fm_truncate_int64(sum);
    else
        return (Out)fm_truncate_int32(sum);
}

// Reads down a column of x, for windows that start at row `top`.
struct Column {
    const Arguments &args;
    const In *x;
    int64_t top;
    Sum constant;
    const Sum *chunk_sums; // the column's

    template <int COUNT>
    DEVICE void operator()(Sum (&values)[COUNT], int first) const
    {
        const int64_t row = top + first;
        if (row >= 0 && row + COUNT <= args.down.length) {
            const In *from = x + row * args.row_stride;
#pragma unroll
            for (int i = 0; i < COUNT; i++, from += args.row_stride)
                values[i] = __ldg(from);
            return;
        }
        Cursor cursor(row, args.down.length, args.down.boundary);
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            const int64_t source = cursor.next();
            values[i] = source < 0 ? constant : (Sum)__ldg(x + source * args.row_stride);
        }
    }

    template <int BATCH>
    DEVICE Sum total(int first, int end) const
    {
        if constexpr (CHUNK_ROWS == 0) {
            return sum_range<BATCH>(*this, first, end);
        } else {
            const int64_t start = top + args.down.before;
            const int64_t first_chunk = (start + first + CHUNK_ROWS - 1) / CHUNK_ROWS;
            const int64_t end_chunk = (start + end) / CHUNK_ROWS;
            Sum sum = sum_range<BATCH>(*this, first, first_chunk * CHUNK_ROWS - start);
#pragma unroll 8
            for (int64_t chunk = first_chunk; chunk < end_chunk; chunk++)
                sum += chunk_sums[chunk * args.width];
            return sum + sum_range<BATCH>(*this, end_chunk * CHUNK_ROWS - start, end);
        }
    }
};

// Reads one channel along a row in shared memory.
struct Channel {
    const Sum *start;

    template <int COUNT>
    DEVICE void operator()(Sum (&values)[COUNT], int first) const
    {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            values[i] = start[(first + i) * CHANNELS];
    }

    template <int BATCH>
    DEVICE Sum total(int first, int end) const
    {
        return sum_range<BATCH>(*this, first, end);
    }
};

template <typename Get>
DEVICE void store_column(Out *to, int64_t width, int64_t rows, const Get &get)
{
    const int count = (int)min(rows, (int64_t)RUN);
#pragma unroll
    for (int i = 0; i < RUN; i++, to += width) {
        if (i < count)
            *to = narrow(get(i));
    }
}

#if !FILTERS_ACROSS
DEVICE void sum_chunks(const Arguments &args)
{
    const uint64_t number = (uint64_t)blockIdx.x * THREADS + threadIdx.x;
    const int64_t real = number % args.width, chunk = number / args.width % args.chunks;
    const int64_t image = number / args.width / args.chunks;
    if (image >= args.images)
        return;
    const Column column = {args, args.image(image) + real, chunk * CHUNK_ROWS - args.down.before,
                           args.constant_at(real)};
    args.chunk_sums[number] = sum_range<16>(column, 0, CHUNK_ROWS);
}

DEVICE void filter_down(const Arguments &args)
{
    const unsigned team = args.team, across = args.pieces_across;
    const int64_t real = (int64_t)(blockIdx.x % across) * team + threadIdx.x % team;
    const uint64_t piece = (uint64_t)(blockIdx.x / across) * (THREADS / team) + threadIdx.x / team;
    const int64_t image = piece / args.pieces_down;
    const int64_t row = (piece - image * args.pieces_down) * RUN;
    if (threadIdx.x / team >= THREADS / team || real >= args.width || image >= args.images)
        return;
    Sum sums[RUN];
    const Column column = {args, args.image(image) + real, row - args.down.before,
                           args.constant_at(real),
                           args.chunk_sums + image * args.chunks * args.width + real};
    sum_windows<DOWN_FORM, DOWN_SIZE>(sums, column, args.weights(args.down), args.down.size);
    store_column(args.out + (image * args.down.length + row) * args.width + real, args.width,
                 args.down.length - row, [&](int i) { return sums[i]; });
}

#elif !FILTERS_DOWN
// Copies `count` reals of a row, from column `left` on.
DEVICE void stage_row(Sum *line, const In *x, int64_t left, int count, const Arguments &args)
{
    constexpr int BATCH = RUN + 2; // loads in flight: all, unless the window is long
    const int team = args.team, member = threadIdx.x & (team - 1);
    const int first = left < 0 ? (int)-left * CHANNELS : 0;
    const int end = (int)min((int64_t)count, args.width - left * CHANNELS);
    const In *inside = x + left * CHANNELS;
#pragma unroll 1
    for (int start = first + member; start < end; start += BATCH * team) {
        In values[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            values[i] = __ldg(inside + min(start + i * team, end - 1));
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            if (start + i * team < end)
                line[start + i * team] = values[i];
        }
    }
#pragma unroll 1
    for (int i = member; i < first + count - end; i += team) {
        const unsigned real = i < first ? i : i - first + end;
        const int64_t source = fm_boundary_source(left + real / CHANNELS, args.across.length,
                                                  (fm_boundary)args.across.boundary);
        line[real] =
            source < 0 ? args.constant_at(real) : (Sum)x[source * CHANNELS + real % CHANNELS];
    }
}

// RUN is odd, and the pitch is chosen to match, so that a warp reads from all banks.
DEVICE void filter_across(const Arguments &args)
{
    const unsigned team = args.team, across = args.pieces_across;
    const unsigned member = threadIdx.x & (team - 1);
    const uint64_t row = (uint64_t)(blockIdx.x / across) * (THREADS / team) + threadIdx.x / team;
    const int64_t image = row / args.down.length;
    const int most = team / CHANNELS * RUN;
    const int64_t left = (int64_t)(blockIdx.x % across) * most;
    const int columns =
        image < args.images ? (int)min((int64_t)most, args.across.length - left) : 0;
    Sum *line = (Sum *)shared_memory + threadIdx.x / team * (int)args.pitch;
    if (columns > 0)
        stage_row(line, args.image(image) + (row - image * args.down.length) * args.row_stride,
                  left - args.across.before, (columns + (int)args.across.size - 1) * CHANNELS,
                  args);
    __syncthreads();

    const bool has_run = (int)(member / CHANNELS * RUN) < columns;
    Sum *start = line + member / CHANNELS * (RUN * CHANNELS) + member % CHANNELS;
    Sum sums[RUN];
    if (has_run)
        sum_windows<ACROSS_FORM, ACROSS_SIZE>(sums, Channel{start}, args.weights(args.across),
                                              args.across.size);
    __syncthreads();
    if (has_run) {
#pragma unroll
        for (int i = 0; i < RUN; i++)
            start[i * CHANNELS] = sums[i];
    }
    __syncthreads();
    Out *to = args.out + row * args.width + left * CHANNELS;
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const int real = member + i * team;
        if (real < columns * CHANNELS)
            to[real] = narrow(line[real]);
    }
}

#else
// A tile has RUN rows, and a real for each thread, some of which only serve its edges' windows.
// Across, the threads of a warp take different rows.
DEVICE void filter_both(const Arguments &args)
{
    constexpr int PITCH = THREADS + 1, RUNS_IN_A_ROW = THREADS / RUN / CHANNELS;
    constexpr int ACROSS_RUN = (THREADS / CHANNELS - (ACROSS_SIZE - 1)) / RUNS_IN_A_ROW;
    constexpr int COLUMNS = ACROSS_RUN * RUNS_IN_A_ROW;
    const unsigned across = args.pieces_across, down = args.pieces_down;
    const int64_t left = (int64_t)(blockIdx.x % across) * COLUMNS;
    const int64_t row = (int64_t)(blockIdx.x / across % down) * RUN;
    const int64_t image = blockIdx.x / across / down;
    const int columns = (int)min((int64_t)COLUMNS, args.across.length - left);
    Sum *tile = (Sum *)shared_memory;

    if ((int)threadIdx.x < (columns + ACROSS_SIZE - 1) * CHANNELS) {
        const int64_t source =
            fm_boundary_source(left - args.across.before + threadIdx.x / CHANNELS,
                               args.across.length, (fm_boundary)args.across.boundary);
        const Sum constant = args.constant_at(threadIdx.x);
        if (source >= 0) {
            const In *x = args.image(image) + source * CHANNELS + threadIdx.x % CHANNELS;
            Sum sums[RUN];
            sum_windows<DOWN_FORM, DOWN_SIZE>(sums,
                                              Column{args, x, row - args.down.before, constant},
                                              args.weights(args.down), DOWN_SIZE);
#pragma unroll
            for (int i = 0; i < RUN; i++)
                tile[i * PITCH + threadIdx.x] = narrow(sums[i]);
        } else {
#pragma unroll 1
            for (int i = 0; i < RUN; i++)
                tile[i * PITCH + threadIdx.x] = constant;
        }
    }
    __syncthreads();

    const int first = threadIdx.x / RUN / CHANNELS * ACROSS_RUN;
    Sum *start = tile + threadIdx.x % RUN * PITCH + first * CHANNELS + threadIdx.x / RUN % CHANNELS;
    Sum values[ACROSS_RUN + (ACROSS_SIZE - 1)];
    Channel{start}(values, 0);
    __syncthreads();
    if (first < columns) {
        Sum sums[ACROSS_RUN];
        sum_short_windows<ACROSS_FORM, ACROSS_SIZE>(sums, values, args.weights(args.across));
#pragma unroll
        for (int i = 0; i < ACROSS_RUN; i++)
            start[i * CHANNELS] = sums[i];
    }
    __syncthreads();
    if ((int)threadIdx.x < columns * CHANNELS)
        store_column(args.out + (image * args.down.length + row) * args.width + left * CHANNELS +
                         threadIdx.x,
                     args.width, args.down.length - row,
                     [&](int i) { return tile[i * PITCH + threadIdx.x]; });
}
#endif

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    fm_separable(const Arguments args)
{
    await_earlier_kernels();
    PHASE(args);
}
