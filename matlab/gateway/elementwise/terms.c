#include "elementwise/private.h"

#include <math.h>
#include <string.h>

term array_term(const fm_array *x)
{
    return (term){fm_array_operand(x), fm_array_dtype(x)};
}

term number(double x)
{
    return (term){fm_scalar_operand(fm_real(x)), FM_DTYPE_AUTO};
}

static fm_scalar host_scalar(const value *v)
{
    if (mxIsChar(v->host)) {
        const mxChar code = *mxGetChars(v->host);
        return fm_real(sizeof code == 1 ? (unsigned char)code : code);
    }
    if (is_wide_integer(v->dtype)) {
        fm_scalar wide = {.kind = v->dtype == FM_INT64 ? FM_SCALAR_INT : FM_SCALAR_UINT};
        memcpy(&wide.as, mxGetData(v->host), sizeof(int64_t));
        return wide;
    }
    const double re = mxGetScalar(v->host);
    if (!is_complex(v->dtype))
        return is_floating(v->dtype) ? fm_real(re) : fm_int((int64_t)re);
    const void *im = mxGetImagData(v->host);
    return (fm_scalar){
        FM_SCALAR_COMPLEX,
        .as.parts = {re, v->dtype == FM_COMPLEX64 ? *(const float *)im : *(const double *)im}};
}

term to_term(const value *v)
{
    if (v->host && element_count(&v->shape) == 1 && !mxIsSparse(v->host))
        return (term){fm_scalar_operand(host_scalar(v)), v->dtype};
    return array_term(value_array(v));
}

/* Expands a shape to hold another, if it can. */
static bool widen(fm_shape *shape, const fm_shape *other)
{
    for (int i = 0; i < other->ndim; i++) {
        if (extent(shape, i) != 1 && other->dims[i] != 1 && shape->dims[i] != other->dims[i])
            return false;
    }
    for (int i = 0; i < other->ndim; i++)
        shape->dims[i] = extent(shape, i) == 1 ? other->dims[i] : shape->dims[i];
    shape->ndim = other->ndim > shape->ndim ? other->ndim : shape->ndim;
    return true;
}

fm_shape expanded_shape(const value *values, int count)
{
    fm_shape shape = values[0].shape;
    for (int i = 1; i < count; i++) {
        if (!widen(&shape, &values[i].shape))
            refuse("size", "arrays of sizes %s and %s are not compatible", shape_text(&shape),
                   shape_text(&values[i].shape));
    }
    return shape;
}

void expand(term *terms, const value *values, int count)
{
    const fm_shape shape = expanded_shape(values, count);
    for (int i = 0; i < count; i++) {
        terms[i] = to_term(&values[i]);
        if (terms[i].operand.array)
            terms[i].operand.array = with_rank(terms[i].operand.array, shape.ndim);
    }
}

/* A long double holds any 64-bit integer. */
static long double real_part(fm_scalar x)
{
    if (x.kind == FM_SCALAR_UINT)
        return x.as.natural;
    return x.kind < FM_SCALAR_UINT ? (long double)x.as.integer : x.as.parts[0];
}

static fm_scalar saturated(long double x, fm_dtype dtype)
{
    const long double top = ldexpl(1, value_bits(dtype));
    const long double lowest = dtype < FM_UINT8 ? -top : 0;
    x = isnan(x) ? 0 : fminl(fmaxl(roundl(x), lowest), top - 1);
    return x < 0 ? fm_int((int64_t)x) : (fm_scalar){FM_SCALAR_UINT, .as.natural = (uint64_t)x};
}

static fm_scalar converted(fm_scalar x, fm_dtype dtype)
{
    const long double re = real_part(x);
    const double im = x.kind == FM_SCALAR_COMPLEX ? x.as.parts[1] : 0;
    if (dtype == FM_BOOL)
        return fm_int(re != 0 || im != 0);
    if (is_integer(dtype))
        return saturated(re, dtype);
    const bool is_single = real_dtype(dtype) == FM_FLOAT32;
    return (fm_scalar){
        x.kind == FM_SCALAR_COMPLEX ? FM_SCALAR_COMPLEX : FM_SCALAR_REAL,
        .as.parts = {is_single ? (float)re : (double)re, is_single ? (float)im : im}};
}

bool fits(term x, fm_dtype dtype)
{
    if (x.operand.array)
        return x.dtype == dtype || x.dtype == FM_BOOL;
    const long double real = real_part(x.operand.scalar);
    return real_part(saturated(real, dtype)) == real;
}

term as_dtype(term x, fm_dtype dtype)
{
    if (x.dtype == dtype)
        return x;
    if (is_complex(x.dtype) && is_integer(dtype))
        refuse("class", "complex integers are not supported");
    if (!x.operand.array)
        return (term){fm_scalar_operand(converted(x.operand.scalar, dtype)), dtype};
    const fm_array *array = term_array(x);
    return (term){fm_array_operand(is_integer(dtype) ? convert(array, dtype) : array), dtype};
}

const fm_array *term_array(term x)
{
    if (x.operand.array)
        return convert(x.operand.array, x.dtype);
    return MAKE(fm_full, &(fm_shape){2, {1, 1}}, x.operand.scalar, x.dtype, FM_COLUMN_MAJOR, NULL);
}

void give_term(term x)
{
    give(term_array(x));
}

/* The core lays a result out as its largest operand is, and by rows where that does not say. So a
 * result that is larger than every operand is laid out here. */
static fm_array **place_for(const fm_operand *operands, int count, fm_dtype dtype)
{
    fm_shape shape = {0};
    int64_t largest = 1;
    for (int i = 0; i < count; i++) {
        const fm_array *x = operands[i].array;
        if (x && widen(&shape, fm_array_shape(x)) && fm_array_size(x) > largest)
            largest = fm_array_size(x);
    }
    fm_array **place = new_array();
    if (element_count(&shape) > largest)
        check(fm_empty_deferred(place, &shape, dtype, FM_COLUMN_MAJOR, NULL));
    return place;
}

static term map(fm_op op, const fm_operand *operands, fm_dtype dtype)
{
    const bool compares = op >= FM_OP_EQUAL && op <= FM_OP_GREATER_EQUAL;
    fm_array **result = place_for(operands, fm_op_arity(op), compares ? FM_BOOL : dtype);
    check(fm_map(result, op, operands, dtype));
    return array_term(*result);
}

static fm_dtype shared_dtype(term a, term b)
{
    return a.dtype == FM_DTYPE_AUTO ? b.dtype : a.dtype;
}

term map1(fm_op op, term a)
{
    return array_term(MAKE(fm_map, op, &a.operand, a.dtype));
}

term map2(fm_op op, term a, term b)
{
    return map(op, (fm_operand[]){a.operand, b.operand}, shared_dtype(a, b));
}

term map3(fm_op op, term a, term b, term c)
{
    return map(op, (fm_operand[]){a.operand, b.operand, c.operand}, shared_dtype(a, b));
}

term choose(term condition, term if_true, term if_false)
{
    return map(FM_OP_WHERE, (fm_operand[]){condition.operand, if_true.operand, if_false.operand},
               shared_dtype(if_true, if_false));
}
