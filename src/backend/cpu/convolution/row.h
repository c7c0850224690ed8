/* An fm_cpu_correlation_loop. The including file defines its NAME, T and MULTIPLY_ADD, which this
 * one undefines. */

static void NAME(void *sums, const void *x, int64_t count, const fm_cpu_correlation *filter)
{
    /* Eight vectors of sums stay in registers, and are enough to hide the latency of fma. */
    enum { WIDTH = VECTOR_BYTES / sizeof(T) * 8 };
    const fm_cpu_correlation f = *filter;
    for (int64_t first = 0; first < count; first += WIDTH) {
        T strip[WIDTH] = {0};
        for (int64_t p = 0; p < f.rows; p++) {
            const T *under = (const T *)x + p * f.pitch + first;
            const T *taps = (const T *)f.taps + p * f.row_stride;
            for (int64_t q = 0; q < f.columns; q++, under += f.step) {
                const T tap = taps[q * f.column_stride];
                for (int i = 0; i < WIDTH; i++)
                    strip[i] = MULTIPLY_ADD(under[i], tap, strip[i]);
            }
        }
        T *out = (T *)sums + first;
        if (f.use == FM_CPU_SET_SUMS) {
            for (int i = 0; i < WIDTH; i++)
                out[i] = strip[i];
        } else if (f.use == FM_CPU_ADD_SUMS) {
            for (int i = 0; i < WIDTH; i++)
                out[i] += strip[i];
        } else {
            for (int i = 0; i < WIDTH; i += 2) {
                out[i] -= strip[i + 1];
                out[i + 1] += strip[i];
            }
        }
    }
}

#undef NAME
#undef T
#undef MULTIPLY_ADD
