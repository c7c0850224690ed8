// Rank filters with large windows. A block sorts the patch of a tile. Each warp then slides a
// window along a line of the tile, and keeps count of the window's elements that come before some
// point of the sorted patch. From there it looks for the result, 32 elements at a time.
//
// The generated source defines Place, which can number a patch, ITEM_BYTES and ON_CHIP. Unless
// ON_CHIP, each block has its part of the workspace in place of shared memory.
#include "ranked.cuh"

struct alignas(ITEM_BYTES) Item {
    Bits key;
    Place place;
};

// Whole words, so that an item moves in one access and no register holds less than one.
struct alignas(ITEM_BYTES) Words {
    unsigned word[ITEM_BYTES / 4];

    DEVICE Item item() const
    {
        Item item;
        memcpy(&item, this, sizeof item);
        return item;
    }
};

struct Patch {
    Words *items;
    Place *ranks;    // of each place
    bool *footprint; // whether a place is in the first window
    int capacity;

    // The swizzle spreads the sort's short strides over the banks.
    DEVICE Words &operator[](int rank) const
    {
        return items[rank ^ (rank >> 3 & 15)];
    }
};

// So many stages of a bitonic merge, the last with neighbours 2^shift apart, in registers.
template <int STAGES>
DEVICE void merge_stages(const Patch &patch, int shift, int run)
{
    constexpr int COUNT = 1 << STAGES;
    for (int group = threadIdx.x; group < patch.capacity >> STAGES; group += THREADS) {
        const int first = group >> shift << (shift + STAGES) | (group & ((1 << shift) - 1));
        const int flip = first & run ? (COUNT - 1) << shift : 0; // such a run falls
        Words items[COUNT];
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            items[i] = patch[(first | i << shift) ^ flip];
#pragma unroll
        for (int gap = COUNT / 2; gap > 0; gap /= 2) {
#pragma unroll
            for (int i = 0; i < COUNT; i++) {
                if (i & gap)
                    continue;
                const Words a = items[i], b = items[i + gap];
                const bool swaps = b.item().key < a.item().key;
#pragma unroll
                for (int j = 0; j < ITEM_BYTES / 4; j++) {
                    items[i].word[j] = swaps ? b.word[j] : a.word[j];
                    items[i + gap].word[j] = swaps ? a.word[j] : b.word[j];
                }
            }
        }
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            patch[(first | i << shift) ^ flip] = items[i];
    }
    __syncthreads();
}

DEVICE void sort_patch(const Patch &patch)
{
    for (int bits = 1; 1 << bits <= patch.capacity; bits++) {
        int left = bits;
        for (; left >= 3; left -= 3)
            merge_stages<3>(patch, left - 3, 1 << bits);
        if (left == 2)
            merge_stages<2>(patch, 0, 1 << bits);
        else if (left == 1)
            merge_stages<1>(patch, 0, 1 << bits);
    }
    for (int rank = threadIdx.x; rank < patch.capacity; rank += THREADS)
        patch.ranks[patch[rank].item().place] = (Place)rank;
    __syncthreads();
}

// Places past the patch's end are in no window, so any key will do for them.
DEVICE void load_patch(const Patch &patch, const fm_tiling &tiling, const int64_t *corner,
                       const Arguments &args)
{
#pragma unroll 2
    for (int place = threadIdx.x; place < patch.capacity; place += THREADS) {
        bool is_inside = place < tiling.patch_size;
        int64_t offset = 0;
        unsigned rest = place;
#pragma unroll
        for (int axis = RANK - 1; axis >= 0; axis--) {
            const unsigned side = tiling.patch[axis];
            const int64_t source = fm_boundary_source(
                corner[axis] - tiling.before[axis] + (axis > 0 ? rest % side : rest),
                args.axes[axis].length, (fm_boundary)args.boundary);
            rest /= side;
            is_inside &= source >= 0;
            offset += source * args.axes[axis].stride;
        }
        const T element =
            is_inside ? __ldg((const T *)args.inputs[0] + offset) : from_bits<T>(args.constant);
        const Item item = {place < tiling.patch_size ? key_of(element) : (Bits)~0ULL, (Place)place};
        Words words = {};
        memcpy(&words, &item, sizeof item);
        patch[place] = words;
    }
    __syncthreads();
}

