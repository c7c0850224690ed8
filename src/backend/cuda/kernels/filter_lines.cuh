// What polyphase.cu and recurrence.cu share: see backend/filters.h. The generated source defines
// the types of out, x and the coefficients. The last is the first, or its real part.
#include "async_copy.cuh"
#include "formula_filters.h"

constexpr int WARP = 32;

// Aligned, so that it moves in one access.
template <typename Real>
struct alignas(2 * sizeof(Real)) Complex {
    Real re, im;
};
template <typename Real>
constexpr bool is_complex<Complex<Real>> = true;

__device__ float aligned(float);
__device__ double aligned(double);
__device__ Complex<float> aligned(fm_complex64);
__device__ Complex<double> aligned(fm_complex128);

using T = decltype(aligned(OutType{}));
using Source = decltype(aligned(XType{}));
using Factor = decltype(aligned(FactorType{}));

struct Divisor {
    int64_t value;
    uint32_t magic, shift;
};

// Divides a number below 2^31, and returns the remainder.
DEVICE unsigned split(unsigned &number, const Divisor &by)
{
    const unsigned whole = number;
    number = (__umulhi(whole, by.magic) + whole) >> by.shift;
    return whole - number * (unsigned)by.value;
}

DEVICE int64_t split(int64_t &number, const Divisor &by)
{
    const int64_t whole = number;
    if ((whole | by.value) >> 31)
        number = (uint64_t)whole / (uint64_t)by.value;
    else
        number = (__umulhi((unsigned)whole, by.magic) + (unsigned)whole) >> by.shift;
    return whole - number * by.value;
}

// Those of x, in elements. They are numbered by (outer, inner).
struct Lines {
    int64_t count, length;
    Divisor inner;
    int64_t outer_stride, stride, inner_stride;

    DEVICE int64_t offset_of(int64_t line) const
    {
        const int64_t column = split(line, inner);
        return line * outer_stride + column * inner_stride;
    }

    // In a dense array whose lines have that length.
    DEVICE int64_t dense_offset_of(int64_t line, int64_t dense_length) const
    {
        const int64_t column = split(line, inner);
        return line * dense_length * inner.value + column;
    }
};

// sum + factor * x
template <typename Number, typename Scale>
DEVICE Number add_scaled(Number sum, Scale factor, Number x)
{
    if constexpr (is_complex<Scale>)
        return add_scaled(add_scaled(sum, factor.re, x), factor.im, Number{-x.im, x.re});
    else if constexpr (is_complex<Number>)
        return {fma(factor, x.re, sum.re), fma(factor, x.im, sum.im)};
    else
        return fma(factor, x, sum);
}

template <typename Number>
DEVICE Number add(Number a, Number b)
{
    if constexpr (is_complex<Number>)
        return {a.re + b.re, a.im + b.im};
    else
        return a + b;
}

template <typename Number>
DEVICE Number from_lane(Number value, int lane)
{
    if constexpr (is_complex<Number>)
        return {from_lane(value.re, lane), from_lane(value.im, lane)};
    else
        return __shfl_sync(~0U, value, lane);
}

// The number whose real part is part(0) and, if it has one, whose imaginary part is part(1).
template <typename Number, typename Part>
DEVICE Number from_parts(Part part)
{
    if constexpr (is_complex<Number>)
        return convert<Number>(fm_complex128{part(0), part(1)});
    else
        return (Number)part(0);
}
