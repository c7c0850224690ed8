/* The recurrence loops of the real type T. It undefines T and NAME. */
#define VECTOR NAME(row_vector)

/* sum + sign * factor * x, for a factor of so many planes. */
INLINE VECTOR NAME(add_term)(VECTOR sum, T sign, const T *factor, VECTOR x, VECTOR turned,
                             int planes)
{
    sum = NAME(add_scaled_row)(sum, sign * factor[0], x);
    return planes == 1 ? sum : NAME(add_scaled_row)(sum, sign * factor[1], turned);
}

/* Takes one row through one stage. */
INLINE void NAME(run_stage)(VECTOR *x, VECTOR *restrict states, const T *restrict b, int64_t order,
                            int vectors, int planes)
{
    const T *a = b + (order + 1) * planes;
    VECTOR y[FM_CPU_ROW_VECTORS];
    VECTOR turned_x[FM_CPU_ROW_VECTORS];
    VECTOR turned_y[FM_CPU_ROW_VECTORS];
    UNROLLED for (int v = 0; v < vectors; v++)
    {
        turned_x[v] = NAME(turned_row)(x[v]);
        y[v] = NAME(add_term)(states[v], 1, b, x[v], turned_x[v], planes);
        turned_y[v] = NAME(turned_row)(y[v]);
    }
    for (int64_t k = 1; k <= order; k++, states += FM_CPU_ROW_VECTORS) {
        UNROLLED for (int v = 0; v < vectors; v++)
        {
            VECTOR state = k < order ? states[FM_CPU_ROW_VECTORS + v] : (VECTOR){0};
            state = NAME(add_term)(state, 1, b + k * planes, x[v], turned_x[v], planes);
            states[v] = NAME(add_term)(state, -1, a + k * planes, y[v], turned_y[v], planes);
        }
    }
    UNROLLED for (int v = 0; v < vectors; v++) x[v] = y[v];
}

INLINE void NAME(run_rows)(VECTOR *tile, int64_t steps, VECTOR *states, const T *coefficients,
                           int64_t stages, int64_t order, int vectors, int planes)
{
    for (VECTOR *row = tile; steps-- > 0; row += FM_CPU_ROW_VECTORS) {
        VECTOR x[FM_CPU_ROW_VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++) x[v] = row[v];
        for (int64_t stage = 0; stage < stages; stage++)
            NAME(run_stage)(x, states + stage * order * FM_CPU_ROW_VECTORS,
                            coefficients + fm_coefficient_count(stage, order, planes), order,
                            vectors, planes);
        UNROLLED for (int v = 0; v < vectors; v++) row[v] = x[v];
    }
}

/* Takes the whole tile through one section, whose states and coefficients stay in registers. */
static void NAME(run_section)(VECTOR *tile, int64_t steps, VECTOR *states, const T *coefficients)
{
    enum { ORDER = 2 };
    VECTOR held[ORDER * FM_CPU_ROW_VECTORS];
    T factors[2 * (ORDER + 1)];
    UNROLLED for (int i = 0; i < ORDER * FM_CPU_ROW_VECTORS; i++) held[i] = states[i];
    UNROLLED for (int i = 0; i < 2 * (ORDER + 1); i++) factors[i] = coefficients[i];
    NAME(run_rows)(tile, steps, held, factors, 1, ORDER, FM_CPU_ROW_VECTORS, 1);
    UNROLLED for (int i = 0; i < ORDER * FM_CPU_ROW_VECTORS; i++) states[i] = held[i];
}

static void NAME(real_recurrence)(void *tile, int64_t steps, int lanes, void *states,
                                  const void *coefficients, const fm_recurrence_settings *is)
{
    if ((size_t)lanes * sizeof(T) <= VECTOR_BYTES) {
        NAME(run_rows)(tile, steps, states, coefficients, is->stages, is->order, 1, 1);
    } else if (is->order == 2) {
        for (int64_t stage = 0; stage < is->stages; stage++)
            NAME(run_section)(tile, steps, (VECTOR *)states + stage * 2 * FM_CPU_ROW_VECTORS,
                              (const T *)coefficients + fm_coefficient_count(stage, 2, 1));
    } else {
        NAME(run_rows)(tile, steps, states, coefficients, is->stages, is->order, FM_CPU_ROW_VECTORS,
                       1);
    }
}

static void NAME(complex_recurrence)(void *tile, int64_t steps, int lanes, void *states,
                                     const void *coefficients, const fm_recurrence_settings *is)
{
    if ((size_t)lanes * sizeof(T) <= VECTOR_BYTES)
        NAME(run_rows)(tile, steps, states, coefficients, is->stages, is->order, 1, 2);
    else
        NAME(run_rows)(tile, steps, states, coefficients, is->stages, is->order, FM_CPU_ROW_VECTORS,
                       2);
}

#undef VECTOR
#undef T
#undef NAME
