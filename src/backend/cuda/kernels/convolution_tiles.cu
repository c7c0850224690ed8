// Direct correlation, with a block for each tile of results.
//
// The block takes the taps in stages, each of which it copies to shared memory with the window of x
// that is under it. A thread keeps OWN_ROWS by OWN_COLUMNS sums in registers. It takes a stage in
// steps, whose taps it also keeps in registers, and reads each element under a step once. A last,
// smaller step has code of its own: padding it with zeros would spread an infinity in x too far.
//
// The generated source also defines, for rows and for columns, THREAD_, OWN_, STAGE_, STEP_ and
// LAST_STEP_ (0 for none); and IS_ONE_STAGE, X_HAS_UNIT_STRIDE and STORES_VECTORS.
#include "convolution_stage.cuh"

using Sums = T[OWN_ROWS][OWN_COLUMNS];

// Reads whole vectors, for which rows have room.
template <typename V, int COUNT>
DEVICE void read_row(V (&row)[COUNT], const V *first)
{
    constexpr int SIZE = Vector<V>::SIZE;
#pragma unroll
    for (int j = 0; j < COUNT; j += SIZE) {
        const Vector<V> vector = *(const Vector<V> *)(first + j);
#pragma unroll
        for (int k = 0; k < SIZE && j + k < COUNT; k++)
            row[j + k] = vector.at[k];
    }
}

DEVICE int own_row()
{
    return threadIdx.x / THREAD_COLUMNS * OWN_ROWS;
}

DEVICE int own_column()
{
    return threadIdx.x % THREAD_COLUMNS * OWN_COLUMNS;
}

template <int ROWS, int COLUMNS>
DEVICE void add_step(Sums &sums, const Stage &stage, int p0, int q0)
{
    const T *first = &stage.window[own_row() + p0][own_column() + q0];
    Tap taps[ROWS][COLUMNS];
#pragma unroll
    for (int r = 0; r < OWN_ROWS + ROWS - 1; r++) {
        if (r < ROWS)
            read_row(taps[r], &stage.taps[p0 + r][q0]);
        T x[OWN_COLUMNS + COLUMNS - 1];
        read_row(x, first + r * PITCH);
#pragma unroll
        for (int q = 0; q < COLUMNS; q++) {
#pragma unroll
            for (int i = 0; i < OWN_ROWS; i++) {
                if (r - i < 0 || r - i >= ROWS)
                    continue;
#pragma unroll
                for (int j = 0; j < OWN_COLUMNS; j++)
                    add_product(sums[i][j], x[j + q], taps[r - i][q]);
            }
        }
    }
}

template <int ROWS>
DEVICE void add_steps_across(Sums &sums, const Stage &stage, int p, int columns)
{
    int q = 0;
#pragma unroll 1
    for (; q + STEP_COLUMNS <= columns; q += STEP_COLUMNS)
        add_step<ROWS, STEP_COLUMNS>(sums, stage, p, q);
    if constexpr (LAST_STEP_COLUMNS > 0) {
        if (q < columns)
            add_step<ROWS, LAST_STEP_COLUMNS>(sums, stage, p, q);
    }
}

DEVICE void add_stage(Sums &sums, const Stage &stage, const Tile &tile, int rows, int columns)
{
    if (own_row() >= tile.rows || own_column() >= tile.columns)
        return;
    int p = 0;
#pragma unroll 1
    for (; p + STEP_ROWS <= rows; p += STEP_ROWS)
        add_steps_across<STEP_ROWS>(sums, stage, p, columns);
    if constexpr (LAST_STEP_ROWS > 0) {
        if (p < rows)
            add_steps_across<LAST_STEP_ROWS>(sums, stage, p, columns);
    }
}

