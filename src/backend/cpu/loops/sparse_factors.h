/* The loop of FM_DO_SPARSE_FACTORS for a real or complex dtype. See typed.h, and
 * sparse_factors/pass.h for the terms. Every path adds the same terms in the same order. */

/* Elements of a slab that share their entries, but for a shift. */
typedef struct {
    const int64_t *columns;
    const T *weights;
    int64_t count, pitch; /* of entries, and between their weights */
} NAME(factor_run);

INLINE T NAME(plus_product)(T sum, T a, T b)
{
#ifdef IS_COMPLEX
    return M(fm_cx_add)(sum, M(fm_cx_multiply)(a, b));
#else
    return sum + a * b;
#endif
}

/* The sums of `width` elements from `at` on, in each of `slabs`, stay in registers. */
INLINE void NAME(add_factor_tile)(T *restrict out, const T *restrict x,
                                  const fm_cpu_factor_pass *pass, NAME(factor_run) run, int64_t at,
                                  int width, int slabs, bool is_band)
{
    T sums[4 * VECTOR_BYTES / sizeof(T)];
    for (int s = 0; s < slabs; s++)
        memcpy(sums + s * width, out + s * pass->out_slab + at, (size_t)width * sizeof(T));
    for (int64_t e = 0; e < run.count; e++) {
        const T *weights = run.weights + e * run.pitch + (is_band ? at : 0);
        const T *seen = x + run.columns[e] * pass->stride + at;
        for (int s = 0; s < slabs; s++) {
            for (int i = 0; i < width; i++)
                sums[s * width + i] = NAME(plus_product)(
                    sums[s * width + i], weights[is_band ? i : 0], seen[s * pass->x_slab + i]);
        }
    }
    for (int s = 0; s < slabs; s++)
        memcpy(out + s * pass->out_slab + at, sums + s * width, (size_t)width * sizeof(T));
}

/* Too few neighbours for a vector are taken from several slabs at once instead. */
INLINE void NAME(add_factor_run)(T *out, const T *x, const fm_cpu_factor_pass *pass,
                                 NAME(factor_run) run, int64_t slabs, int64_t first, int64_t end,
                                 bool is_band)
{
    enum { LANES = VECTOR_BYTES / sizeof(T), SHORT = 16 / sizeof(T), SLABS = 4 };
    const int64_t rest = end - (end - first) % SHORT;
    for (int64_t s = 0; s < slabs && first < rest; s++) {
        T *to = out + s * pass->out_slab;
        const T *from = x + s * pass->x_slab;
        int64_t at = first;
        for (; at + (int64_t)4 * LANES <= rest; at += (int64_t)4 * LANES)
            NAME(add_factor_tile)(to, from, pass, run, at, 4 * LANES, 1, is_band);
        for (; at < rest; at += SHORT)
            NAME(add_factor_tile)(to, from, pass, run, at, SHORT, 1, is_band);
    }
    for (int64_t at = rest; at < end; at++) {
        int64_t s = 0;
        for (; s + SLABS <= slabs; s += SLABS)
            NAME(add_factor_tile)(out + s * pass->out_slab, x + s * pass->x_slab, pass, run, at, 1,
                                  SLABS, is_band);
        for (; s < slabs; s++)
            NAME(add_factor_tile)(out + s * pass->out_slab, x + s * pass->x_slab, pass, run, at, 1,
                                  1, is_band);
    }
}

static void NAME(add_factor)(void *out, const void *x, const fm_cpu_factor_pass *pass,
                             int64_t slabs, int64_t first, int64_t end)
{
    const int64_t stride = pass->stride;
    for (int64_t row = first / stride; row * stride < end;) {
        const fm_cpu_band band = pass->bands ? pass->bands[row] : (fm_cpu_band){row, row + 1};
        const int64_t entry = pass->starts[band.first];
        const int64_t origin = band.first * stride;
        const int64_t length = (band.end - band.first) * stride;
        const int64_t from = first > origin ? first - origin : 0;
        const int64_t to = fm_cpu_min(end - origin, length);
        NAME(factor_run)
        run = {pass->columns + entry, (const T *)pass->values + entry,
               pass->starts[band.first + 1] - entry, 1};
        if (pass->bands) {
            run.weights = (const T *)pass->values + entry * stride;
            run.pitch = length;
            NAME(add_factor_run)((T *)out + origin, x, pass, run, slabs, from, to, true);
        } else {
            NAME(add_factor_run)((T *)out + origin, x, pass, run, slabs, from, to, false);
        }
        row = band.end;
    }
}
