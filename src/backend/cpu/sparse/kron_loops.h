/* The loops of kron.c for one dtype. See each_type.h. Those for a row return where it ends. */

FM_SPECIALISED T *OWN(write_product_row)(T *restrict out, const T *outer, factor_row a,
                                         const T *inner, factor_row b, bool multiplies)
{
    for (int64_t i = a.start; i < a.end && b.start < b.end; i++) {
        for (int64_t k = b.start; k < b.end; k++) {
            *out++ = multiplies ? MULTIPLY(outer[i], inner[k]) : ADD(outer[i], inner[k]);
            KEEP_SCALAR(k);
        }
    }
    return out;
}

/* The last two stand in for an item that a factor lacks. */
FM_SPECIALISED T *OWN(write_sum_row)(T *restrict out, const T *outer, factor_row a, const T *inner,
                                     factor_row b, T no_outer, T no_inner)
{
    for (int64_t i = a.start; i < a.diagonal; i++) {
        *out++ = ADD(outer[i], no_inner);
        KEEP_SCALAR(i);
    }
    for (int64_t k = b.start; k < b.diagonal; k++) {
        *out++ = ADD(no_outer, inner[k]);
        KEEP_SCALAR(k);
    }
    if (a.diagonal < a.right || b.diagonal < b.right)
        *out++ = ADD(a.diagonal < a.right ? outer[a.diagonal] : no_outer,
                     b.diagonal < b.right ? inner[b.diagonal] : no_inner);
    for (int64_t k = b.right; k < b.end; k++) {
        *out++ = ADD(no_outer, inner[k]);
        KEEP_SCALAR(k);
    }
    for (int64_t i = a.right; i < a.end; i++) {
        *out++ = ADD(outer[i], no_inner);
        KEEP_SCALAR(i);
    }
    return out;
}

FM_SPECIALISED void OWN(write_rows)(const fm_cpu_sparse_job *job, fm_cpu_range rows, bool sums)
{
    const int64_t order = fm_sparse_operand_rows(job->step, FM_SPARSE_INNER);
    const bool multiplies = job->step->variant == FM_SPARSE_KRON_PRODUCTS;
    const int64_t unit = job->step->variant == FM_SPARSE_KRONSUM_COLUMNS;
    const bool is_wide = job->is_wide;
    const void *inner_table = job->operands[FM_SPARSE_INNER];
    const T *outer = job->operands[FM_SPARSE_OUTER_ITEMS];
    const T *inner = job->operands[FM_SPARSE_INNER_ITEMS];
    T *out = (T *)job->operands[FM_SPARSE_OUT] + row_start(job, rows.first);
    for (int64_t i = rows.first / order; i * order < rows.end; i++) {
        const factor_row a = row_of(job->operands[FM_SPARSE_OUTER], i, sums, is_wide);
        const int64_t first = i * order;
        const int64_t end = rows.end - first < order ? rows.end - first : order;
        for (int64_t k = rows.first > first ? rows.first - first : 0; k < end; k++) {
            const factor_row b = row_of(inner_table, k, sums, is_wide);
            if (sums)
                out =
                    OWN(write_sum_row)(out, outer, a, inner, b, REAL(unit * first), REAL(unit * k));
            else
                out = OWN(write_product_row)(out, outer, a, inner, b, multiplies);
        }
    }
}

static void OWN(write_share)(const void *shared, int task, void *scratch)
{
    (void)scratch;
    const fm_cpu_sparse_job *job = shared;
    const fm_cpu_range rows =
        fm_cpu_share_rows(job, task,
                          fm_sparse_operand_rows(job->step, FM_SPARSE_OUTER) *
                              fm_sparse_operand_rows(job->step, FM_SPARSE_INNER),
                          row_start);
    if (is_sum(job))
        OWN(write_rows)(job, rows, true);
    else
        OWN(write_rows)(job, rows, false);
}