// Each stage is summed apart, which keeps the error of a long filter small.
DEVICE void add_stages(Sums &totals, Stage &stage, const Arguments &args, const Plane &plane,
                       const Tile &tile)
{
    for (int64_t p = 0; p < args.rows.taps; p += STAGE_ROWS) {
        for (int64_t q = 0; q < args.columns.taps; q += STAGE_COLUMNS) {
            const int rows =
                STAGE_ROWS == 1 ? 1 : (int)min((int64_t)STAGE_ROWS, args.rows.taps - p);
            const int columns = (int)min((int64_t)STAGE_COLUMNS, args.columns.taps - q);
            __syncthreads();
            load_window(stage, args, plane, tile, p, q);
            load_taps(stage, args,
                      plane.taps + p * args.rows.tap_stride + q * args.columns.tap_stride, rows,
                      columns);
            finish_copies();
            Sums sums = {};
            add_stage(sums, stage, tile, rows, columns);
#pragma unroll
            for (int n = 0; n < OWN_ROWS * OWN_COLUMNS; n++)
                add(totals[n / OWN_COLUMNS][n % OWN_COLUMNS],
                    sums[n / OWN_COLUMNS][n % OWN_COLUMNS]);
        }
    }
}

DEVICE void write_row(T *first, const T (&row)[OWN_COLUMNS])
{
#pragma unroll
    for (int j = 0; j < OWN_COLUMNS; j += Vector<T>::SIZE) {
        Vector<T> vector;
#pragma unroll
        for (int k = 0; k < Vector<T>::SIZE; k++)
            vector.at[k] = row[j + k];
        *(Vector<T> *)(first + j) = vector;
    }
}

// Unless a thread's rows are aligned vectors, sums pass through the window, so that a warp writes
// neighbours.
DEVICE void store(const Sums &sums, Stage &stage, const Arguments &args, const Tile &tile,
                  Aligned<Out> *out)
{
    if constexpr (STORES_VECTORS) {
        T *first = (T *)out + own_row() * args.rows.out_stride + own_column();
#pragma unroll
        for (int i = 0; i < OWN_ROWS; i++) {
            if (own_row() + i < tile.rows && own_column() < tile.columns)
                write_row(first + i * args.rows.out_stride, sums[i]);
        }
    } else {
        __syncthreads();
#pragma unroll
        for (int i = 0; i < OWN_ROWS; i++)
            write_row(&stage.window[own_row() + i][own_column()], sums[i]);
        __syncthreads();
        share_box<TILE_ROWS, TILE_COLUMNS>(args.rows.out_stride, args.columns.out_stride,
                                           [&](int i, int j, int64_t offset) {
                                               if (i < tile.rows && j < tile.columns)
                                                   out[offset] = {convert<Out>(stage.window[i][j])};
                                           });
    }
}

DEVICE bool needs_repair(const Arguments &args, const Tile &tile, const Aligned<Out> *out)
{
    bool are_finite = true;
    share_box<TILE_ROWS, TILE_COLUMNS>(
        args.rows.out_stride, args.columns.out_stride, [&](int i, int j, int64_t offset) {
            are_finite &= is_finite(i < tile.rows && j < tile.columns ? out[offset].value : Out{});
        });
    return __syncthreads_or(!are_finite);
}

extern "C" __global__ void __launch_bounds__(THREADS) fm_correlate_tiles(const Arguments args)
{
    __shared__ Stage stage;
    const Corner corner = locate<TILE_ROWS, TILE_COLUMNS>(args, blockIdx.x);
    const Tile tile = {corner.top + args.rows.origin, corner.left + args.columns.origin,
                       (int)min((int64_t)TILE_ROWS, args.rows.extent - corner.top),
                       (int)min((int64_t)TILE_COLUMNS, args.columns.extent - corner.left)};
    await_earlier_kernels();
    if (REPAIRS && !needs_repair(args, tile, corner.out))
        return;
    Sums sums = {};
    for_each_plane(args, corner, {args.x, args.taps, false}, [&](const Plane &plane) {
        if constexpr (IS_ONE_STAGE) {
            if (OUTER > 0)
                __syncthreads();
            load_window(stage, args, plane, tile, 0, 0);
            load_taps(stage, args, plane.taps, STAGE_ROWS, STAGE_COLUMNS);
            finish_copies();
            add_stage(sums, stage, tile, STAGE_ROWS, STAGE_COLUMNS);
        } else {
            add_stages(sums, stage, args, plane, tile);
        }
    });
    store(sums, stage, args, tile, corner.out);
}
