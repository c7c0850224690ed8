// The sums of a run of neighbouring windows, in one thread's registers and in the orders of
// fm_sum_form. The generated source defines the types Sum and Out.
//
// read(values, first) fills an array with the elements from `first` on, counted from the start of
// the run's first window, and read.total(first, end) sums some.

// An integer result needs SciPy's roundings, unless its sums are exact.
DEVICE Sum add_product(Sum sum, Sum term, Sum weight)
{
    if constexpr (is_real<Out> || is_same<Sum, float>)
        return fma(term, weight, sum);
    else
        return sum + term * weight;
}

template <int FORM>
constexpr bool is_paired = FORM == FM_SUM_SYMMETRIC || FORM == FM_SUM_ANTISYMMETRIC;

template <int FORM>
DEVICE Sum term_of(Sum element, Sum mirrored)
{
    return !is_paired<FORM>           ? element
           : FORM == FM_SUM_SYMMETRIC ? element + mirrored
                                      : element - mirrored;
}

// One step of Newton's method gives the rounded quotient, for a third of a division's cost.
template <int RUN>
DEVICE void divide_sums(Sum (&sums)[RUN], int size)
{
    const Sum reciprocal = 1 / (Sum)size;
#pragma unroll
    for (int i = 0; i < RUN; i++) {
        const Sum guess = sums[i] * reciprocal;
        const Sum rest = fma(-guess, (Sum)size, sums[i]);
        sums[i] = !is_real<Out> || rest == rest ? fma(rest, reciprocal, guess) : guess;
    }
}

// For a SIZE that is known, from all the run's elements. A mean subtracts nothing, so a NaN or a
// huge element spoils only the windows that have it: each is the end of one group of SIZE elements
// and the start of the next.
template <int FORM, int SIZE, int RUN>
DEVICE void sum_short_windows(Sum (&sums)[RUN], const Sum (&values)[RUN + SIZE - 1],
                              const Sum *weights)
{
    if constexpr (FORM == FM_SUM_MEAN) {
#pragma unroll
        for (int group = 0; group < RUN; group += SIZE) {
            Sum sum = -0.0F;
#pragma unroll
            for (int i = group + SIZE - 1; i >= group; i--) {
                sum += values[i];
                if (i < RUN)
                    sums[i] = sum;
            }
            sum = -0.0F;
#pragma unroll
            for (int i = group + 1; i < group + SIZE; i++) {
                if (i < RUN)
                    sums[i] += sum += values[i + SIZE - 1];
            }
        }
        divide_sums(sums, SIZE);
    } else {
        constexpr int LEAD = is_paired<FORM> ? SIZE / 2 : SIZE - 1;
#pragma unroll
        for (int i = 0; i < RUN; i++) {
            sums[i] = values[i + LEAD] * weights[LEAD];
#pragma unroll
            for (int j = 0; j < LEAD; j++)
                sums[i] = add_product(
                    sums[i], term_of<FORM>(values[i + j], values[i + SIZE - 1 - j]), weights[j]);
        }
    }
}

// Works through the taps of windows of any size. It reads each element once for each side.
template <int FORM, int RUN, typename Read>
struct Taps {
    const Read &read;
    const Sum *weights;
    int size;
    int tap = 0;
    Sum ahead[RUN - 1] = {};  // the elements from `tap` on
    Sum behind[RUN - 1] = {}; // and from size - tap on

    DEVICE Sum weight(int i) const
    {
        return FORM == FM_SUM_MEAN ? 1 : weights[i];
    }

    template <int COUNT>
    DEVICE void add(Sum (&sums)[RUN])
    {
        Sum fresh[COUNT], mirrored[COUNT] = {};
        read(fresh, tap + RUN - 1);
        if constexpr (is_paired<FORM>)
            read(mirrored, size - tap - COUNT);
        const auto left = [&](int i) { return i < RUN - 1 ? ahead[i] : fresh[i - (RUN - 1)]; };
        const auto right = [&](int i) { return i < COUNT ? mirrored[i] : behind[i - COUNT]; };
#pragma unroll
        for (int j = 0; j < COUNT; j++) {
            const Sum factor = weight(tap + j);
#pragma unroll
            for (int i = 0; i < RUN; i++)
                sums[i] = add_product(sums[i], term_of<FORM>(left(i + j), right(i + COUNT - 1 - j)),
                                      factor);
        }
#pragma unroll
        for (int i = 0; i < RUN - 1; i++) {
            ahead[i] = left(i + COUNT);
            behind[RUN - 2 - i] = right(RUN - 2 - i);
        }
        tap += COUNT;
    }

    DEVICE void sum(Sum (&sums)[RUN])
    {
        const int lead = is_paired<FORM> ? size / 2 : size - 1;
        read(sums, lead);
        read(ahead, 0);
        if constexpr (is_paired<FORM>)
            read(behind, size);
#pragma unroll
        for (int i = 0; i < RUN; i++)
            sums[i] *= weight(lead);
#pragma unroll 1
        while (tap + 8 <= lead)
            add<8>(sums);
        if (lead & 4)
            add<4>(sums);
#pragma unroll 1
        while (tap < lead)
            add<1>(sums);
    }
};

// It reads up to BATCH - 1 elements past the end.
template <int BATCH, typename Read>
DEVICE Sum sum_range(const Read &read, int first, int end)
{
    Sum total = -0.0F;
#pragma unroll 1
    for (; first < end; first += BATCH) {
        Sum values[BATCH];
        read(values, first);
#pragma unroll
        for (int i = 1; i < BATCH; i++) {
            if (first + i < end)
                values[0] += values[i];
        }
        total += values[0];
    }
    return total;
}

// For a size of RUN at least: what all the windows have in common is summed once.
template <int RUN, typename Read>
DEVICE void sum_overlapping_windows(Sum (&sums)[RUN], const Read &read, int size)
{
    const Sum common = read.template total<RUN>(RUN - 1, size);
    Sum values[RUN - 1];
    read(values, 0);
    sums[RUN - 1] = common;
#pragma unroll
    for (int i = RUN - 2; i >= 0; i--)
        sums[i] = sums[i + 1] + values[i];
    read(values, size);
    Sum after = -0.0F;
#pragma unroll
    for (int i = 1; i < RUN; i++)
        sums[i] += after += values[i - 1];
}

// A SIZE of 0 means `size`.
template <int FORM, int SIZE, int RUN, typename Read>
DEVICE void sum_windows(Sum (&sums)[RUN], const Read &read, const Sum *weights, int size)
{
    if constexpr (SIZE > 0) {
        Sum values[RUN + SIZE - 1];
        read(values, 0);
        sum_short_windows<FORM, SIZE>(sums, values, weights);
    } else {
        if (FORM == FM_SUM_MEAN && size >= RUN)
            sum_overlapping_windows(sums, read, size);
        else
            Taps<FORM, RUN, Read>{read, weights, size}.sum(sums);
        if constexpr (FORM == FM_SUM_MEAN)
            divide_sums(sums, size);
    }
}
