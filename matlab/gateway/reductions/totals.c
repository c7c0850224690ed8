/* Sums, products, their running forms, and counts. */
#include "reductions/reductions.h"

#include "fusemat/statistics.h"

/* Native totals of logicals are their `any` and `all`, which the core's bool arithmetic gives. */
static fm_dtype total_dtype(const request *r)
{
    const fm_dtype dtype = r->data.dtype;
    if (r->words & AS_DOUBLE)
        return is_complex(dtype) ? FM_COMPLEX128 : FM_FLOAT64;
    return is_floating(dtype) || r->words & AS_NATIVE ? dtype : FM_FLOAT64;
}

static const fm_array *reduced(const request *r, fm_reduction reduction, const fm_array *x,
                               fm_dtype dtype)
{
    return MAKE((r->words & OMIT_NAN ? fm_nan_reduce : fm_reduce), reduction, x, &r->axes, true,
                dtype);
}

static const fm_array *ones_to_add(const fm_sparse *a, int64_t rows, int64_t columns)
{
    return MAKE(fm_full, &(fm_shape){2, {rows, columns}}, fm_int(1), FM_FLOAT64, FM_COLUMN_MAJOR,
                fm_array_device(fm_sparse_values(a)));
}

static const fm_sparse *sparse_sums(const request *r)
{
    const fm_sparse *a = value_sparse(&r->data);
    const fm_array *terms = fm_sparse_values(a);
    if (r->words & OMIT_NAN)
        terms = MAP3(WHERE, MAP1(ISNAN, terms), 0, terms);
    const fm_dtype dtype = total_dtype(r);
    if (terms != fm_sparse_values(a) || r->axes.count == 0)
        a = MAKE_SPARSE(fm_sparse_with_values, a, convert(terms, dtype));
    if (r->axes.count == 0)
        return a;
    const fm_array *sums =
        r->axes.axis[0] == 0 ? MAKE(fm_sparse_rmatmul, ones_to_add(a, 1, r->data.shape.dims[0]), a)
                             : MAKE(fm_sparse_matmul, a, ones_to_add(a, r->data.shape.dims[1], 1));
    sums = MAKE(fm_reduce, FM_REDUCE_SUM, sums, &r->axes, true, FM_DTYPE_AUTO);
    return MAKE_SPARSE(fm_sparse_from_dense, convert(sums, dtype));
}

void total(const call *c)
{
    const request r = read_request(c, 1, ALL_AXES | NAN_WORDS | CLASS_WORDS);
    if (r.data.sparse && c->variant == FM_REDUCE_SUM) {
        give_sparse(sparse_sums(&r));
        return;
    }
    const fm_array *x = value_array(&r.data);
    const fm_dtype dtype = total_dtype(&r);
    if (!is_integer(dtype))
        give(reduced(&r, c->variant, x, dtype));
    else if (c->variant == FM_REDUCE_SUM)
        give(with_shape(saturating_sums(lines_of(&r, x), false), &r.kept));
    else
        give(convert(reduced(&r, FM_REDUCE_PROD, x, FM_FLOAT64), dtype));
}

void running_total(const call *c)
{
    const request r = read_request(c, 1, NAN_WORDS | CLASS_WORDS | DIRECTION_WORDS);
    lines l = reversed_if(r.words & REVERSE, lines_of(&r, value_array(&r.data)));
    const fm_dtype dtype = total_dtype(&r);
    const fm_dtype compute = is_integer(dtype) ? FM_FLOAT64 : dtype;
    if (is_integer(dtype) && c->variant == FM_REDUCE_SUM)
        l.x = saturating_sums(l, true);
    else if (r.words & OMIT_NAN)
        l.x = MAKE(fm_nan_accumulate, c->variant, l.x, l.axis, compute);
    else
        l.x = MAKE(fm_accumulate, c->variant, l.x, l.axis, false, compute);
    give(with_shape(convert(reversed_if(r.words & REVERSE, l).x, dtype), &r.data.shape));
}

const fm_array *squared_magnitudes(const fm_array *x)
{
    if (!is_complex(fm_array_dtype(x)))
        return MAP1(SQUARE, x);
    return MAP2(ADD, MAP1(SQUARE, MAP1(REAL, x)), MAP1(SQUARE, MAP1(IMAG, x)));
}

void total_of_squares(const call *c)
{
    const request r = read_request(c, 1, ALL_AXES);
    const fm_array *x = convert(value_array(&r.data), total_dtype(&r));
    give(reduced(&r, FM_REDUCE_SUM, squared_magnitudes(x), FM_DTYPE_AUTO));
}

void average(const call *c)
{
    const request r = read_request(c, 1, ALL_AXES | NAN_WORDS | CLASS_WORDS);
    const fm_dtype dtype = total_dtype(&r);
    const fm_array *means =
        reduced(&r, FM_REDUCE_MEAN, value_array(&r.data), is_floating(dtype) ? dtype : FM_FLOAT64);
    give(is_integer(dtype) ? convert(means, dtype) : means);
}

/* NaN is neither true to `any` nor false to `all`. */
void any_or_all(const call *c)
{
    const request r = read_request(c, 1, ALL_AXES);
    const fm_array *x = value_array(&r.data);
    if (c->variant == FM_REDUCE_ANY && is_floating(r.data.dtype))
        x = MAP2(LOGICAL_AND, x, MAP2(EQUAL, x, x));
    give(reduced(&r, c->variant, x, FM_BOOL));
}

void count_nonzeros(const call *c)
{
    const value v = to_value(c->arguments[0]);
    const fm_array *x = v.sparse ? fm_sparse_values(v.sparse) : value_array(&v);
    give(MAKE(fm_reduce, FM_REDUCE_COUNT_NONZERO, x, NULL, false, FM_FLOAT64));
}
