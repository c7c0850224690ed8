/* The inverse of a square operator that is not empty, in a form that is as cheap to apply. */
#ifndef FM_OPS_KRONECKER_INVERSE_H
#define FM_OPS_KRONECKER_INVERSE_H

#include "ops/kronecker/operator.h"

/* That of a product is `first`. That of a sum is second @ diag(1 / values) @ first. */
typedef struct {
    fm_kept kept;
    fm_kronecker *first, *second;
    fm_array *values;
    /* If some factors of a sum are not Hermitian, it is in double precision and may be rough. */
    bool is_approximate;
    double norm; /* then: a bound on the operator's greatest sum of magnitudes in a row */
} fm_kronecker_inverse;

/* Lends one that suits solutions of the function's dtype. It is NULL after a failure. */
const fm_kronecker_inverse *fm_kronecker_invert(fm_algebra *w, const fm_kronecker *k);

#endif
