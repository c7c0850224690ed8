/* The loops of product.c for one dtype. See each_type.h. */

FM_SPECIALISED void OWN(multiply_vector)(const fm_cpu_sparse_job *job, fm_cpu_range rows,
                                         bool is_wide)
{
    const void *indptr = job->operands[FM_SPARSE_INDPTR];
    const void *indices = job->operands[FM_SPARSE_INDICES];
    const T *values = job->operands[FM_SPARSE_VALUES];
    const T *x = job->operands[FM_SPARSE_X];
    T *restrict out = job->operands[FM_SPARSE_OUT];
#define TERM(at) MULTIPLY(values[at], x[fm_index_at(indices, at, is_wide)])
    int64_t at = fm_index_at(indptr, rows.first, is_wide);
    for (int64_t row = rows.first; row < rows.end; row++) {
        const int64_t end = fm_index_at(indptr, row + 1, is_wide);
        T sum = REAL(0);
        for (; at + 4 <= end; at += 4) {
            sum = ADD(sum, ADD(ADD(TERM(at), TERM(at + 1)), ADD(TERM(at + 2), TERM(at + 3))));
            KEEP_SCALAR(at);
        }
        for (; at < end; at++) {
            sum = ADD(sum, TERM(at));
            KEEP_SCALAR(at);
        }
        out[row] = sum;
    }
#undef TERM
}

/* Each block is read once, in the order of memory. */
FM_SPECIALISED void OWN(multiply_vector_by_blocks)(const fm_cpu_sparse_job *job, fm_cpu_range rows,
                                                   int64_t height, int64_t width)
{
    const void *indices = job->operands[FM_SPARSE_INDICES];
    const T *x = job->operands[FM_SPARSE_X];
    T *restrict out = (T *)job->operands[FM_SPARSE_OUT] + rows.first * height;
    int64_t at = row_start(job, rows.first);
    const T *line = (const T *)job->operands[FM_SPARSE_VALUES] + at * height * width;
    for (int64_t row = rows.first; row < rows.end; row++, out += height) {
        for (int64_t i = 0; i < height; i++)
            out[i] = REAL(0);
        for (const int64_t end = row_start(job, row + 1); at < end; at++) {
            const T *terms = x + fm_index_at(indices, at, job->is_wide) * width;
            for (int64_t i = 0; i < height; i++, line += width) {
                T sum = MULTIPLY(line[0], terms[0]);
                for (int64_t j = 1; j < width; j++)
                    sum = ADD(sum, MULTIPLY(line[j], terms[j]));
                out[i] = ADD(out[i], sum);
            }
            KEEP_SCALAR(at);
        }
    }
}

/* `count` elements of one row of the result. `values` starts at that row of the first block, and x
 * at the first of those columns. */
FM_SPECIALISED void OWN(multiply_strip)(T *restrict out, int count, const fm_cpu_sparse_job *job,
                                        const fm_sparse_product *p, fm_cpu_range blocks,
                                        const T *values, const T *x)
{
    const void *indices = job->operands[FM_SPARSE_INDICES];
    T sums[STRIP_BYTES / sizeof(T)];
    for (int k = 0; k < count; k++)
        sums[k] = REAL(0);
    for (int64_t at = blocks.first; at < blocks.end; at++) {
        const T *line = values + at * p->block_rows * p->block_columns;
        const T *terms = x + fm_index_at(indices, at, job->is_wide) * p->block_columns * p->width;
        for (int64_t j = 0; j < p->block_columns; j++, terms += p->width) {
            for (int k = 0; k < count; k++)
                sums[k] = ADD(sums[k], MULTIPLY(line[j], terms[k]));
        }
    }
    for (int k = 0; k < count; k++)
        out[k] = sums[k];
}

FM_SPECIALISED void OWN(multiply_blocks)(const fm_cpu_sparse_job *job, fm_cpu_range rows,
                                         const fm_sparse_product *p)
{
    enum { WIDE = STRIP_BYTES / sizeof(T), NARROW = WIDE / 8 };
    const T *x = job->operands[FM_SPARSE_X];
    T *out = (T *)job->operands[FM_SPARSE_OUT] + rows.first * p->block_rows * p->width;
    for (int64_t row = rows.first; row < rows.end; row++) {
        const fm_cpu_range blocks = {row_start(job, row), row_start(job, row + 1)};
        for (int64_t i = 0; i < p->block_rows; i++, out += p->width) {
            const T *values = (const T *)job->operands[FM_SPARSE_VALUES] + i * p->block_columns;
            int64_t k = 0;
            for (; k + WIDE <= p->width; k += WIDE)
                OWN(multiply_strip)(out + k, WIDE, job, p, blocks, values, x + k);
            for (; k + NARROW <= p->width; k += NARROW)
                OWN(multiply_strip)(out + k, NARROW, job, p, blocks, values, x + k);
            for (; k < p->width; k++)
                OWN(multiply_strip)(out + k, 1, job, p, blocks, values, x + k);
        }
    }
}

static void OWN(multiply)(const void *shared, int task, void *scratch)
{
    (void)scratch;
    const fm_cpu_sparse_job *job = shared;
    const fm_sparse_product p = fm_sparse_product_of(job->step);
    const fm_cpu_range rows = fm_cpu_share_rows(job, task, p.rows, row_start);
    const int64_t side = p.block_rows == p.block_columns ? p.block_rows : 0;
    if (p.width > 1 && side == 1)
        OWN(multiply_blocks)(job, rows, &(fm_sparse_product){p.rows, p.count, 1, 1, p.width});
    else if (p.width > 1)
        OWN(multiply_blocks)(job, rows, &p);
    else if (side == 2) /* the usual small blocks get loops that are unrolled */
        OWN(multiply_vector_by_blocks)(job, rows, 2, 2);
    else if (side == 3)
        OWN(multiply_vector_by_blocks)(job, rows, 3, 3);
    else if (side == 4)
        OWN(multiply_vector_by_blocks)(job, rows, 4, 4);
    else if (side != 1)
        OWN(multiply_vector_by_blocks)(job, rows, p.block_rows, p.block_columns);
    else if (job->is_wide)
        OWN(multiply_vector)(job, rows, true);
    else
        OWN(multiply_vector)(job, rows, false);
}
