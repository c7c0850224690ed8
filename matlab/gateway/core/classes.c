#include "gateway.h"

#include "fusemat/elementwise.h"

#include <string.h>

static const struct {
    const char *name;
    mxClassID id;
    int64_t least;
    uint64_t most;
} classes[] = {
    [FM_BOOL] = {"logical", mxLOGICAL_CLASS, 0, 1},
    [FM_INT8] = {"int8", mxINT8_CLASS, INT8_MIN, INT8_MAX},
    [FM_INT16] = {"int16", mxINT16_CLASS, INT16_MIN, INT16_MAX},
    [FM_INT32] = {"int32", mxINT32_CLASS, INT32_MIN, INT32_MAX},
    [FM_INT64] = {"int64", mxINT64_CLASS, INT64_MIN, INT64_MAX},
    [FM_UINT8] = {"uint8", mxUINT8_CLASS, 0, UINT8_MAX},
    [FM_UINT16] = {"uint16", mxUINT16_CLASS, 0, UINT16_MAX},
    [FM_UINT32] = {"uint32", mxUINT32_CLASS, 0, UINT32_MAX},
    [FM_UINT64] = {"uint64", mxUINT64_CLASS, 0, UINT64_MAX},
    [FM_FLOAT32] = {"single", mxSINGLE_CLASS, 0, 0},
    [FM_FLOAT64] = {"double", mxDOUBLE_CLASS, 0, 0},
};

bool is_complex(fm_dtype dtype)
{
    return dtype >= FM_COMPLEX64;
}

bool is_floating(fm_dtype dtype)
{
    return dtype >= FM_FLOAT32;
}

bool is_integer(fm_dtype dtype)
{
    return dtype > FM_BOOL && !is_floating(dtype);
}

fm_dtype real_dtype(fm_dtype dtype)
{
    return dtype == FM_COMPLEX64 ? FM_FLOAT32 : dtype == FM_COMPLEX128 ? FM_FLOAT64 : dtype;
}

fm_dtype complex_dtype(fm_dtype dtype)
{
    return real_dtype(dtype) == FM_FLOAT32 ? FM_COMPLEX64 : FM_COMPLEX128;
}

const char *class_name(fm_dtype dtype)
{
    return classes[real_dtype(dtype)].name;
}

mxClassID class_id(fm_dtype dtype)
{
    return classes[real_dtype(dtype)].id;
}

fm_dtype dtype_of_class(mxClassID id)
{
    fm_dtype dtype = FM_FLOAT64;
    while (dtype != FM_DTYPE_AUTO && classes[dtype].id != id)
        dtype--;
    return dtype;
}

fm_dtype dtype_named(const char *name)
{
    fm_dtype dtype = FM_FLOAT64;
    while (dtype != FM_DTYPE_AUTO && strcmp(classes[dtype].name, name) != 0)
        dtype--;
    return dtype;
}

fm_dtype arithmetic_dtype(fm_dtype a, fm_dtype b)
{
    const bool has_complex = is_complex(a) || is_complex(b);
    if (!is_integer(a) && !is_integer(b)) {
        const bool is_single = real_dtype(a) == FM_FLOAT32 || real_dtype(b) == FM_FLOAT32;
        const fm_dtype real = is_single ? FM_FLOAT32 : FM_FLOAT64;
        return has_complex ? complex_dtype(real) : real;
    }
    if (has_complex)
        refuse("class", "complex integers are not supported");
    if (is_integer(a) && is_integer(b) && a != b)
        refuse("class", "cannot combine %s with %s", class_name(a), class_name(b));
    return is_integer(a) ? a : b;
}

fm_dtype joint_dtype(fm_dtype a, fm_dtype b)
{
    return arithmetic_dtype(is_floating(a) ? a : FM_FLOAT64, is_floating(b) ? b : FM_FLOAT64);
}

static const fm_array *within_range(const fm_array *x, fm_dtype target)
{
    const fm_dtype source = fm_array_dtype(x);
    const fm_operand least = fm_scalar_operand(fm_int(classes[target].least));
    const fm_operand most = fm_scalar_operand(fm_int((int64_t)classes[target].most));
    return MAKE(fm_clip, x, classes[source].least < classes[target].least ? &least : NULL,
                classes[source].most > classes[target].most ? &most : NULL);
}

const fm_array *convert(const fm_array *x, fm_dtype dtype)
{
    const fm_dtype source = fm_array_dtype(x);
    if (source == dtype)
        return x;
    if (is_complex(source) && is_integer(dtype))
        refuse("class", "complex integers are not supported");
    if (is_integer(dtype) && source != FM_BOOL)
        x = is_floating(source) ? MAKE(fm_unary, FM_OP_ROUND_AWAY, x) : within_range(x, dtype);
    return MAKE(fm_copy, x, dtype, FM_KEEP_ORDER);
}
