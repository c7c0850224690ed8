// FM_DO_POLYPHASE. The generated source also defines RUN and RESIDENT_BLOCKS.
//
// A period is `down` elements of x, and `up` outputs. A block takes some periods of some lines, and
// sorts both by phase in shared memory. Between one phase of x and one of the outputs the filter is
// then a plain convolution, along which a thread slides with RUN sums in its registers. So no rate
// or length is in the source, and no tap is padding, which would spread a NaN.
#include "filter_lines.cuh"

// A tile of x or of outputs in shared memory: (line, phase, period).
struct Weave {
    Divisor rate;
    Divisor rows;    // those of a line that threads move at once
    int64_t periods; // in them
    int64_t line_pitch, phase_pitch;
};

// One of the coordinates of a thread's share of a tile.
struct Digit {
    Divisor weight, count;

    DEVICE unsigned of(unsigned share) const
    {
        split(share, weight);
        return split(share, count);
    }
};

// ../polyphase.c fills this in as 64-bit words.
struct Arguments {
    T *out;
    const Source *x;
    const Factor *taps;
    void *workspace;
    int64_t round;
    Lines lines;
    int64_t outputs, tap_count, depth, up, down, offset, extension;
    double constants[2];
    // The rest is for tiles.
    int64_t first_row, first_tap; // the first element that output 0 may use, and its lowest tap
    Divisor pieces;               // of a line
    int64_t reach, pass_reach;    // the periods of x that a period of outputs uses, and at a time
    int64_t shares, sums_place, part_pitch;
    Digit runs, tile_lines, parts, phases; // a part is some of the phases of x
    Weave input, output;
};

__device__ __noinline__ T extended(const Source *line, int64_t length, int64_t stride,
                                   int64_t place, int64_t extension, fm_complex128 constant)
{
    constexpr int PARTS = is_complex<T> ? 2 : 1, PART_BYTES = sizeof(Source) / PARTS;
    return from_parts<T>([&](int part) {
        const fm_signal signal = {(const char *)line + part * PART_BYTES, length, stride * PARTS,
                                  PART_BYTES == sizeof(float)};
        return fm_extended(signal, place, extension, part ? constant.im : constant.re);
    });
}

DEVICE T outside(const Arguments &args, const Source *line, int64_t place)
{
    const fm_complex128 constant = {args.constants[0], args.constants[1]};
    if (args.extension == FM_BOUNDARY_CONSTANT)
        return from_parts<T>([&](int part) { return args.constants[part]; });
    return extended(line, args.lines.length, args.lines.stride, place, args.extension, constant);
}

// Calls visit(line, row, place in the tile) for the first element of each of this thread's strands.
// A strand keeps to one line and phase, so it has a constant step in both memories.
template <typename Visit>
DEVICE void each_strand(const Arguments &args, const Weave &weave, int64_t first_line, Visit visit)
{
    const Divisor &lines = args.tile_lines.count;
    const unsigned strands = (unsigned)lines.value * (unsigned)weave.rows.value;
    for (unsigned strand = threadIdx.x; strand < strands; strand += THREADS) {
        unsigned line = strand, row = strand;
        if (args.lines.inner.value > 1)
            line = split(row, lines);
        else
            row = split(line, weave.rows);
        unsigned period = row;
        const unsigned phase = split(period, weave.rate);
        if (first_line + line < args.lines.count)
            visit(first_line + line, (int)row,
                  line * (unsigned)weave.line_pitch + phase * (unsigned)weave.phase_pitch + period);
    }
}

DEVICE void fetch(T *to, const Source *from)
{
    if constexpr (is_same<T, Source>)
        start_copy((Source *)to, from);
    else
        *to = convert<T>(*from);
}

DEVICE void load_tile(T *tile, const Arguments &args, int64_t first_line, int64_t first, int rows)
{
    const int step = args.input.rows.value, near_step = args.input.periods;
    const int64_t far_step = step * args.lines.stride;
    const int start = min(max(-first, (int64_t)0), (int64_t)rows);
    const int end = min(max(args.lines.length - first, (int64_t)0), (int64_t)rows);
    each_strand(args, args.input, first_line, [&](int64_t number, int row, unsigned place) {
        const Source *line = args.x + args.lines.offset_of(number);
        T *near = tile + place;
#pragma unroll 1
        for (; row < start; row += step, near += near_step)
            *near = outside(args, line, first + row);
        const Source *far = line + (first + row) * args.lines.stride;
#pragma unroll 8
        for (; row < end; row += step, near += near_step, far += far_step)
            fetch(near, far);
#pragma unroll 1
        for (; row < rows; row += step, near += near_step)
            *near = outside(args, line, first + row);
    });
    await_copies<0>();
}

DEVICE void store_tile(const T *sums, const Arguments &args, int64_t first_line, int64_t first,
                       int rows)
{
    const int step = args.output.rows.value, near_step = args.output.periods;
    const int parts = args.parts.count.value, part_pitch = args.part_pitch;
    const int64_t stride = args.lines.inner.value, far_step = step * stride;
    each_strand(args, args.output, first_line, [&](int64_t line, int row, unsigned place) {
        T *far = args.out + args.lines.dense_offset_of(line, args.outputs) + (first + row) * stride;
        const T *near = sums + place;
        if (parts == 1) {
#pragma unroll 4
            for (; row < rows; row += step, near += near_step, far += far_step)
                *far = *near;
        }
#pragma unroll 1
        for (; row < rows; row += step, near += near_step, far += far_step) {
            T total = *near;
            for (int part = 1; part < parts; part++)
                total = add(total, near[part * part_pitch]);
            *far = total;
        }
    });
}

