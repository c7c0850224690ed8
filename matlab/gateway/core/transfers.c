/* Complex data has its parts apart on the host, which is the one form that every MEX interface has.
 */
#include "gateway.h"

#include "fusemat/elementwise.h"

static const double *character_codes(const mxArray *text)
{
    const size_t count = mxGetNumberOfElements(text);
    const mxChar *characters = mxGetChars(text);
    double *codes = scratch(count, sizeof *codes);
    for (size_t i = 0; i < count; i++) /* Octave's are signed bytes */
        codes[i] = sizeof(mxChar) == 1 ? (unsigned char)characters[i] : characters[i];
    return codes;
}

const fm_array *upload_to(const mxArray *host, fm_device *device)
{
    const value v = to_value(host);
    const fm_dtype part = real_dtype(v.dtype);
    const void *data = mxIsChar(host) ? character_codes(host) : mxGetData(host);
    const fm_array *re = MAKE(fm_from_host, data, &v.shape, part, FM_COLUMN_MAJOR, device);
    if (!is_complex(v.dtype))
        return re;
    return MAKE(fm_binary, FM_OP_COMPLEX, re,
                MAKE(fm_from_host, mxGetImagData(host), &v.shape, part, FM_COLUMN_MAJOR, device));
}

const fm_array *upload(const mxArray *host)
{
    return upload_to(host, NULL);
}

mxArray *download(const fm_array *x)
{
    const fm_shape *shape = fm_array_shape(x);
    const fm_dtype dtype = fm_array_dtype(x);
    const mwSize rank = shape->ndim < 2 ? 2 : shape->ndim;
    mwSize dims[FM_MAX_DIMS];
    for (mwSize i = 0; i < rank; i++)
        dims[i] = (mwSize)extent(shape, i);
    mxArray *host = dtype == FM_BOOL ? mxCreateLogicalArray(rank, dims)
                                     : mxCreateNumericArray(rank, dims, class_id(dtype),
                                                            is_complex(dtype) ? mxCOMPLEX : mxREAL);
    if (!is_complex(dtype)) {
        check(fm_read(mxGetData(host), x, FM_COLUMN_MAJOR));
        return host;
    }
    check(fm_read(mxGetData(host), MAKE(fm_complex_part, x, false), FM_COLUMN_MAJOR));
    check(fm_read(mxGetImagData(host), MAKE(fm_complex_part, x, true), FM_COLUMN_MAJOR));
    return host;
}

void send_to_device(const call *c)
{
    const value v = to_value(c->arguments[0]);
    if (v.host && mxIsChar(v.host))
        refuse("class", "expected numeric or logical data, not char");
    if (v.sparse || (v.host && mxIsSparse(v.host)))
        give_sparse(value_sparse(&v));
    else
        give(value_array(&v));
}

void fetch_from_device(const call *c)
{
    const value v = to_value(c->arguments[0]);
    give_host(v.sparse ? download_sparse(v.sparse) : download(value_array(&v)));
}
