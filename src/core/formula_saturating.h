/* The helpers of ops.def for integer arithmetic that rounds and saturates. Products, quotients and
 * powers are found as 64-bit magnitudes, which stop at the largest, and then given their sign. */

#define FM_NO_MORE (~(uint64_t)0)
#define FM_HIGHEST ((T)(FM_NO_MORE >> (64 - 8 * sizeof(T) + FM_IS_NEGATIVE((T)(-1)))))
#define FM_LOWEST ((T)(~FM_HIGHEST))

/* A wrapped result lies on the wrong side of a. */
#define FM_UNLESS_WRAPPED(result, a, goes_down)                                                    \
    FM_CHOOSE(goes_down, FM_CHOOSE((result) > (a), FM_LOWEST, result),                             \
              FM_CHOOSE((result) < (a), FM_HIGHEST, result))
#define FM_SATURATING_ADD(a, b) FM_UNLESS_WRAPPED((T)((U)(a) + (U)(b)), a, FM_IS_NEGATIVE(b))
#define FM_SATURATING_SUBTRACT(a, b) FM_UNLESS_WRAPPED((T)((U)(a) - (U)(b)), a, !FM_IS_NEGATIVE(b))

#define FM_SIGNS_DIFFER(a, b) (FM_IS_NEGATIVE(a) != FM_IS_NEGATIVE(b))
#define FM_MAGNITUDE(a) (FM_IS_NEGATIVE(a) ? fm_opaque(~(uint64_t)(a)) + 1 : (uint64_t)(a))
#define FM_WITH_SIGN(is_negative, magnitude)                                                       \
    ((T)fm_with_sign(is_negative, magnitude, (uint64_t)FM_HIGHEST))

FM_HELPER uint64_t fm_with_sign(bool is_negative, uint64_t magnitude, uint64_t highest)
{
    if (is_negative)
        return FM_CHOOSE(magnitude > highest, ~highest, fm_opaque(~magnitude) + 1);
    return FM_LESSER(magnitude, highest);
}

/* a * b / 2^shift. The last bit to be shifted out says whether to round up. */
FM_HELPER uint64_t fm_shifted_product(uint64_t a, uint64_t b, uint64_t shift)
{
    uint64_t high = fm_multiply_high(a, b);
    uint64_t low = a * b;
    uint64_t half = 0;
    if (shift > 127)
        return 0;
    if (shift >= 64) {
        half = low >> 63;
        low = high;
        high = 0;
        shift -= 64;
    }
    if (shift > 0) {
        half = (low >> (shift - 1)) & 1;
        low = low >> shift | high << (64 - shift);
        high >>= shift;
    }
    return high != 0 || low == FM_NO_MORE ? FM_NO_MORE : low + half;
}

FM_HELPER uint64_t fm_rounded_quotient(uint64_t a, uint64_t b)
{
    if (b == 0)
        return a == 0 ? 0 : FM_NO_MORE;
    const uint64_t quotient = a / b;
    const uint64_t rest = a - quotient * b;
    return quotient + (rest >= b - rest);
}

FM_LONG_HELPER uint64_t fm_saturating_power(uint64_t base, uint64_t exponent)
{
    uint64_t power = 1;
    for (; exponent; exponent >>= 1, base = fm_shifted_product(base, base, 0))
        power = fm_shifted_product(power, exponent & 1 ? base : 1, 0);
    return power;
}
