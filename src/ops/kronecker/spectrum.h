/* The eigenvalues and eigenvectors of an operator's factors, which must be square. */
#ifndef FM_OPS_KRONECKER_SPECTRUM_H
#define FM_OPS_KRONECKER_SPECTRUM_H

#include "ops/kronecker/operator.h"

/* An array for each factor, or NULL. It owns them, since they may be more than a scope holds. */
typedef struct {
    fm_array *of[FM_MAX_KRONECKER_FACTORS];
} fm_factor_arrays;

/* Gives a factor and its twins a handle to x, in place of what they had. */
void fm_factor_arrays_set(fm_algebra *w, fm_factor_arrays *arrays, const fm_kronecker *k,
                          int number, const fm_array *x);
void fm_factor_arrays_release(fm_factor_arrays *arrays);

/* Whether a factor needs work of its own: it is no identity, and no twin of an earlier one. */
static inline bool fm_needs_factorising(const fm_kronecker *k, int number)
{
    return !k->factors[number].is_identity && k->factors[number].twin == number;
}

/* A dense factor in double precision. *is_hermitian is whether it is so to within its rounding. */
fm_array *fm_spectrum_input(fm_algebra *w, bool *is_hermitian, const fm_kronecker *k, int number);
/* Sets the values of a factor, and its vectors unless their place is NULL, from that matrix. */
void fm_spectrum_find(fm_algebra *w, fm_factor_arrays *values, fm_factor_arrays *vectors,
                      const fm_kronecker *k, int number, const fm_array *matrix, bool is_hermitian);
/* The eigenvalues of the whole, in `dtype` or a wider one. Identities need none of their own. */
fm_array *fm_spectrum_combine(fm_algebra *w, const fm_kronecker *k, const fm_factor_arrays *values,
                              fm_dtype dtype);
/* For a sum: the magnitude up to which an eigenvalue of the whole may be a rounded 0. */
double fm_spectrum_noise(fm_algebra *w, const fm_kronecker *k, const fm_factor_arrays *values);

/* Refuses an operator that is not square. */
fm_status fm_kronecker_check_square(const fm_algebra *w, const fm_kronecker *k);

#endif
