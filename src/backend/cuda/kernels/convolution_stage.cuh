// A stage of convolution_tiles.cu: some taps and the window of x under them, in shared memory.
#include "async_copy.cuh"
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

struct Tile {
    int64_t top, left; // of its first window in x
    int rows, columns; // of results, which are fewer at the ends of `out`
};

template <typename To, typename From>
DEVICE void fetch(To &shared, const Aligned<From> *global)
{
    if constexpr (is_same<To, From>)
        start_copy(&shared, &global->value);
    else
        shared = convert<To>(global->value);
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

// Along one side of a window: how many places some result needs, and which of them lie within x.
struct Side {
    int needed, first, inside;

    DEVICE Side(int64_t start, int64_t length, int count) : needed(count)
    {
        first = (int)min(max(-start, (int64_t)0), (int64_t)count);
        inside = (int)min(max(length - start, (int64_t)first), (int64_t)count) - first;
    }

    DEVICE bool is_inside(int place) const
    {
        return (unsigned)(place - first) < (unsigned)inside;
    }

    DEVICE int outside(int number) const
    {
        return number < first ? number : number + inside;
    }
};

// What only results past the end of `out` would read is left unset.
DEVICE void load_window(Stage &stage, const Arguments &args, const Plane &plane, const Tile &tile,
                        int64_t p, int64_t q)
{
    const int64_t row_stride = args.rows.x_stride;
    const int64_t column_stride = X_HAS_UNIT_STRIDE ? 1 : args.columns.x_stride;
    const int64_t top = tile.top + p, left = tile.left + q;
    const Side rows(top, plane.is_constant ? 0 : args.rows.length, tile.rows + STAGE_ROWS - 1);
    const Side columns(left, args.columns.length, tile.columns + STAGE_COLUMNS - 1);
    const Aligned<X> *first = plane.x + top * row_stride + left * column_stride;
    if (rows.inside == WINDOW_ROWS && columns.inside == WINDOW_COLUMNS) {
        share_box<WINDOW_ROWS, WINDOW_COLUMNS>(
            row_stride, column_stride,
            [&](int i, int j, int64_t offset) { fetch(stage.window[i][j], first + offset); });
        return;
    }
    share_box<WINDOW_ROWS, WINDOW_COLUMNS>(row_stride, column_stride,
                                           [&](int i, int j, int64_t offset) {
                                               if (rows.is_inside(i) && columns.is_inside(j))
                                                   fetch(stage.window[i][j], first + offset);
                                           });

    // The margin is whole rows above and below x, and then the ends of the other rows.
    const T constant = args.constant();
    const int ends = columns.needed - columns.inside;
    const int across = (rows.needed - rows.inside) * columns.needed;
#pragma unroll 1
    for (int n = threadIdx.x; n < across + rows.inside * ends; n += THREADS) {
        const bool is_across = n < across;
        const unsigned number = is_across ? n : n - across,
                       width = is_across ? columns.needed : ends;
        const int i = is_across ? rows.outside(number / width) : rows.first + number / width;
        const int j = is_across ? number % width : columns.outside(number % width);
        const int64_t row = plane.is_constant ? -1 : args.source(args.rows, top + i);
        const int64_t column = args.source(args.columns, left + j);
        if (row < 0 || column < 0)
            stage.window[i][j] = constant;
        else
            fetch(stage.window[i][j], plane.x + row * row_stride + column * column_stride);
    }
}

DEVICE void load_taps(Stage &stage, const Arguments &args, const Aligned<Tap> *first, int rows,
                      int columns)
{
    for (int n = threadIdx.x; n < rows * STAGE_COLUMNS; n += THREADS) {
        const int p = n / STAGE_COLUMNS, q = n % STAGE_COLUMNS;
        if (q < columns)
            fetch(stage.taps[p][q], first + p * args.rows.tap_stride + q * args.columns.tap_stride);
    }
}
