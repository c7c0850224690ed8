/* A Kronecker operator, and what the functions of fusemat/kronecker.h share. */
#ifndef FM_OPS_KRONECKER_OPERATOR_H
#define FM_OPS_KRONECKER_OPERATOR_H

#include "fusemat/kronecker.h"
#include "ops/kronecker/factor.h"

#include <stdatomic.h>

/* What is worked out when it is first needed, and then kept. */
typedef enum {
    FM_KEPT_TRANSPOSE,
    FM_KEPT_IN_DOUBLE,
    FM_KEPT_DENSE_PASSES,
    FM_KEPT_SPARSE_PASSES,
    FM_KEPT_INVERSE,
    FM_KEPT_COUNT
} fm_kept_slot;

/* The first member of anything that is kept. */
typedef struct fm_kept {
    void (*dispose)(struct fm_kept *kept);
} fm_kept;

struct fm_kronecker {
    fm_kept kept;
    /* A transpose belongs to its original, which counts the handles of both. */
    fm_kronecker *original;
    atomic_int handles;
    _Atomic(fm_kept *) slots[FM_KEPT_COUNT];

    fm_kronecker_kind kind;
    fm_shape shape;
    fm_dtype dtype;
    fm_device *device;
    int count;
    fm_factor factors[]; /* in the order of their axes, the slowest first */
};

static inline bool fm_kronecker_is_sum(const fm_kronecker *k)
{
    return k->kind == FM_KRONECKER_SUM;
}

static inline bool fm_kronecker_is_empty(const fm_kronecker *k)
{
    return k->shape.dims[0] == 0 || k->shape.dims[1] == 0;
}

/* The number by which the caller knows a factor, and the other way round. */
static inline int fm_kronecker_number(const fm_kronecker *k, int number)
{
    return fm_kronecker_is_sum(k) ? k->count - 1 - number : number;
}

bool fm_kronecker_has_square_factors(const fm_kronecker *k);

/* If it fails, it still leaves in *made what there is to dispose of, or NULL. */
typedef fm_status fm_kept_maker(fm_kept **made, const fm_kronecker *k);
/* Lends what a slot has, which `make` fills if need be. Threads that race each make their own. */
fm_status fm_kronecker_keep(const void **kept, const fm_kronecker *k, fm_kept_slot slot,
                            fm_kept_maker *make);
/* Lends the transpose. */
fm_status fm_kronecker_transposed(const fm_kronecker **transposed, const fm_kronecker *k);
/* Lends k, or its copy in double precision if `dtype` has that and k has not. What is worked out
 * from factors is rounded to their dtype, and would limit the accuracy of a wider operand. */
const fm_kronecker *fm_kronecker_as_precise(fm_algebra *w, const fm_kronecker *k, fm_dtype dtype);
/* A product with one factor for each of those of k: that matrix, or for NULL the identity that k
 * has there. The matrices must never change. */
fm_status fm_kronecker_like(fm_kronecker **made, const fm_kronecker *k, fm_array *const *matrices,
                            fm_dtype dtype);

/* As fm_la_begin, with no subject. */
fm_status fm_kronecker_begin(fm_algebra *w, const char *name, bool has_places,
                             const fm_kronecker *k);

/* apply.c. The first checks an operand that stands to the right of k, or else to its left, and
 * finds its axis that k acts along. The second multiplies each vector along an axis by k. */
fm_status fm_kronecker_accept(fm_algebra *w, int *axis, const fm_kronecker *k, const fm_array *x,
                              bool is_to_the_right);
fm_array *fm_kronecker_apply(fm_algebra *w, const fm_kronecker *k, const fm_array *x, int axis);

/* elements.c. A result that grows a factor at a time would fill memory with its earlier stages
 * before it failed, so this refuses at once one that cannot be had. */
void fm_kronecker_check_room(fm_algebra *w, const fm_kronecker *k, const fm_shape *shape);
/* The product or the sum, as k is, of each element of `earlier` with each of `next`, as
 * a vector. With no `earlier` it is `next`. */
fm_array *fm_kronecker_combine(fm_algebra *w, const fm_kronecker *k, const fm_array *earlier,
                               fm_array *next);

#endif
