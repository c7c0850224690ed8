/* Where a sparse matrix has entries, or blocks. Matrices that differ only in values share one.
 *
 * Kernels trust a pattern, so its arrays are never written once it is made, and no handle to them
 * leaves the library. */
#ifndef FM_OPS_SPARSE_PATTERN_H
#define FM_OPS_SPARSE_PATTERN_H

#include "fusemat.h"

#include <stdatomic.h>

typedef struct fm_pattern fm_pattern;

/* What is worked out from a pattern on first use, and kept with it. The file that makes each kind
 * says what its members hold. */
typedef enum { FM_MEMO_TRANSPOSE, FM_MEMO_PIECES, FM_MEMO_DIAGONALS, FM_MEMO_KINDS } fm_memo_kind;

typedef struct {
    fm_pattern *pattern;
    fm_array *array;
    int64_t count;
} fm_pattern_memo;

struct fm_pattern {
    int64_t rows, columns;
    fm_array *indptr, *indices; /* dense, and both of the dtype that fm_index_dtype gives */
    bool is_canonical;          /* each row is known to have rising columns */
    int64_t row_bound;          /* no row has more entries */

    int64_t count; /* of entries */
    atomic_int holders;
    _Atomic(fm_pattern_memo *) memos[FM_MEMO_KINDS];
};

static inline fm_dtype fm_index_dtype(int64_t rows, int64_t columns, int64_t count)
{
    return rows > INT32_MAX || columns > INT32_MAX || count > INT32_MAX ? FM_INT64 : FM_INT32;
}

/* From the members of `draft` that come before `count`, which must be well formed. Its arrays have
 * any integer dtype and layout, and the pattern takes its own handles to them. */
fm_status fm_pattern_new(fm_pattern **made, const fm_pattern *draft);
fm_pattern *fm_pattern_hold(fm_pattern *pattern);
void fm_pattern_release(fm_pattern *pattern); /* accepts NULL */

/* The memo lasts as long as the pattern. If there is none yet, `make` fills in one of zeros. */
fm_status fm_pattern_recall(const fm_pattern_memo **memo, fm_pattern *pattern, fm_memo_kind kind,
                            fm_status (*make)(fm_pattern_memo *, const fm_pattern *));

/* The int64 row of each of the `count` entries that an indptr covers. */
fm_status fm_rows_of_entries(fm_array **made, const fm_array *indptr, int64_t count);
/* The inverse, for entries that are in the order of their rows. */
fm_status fm_indptr_of_rows(fm_array **made, const fm_array *row_indices, int64_t rows);

#endif
