/* Cuts the axes of a Kronecker product into passes over memory, and orders those. */
#ifndef FM_OPS_KRONECKER_DENSE_FACTORS_PASSES_H
#define FM_OPS_KRONECKER_DENSE_FACTORS_PASSES_H

#include "backend/dense_factors.h"
#include "ops/kronecker/dense_factors.h"

/* An array with the axes (before, ..., after), none of them empty. */
typedef struct {
    fm_dtype dtype; /* of the matrices */
    int parts;      /* 2 if they are real and the array is complex, and otherwise 1 */
    int64_t before, after;
    int axis_count;
    fm_factor_axis axes[FM_MAX_DENSE_FACTORS];
} fm_factor_work;

typedef struct {
    int first, end; /* axes */
    bool is_product;
} fm_factor_group;

/* Fills `groups` in the order in which they should run, and returns how many there are. */
int fm_group_factors(fm_factor_group *groups, const fm_factor_work *work, const fm_device *device);

#endif
