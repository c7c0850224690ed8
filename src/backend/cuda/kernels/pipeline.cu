// An FFT pipeline (core/pipeline.h): a team takes a line through every part and every transform.
//
// The generated source defines the value graph as for a fused step, with the lines' axis last; and
// FFTS, KINDS, and for each part WHOLE and IN_FLIGHT. The windows follow the graph's constants.
#include "line_fft.cuh"

enum { COMPLEX_FORWARD, COMPLEX_INVERSE, REAL_FORWARD, REAL_INVERSE };

template <int PART>
struct Part {
    static constexpr int STAGE = 2 * PART;
    static constexpr int FFT = KINDS[PART < FFTS ? PART : PART - 1];
    static constexpr bool IS_REAL = FFT == (PART < FFTS ? REAL_FORWARD : REAL_INVERSE);
    static constexpr bool IS_HALF = FFT >= REAL_FORWARD && !IS_REAL;
    static constexpr bool IS_WHOLE = WHOLE[PART];
    static constexpr int COUNT = IS_REAL ? 2 * HELD : HELD + IS_HALF;
    static constexpr int BATCH = IN_FLIGHT[PART];

    // Whether the member's element i is in the window. An absent line has none that is.
    static DEVICE bool locate(Position &position, int i, int member, bool has_line,
                              const Arguments &args)
    {
        const uint64_t *window = &args.constants[CONSTANTS - 2 * (FFTS + 1 - PART)];
        const int place = IS_REAL ? 2 * (member + i / 2 * TEAM) + i % 2 : member + i * TEAM;
        const int at = PART == FFTS && !IS_WHOLE ? place - (int)window[0] : place;
        position.at[RANK - 1] = at;
        position.lanes = 1;
        if constexpr (IS_WHOLE)
            return has_line && (!IS_HALF || i < HELD || member == 0);
        return (unsigned)at < (has_line ? (unsigned)window[1] : 0);
    }

    static DEVICE void run(Complex *points, Position position, int member, bool has_line,
                           const Arguments &args)
    {
#pragma unroll
        for (int first = 0; first < COUNT; first += BATCH) {
            // All loads come first: the compiler cannot move one above a store that may alias it.
            Elements elements[BATCH];
#pragma unroll
            for (int i = first; i < first + BATCH && i < COUNT; i++) {
                if (locate(position, i, member, has_line, args))
                    load<STAGE>(elements[i - first], args, position);
            }
#pragma unroll
            for (int i = first; i < first + BATCH && i < COUNT; i++) {
                Complex &point = points[IS_REAL ? i / 2 : i];
                Real &re = IS_REAL && i % 2 ? point.im : point.re;
                Elements &e = elements[i - first];
                Results no_results;
                Totals<1> no_totals;
                e.from_fft = {re, point.im};
                e.to_fft = {0, 0};
                if (locate(position, i, member, has_line, args)) {
                    compute<STAGE>(e, no_results, no_totals, args, position, 0);
                    store<STAGE>(e, args, position);
                }
                re = e.to_fft.re;
                point.im = IS_REAL ? point.im : e.to_fft.im;
            }
        }
    }
};

template <int PART>
DEVICE void run_from(Complex *points, const Position &line, const Member &member, bool has_line,
                     const Arguments &args)
{
    Part<PART>::run(points, line, member.number, has_line, args);
    if constexpr (PART < FFTS) {
        constexpr int FFT = Part<PART>::FFT;
        if constexpr (FFT == REAL_FORWARD)
            transform_reals(points, member);
        else if constexpr (FFT == REAL_INVERSE)
            transform_to_reals(points, member);
        else
            transform_complex<FFT == COMPLEX_FORWARD ? -1 : 1>(points, member);
        run_from<PART + 1>(points, line, member, has_line, args);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, LEAST_BLOCKS)
    fm_pipeline(const Arguments args)
{
    const int side = threadIdx.x % ABREAST;
    const int rank = threadIdx.x / (ABREAST * TEAM);
    const Member member = {(int)(threadIdx.x / ABREAST % TEAM),
                           (Complex *)shared_memory + rank * PITCH * ABREAST + side};
    const Offset number = mirrored(blockIdx.x, args) * (THREADS / TEAM) + rank * ABREAST + side;
    Position line;
    split_item<0, RANK - 1>(line, number, args);
    Complex points[HELD + 1] = {};
    await_earlier_kernels();
    run_from<0>(points, line, member, number < (Offset)args.kept_items, args);
}
