// Direct correlation, with a block for each tile of results.
//
// The block takes the taps in stages, each of which it copies to shared memory with the window of x
// that is under it. A thread keeps OWN_ROWS by OWN_COLUMNS sums in registers. It takes a stage in
// steps, whose taps it also keeps in registers, and reads each element under a step once. A last,
// smaller step has code of its own: padding it with zeros would spread an infinity in x too far.
//
// The generated source also defines, for rows and for columns, THREAD_, OWN_, STAGE_, STEP_ and
// LAST_STEP_ (0 for none); and IS_ONE_STAGE, X_HAS_UNIT_STRIDE and STORES_VECTORS.
#include "convolution.cuh"

DEVICE constexpr int round_up(int count, int unit)
{
    return (count + unit - 1) / unit * unit;
}

template <typename V>
struct alignas(16) Vector {
    static constexpr int SIZE = 16 / sizeof(V);
    V at[SIZE];
};

constexpr int TILE_ROWS = THREAD_ROWS * OWN_ROWS, TILE_COLUMNS = THREAD_COLUMNS * OWN_COLUMNS;
constexpr int WINDOW_ROWS = TILE_ROWS + STAGE_ROWS - 1;
constexpr int WINDOW_COLUMNS = TILE_COLUMNS + STAGE_COLUMNS - 1;
constexpr int PITCH = round_up(WINDOW_COLUMNS, Vector<T>::SIZE);
constexpr int TAP_PITCH = round_up(STAGE_COLUMNS, Vector<Tap>::SIZE);

// For global memory the threads form rows of a warp at least.
constexpr int LANES = THREAD_COLUMNS < 32 ? 32 : THREAD_COLUMNS, LANE_ROWS = THREADS / LANES;

struct alignas(16) Stage {
    T window[WINDOW_ROWS][PITCH];
    Tap taps[STAGE_ROWS][TAP_PITCH];
};

using Sums = T[OWN_ROWS][OWN_COLUMNS];

// From sm_80 on a copy needs no register, so all of a window can be on its way at once.
template <typename To, typename From>
DEVICE void start_copy(To &shared, const Aligned<From> *global)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (is_same<To, From>) {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(
                         (unsigned)__cvta_generic_to_shared(&shared)),
                     "l"(global), "n"(sizeof(To))
                     : "memory");
        return;
    }
#endif
    shared = convert<To>(global->value);
}

DEVICE void finish_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

// Calls work(element's row, its column, its offset) for a thread's share of a box.
template <int ROWS, int COLUMNS, typename Work>
DEVICE void share_box(int64_t row_stride, int64_t column_stride, Work work)
{
    const int lane = threadIdx.x % LANES, lane_row = threadIdx.x / LANES;
    const int64_t own = lane_row * row_stride + lane * column_stride;
#pragma unroll
    for (int i = 0; i < ROWS; i += LANE_ROWS) {
#pragma unroll
        for (int j = 0; j < COLUMNS; j += LANES) {
            if ((i + LANE_ROWS <= ROWS || i + lane_row < ROWS) &&
                (j + LANES <= COLUMNS || j + lane < COLUMNS))
                work(i + lane_row, j + lane, own + i * row_stride + j * column_stride);
        }
    }
}

DEVICE void load_window(Stage &stage, const Arguments &args, const Plane &plane, int64_t top,
                        int64_t left)
{
    const int64_t row_stride = args.rows.x_stride;
    const int64_t column_stride = X_HAS_UNIT_STRIDE ? 1 : args.columns.x_stride;
    const bool has_rows = !plane.is_constant && top >= 0 && top + WINDOW_ROWS <= args.rows.length;
    if (has_rows && left >= 0 && left + WINDOW_COLUMNS <= args.columns.length) {
        const Aligned<X> *first = plane.x + top * row_stride + left * column_stride;
        share_box<WINDOW_ROWS, WINDOW_COLUMNS>(
            row_stride, column_stride,
            [&](int i, int j, int64_t offset) { start_copy(stage.window[i][j], first + offset); });
        return;
    }
    const T constant = args.constant();
#pragma unroll 1
    for (int j = threadIdx.x % LANES; j < WINDOW_COLUMNS; j += LANES) {
        const int64_t column = plane.is_constant ? -1 : args.source(args.columns, left + j);
        const Aligned<X> *x = plane.x + column * column_stride;
        if (has_rows && column >= 0) {
            for (int i = threadIdx.x / LANES; i < WINDOW_ROWS; i += LANE_ROWS)
                start_copy(stage.window[i][j], x + (top + i) * row_stride);
            continue;
        }
#pragma unroll 1
        for (int i = threadIdx.x / LANES; i < WINDOW_ROWS; i += LANE_ROWS) {
            const int64_t row = column < 0 ? -1 : args.source(args.rows, top + i);
            if (row < 0)
                stage.window[i][j] = constant;
            else
                start_copy(stage.window[i][j], x + row * row_stride);
        }
    }
}

