/* The host keeps compressed columns, which are the compressed rows of the transpose. */
#include "gateway.h"

#include "fusemat/elementwise.h"

_Static_assert(sizeof(mwIndex) == sizeof(int64_t), "the interpreter must have 64-bit indices");

static const fm_array *upload_line(const void *data, int64_t count, fm_dtype dtype)
{
    return MAKE(fm_from_host, data, &(fm_shape){1, {count}}, dtype, FM_COLUMN_MAJOR, NULL);
}

const fm_sparse *upload_sparse(const mxArray *host)
{
    const value v = to_value(host);
    const int64_t columns = v.shape.dims[1];
    const int64_t count = (int64_t)mxGetJc(host)[columns];
    const fm_array *values = upload_line(mxGetData(host), count, real_dtype(v.dtype));
    if (is_complex(v.dtype))
        values = MAKE(fm_binary, FM_OP_COMPLEX, values,
                      upload_line(mxGetImagData(host), count, real_dtype(v.dtype)));
    return MAKE_SPARSE(fm_sparse_transpose,
                       MAKE_SPARSE(fm_sparse_from_compressed, columns, v.shape.dims[0], values,
                                   upload_line(mxGetIr(host), count, FM_INT64),
                                   upload_line(mxGetJc(host), columns + 1, FM_INT64)));
}

static void read_line(void *data, const fm_array *x, fm_dtype dtype)
{
    check(fm_read(data, convert(x, dtype), FM_COLUMN_MAJOR));
}

mxArray *download_sparse(const fm_sparse *a)
{
    const fm_shape shape = fm_sparse_shape(a);
    a = MAKE_SPARSE(fm_sparse_transpose, MAKE_SPARSE(fm_sparse_to_csr, a));
    a = MAKE_SPARSE(fm_sparse_eliminate_zeros, MAKE_SPARSE(fm_sparse_sum_duplicates, a));
    const fm_array *values = fm_sparse_values(a);
    const fm_dtype dtype = fm_array_dtype(values);
    const mwSize rows = shape.dims[0];
    const mwSize columns = shape.dims[1];
    const mwSize count = fm_array_size(values);
    mxArray *host = dtype == FM_BOOL ? mxCreateSparseLogicalMatrix(rows, columns, count)
                                     : mxCreateSparse(rows, columns, count,
                                                      is_complex(dtype) ? mxCOMPLEX : mxREAL);
    read_line(mxGetIr(host), MAKE(fm_sparse_indices, a), FM_INT64);
    read_line(mxGetJc(host), MAKE(fm_sparse_indptr, a), FM_INT64);
    if (is_complex(dtype)) {
        read_line(mxGetImagData(host), MAKE(fm_complex_part, values, true), FM_FLOAT64);
        values = MAKE(fm_complex_part, values, false);
    }
    read_line(mxGetData(host), values, dtype == FM_BOOL ? FM_BOOL : FM_FLOAT64);
    return host;
}
