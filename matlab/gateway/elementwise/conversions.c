/* Changes of class. */
#include "elementwise/private.h"
#include "sparse/sparse.h"

/* Complex numbers stay complex. */
static term in_class(term x, fm_dtype dtype)
{
    if (dtype == FM_BOOL)
        return as_logical(x);
    return as_dtype(x, is_complex(x.dtype) && is_floating(dtype) ? complex_dtype(dtype) : dtype);
}

static void give_in_class(const mxArray *argument, fm_dtype dtype)
{
    const value v = to_value(argument);
    if (v.sparse && dtype == sparse_dtype(dtype)) {
        const term values = in_class(array_term(fm_sparse_values(v.sparse)), dtype);
        give_sparse(MAKE_SPARSE(fm_sparse_with_values, v.sparse, term_array(values)));
    } else {
        give_term(in_class(to_term(&v), dtype));
    }
}

void change_class(const call *c)
{
    give_in_class(c->arguments[0], c->variant);
}

/* The result is where the prototype is. */
static void cast_like(const call *c)
{
    const value prototype = to_value(c->arguments[2]);
    if (prototype.host && mxIsChar(prototype.host))
        refuse("class", "a gpuArray cannot hold char");
    if (is_sparse(&prototype))
        refuse("sparse", "a sparse prototype is not supported; use sparse");
    const fm_array *result = term_array(in_class(first_term(c, TAKES_ALL), prototype.dtype));
    if (prototype.host)
        give_host(download(result));
    else
        give(result);
}

void cast_to_class(const call *c)
{
    if (c->count == 3) {
        if (!is_word(c->arguments[1], "like"))
            refuse("argument", "the second of three arguments must be 'like'");
        cast_like(c);
        return;
    }
    const char *name = to_text(c->arguments[1], "the class");
    if (dtype_named(name) == FM_DTYPE_AUTO)
        refuse("class", "a gpuArray cannot hold %s", name);
    give_in_class(c->arguments[0], dtype_named(name));
}
