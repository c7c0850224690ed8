/* What Kronecker products, Kronecker sums and the expansion of blocks share. */
#ifndef FM_OPS_SPARSE_KRON_H
#define FM_OPS_SPARSE_KRON_H

#include "ops/sparse/matrix.h"
#include "ops/sparse/steps.h"

/* The pattern of kron(outer, inner). This and the next allocate at the call. */
fm_status fm_pattern_kron(fm_pattern **made, const fm_pattern *outer, const fm_pattern *inner);
/* For each of its entries, the sum or the product in `dtype` of the two items it comes from. */
fm_status fm_kron_items(fm_array **made, fm_sparse_variant variant, const fm_pattern *outer,
                        const fm_array *outer_items, const fm_pattern *inner,
                        const fm_array *inner_items, fm_dtype dtype);

/* An int64 product, or FM_MAX_ELEMENTS if it is more. */
static inline int64_t fm_capped_product(int64_t a, int64_t b)
{
    return b > 0 && a > FM_MAX_ELEMENTS / b ? FM_MAX_ELEMENTS : a * b;
}

/* Refuses a result whose sides or whose count of values are past the limit, as FM_ERROR_MEMORY. */
fm_status fm_check_formable(const char *name, const fm_sparse *a, const fm_sparse *b,
                            int64_t count);
/* Passes a status on, and if it is FM_ERROR_MEMORY names the operator that needs no memory. */
fm_status fm_suggest_operator(fm_status status, const char *name, const fm_sparse *a,
                              const fm_sparse *b, const char *operator_name);

static inline fm_operand fm_step_allocate(fm_recipe *r, int64_t count, fm_dtype dtype,
                                          const fm_array *like)
{
    return FM_MAKE(r, fm_empty, &(fm_shape){1, {count}}, dtype, FM_ROW_MAJOR,
                   fm_array_device(like));
}

/* x in a dtype. If that is not its own, the copy is allocated at the call. */
fm_operand fm_step_narrow(fm_recipe *r, fm_operand x, fm_dtype dtype);

/* The bytes of a pattern, and of values that the routine writes and fm_step_narrow converts. */
double fm_pattern_bytes(int64_t rows, int64_t columns, int64_t count);
double fm_pattern_kron_bytes(const fm_pattern *outer, const fm_pattern *inner);
double fm_working_bytes(int64_t count, fm_dtype dtype);

/* indptr[i * n + k] = starts[i, k] for starts of n columns, and then `count`. */
void fm_step_write_indptr(fm_recipe *r, fm_operand indptr, fm_operand starts, int64_t count);

#endif
