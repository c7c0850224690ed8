// How the tracks of recurrence.cu move between memory and a warp's tiles in shared memory.
//
// They move in packs of PACK elements, which is 1 unless lines are dense and aligned. The lanes
// take ABREAST tracks at a time, so that together they touch neighbours in memory.

template <typename Element>
struct alignas(PACK * sizeof(Element)) Pack {
    Element at[PACK];
};

struct alignas(16) Track {
    const void *start;
    int64_t packs;
};

// A warp's tracks, and two tiles with STEPS packs of each: it fills one as it filters the other.
// Each place in a tile has a pack of x, and then the results that are made from it.
struct Bundle {
    static constexpr int PITCH = STEPS + 1, ALONG = WARP / ABREAST;
    static constexpr bool IS_INTERLEAVED = ALONG < STEPS;
    static_assert(STEPS % ALONG == 0);
    Track in[WARP], out[WARP];
    Pack<T> tiles[2][WARP * PITCH];

    // Calls put(near, far, get(near)) for the packs from `done` on, with their places in a tile and
    // in memory. A batch reads all before it writes, since the compiler must keep them in order.
    template <typename Far, typename Get, typename Put>
    static DEVICE void each_pack(const Track *tracks, int64_t stride, int64_t done, Get get,
                                 Put put)
    {
        constexpr int GROUPS = WARP / ABREAST, MOVES = GROUPS * (STEPS / ALONG), BATCH = 8;
        const int lane = threadIdx.x % WARP;
        const int first_track = IS_INTERLEAVED ? lane % ABREAST : lane / ALONG;
        const int first_step = IS_INTERLEAVED ? lane / ABREAST : lane % ALONG;
        const int64_t skipped = done + first_step, offset = skipped * stride;
        const auto near = [&](int move) {
            return (first_track + move % GROUPS * ABREAST) * PITCH + first_step +
                   move / GROUPS * ALONG;
        };
#pragma unroll
        for (int moved = 0; moved < MOVES; moved += BATCH) {
            Track batch[BATCH];
            decltype(get(0)) values[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                batch[i] = tracks[first_track + (moved + i) % GROUPS * ABREAST];
                values[i] = get(near(moved + i));
            }
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                const int step = (moved + i) / GROUPS * ALONG;
                Far *far = (Far *)batch[i].start + offset + step * stride;
                __builtin_assume(__isGlobal(far));
                if (skipped + step < batch[i].packs)
                    put(near(moved + i), far, values[i]);
            }
        }
    }

    DEVICE void start_loading(Pack<T> *tile, int64_t stride, int64_t done)
    {
        using Loaded = Pack<Source>;
        each_pack<const Loaded>(
            in, stride, done, [](int) { return 0; },
            [&](int near, const Loaded *far, int) { start_copy((Loaded *)(tile + near), far); });
    }

    DEVICE void store(const Pack<T> *tile, int64_t stride, int64_t done)
    {
        each_pack<Pack<T>>(
            out, stride, done, [&](int near) { return tile[near]; },
            [](int, Pack<T> *far, Pack<T> pack) { *far = pack; });
    }
};
