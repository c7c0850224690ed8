#include "core/dtype.h"

#include "core/error.h"

#include <math.h>

const fm_dtype_traits fm_dtypes[FM_DTYPE_COUNT] = {
    [FM_BOOL] = {"bool", 1, FM_KIND_BOOL, false},
    [FM_INT8] = {"int8", 1, FM_KIND_INTEGER, true},
    [FM_INT16] = {"int16", 2, FM_KIND_INTEGER, true},
    [FM_INT32] = {"int32", 4, FM_KIND_INTEGER, true},
    [FM_INT64] = {"int64", 8, FM_KIND_INTEGER, true},
    [FM_UINT8] = {"uint8", 1, FM_KIND_INTEGER, false},
    [FM_UINT16] = {"uint16", 2, FM_KIND_INTEGER, false},
    [FM_UINT32] = {"uint32", 4, FM_KIND_INTEGER, false},
    [FM_UINT64] = {"uint64", 8, FM_KIND_INTEGER, false},
    [FM_FLOAT32] = {"float32", 4, FM_KIND_REAL, true},
    [FM_FLOAT64] = {"float64", 8, FM_KIND_REAL, true},
    [FM_COMPLEX64] = {"complex64", 8, FM_KIND_COMPLEX, true},
    [FM_COMPLEX128] = {"complex128", 16, FM_KIND_COMPLEX, true},
};

const char *fm_dtype_name(fm_dtype dtype)
{
    return fm_is_dtype(dtype) ? fm_dtypes[dtype].name : NULL;
}

size_t fm_dtype_size(fm_dtype dtype)
{
    return fm_is_dtype(dtype) ? fm_dtypes[dtype].size : 0;
}

fm_status fm_check_dtype(fm_dtype dtype, const char *op_name)
{
    return fm_is_dtype(dtype) ? FM_OK
                              : fm_fail(FM_ERROR_DTYPE, "%s: %d is not a dtype", op_name, dtype);
}

fm_dtype fm_part_dtype(fm_dtype dtype)
{
    if (fm_kind_of(dtype) != FM_KIND_COMPLEX)
        return dtype;
    return dtype == FM_COMPLEX64 ? FM_FLOAT32 : FM_FLOAT64;
}

static bool needs_double(fm_dtype dtype)
{
    if (fm_kind_of(dtype) <= FM_KIND_INTEGER)
        return fm_item_size(dtype) > 2;
    return fm_part_dtype(dtype) == FM_FLOAT64;
}

static fm_dtype promote_integers(fm_dtype a, fm_dtype b)
{
    if (fm_dtypes[a].is_signed == fm_dtypes[b].is_signed)
        return fm_item_size(a) > fm_item_size(b) ? a : b;
    const fm_dtype with_sign = fm_dtypes[a].is_signed ? a : b;
    const fm_dtype without = fm_dtypes[a].is_signed ? b : a;
    if (fm_item_size(with_sign) > fm_item_size(without))
        return with_sign;
    return without == FM_UINT64 ? FM_FLOAT64 : (fm_dtype)(without - FM_UINT8 + FM_INT16);
}

fm_dtype fm_promote(fm_dtype a, fm_dtype b)
{
    if (a == b || b == FM_BOOL)
        return a;
    if (a == FM_BOOL)
        return b;
    const fm_kind kind = fm_kind_of(a) > fm_kind_of(b) ? fm_kind_of(a) : fm_kind_of(b);
    if (kind == FM_KIND_INTEGER)
        return promote_integers(a, b);
    const bool wide = needs_double(a) || needs_double(b);
    if (kind == FM_KIND_REAL)
        return wide ? FM_FLOAT64 : FM_FLOAT32;
    return wide ? FM_COMPLEX128 : FM_COMPLEX64;
}

fm_dtype fm_promote_with_scalar(fm_dtype dtype, fm_scalar scalar)
{
    const fm_kind kind = fm_kind_of(dtype);
    switch (scalar.kind) {
    case FM_SCALAR_BOOL:
        return dtype;
    case FM_SCALAR_REAL:
        return kind >= FM_KIND_REAL ? dtype : FM_FLOAT64;
    case FM_SCALAR_COMPLEX:
        return kind >= FM_KIND_REAL ? fm_promote(dtype, FM_COMPLEX64) : FM_COMPLEX128;
    default:
        return kind >= FM_KIND_INTEGER ? dtype : FM_INT64;
    }
}

