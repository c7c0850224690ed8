/* The values of a sum or a difference, from the places that a merge gives. */
#include "backend/cpu/sparse/job.h"
#include "core/dtype.h"

typedef struct {
    const void *places, *values;
    int64_t count;
    bool is_wide;
} side;

static side side_of(const fm_cpu_sparse_job *job, int operand)
{
    return (side){job->operands[operand], job->operands[operand + 1],
                  job->step->operands[operand + 1].shape.dims[0], job->is_wide};
}

/* Which side has an entry cannot be predicted, so a table chooses, and not a branch. An entry is
 * `size` real numbers. */
#define DEFINE_LOOP(T)                                                                             \
    FM_SPECIALISED T term_##T(side s, int64_t entry, int64_t size, int64_t part)                   \
    {                                                                                              \
        const int64_t place = fm_index_at(s.places, entry, s.is_wide);                             \
        const bool is_missing = place == s.count;                                                  \
        const T terms[] = {((const T *)s.values)[(place - is_missing) * size + part], 0};          \
        return terms[is_missing];                                                                  \
    }                                                                                              \
                                                                                                   \
    FM_SPECIALISED void add_##T(const fm_cpu_sparse_job *job, fm_cpu_range entries, int64_t size)  \
    {                                                                                              \
        const side outer = side_of(job, FM_SPARSE_OUTER);                                          \
        const side inner = side_of(job, FM_SPARSE_INNER);                                          \
        const T sign = job->step->variant == FM_SPARSE_MERGED_SUMS ? 1 : -1;                       \
        __typeof__(T) *out = job->operands[FM_SPARSE_OUT];                                         \
        for (int64_t i = entries.first; i < entries.end; i++) {                                    \
            for (int64_t k = 0; k < size; k++)                                                     \
                out[i * size + k] =                                                                \
                    term_##T(outer, i, size, k) + sign * term_##T(inner, i, size, k);              \
        }                                                                                          \
    }

DEFINE_LOOP(float)
DEFINE_LOOP(double)

void fm_cpu_sparse_merged_sums(const void *job, int task, void *scratch)
{
    (void)scratch;
    const fm_cpu_sparse_job *sum = job;
    const fm_dtype dtype = sum->step->operands[FM_SPARSE_OUT].dtype;
    const int64_t count = fm_sparse_operand_size(sum->step, FM_SPARSE_OUTER);
    const int64_t size =
        fm_step_size(sum->step) / count * (fm_kind_of(dtype) == FM_KIND_COMPLEX ? 2 : 1);
    const fm_cpu_range entries = fm_cpu_share(count, sum->tasks, task);
    const bool is_single = dtype == FM_FLOAT32 || dtype == FM_COMPLEX64;
    if (size == 1 && is_single)
        add_float(sum, entries, 1);
    else if (size == 1)
        add_double(sum, entries, 1);
    else if (is_single)
        add_float(sum, entries, size);
    else
        add_double(sum, entries, size);
}
