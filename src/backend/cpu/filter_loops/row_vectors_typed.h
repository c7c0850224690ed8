/* Arithmetic on the vectors of a tile's rows (see filters/loops.h), for the real type T and its
 * NAME(name). */

typedef T NAME(row_vector) __attribute__((vector_size(VECTOR_BYTES)));

/* sum + factor * x. Without the instruction, the C library's fma would be far too slow. */
INLINE NAME(row_vector) NAME(add_scaled_row)(NAME(row_vector) sum, T factor, NAME(row_vector) x)
{
#if defined(__AVX512F__)
    return BY_PRECISION(_mm512_fmadd)(BY_PRECISION(_mm512_set1)(factor), x, sum);
#elif defined(__FMA__)
    return BY_PRECISION(_mm256_fmadd)(BY_PRECISION(_mm256_set1)(factor), x, sum);
#else
    return sum + factor * x;
#endif
}

/* Each pair of lanes, as a complex number, times i. */
INLINE NAME(row_vector) NAME(turned_row)(NAME(row_vector) x)
{
    NAME(row_vector) turned;
    for (size_t i = 0; i < VECTOR_BYTES / sizeof(T); i += 2) {
        turned[i] = -x[i + 1];
        turned[i + 1] = x[i];
    }
    return turned;
}

#undef T
#undef NAME
#undef BY_PRECISION
