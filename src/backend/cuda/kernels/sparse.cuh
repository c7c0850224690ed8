// What the sparse kernels share: arithmetic on values, in which integers wrap, and a search.

template <typename V>
DEVICE V plus(V a, V b)
{
    if constexpr (is_complex<V>)
        return {a.re + b.re, a.im + b.im};
    else if constexpr (is_real<V>)
        return a + b;
    else
        return (V)((uint64_t)a + (uint64_t)b);
}

template <typename V>
DEVICE V times(V a, V b)
{
    if constexpr (is_complex<V>)
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    else if constexpr (is_real<V>)
        return a * b;
    else
        return (V)((uint64_t)a * (uint64_t)b);
}

// The last of `count` rows that starts at or before `place`. If that is an entry's, the row has it.
template <typename Start>
DEVICE Index row_with(Index place, Index count, Start start_of)
{
    Index row = 0;
    for (; count > 1; count -= count / 2) {
        if (start_of(row + count / 2) <= place)
            row += count / 2;
    }
    return row;
}
