// What a reduction has gathered so far. IDENTITY holds the bits that it starts from, and
// IDENTITY_HIGH any beyond 64.

template <typename T, typename Wide, Wide (*combine)(Wide, Wide), uint64_t IDENTITY,
          uint64_t IDENTITY_HIGH = 0>
struct Total {
    Wide value = from_bits<Wide>(IDENTITY, IDENTITY_HIGH);

    DEVICE void add(T x)
    {
        value = combine(value, convert<Wide>(x));
    }

    template <typename Other>
    DEVICE void merge(const Other &other)
    {
        value = combine(value, convert<Wide>(other.value));
    }

    // For `all` and `any`: no further element can change it.
    DEVICE bool is_settled() const
    {
        return value != from_bits<Wide>(IDENTITY);
    }

    DEVICE T result() const
    {
        return convert<T>(value);
    }
};

// The extreme, and the least index at which it stands. An element equal to the identity may go
// unrecorded: that matters only if all are, and then the answer is 0.
template <typename T, bool SEEKS_MAXIMUM, bool SKIPS_NAN, uint64_t IDENTITY>
struct Place {
    static constexpr Offset NOWHERE = (Offset)(~0ULL >> (65 - 8 * sizeof(Offset)));
    T value = from_bits<T>(IDENTITY);
    Offset index = NOWHERE;

    static DEVICE bool beats(T a, T b)
    {
        const bool is_no_better = SEEKS_MAXIMUM ? a <= b : a >= b;
        return !is_no_better && (SKIPS_NAN ? a == a : b == b);
    }

    DEVICE void take_if(bool is_better, T x, Offset place)
    {
        value = is_better ? x : value;
        index = is_better ? place : index;
    }

    DEVICE void add(T x, Offset place)
    {
        // Along one axis a thread meets the indices in rising order, so a tie never wins.
        if constexpr (RANK - KEPT_RANK == 1)
            take_if(beats(x, value), x, place);
        else
            merge({x, place});
    }

    DEVICE void merge(const Place &other)
    {
        take_if(other.index < index ? !beats(value, other.value) : beats(other.value, value),
                other.value, other.index);
    }

    DEVICE int64_t result() const
    {
        return index == NOWHERE ? 0 : index;
    }
};

// The generated source specialises this for each stage that has reductions.
template <int STAGE>
struct Totals {
    DEVICE void merge(const Totals &)
    {
    }
};

// The largest power of two, up to 16, that divides a size.
template <int BYTES>
constexpr int WIDEST_ACCESS = (BYTES | 16) & -(BYTES | 16);

// Those of one item.
template <int STAGE>
struct alignas(WIDEST_ACCESS<sizeof(Totals<STAGE>) * RESULT_LANES>) ItemTotals {
    Totals<STAGE> lane[RESULT_LANES];

    template <int OTHER>
    DEVICE void merge(const ItemTotals<OTHER> &other)
    {
#pragma unroll
        for (int i = 0; i < RESULT_LANES; i++)
            lane[i].merge(other.lane[i]);
    }
};
