/* The inverse of a square operator that is not empty, in a form that is as cheap to apply. */
#ifndef FM_OPS_KRONECKER_INVERSE_H
#define FM_OPS_KRONECKER_INVERSE_H

#include "ops/kronecker/operator.h"

/* That of a product is first * 2^exponent. That of a sum is second @ diag(1 / values) @ first. */
typedef struct {
    fm_kept kept;
    fm_kronecker *first, *second;
    fm_array *values;
    int exponent;
    /* If some factors of a sum are not Hermitian, it is in double precision and may be rough. */
    bool is_approximate;
    double norm; /* then: a bound on the operator's greatest sum of magnitudes in a row */
} fm_kronecker_inverse;

/* Lends one that suits solutions of the function's dtype. It is NULL after a failure. */
const fm_kronecker_inverse *fm_kronecker_invert(fm_algebra *w, const fm_kronecker *k);

/* The power itself need not be in range. For an exponent of 0 the result is x. */
fm_array *fm_times_power_of_two(fm_algebra *w, fm_array *x, int exponent);

#endif
