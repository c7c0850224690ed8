// FFTs of lines that are spread over a block's registers.
//
// The generated source defines Real, PAIRS (the complex points in a line), HELD, ABREAST, PITCH
// and THREADS. A line belongs to a team, whose member m holds points m + i * TEAM, both before and
// after a transform. Each pass transforms those HELD points, and hands them on through shared
// memory in the order that the next pass wants (Stockham's). The threads of ABREAST teams
// alternate, for lines that alternate in memory.

constexpr int TEAM = PAIRS / HELD;

struct alignas(2 * sizeof(Real)) Complex {
    Real re, im;
};

DEVICE Complex operator*(Complex a, Complex b)
{
    return {fma(a.re, b.re, -a.im * b.im), fma(a.re, b.im, a.im * b.re)};
}

// Times i, or -i for a SIGN of -1.
template <int SIGN>
DEVICE Complex quarter_turn(Complex a)
{
    return SIGN > 0 ? Complex{-a.im, a.re} : Complex{a.im, -a.re};
}

// exp(SIGN * 2 pi i * part / whole)
template <int SIGN, typename R = Real>
DEVICE Complex unit_root(int part, int whole)
{
    const R half_turns = part * ((R)(2 * SIGN) / whole);
    R cosine, sine;
    if constexpr (is_same<R, float>)
        sincospif(half_turns, &sine, &cosine);
    else
        sincospi(half_turns, &sine, &cosine);
    return {cosine, sine};
}

// The same for constants, with `whole` dividing 32, and less than half a turn.
template <int SIGN>
DEVICE Complex known_root(int part, int whole)
{
    constexpr double COSINES[] = {1,
                                  0.9807852804032304,
                                  0.9238795325112867,
                                  0.8314696123025452,
                                  0.7071067811865476,
                                  0.5555702330196023,
                                  0.38268343236508984,
                                  0.19509032201612833,
                                  0};
    const int step = part * (32 / whole);
    return {(Real)(step < 8 ? COSINES[step] : -COSINES[16 - step]),
            (Real)(SIGN * COSINES[step < 8 ? 8 - step : step - 8])};
}

DEVICE void butterfly(Complex &a, Complex &b)
{
    const Complex difference = {a.re - b.re, a.im - b.im};
    a = {a.re + b.re, a.im + b.im};
    b = difference;
}

// With b times w, in six instructions: a - wb is 2a - (a + wb).
DEVICE void butterfly(Complex &a, Complex &b, Complex w)
{
    const Complex sum = {fma(w.re, b.re, fma(-w.im, b.im, a.re)),
                         fma(w.re, b.im, fma(w.im, b.re, a.im))};
    b = {fma((Real)2, a.re, -sum.re), fma((Real)2, a.im, -sum.im)};
    a = sum;
}

// Transforms the COUNT points from[0], from[STEP]... to `to`. They are one frequency f of
// transforms of DONE points. roots[0] is f / (COUNT * DONE) of a turn, and each next one twice
// that.
template <int SIGN, int COUNT, int STEP, int DONE>
DEVICE void transform_held(Complex *to, const Complex *from, const Complex *roots)
{
    if constexpr (COUNT == 1) {
        to[0] = from[0];
    } else {
        constexpr int HALF = COUNT / 2, QUARTER = (HALF + 1) / 2;
        transform_held<SIGN, HALF, 2 * STEP, DONE>(to, from, roots + 1);
        transform_held<SIGN, HALF, 2 * STEP, DONE>(to + HALF, from + STEP, roots + 1);
#pragma unroll
        for (int i = 0; i < HALF; i++) {
            const int place = i % QUARTER;
            Complex &b = to[HALF + i];
            if (DONE == 1 && place == 0) {
                b = i ? quarter_turn<SIGN>(b) : b;
                butterfly(to[i], b);
                continue;
            }
            Complex w = known_root<SIGN>(place, COUNT);
            if constexpr (DONE > 1)
                w = place ? roots[0] * w : roots[0];
            butterfly(to[i], b, i < QUARTER ? w : quarter_turn<SIGN>(w));
        }
    }
}

struct Member {
    int number;
    Complex *line; // in shared memory, with a stride of ABREAST
};

DEVICE void synchronise_team()
{
    if constexpr (TEAM * ABREAST <= 32)
        __syncwarp();
    else
        __syncthreads();
}

