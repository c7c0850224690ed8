// Rank filters with small windows: a thread runs a selection network on the patch of one tile. The
// generated source defines Offset, HAS_CONSTANT, the arrays TILE and PATCH with TILE_SIZE and
// LONGEST_SIDE, and the network as select_ranks. LANES results along the last axis are stored
// together.
#include "ranked.cuh"

// NaN must come last. For a float the extremes can see to that; a double becomes a key.
struct Order {
    template <typename Element>
    static DEVICE auto enter(Element element)
    {
        if constexpr (is_same<Element, double>)
            return key_of(element);
        else
            return +element;
    }

    template <typename Value>
    static DEVICE T leave(Value value)
    {
        if constexpr (is_same<T, double>)
            return element_of(value);
        else
            return (T)value;
    }

    template <typename Value>
    static DEVICE Value lesser(Value a, Value b)
    {
        return min(a, b);
    }

    template <typename Value>
    static DEVICE Value greater(Value a, Value b)
    {
        return max(a, b);
    }

    static DEVICE float greater(float a, float b)
    {
#if __CUDA_ARCH__ >= 800
        float result;
        asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
        return result;
#else
        return a != a || b != b ? missing<float>() : fmaxf(a, b);
#endif
    }
};

struct alignas(sizeof(T) * LANES) Results {
    T lane[LANES];
};

constexpr Offset OUTSIDE = (Offset)(1ULL << (8 * sizeof(Offset) - 1));

DEVICE void filter_tiles(const Arguments &args)
{
    const int64_t tile = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (tile >= args.tiles)
        return;
    Offset corner[RANK];
    Offset offsets[RANK][LONGEST_SIDE]; // in x, of the patch's places along each axis
    Offset rest = (Offset)tile;
#pragma unroll
    for (int axis = RANK - 1; axis >= 0; axis--) {
        const Offset length = args.axes[axis].length, stride = args.axes[axis].stride;
        const Offset tiles = (length + TILE[axis] - 1) / TILE[axis];
        corner[axis] = (axis > 0 ? rest % tiles : rest) * TILE[axis];
        rest /= tiles;
        const Offset first = corner[axis] - (Offset)args.axes[axis].before;
        if (PATCH[axis] == 1 || (first >= 0 && first + PATCH[axis] <= length)) {
#pragma unroll
            for (int i = 0; i < LONGEST_SIDE; i++)
                offsets[axis][i] = i < PATCH[axis] ? (first + i) * stride : 0;
        } else {
            Cursor cursor(first, length, args.boundary);
#pragma unroll
            for (int i = 0; i < LONGEST_SIDE; i++) {
                const Offset source = i < PATCH[axis] ? cursor.next() : 0;
                offsets[axis][i] = HAS_CONSTANT && source < 0 ? OUTSIDE : source * stride;
            }
        }
    }

    const auto load = [&](const int (&place)[RANK]) {
        Offset offset = 0;
        bool is_inside = true;
#pragma unroll
        for (int axis = 0; axis < RANK; axis++) {
            is_inside &= !HAS_CONSTANT || offsets[axis][place[axis]] != OUTSIDE;
            offset = (Offset)((uint64_t)offset + (uint64_t)offsets[axis][place[axis]]);
        }
        return Order::enter(is_inside ? __ldg((const T *)args.inputs[0] + offset)
                                      : from_bits<T>(args.constant));
    };
    T results[TILE_SIZE];
    select_ranks<Order>(results, load);

#pragma unroll
    for (int first = 0; first < TILE_SIZE; first += LANES) {
        int64_t offset = 0, stride = 1;
        bool is_inside = true;
#pragma unroll
        for (int axis = RANK - 1, left = first; axis >= 0; left /= TILE[axis--]) {
            const Offset place = corner[axis] + left % TILE[axis];
            is_inside &= place < (Offset)args.axes[axis].length;
            offset += place * stride;
            stride *= args.axes[axis].length;
        }
        Results lanes;
#pragma unroll
        for (int i = 0; i < LANES; i++)
            lanes.lane[i] = results[first + i];
        if (is_inside)
            *(Results *)(args.out + offset) = lanes;
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) fm_small_rank(const Arguments args)
{
    await_earlier_kernels();
    PHASE(args);
}
