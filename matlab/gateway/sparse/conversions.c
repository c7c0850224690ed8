#include "sparse/sparse.h"

#include "fusemat/indexing.h"
#include "linalg/matrices.h"

bool is_sparse(const value *v)
{
    return v->sparse || (v->host && mxIsSparse(v->host));
}

fm_dtype sparse_dtype(fm_dtype dtype)
{
    return dtype == FM_BOOL ? FM_BOOL : is_complex(dtype) ? FM_COMPLEX128 : FM_FLOAT64;
}

const fm_array *as_full(const value *v)
{
    return is_sparse(v) ? MAKE(fm_sparse_to_dense, value_sparse(v)) : value_array(v);
}

const fm_sparse *as_sparse(const value *v)
{
    if (is_sparse(v))
        return value_sparse(v);
    if (is_integer(v->dtype))
        refuse("class", "a sparse matrix cannot be %s", class_name(v->dtype));
    const value matrix = pages_as_columns(*v);
    return MAKE_SPARSE(fm_sparse_from_dense, operator_matrix(&matrix, sparse_dtype(v->dtype)));
}

const fm_sparse *as_numeric_sparse(const value *v)
{
    const fm_sparse *a = as_sparse(v);
    return v->dtype == FM_BOOL
               ? MAKE_SPARSE(fm_sparse_with_values, a, convert(fm_sparse_values(a), FM_FLOAT64))
               : a;
}

void make_full(const call *c)
{
    const value v = to_value(c->arguments[0]);
    give(as_full(&v));
}

void tell_sparse(const call *c)
{
    const value v = to_value(c->arguments[0]);
    give_host(mxCreateLogicalScalar(is_sparse(&v)));
}

/* The rows of the transpose are in MATLAB's order. */
void list_nonzeros(const call *c)
{
    const value v = to_value(c->arguments[0]);
    const fm_array *elements =
        is_sparse(&v) ? fm_sparse_values(MAKE_SPARSE(fm_sparse_transpose, value_sparse(&v)))
                      : as_line(value_array(&v));
    give(MAKE(fm_take, elements, MAKE(fm_flatnonzero, elements), 0, FM_BOUNDS_SKIP));
}
