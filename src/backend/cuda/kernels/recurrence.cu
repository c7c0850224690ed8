// FM_DO_RECURRENCE. The generated source also defines STAGES, ORDER, PACK, STEPS, ABREAST and
// CARRIED_BITS.
//
// A thread filters a track, which is one chunk of one line. Tracks are numbered by (outer, chunk,
// inner). If lines are cut, a sweep's first round finds the states that each track reaches, and its
// others carry those along the lines. After the sweeps a last round filters again, and writes.
#include "filter_lines.cuh"

constexpr int STATES = STAGES * ORDER;
constexpr int PARTS = is_complex<T> ? 2 : 1, PLANES = is_complex<Factor> ? 2 : 1;

// ../recurrence.c fills this in as 64-bit words.
struct Arguments {
    T *out;
    const Source *x;
    const double *table;
    const T *initial;
    double *ends; // states after each chunk but the last: (sweep, line, chunk, part, state)
    int64_t round;
    Lines lines;
    int64_t order, has_initial, keeps_final;
    Divisor chunks;
    int64_t chunk, tiers, sweeps, ends_in_sweep;
    int64_t first_level, last_level; // the powers that span a chunk, and the most
};

#include "recurrence_carry.cuh"
#include "recurrence_tiles.cuh"

// Coefficient i of the table, whose layout has b and then a for each stage.
DEVICE Factor coefficient(const Arguments &args, int64_t i, bool is_negated)
{
    return from_parts<Factor>([&](int plane) {
        const double part = args.table[i * PLANES + plane];
        return is_negated ? -part : part;
    });
}

constexpr int FACTORS = STAGES * 2 * (ORDER + 1);
constexpr bool FACTORS_FIT_REGISTERS = FACTORS * sizeof(Factor) + STATES * sizeof(T) <= 800;

DEVICE T filter_sample(T x, T *states, const Factor *factors)
{
#pragma unroll
    for (int stage = 0; stage < STAGES; stage++) {
        const Factor *b = factors + stage * 2 * (ORDER + 1), *minus_a = b + ORDER + 1;
        T *own = states + stage * ORDER;
        const T y = add_scaled(own[0], b[0], x);
#pragma unroll
        for (int k = 1; k <= ORDER; k++)
            own[k - 1] = add_scaled(add_scaled(k < ORDER ? own[k] : T{}, b[k], x), minus_a[k], y);
        x = y;
    }
    return x;
}

