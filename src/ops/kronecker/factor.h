/* One factor of a Kronecker operator: a matrix that nothing else can write. */
#ifndef FM_OPS_KRONECKER_FACTOR_H
#define FM_OPS_KRONECKER_FACTOR_H

#include "fusemat/kronecker.h"
#include "ops/kronecker/formulas.h"

typedef struct {
    int64_t rows, columns;
    fm_array *dense;
    fm_sparse *sparse; /* if not dense: CSR, in order and without repeats */
    bool is_identity;
    uint8_t twin; /* the first factor that was given as the same matrix, which may be this one */
} fm_factor;

/* These set all but the twin of a factor that is zeros. It needs releasing even if they fail. */
fm_status fm_factor_copy(fm_factor *made, fm_kronecker_factor source, fm_dtype dtype);
fm_status fm_factor_alias(fm_factor *made, const fm_factor *factor);
fm_status fm_factor_transpose(fm_factor *made, const fm_factor *factor);
/* Like the first, but it shares the memory of a dense matrix that has that dtype. */
fm_status fm_factor_share(fm_factor *made, const fm_array *matrix, fm_dtype dtype);
void fm_factor_release(fm_factor *factor);

fm_array *fm_factor_dense(fm_algebra *w, const fm_factor *factor, fm_dtype dtype);
/* The sum of all elements, and a vector of the sums over an axis. */
fm_array *fm_factor_total(fm_algebra *w, const fm_factor *factor);
fm_array *fm_factor_totals(fm_algebra *w, const fm_factor *factor, int axis);
/* The elements at two int64 vectors of places, which are in range. */
fm_array *fm_factor_elements(fm_algebra *w, const fm_factor *factor, const fm_array *rows,
                             const fm_array *columns);
/* That of a square factor. */
fm_array *fm_factor_diagonal(fm_algebra *w, const fm_factor *factor);

#endif
