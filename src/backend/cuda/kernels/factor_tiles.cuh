// The tiles of kernels/dense_factors.cu, and their way between memory and shared memory.
//
// A tile has the axes (ROWS, slab, COLUMNS). If IS_WHOLE, its columns are all of `after`, and it is
// one run of memory. Otherwise it has one row, and its columns are any neighbours among before
// times after; a thread then keeps to few columns, since finding one takes a division.
#include "async_copy.cuh"

// dense_factors/plan.c fills this in as 64-bit words.
struct Arguments {
    T *out;
    const T *x, *matrices;
    void *workspace;
    int64_t round;
    int64_t before, after, tiles, multiprocessors;
};

template <int LANES>
struct alignas(LANES * sizeof(T)) Pack {
    T at[LANES];
};

// In one access, which the compiler would split.
template <int LANES>
DEVICE void write_pack(T *to, Pack<LANES> pack)
{
    float words[sizeof pack / sizeof(float)];
    memcpy(words, &pack, sizeof pack);
    if constexpr (sizeof pack == 16)
        asm volatile("st.global.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to), "f"(words[0]),
                     "f"(words[1]), "f"(words[2]), "f"(words[3]));
    else if constexpr (sizeof pack == 8)
        asm volatile("st.global.v2.f32 [%0], {%1, %2};" ::"l"(to), "f"(words[0]), "f"(words[1]));
    else
        *to = pack.at[0];
}

// Where element i of a tile lies in shared memory, before stage S or after stage S - 1.
template <int S>
DEVICE unsigned place(unsigned i)
{
    constexpr Layout LAYOUT = LAYOUTS[S];
    return LAYOUT.padding ? i + i / LAYOUT.period * LAYOUT.padding : i;
}

// If so, place(i + n * STEP) is place(i) + place(n * STEP) for each i below STEP. Such accesses
// share one address register.
template <int S, int STEP>
constexpr bool nests_in = STEP % LAYOUTS[S].period == 0 || LAYOUTS[S].period % STEP == 0;

// The compiler takes this for a new value each time. It would otherwise keep every stage's
// addresses from one tile to the next, in registers that the sums need.
DEVICE unsigned thread_number()
{
    unsigned number;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(number));
    __builtin_assume(number < THREADS);
    return number;
}

// A tile's part of x or of out, as seen from one column.
template <int SLAB>
struct Window {
    int64_t start, after;
    unsigned size; // elements from here on lie outside the array

    DEVICE Window(const Arguments &args, int64_t tile, unsigned element) : after(args.after)
    {
        if constexpr (IS_WHOLE) {
            start = tile * (ROWS * SLAB * COLUMNS);
            size = (unsigned)min(args.before - tile * ROWS, (int64_t)ROWS) * (SLAB * COLUMNS);
        } else {
            const uint64_t column = tile * COLUMNS + element % COLUMNS;
            const int64_t row = column / (uint64_t)after;
            start = column + row * after * (SLAB - 1);
            size = row < args.before ? SLAB * COLUMNS : 0;
        }
    }

    DEVICE int64_t distance(unsigned i) const
    {
        return IS_WHOLE ? i : i / COLUMNS * after;
    }
};

// Shares a tile among the threads, in packs, and calls visit(near, far) with where each lies in
// shared memory, in layout AT, and in the array.
template <int AT, int SLAB, int LANES, typename Far, typename Visit>
DEVICE void each_pack(T *shared, Far *array, const Arguments &args, int64_t tile, Visit visit)
{
    constexpr unsigned SIZE = ROWS * SLAB * COLUMNS, STRIP = THREADS * LANES;
    constexpr unsigned STEP = IS_WHOLE || STRIP > COLUMNS ? STRIP : COLUMNS;
    for (unsigned strip = 0; strip < STEP; strip += STRIP) {
        const unsigned first = strip + thread_number() * LANES;
        const Window<SLAB> window(args, tile, first);
        Far *far = array + window.start + window.distance(first);
        if (window.size == SIZE) {
#pragma unroll 16
            for (unsigned done = 0; done < SIZE; done += STEP, far += window.distance(STEP)) {
                if (done + STEP <= SIZE || first + done < SIZE)
                    visit(nests_in<AT, STEP> ? shared + place<AT>(first) + place<AT>(done)
                                             : shared + place<AT>(first + done),
                          far);
            }
        } else if (IS_WHOLE && ROWS > 1) {
#pragma unroll 1
            for (unsigned i = first; i < window.size; i += STEP, far += STEP)
                visit(shared + place<AT>(i), far);
        }
    }
}

template <int LANES>
DEVICE void fetch(T *to, const T *from)
{
    start_copy<true>((Pack<LANES> *)to, (const Pack<LANES> *)from);
}

DEVICE void start_loading(T *shared, const Arguments &args, int64_t tile)
{
    each_pack<0, FIRST_SLAB, LOAD_LANES>(
        shared, args.x, args, tile, [](T *near, const T *far) { fetch<LOAD_LANES>(near, far); });
}

// For a block that is alone on its multiprocessor, which would leave memory idle while it computes.
DEVICE void prefetch(T *shared, const Arguments &args, int64_t tile)
{
    constexpr int LINE = 128 / sizeof(T);
    each_pack<0, FIRST_SLAB, LINE>(shared, args.x, args, tile, [](T *, const T *far) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(far));
    });
}

DEVICE void store(T *shared, const Arguments &args, int64_t tile)
{
    each_pack<STAGE_COUNT, LAST_SLAB, STORE_LANES>(
        shared, args.out, args, tile,
        [](T *near, T *far) { write_pack(far, *(const Pack<STORE_LANES> *)near); });
}