static void scalar_parts(double parts[2], fm_scalar scalar)
{
    parts[1] = scalar.kind == FM_SCALAR_COMPLEX ? scalar.as.parts[1] : 0;
    if (scalar.kind >= FM_SCALAR_REAL)
        parts[0] = scalar.as.parts[0];
    else if (scalar.kind == FM_SCALAR_UINT)
        parts[0] = (double)scalar.as.natural;
    else
        parts[0] = (double)scalar.as.integer;
}

bool fm_scalar_fits(fm_scalar scalar, fm_dtype dtype)
{
    if (fm_kind_of(dtype) != FM_KIND_INTEGER)
        return true;
    const bool is_signed = fm_dtypes[dtype].is_signed;
    const int value_bits = (int)fm_item_size(dtype) * 8 - is_signed;
    if (scalar.kind >= FM_SCALAR_REAL) {
        const double whole = trunc(scalar.as.parts[0]);
        const double limit = ldexp(1, value_bits);
        return whole < limit && whole >= (is_signed ? -limit : 0);
    }
    const uint64_t largest = UINT64_MAX >> (64 - value_bits);
    if (scalar.kind == FM_SCALAR_UINT || scalar.as.integer >= 0)
        return scalar.as.natural <= largest;
    return is_signed && ~scalar.as.natural <= largest;
}

static fm_value integer_value(fm_scalar scalar, fm_dtype dtype)
{
    uint64_t bits = scalar.as.natural;
    if (scalar.kind == FM_SCALAR_REAL) {
        const double real = scalar.as.parts[0];
        bits = real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
    }
    /* Little-endian: the low bytes are the narrower value. */
    fm_value value = {.f64 = {0, 0}};
    value.u64 = bits & (UINT64_MAX >> (64 - 8 * fm_item_size(dtype)));
    return value;
}

fm_status fm_scalar_value(fm_value *value, fm_scalar scalar, fm_dtype dtype, const char *op_name)
{
    if (!fm_is_scalar(scalar))
        return fm_fail(FM_ERROR_ARGUMENT, "%s: an operand is neither an array nor a scalar",
                       op_name);
    const fm_kind kind = fm_kind_of(dtype);
    if (scalar.kind == FM_SCALAR_COMPLEX && (kind == FM_KIND_INTEGER || kind == FM_KIND_REAL))
        return fm_fail(FM_ERROR_DTYPE, "%s: a complex scalar cannot be converted to %s", op_name,
                       fm_dtype_name(dtype));
    double parts[2];
    scalar_parts(parts, scalar);
    if (kind >= FM_KIND_REAL)
        *value = fm_parts_value(parts, dtype);
    else if (kind == FM_KIND_BOOL)
        *value = integer_value(fm_int(parts[0] != 0 || parts[1] != 0), dtype);
    else if (fm_scalar_fits(scalar, dtype))
        *value = integer_value(scalar, dtype);
    else
        return fm_fail(FM_ERROR_OVERFLOW, "%s: the scalar %.20g is out of range for %s", op_name,
                       parts[0], fm_dtype_name(dtype));
    return FM_OK;
}

void fm_value_parts(double parts[2], fm_value value, fm_dtype dtype)
{
    const bool single = fm_part_dtype(dtype) == FM_FLOAT32;
    for (int i = 0; i < 2; i++)
        parts[i] = single ? value.f32[i] : value.f64[i];
}

fm_value fm_parts_value(const double parts[2], fm_dtype dtype)
{
    fm_value value = {.f64 = {0, 0}};
    const int count = fm_kind_of(dtype) == FM_KIND_COMPLEX ? 2 : 1;
    for (int i = 0; i < count; i++) {
        if (fm_part_dtype(dtype) == FM_FLOAT32)
            value.f32[i] = (float)parts[i];
        else
            value.f64[i] = parts[i];
    }
    return value;
}