DEVICE void load_taps(Stage &stage, const Arguments &args, const Aligned<Tap> *first, int rows,
                      int columns)
{
    for (int n = threadIdx.x; n < rows * STAGE_COLUMNS; n += THREADS) {
        const int p = n / STAGE_COLUMNS, q = n % STAGE_COLUMNS;
        if (q < columns)
            start_copy(stage.taps[p][q],
                       first + p * args.rows.tap_stride + q * args.columns.tap_stride);
    }
}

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

DEVICE void add_stage(Sums &sums, const Stage &stage, int rows, int columns)
{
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
                       int64_t top, int64_t left)
{
    for (int64_t p = 0; p < args.rows.taps; p += STAGE_ROWS) {
        for (int64_t q = 0; q < args.columns.taps; q += STAGE_COLUMNS) {
            const int rows =
                STAGE_ROWS == 1 ? 1 : (int)min((int64_t)STAGE_ROWS, args.rows.taps - p);
            const int columns = (int)min((int64_t)STAGE_COLUMNS, args.columns.taps - q);
            __syncthreads();
            load_window(stage, args, plane, top + p, left + q);
            load_taps(stage, args,
                      plane.taps + p * args.rows.tap_stride + q * args.columns.tap_stride, rows,
                      columns);
            finish_copies();
            Sums sums = {};
            add_stage(sums, stage, rows, columns);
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
DEVICE void store(const Sums &sums, Stage &stage, const Arguments &args, const Corner &corner)
{
    const int rows = (int)min((int64_t)TILE_ROWS, args.rows.extent - corner.top);
    const int columns = (int)min((int64_t)TILE_COLUMNS, args.columns.extent - corner.left);
    if constexpr (STORES_VECTORS) {
        T *first = (T *)corner.out + own_row() * args.rows.out_stride + own_column();
#pragma unroll
        for (int i = 0; i < OWN_ROWS; i++) {
            if (own_row() + i < rows && own_column() < columns)
                write_row(first + i * args.rows.out_stride, sums[i]);
        }
    } else {
        __syncthreads();
#pragma unroll
        for (int i = 0; i < OWN_ROWS; i++)
            write_row(&stage.window[own_row() + i][own_column()], sums[i]);
        __syncthreads();
        share_box<TILE_ROWS, TILE_COLUMNS>(
            args.rows.out_stride, args.columns.out_stride, [&](int i, int j, int64_t offset) {
                if (i < rows && j < columns)
                    corner.out[offset] = {convert<Out>(stage.window[i][j])};
            });
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) fm_correlate_tiles(const Arguments args)
{
    __shared__ Stage stage;
    const Corner corner = locate<TILE_ROWS, TILE_COLUMNS>(args, blockIdx.x);
    const int64_t top = corner.top + args.rows.origin, left = corner.left + args.columns.origin;
    await_earlier_kernels();
    Sums sums = {};
    for_each_plane(args, corner, {args.x, args.taps, false}, [&](const Plane &plane) {
        if constexpr (IS_ONE_STAGE) {
            if (OUTER > 0)
                __syncthreads();
            load_window(stage, args, plane, top, left);
            load_taps(stage, args, plane.taps, STAGE_ROWS, STAGE_COLUMNS);
            finish_copies();
            add_stage(sums, stage, STAGE_ROWS, STAGE_COLUMNS);
        } else {
            add_stages(sums, stage, args, plane, top, left);
        }
    });
    store(sums, stage, args, corner);
}