// RUN outputs of one phase, in periods that follow each other.
struct Run {
    static constexpr int WIDEST = sizeof(T) == sizeof(float) ? 16 : 8; // taps at a time
    T sums[RUN] = {};
    const T *x;
    const Factor *tap;
    int tap_step;

    template <int TAPS>
    DEVICE void slide()
    {
        Factor taps[TAPS];
#pragma unroll
        for (int k = 0; k < TAPS; k++)
            taps[k] = tap[k * tap_step];
#pragma unroll
        for (int i = 0; i < RUN + TAPS - 1; i++) {
            const T value = x[i];
#pragma unroll
            for (int k = 0; k < TAPS; k++) {
                if (0 <= i - k && i - k < RUN)
                    sums[i - k] = add_scaled(sums[i - k], taps[k], value);
            }
        }
        x += TAPS;
        tap += TAPS * tap_step;
    }

    DEVICE void add_taps(int count)
    {
        if (count == 1)
            return slide<1>();
#pragma unroll 1
        for (; count >= WIDEST; count -= WIDEST)
            slide<WIDEST>();
        if (WIDEST > 8 && count & 8)
            slide<8>();
        if (count & 4)
            slide<4>();
        if (count & 2)
            slide<2>();
        if (count & 1)
            slide<1>();
    }
};

// Adds the terms from the tile, which lacks the first `skipped` periods that its outputs use.
DEVICE void sum_share(T *sums, const T *tile, const Arguments &args, unsigned share, int skipped)
{
    const unsigned line = args.tile_lines.of(share), phase = args.phases.of(share);
    const unsigned part = args.parts.of(share), period = args.runs.of(share) * RUN;
    const int up = args.up, down = args.down, depth = args.depth;
    unsigned shift = phase * down + (unsigned)args.first_tap;
    const int lowest_tap = split(shift, args.output.rate);
    // The terms are rows `low` to `high`, counted from the start of the output's own period.
    const int high = shift + depth - 1;
    const int shallow = (depth - 1) * up + lowest_tap >= args.tap_count;
    const int low = max((int)shift + shallow, skipped * down);
    const int last = min(high, (skipped + (int)args.pass_reach) * down - 1);

    Run run;
    run.tap_step = -up * down;
    tile += line * (unsigned)args.input.line_pitch + period;
#pragma unroll 1
    for (int row = low + part; row <= min(last, low + down - 1); row += args.parts.count.value) {
        unsigned ahead = row, more = last - row;
        const unsigned x_phase = split(ahead, args.input.rate);
        split(more, args.input.rate);
        run.x = tile + (x_phase * (unsigned)args.input.phase_pitch + ahead - skipped);
        run.tap = args.taps + (lowest_tap + (high - row) * up);
        run.add_taps(more + 1);
    }
    sums += part * (unsigned)args.part_pitch + line * (unsigned)args.output.line_pitch +
            phase * (unsigned)args.output.phase_pitch + period;
#pragma unroll
    for (int i = 0; i < RUN; i++)
        sums[i] = skipped ? add(sums[i], run.sums[i]) : run.sums[i];
}

DEVICE void filter_tile(const Arguments &args)
{
    T *tile = (T *)shared_memory, *sums = tile + args.sums_place;
    unsigned strip = blockIdx.x;
    const int periods = args.runs.count.value * RUN;
    const int64_t first_period = (int64_t)split(strip, args.pieces) * periods;
    const int64_t first_line = strip * args.tile_lines.count.value;
    for (int skipped = 0; skipped < args.reach; skipped += args.pass_reach) {
        const int reach = min(args.pass_reach, args.reach - skipped);
        load_tile(tile, args, first_line, args.first_row + (first_period + skipped) * args.down,
                  (periods + reach - 1) * (int)args.down);
        __syncthreads();
        for (unsigned share = threadIdx.x; share < args.shares; share += THREADS)
            sum_share(sums, tile, args, share, skipped);
        __syncthreads();
    }
    const int64_t first = first_period * args.up;
    store_tile(sums, args, first_line, first, min(args.outputs - first, periods * args.up));
}

// For ratios whose periods fit no tile: a TEAM of threads makes each output from global memory.
template <int TEAM>
DEVICE void filter_each(const Arguments &args)
{
    const int64_t total = args.lines.count * args.outputs, teams = THREADS / TEAM;
    const int member = threadIdx.x % TEAM;
    for (int64_t i = blockIdx.x * teams + threadIdx.x / TEAM; i < total; i += gridDim.x * teams) {
        int64_t row = i;
        const int64_t column = split(row, args.lines.inner), outer = row / args.outputs;
        const Source *line =
            args.x + outer * args.lines.outer_stride + column * args.lines.inner_stride;
        const int64_t raised = (row - outer * args.outputs) * args.down + args.offset;
        const int64_t last = raised / args.up;
        int64_t place = last - member;
        T sum = {};
        for (int64_t tap = raised - place * args.up; tap < args.tap_count;
             tap += TEAM * args.up, place -= TEAM) {
            const bool is_inside = (uint64_t)place < (uint64_t)args.lines.length;
            sum = add_scaled(sum, args.taps[tap],
                             is_inside ? convert<T>(line[place * args.lines.stride])
                                       : outside(args, line, place));
        }
#pragma unroll
        for (int distance = 1; distance < TEAM; distance *= 2)
            sum = add(sum, from_lane(sum, member ^ distance));
        if (member == 0)
            args.out[i] = sum;
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT_BLOCKS)
    fm_polyphase(const Arguments args)
{
    await_earlier_kernels();
    PHASE(args);
}
