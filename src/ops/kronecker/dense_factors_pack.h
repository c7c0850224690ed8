/* How a set of dense factors is kept. */
#ifndef FM_OPS_KRONECKER_DENSE_FACTORS_PACK_H
#define FM_OPS_KRONECKER_DENSE_FACTORS_PACK_H

#include "ops/kronecker/dense_factors.h"

/* An axis that is left alone, or the Kronecker product of one matrix or of a few tiny ones. */
typedef struct {
    int given; /* the place of its first factor among the caller's */
    bool is_matrix;
    int64_t rows, columns, first;
} fm_packed_factor;

struct fm_dense_factors {
    fm_array *matrices; /* 1-D: one after another, each row-major */
    int count;
    fm_packed_factor factors[FM_MAX_DENSE_FACTORS];
};

#endif
