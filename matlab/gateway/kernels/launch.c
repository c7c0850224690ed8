#include "fusemat/exchange.h"
#include "kernels/kernels.h"
#include "sparse/sparse.h"

#include <math.h>

enum { CODE, DECLARATION, GRID, BLOCK, SHARED_BYTES, FIRST_ARGUMENT };

/* A narrower integer is the first bytes: CUDA's hosts are little-endian. */
typedef union {
    uint64_t integer;
    float singles[2];
    double doubles[2];
} scalar_bytes;

/* It holds every 64-bit integer, on the hosts that CUDA has. */
static long double exact_value(const mxArray *host)
{
    if (mxIsInt64(host))
        return (long double)*(const int64_t *)mxGetData(host);
    return mxIsUint64(host) ? (long double)*(const uint64_t *)mxGetData(host) : mxGetScalar(host);
}

/* It rounds as a cast does, but a number that would saturate is a mistake. */
static uint64_t integer_bits(long double real, fm_dtype dtype, int number)
{
    const bool is_signed = dtype <= FM_INT64;
    const long double limit = ldexpl(1, 8 * (int)fm_dtype_size(dtype) - is_signed);
    const long double whole = roundl(real);
    if (!(whole >= (is_signed ? -limit : 0) && whole < limit))
        refuse("argument", "argument %d is %Lg, which %s cannot hold", number, real,
               class_name(dtype));
    return whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
}

static double imaginary_value(const mxArray *host)
{
    if (!mxIsComplex(host))
        return 0;
    return mxIsSingle(host) ? *(const float *)mxGetImagData(host)
                            : *(const double *)mxGetImagData(host);
}

static fm_kernel_argument scalar_argument(const value *v, fm_dtype dtype, int number)
{
    if (element_count(&v->shape) != 1)
        refuse("size", "argument %d must be a scalar, not %s", number, shape_text(&v->shape));
    const mxArray *host = v->host ? v->host : download(v->array);
    const long double real = exact_value(host);
    scalar_bytes *bytes = scratch(1, sizeof *bytes);
    if (real_dtype(dtype) == FM_FLOAT32)
        *bytes = (scalar_bytes){.singles = {(float)real, (float)imaginary_value(host)}};
    else if (is_floating(dtype))
        *bytes = (scalar_bytes){.doubles = {(double)real, imaginary_value(host)}};
    else
        bytes->integer = dtype == FM_BOOL ? real != 0 : integer_bits(real, dtype, number);
    return (fm_kernel_argument){FM_ARGUMENT_BYTES, .data = bytes, .bytes = fm_dtype_size(dtype)};
}

/* A kernel writes only to copies. PTX cannot promise that it only reads, and a view may start
 * where a type such as float4 cannot. */
static fm_kernel_argument array_argument(const value *v, const fm_kernel_parameter *parameter,
                                         int number)
{
    const fm_dtype dtype = parameter->dtype == FM_DTYPE_AUTO ? v->dtype : parameter->dtype;
    if (v->array && v->dtype != dtype)
        refuse("class", "argument %d must be a gpuArray of %s, not of %s", number, type_text(dtype),
               type_text(v->dtype));
    const fm_array *x = convert(value_array(v), dtype);
    const bool serves = parameter->kind == FM_PARAMETER_CONST_POINTER && fm_is_writable(x) &&
                        fm_is_contiguous(x, FM_COLUMN_MAJOR) &&
                        parameter->alignment <= fm_dtype_size(dtype);
    return (fm_kernel_argument){FM_ARGUMENT_ARRAY,
                                .array = serves ? x : MAKE(fm_copy, x, dtype, FM_COLUMN_MAJOR)};
}

static fm_kernel_argument to_argument(const mxArray *given, const fm_kernel_parameter *parameter,
                                      int number)
{
    if (!is_gpu_array(given) && !mxIsNumeric(given) && !mxIsLogical(given) && !mxIsChar(given))
        refuse("class", "argument %d must be numeric, not %s", number, mxGetClassName(given));
    const value v = to_value(given);
    if (is_sparse(&v))
        refuse("sparse", "argument %d is sparse; use full", number);
    if (is_complex(v.dtype) && parameter->dtype != FM_DTYPE_AUTO && !is_complex(parameter->dtype))
        refuse("class", "argument %d must be real", number);
    return parameter->kind == FM_PARAMETER_VALUE ? scalar_argument(&v, parameter->dtype, number)
                                                 : array_argument(&v, parameter, number);
}

static void read_sides(int64_t sides[3], const mxArray *argument)
{
    int64_t count;
    const double *reals = to_reals(argument, "a side", &count);
    for (int i = 0; i < 3; i++)
        sides[i] = i < count ? llround(reals[i]) : 1;
}

void launch_kernel(const call *c)
{
    const typed_kernel kernel = to_kernel(c);
    if (c->count - FIRST_ARGUMENT != kernel.count)
        refuse("arguments", "the kernel takes %d arguments, not %d", kernel.count,
               c->count - FIRST_ARGUMENT);
    fm_launch_config config = {.shared_bytes =
                                   to_integer(c->arguments[SHARED_BYTES], "SharedMemorySize", 0)};
    read_sides(config.grid, c->arguments[GRID]);
    read_sides(config.block, c->arguments[BLOCK]);
    fm_kernel_argument *arguments = scratch((size_t)kernel.count, sizeof *arguments);
    for (int i = 0; i < kernel.count; i++)
        arguments[i] = to_argument(c->arguments[FIRST_ARGUMENT + i], &kernel.parameters[i], i + 1);
    check(fm_raw_kernel_launch(kernel.code, &config, arguments, kernel.count));
    for (int i = 0; i < kernel.count; i++) {
        if (kernel.parameters[i].kind == FM_PARAMETER_POINTER)
            give(arguments[i].array);
    }
}