// A pass writes runs of DONE points that are RADIX runs apart. Gaps spread those over the banks.
template <int RADIX, int DONE>
DEVICE int spaced(int place)
{
    constexpr int BANKS = 128 / sizeof(Complex);
    constexpr int SPAN = RADIX * DONE < BANKS ? BANKS : RADIX * DONE;
    return ABREAST * (DONE < BANKS ? place + (unsigned)place / SPAN * DONE : place);
}

// The passes from transforms of DONE points on. Only the first can have a radix below HELD.
template <int SIGN, int RADIX, int DONE>
DEVICE void run_passes(Complex *points, const Member &member)
{
    constexpr int SETS = HELD / RADIX, LEVELS = 5;
    const int phase = member.number & (DONE - 1);
    // A square doubles a root's error, so only every other one is made so.
    Complex roots[LEVELS];
#pragma unroll
    for (int i = 0; i < LEVELS && DONE > 1; i++)
        roots[i] = i % 2 ? roots[i - 1] * roots[i - 1] : unit_root<SIGN>(phase << i, RADIX * DONE);
    Complex made[HELD];
#pragma unroll
    for (int set = 0; set < SETS; set++)
        transform_held<SIGN, RADIX, SETS, DONE>(made + set * RADIX, points + set, roots);

    if constexpr (RADIX * DONE == PAIRS) {
#pragma unroll
        for (int i = 0; i < HELD; i++)
            points[i] = made[i];
    } else {
        Complex *to = member.line + spaced<RADIX, DONE>((member.number - phase) * RADIX + phase);
        synchronise_team();
#pragma unroll
        for (int i = 0; i < HELD; i++)
            to[spaced<RADIX, DONE>(i / RADIX * TEAM * RADIX + i % RADIX * DONE)] = made[i];
        synchronise_team();
        const Complex *from = member.line + spaced<RADIX, DONE>(member.number);
#pragma unroll
        for (int i = 0; i < HELD; i++)
            points[i] = from[spaced<RADIX, DONE>(i * TEAM)];
        run_passes<SIGN, HELD, RADIX * DONE>(points, member);
    }
}

template <int COUNT>
constexpr int FIRST_RADIX = FIRST_RADIX<COUNT / HELD> > 1 ? FIRST_RADIX<COUNT / HELD> : COUNT;
template <>
constexpr int FIRST_RADIX<0> = 0;

template <int SIGN>
DEVICE void transform_complex(Complex *points, const Member &member)
{
    run_passes<SIGN, FIRST_RADIX<PAIRS>, 1>(points, member);
}

// Reals are transformed as pairs. This leads from the pairs' spectrum to that of the reals, or back
// for a SIGN of 1, times twice `scale`. Member 0 has point PAIRS as its points[HELD].
template <int SIGN>
DEVICE void untangle(Complex *points, const Member &member, Real scale)
{
    synchronise_team();
#pragma unroll
    for (int i = 0; i <= HELD; i++) {
        if (i < HELD || member.number == 0)
            member.line[(member.number + i * TEAM) * ABREAST] = points[i];
    }
    synchronise_team();
    Complex root = quarter_turn<SIGN>(unit_root<SIGN>(member.number, 2 * PAIRS));
    root = {root.re * scale, root.im * scale};
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        const Complex a = points[i];
        const Complex b = member.line[(PAIRS - member.number - i * TEAM) * ABREAST];
        const Complex odd =
            Complex{a.re - b.re, a.im + b.im} * (i ? root * known_root<SIGN>(i, 2 * HELD) : root);
        points[i] = {fma(scale, a.re + b.re, odd.re), fma(scale, a.im - b.im, odd.im)};
    }
}

DEVICE void transform_reals(Complex *points, const Member &member)
{
    transform_complex<-1>(points, member);
    const Complex first = points[HELD] = points[0];
    untangle<-1>(points, member, 0.5);
    if (member.number == 0)
        points[0].im = 0;
    points[HELD] = {first.re - first.im, 0};
}

DEVICE void transform_to_reals(Complex *points, const Member &member)
{
    if (member.number == 0)
        points[0].im = points[HELD].im = 0;
    untangle<1>(points, member, 1);
    transform_complex<1>(points, member);
}