DEVICE void filter_packs(Pack<T> *row, int count, T *states, const Factor *factors, bool writes)
{
    constexpr int WORK = STATES * PARTS * PLANES, SAMPLES = WORK <= 16 ? 8 : WORK <= 48 ? 4 : 1;
    constexpr int BATCH = (SAMPLES + PACK - 1) / PACK;
    const auto filter_pack = [&](Pack<T> *to, Pack<Source> x) {
        Pack<T> y;
#pragma unroll
        for (int i = 0; i < PACK; i++)
            y.at[i] = filter_sample(convert<T>(x.at[i]), states, factors);
        if (writes)
            *to = y;
    };
#pragma unroll 1
    for (; BATCH > 1 && count >= BATCH; count -= BATCH, row += BATCH) {
        Pack<Source> x[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            x[i] = *(const Pack<Source> *)(row + i);
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            filter_pack(row + i, x[i]);
    }
#pragma unroll 1
    for (; count > 0; count--, row++)
        filter_pack(row, *(const Pack<Source> *)row);
}

DEVICE void filter_bundle(Bundle &bundle, T *states, const Arguments &args, int64_t length,
                          bool writes)
{
    const int lane = threadIdx.x % WARP;
    Factor kept[FACTORS_FIT_REGISTERS ? FACTORS : 1];
    Factor *factors = kept;
    if constexpr (FACTORS_FIT_REGISTERS) {
#pragma unroll
        for (int i = 0; i < FACTORS; i++)
            factors[i] = coefficient(args, i, i / (ORDER + 1) % 2);
    } else {
        factors = (Factor *)(shared_memory + THREADS / WARP * sizeof(Bundle));
        for (int i = threadIdx.x; i < FACTORS; i += THREADS)
            factors[i] = coefficient(args, i, i / (ORDER + 1) % 2);
    }
    __syncthreads();
    const Track in = bundle.in[lane], out = bundle.out[lane];
#pragma unroll 1
    for (int64_t done = -STEPS; done * PACK < args.chunk; done += STEPS) {
        const int turn = done / STEPS & 1;
        if ((done + STEPS) * PACK < args.chunk)
            bundle.start_loading(bundle.tiles[1 - turn], args.lines.stride, done + STEPS);
        await_copies<1>();
        if (done < 0)
            continue;
        __syncwarp();
        filter_packs(bundle.tiles[turn] + lane * Bundle::PITCH,
                     max(min(in.packs - done, (int64_t)STEPS), (int64_t)0), states, factors,
                     writes);
        __syncwarp();
        if (writes)
            bundle.store(bundle.tiles[turn], args.lines.inner.value, done);
        __syncwarp();
    }
    // Only the end of a line can be part of a pack, and it is filtered only to be written.
#pragma unroll 1
    for (int64_t i = in.packs * PACK; PACK > 1 && i < length; i++)
        ((T *)out.start)[i] = filter_sample(convert<T>(((Source *)in.start)[i]), states, factors);
}

// What the sweeps before this one have found for a state. The second found only a correction.
DEVICE T estimate(const Arguments &args, const double *end, int sweep)
{
    const T first = sweep > 0 ? from_parts<T>([&](int part) { return end[part * STATES]; }) : T{};
    if (sweep < 2)
        return first;
    return add(first,
               from_parts<T>([&](int part) { return end[args.ends_in_sweep + part * STATES]; }));
}

DEVICE void filter_tracks(const Arguments &args, int sweep)
{
    const bool writes = sweep == args.sweeps;
    const Lines &lines = args.lines;
    int64_t outer = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    const int64_t column = split(outer, lines.inner), chunk = split(outer, args.chunks);
    const int64_t line = outer * lines.inner.value + column, first = chunk * args.chunk;
    const bool is_last = chunk == args.chunks.value - 1;
    const bool works = line < lines.count && (writes || !is_last);
    const int64_t length = works ? min(args.chunk, lines.length - first) : 0;
    Bundle &bundle = ((Bundle *)shared_memory)[threadIdx.x / WARP];
    bundle.in[threadIdx.x % WARP] = {args.x + lines.offset_of(line) + first * lines.stride,
                                     length / PACK};
    bundle.out[threadIdx.x % WARP] = {args.out + lines.dense_offset_of(line, lines.length) +
                                          first * lines.inner.value,
                                      length / PACK};

    const int64_t state_place = lines.dense_offset_of(line, STATES);
    double *end = args.ends + (line * (args.chunks.value - 1) + chunk) * NODE;
    T states[STATES] = {};
#pragma unroll
    for (int i = 0; i < STATES; i++) {
        if (works && chunk == 0 && args.has_initial)
            states[i] = args.initial[state_place + i * lines.inner.value];
        if (works && chunk > 0)
            states[i] = estimate(args, end + i - NODE, sweep);
    }
    filter_bundle(bundle, states, args, length, writes);
    T *final = args.out + lines.count * lines.length + state_place;
#pragma unroll
    for (int i = 0; i < STATES; i++) {
        if (works && is_last && args.keeps_final)
            final[i * lines.inner.value] = states[i];
        if (works && !writes) {
            const fm_complex128 state = convert<fm_complex128>(states[i]);
            const fm_complex128 known = convert<fm_complex128>(estimate(args, end + i, sweep));
            double *found = end + sweep * args.ends_in_sweep + i;
            found[0] = state.re - known.re;
            if (PARTS == 2)
                found[STATES] = state.im - known.im;
        }
    }
}

// One kernel takes every round, so that a filter costs one compile.
DEVICE void filter_in_rounds(const Arguments &args)
{
    const int rounds = max(2 * (int)args.tiers, 1), sweep = (int)args.round / rounds;
    const int round = (int)args.round % rounds;
    if (round == 0)
        filter_tracks(args, sweep);
    else
        carry(args, args.ends + sweep * args.ends_in_sweep, round);
}

// For an order beyond any registers, with a b of 1. A warp takes a line, and a lane one output of
// the next WARP: it sums the older terms from memory, and then takes the newer as they are made.
DEVICE void feed_back(const Arguments &args)
{
    const Lines &lines = args.lines;
    const int lane = threadIdx.x % WARP;
    const int64_t line = ((int64_t)blockIdx.x * THREADS + threadIdx.x) / WARP;
    if (line >= lines.count)
        return;
    const Source *x = args.x + lines.offset_of(line);
    T *y = args.out + lines.dense_offset_of(line, lines.length);
    const auto minus_a = [&](int64_t k) { return coefficient(args, args.order + 1 + k, true); };
    Factor newer[WARP - 1];
#pragma unroll
    for (int i = 0; i < WARP - 1; i++)
        newer[i] = minus_a(max(lane - i, 0));
    for (int64_t done = 0; done < lines.length; done += WARP) {
        const int64_t place = done + lane;
        const bool is_inside = place < lines.length;
        T sum = {};
#pragma unroll 8
        for (int64_t k = is_inside ? min(args.order, place) : 0; k > lane; k--)
            sum = add_scaled(sum, minus_a(k), y[(place - k) * lines.inner.value]);
        if (is_inside)
            sum = add(sum, convert<T>(x[place * lines.stride]));
#pragma unroll
        for (int i = 0; i < WARP - 1; i++) {
            const T made = from_lane(sum, i);
            if (i < lane)
                sum = add_scaled(sum, newer[i], made);
        }
        if (is_inside)
            y[place * lines.inner.value] = sum;
        __syncwarp();
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1) fm_recurrence(const Arguments args)
{
    await_earlier_kernels();
    PHASE(args);
}
