/* The polyphase loops of the real type T. It undefines T and NAME. */
#define VECTOR NAME(row_vector)

/* Two sets of sums are kept going: for the two planes, or for alternate taps. */
INLINE void NAME(add_run)(VECTOR *out, const VECTOR *x, const T *taps, int64_t up,
                          const fm_cpu_tap_run *run, int planes)
{
    VECTOR first[FM_CPU_ROW_VECTORS];
    VECTOR second[FM_CPU_ROW_VECTORS];
    UNROLLED for (int v = 0; v < FM_CPU_ROW_VECTORS; v++)
    {
        first[v] = out[v];
        second[v] = (VECTOR){0};
    }
    const int64_t rows = planes == 1 ? 2 : 1;
    int64_t tap = run->tap * planes;
    int64_t left = run->count;
    for (; left >= rows; left -= rows, tap -= 2 * up, x += rows * FM_CPU_ROW_VECTORS) {
        const T other = taps[planes == 1 ? tap - up : tap + 1];
        UNROLLED for (int v = 0; v < FM_CPU_ROW_VECTORS; v++)
        {
            first[v] = NAME(add_scaled_row)(first[v], taps[tap], x[v]);
            second[v] =
                NAME(add_scaled_row)(second[v], other, x[(rows - 1) * FM_CPU_ROW_VECTORS + v]);
        }
    }
    UNROLLED for (int v = 0; v < FM_CPU_ROW_VECTORS; v++)
    {
        if (left > 0)
            first[v] = NAME(add_scaled_row)(first[v], taps[tap], x[v]);
        out[v] = first[v] + (planes == 1 ? second[v] : NAME(turned_row)(second[v]));
    }
}

INLINE void NAME(add_runs)(VECTOR *sums, const VECTOR *tile, const T *taps, int64_t up,
                           const fm_cpu_tap_run *runs, int64_t count, int planes)
{
    for (const fm_cpu_tap_run *run = runs; run < runs + count; run++)
        NAME(add_run)(sums + run->output * FM_CPU_ROW_VECTORS, tile + run->row * FM_CPU_ROW_VECTORS,
                      taps, up, run, planes);
}

static void NAME(real_polyphase)(void *sums, const void *tile, const void *taps, int64_t up,
                                 const fm_cpu_tap_run *runs, int64_t count)
{
    NAME(add_runs)(sums, tile, taps, up, runs, count, 1);
}

static void NAME(complex_polyphase)(void *sums, const void *tile, const void *taps, int64_t up,
                                    const fm_cpu_tap_run *runs, int64_t count)
{
    NAME(add_runs)(sums, tile, taps, up, runs, count, 2);
}

#undef VECTOR
#undef T
#undef NAME
