/* The routine FM_DO_DENSE_FACTORS: one pass over an array, which multiplies some neighbouring axes
 * each by its own matrix.
 *
 * The operands are out, x and the matrices. out and x are dense and row-major, of one dtype, with
 * the axes (before, ..., after). Bit i of `axes` is set if axis i is multiplied, and one at least
 * is. The matrices lie one after another in the order of their axes, each row-major, in the dtype
 * of x or of its parts. If `op` is not 0 their transposes multiply. */
#ifndef FM_BACKEND_DENSE_FACTORS_H
#define FM_BACKEND_DENSE_FACTORS_H

#include "core/step.h"

enum { FM_FACTORS_OUT, FM_FACTORS_X, FM_FACTORS_MATRICES };
enum { FM_MAX_PASS_AXES = FM_MAX_DIMS - 2 };

typedef struct {
    int64_t from, to; /* its extents in x and in out */
    bool is_multiplied;
    int64_t first; /* element of its matrix, among the matrices */
} fm_factor_axis;

typedef struct {
    fm_dtype dtype; /* real, if the matrices are: a complex number is then two of `after` */
    int64_t before, after;
    int axis_count;
    fm_factor_axis axes[FM_MAX_PASS_AXES];
    bool is_transposed;
} fm_factor_pass;

fm_factor_pass fm_factor_pass_of(const fm_step *step);

/* The multiplication of one axis, within a slab: the elements at one place before and after. */
typedef struct {
    int64_t outer, from, to, inner;        /* the slab goes from (outer, from, inner) */
    int64_t first, from_stride, to_stride; /* where the weights are among the matrices */
} fm_factor_stage;

typedef struct {
    int count;
    fm_factor_stage stages[FM_MAX_PASS_AXES];
    int64_t first_slab, largest_slab, last_slab; /* in elements */
    double multiply_adds;                        /* for a slab, in real numbers */
} fm_factor_stages;

/* In the order that takes the fewest multiply-adds, and otherwise from the last axis. */
fm_factor_stages fm_factor_stages_of(const fm_factor_pass *pass);

/* Roughly how many nanoseconds a pass takes. They depend on sizes and on the device alone. */
typedef struct fm_factor_costs {
    /* By this routine, or INFINITY if it cannot. `before` and `after` have no say in that. */
    double (*routine)(const void *context, const fm_factor_pass *pass);
    /* By a matrix product, for a pass with one axis. */
    double (*product)(const void *context, const fm_factor_pass *pass);
} fm_factor_costs;

extern const fm_factor_costs fm_cpu_factor_costs, fm_cuda_factor_costs;

#endif