// The whole warp calls it, for `count` windows, of which the first has its corner at `origin`.
DEVICE void slide(T *out, int64_t out_stride, int count, int origin, const Patch &patch,
                  const fm_tiling &tiling, int wanted)
{
    const fm_window_run *runs = (const fm_window_run *)(&tiling + 1);
    const int lane = threadIdx.x % 32, step = tiling.step, run_count = tiling.run_count;
    const fm_window_run first_run = runs[min(lane, run_count - 1)];
    int point = 0;
    int skipped = wanted; // elements of the window between the point and the result
    Item item;
    const auto members = [&] {
        item = patch[point + lane].item();
        const int place = (int)item.place - origin;
        return __ballot_sync(~0U, place >= 0 && patch.footprint[place]);
    };
    for (;; origin += step, out += out_stride) {
        unsigned mask;
        if (skipped < 0) {
            do {
                point -= 32;
                skipped += __popc(mask = members());
            } while (skipped < 0);
        } else {
            for (; skipped >= __popc(mask = members()); point += 32)
                skipped -= __popc(mask);
        }
        if (mask >> lane & 1 && __popc(mask & ((1U << lane) - 1)) == skipped)
            *out = element_of(item.key);
        if (--count == 0)
            return;
#pragma unroll 1
        for (int i = lane; i - lane < run_count; i += 32) {
            const fm_window_run run = i < 32 ? first_run : runs[min(i, run_count - 1)];
            const int leaving = patch.ranks[origin + run.first];
            const int entering = patch.ranks[origin + run.end];
            skipped += __popc(__ballot_sync(~0U, i < run_count && leaving < point)) -
                       __popc(__ballot_sync(~0U, i < run_count && entering < point));
        }
    }
}

// Lines are cut into pieces if there are fewer of them than warps.
DEVICE void slide_windows(const Patch &patch, const fm_tiling &tiling, const int64_t *corner,
                          const Arguments &args)
{
    constexpr int WARPS = THREADS / 32;
    int sides[RANK];
    int lines = 1, length = 0;
#pragma unroll
    for (int axis = 0; axis < RANK; axis++) {
        const int side =
            (int)min((int64_t)tiling.tile[axis], args.axes[axis].length - corner[axis]);
        sides[axis] = axis == tiling.axis ? 1 : side;
        length = axis == tiling.axis ? side : length;
        lines *= sides[axis];
    }
    const int pieces = max(WARPS / lines, 1), piece_length = (length + pieces - 1) / pieces;
    for (int piece = threadIdx.x / 32; piece < lines * pieces; piece += WARPS) {
        const int first = piece / lines * piece_length;
        int rest = piece % lines, origin = 0, patch_stride = 1;
        int64_t offset = 0, stride = 1, out_stride = 0;
#pragma unroll
        for (int axis = RANK - 1; axis >= 0; axis--) {
            const int place = axis == tiling.axis ? first : rest % sides[axis];
            rest /= sides[axis];
            origin += place * patch_stride;
            offset += (corner[axis] + place) * stride;
            out_stride = axis == tiling.axis ? stride : out_stride;
            patch_stride *= tiling.patch[axis];
            stride *= args.axes[axis].length;
        }
        if (first < length)
            slide(args.out + offset, out_stride, min(piece_length, length - first), origin, patch,
                  tiling, (int)args.rank);
    }
    __syncthreads();
}

DEVICE void mark_footprint(const Patch &patch, const fm_tiling &tiling)
{
    const fm_window_run *runs = (const fm_window_run *)(&tiling + 1);
    for (int place = threadIdx.x; place < patch.capacity; place += THREADS)
        patch.footprint[place] = false;
    __syncthreads();
    for (int i = threadIdx.x / 32; i < tiling.run_count; i += THREADS / 32) {
        for (int64_t place = runs[i].first + threadIdx.x % 32 * (int64_t)tiling.step;
             place < runs[i].end; place += 32 * (int64_t)tiling.step)
            patch.footprint[place] = true;
    }
}

DEVICE void filter_tiles(const Arguments &args)
{
    const fm_tiling &tiling = *(const fm_tiling *)args.inputs[1];
    const int64_t bytes = args.capacity * (sizeof(Words) + sizeof(Place) + sizeof(bool));
    Words *items = (Words *)(ON_CHIP ? shared_memory : args.workspace + blockIdx.x * bytes);
    Place *ranks = (Place *)(items + args.capacity);
    const Patch patch = {items, ranks, (bool *)(ranks + args.capacity), (int)args.capacity};
    mark_footprint(patch, tiling);
    for (int64_t tile = blockIdx.x; tile < args.tiles; tile += gridDim.x) {
        int64_t corner[RANK];
        uint64_t rest = tile;
#pragma unroll
        for (int axis = RANK - 1; axis >= 0; axis--) {
            const uint64_t tiles = (uint64_t)(args.axes[axis].length - 1) / tiling.tile[axis] + 1;
            corner[axis] = rest % tiles * tiling.tile[axis];
            rest /= tiles;
        }
        load_patch(patch, tiling, corner, args);
        sort_patch(patch);
        slide_windows(patch, tiling, corner, args);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) fm_large_rank(const Arguments args)
{
    await_earlier_kernels();
    PHASE(args);
}
