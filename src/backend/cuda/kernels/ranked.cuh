// What both kinds of rank filter share. The generated source defines T, RANK and INPUTS, and Bits
// as the unsigned integer of T's size.
#include "image_edges.cuh"

// image_filter/rank.c fills this in as 64-bit words.
struct Arguments {
    T *out;
    const void *inputs[INPUTS];
    char *workspace;
    int64_t round;
    uint64_t constant;
    int64_t boundary, rank, tiles, capacity;
    struct {
        int64_t length, stride, before;
    } axes[RANK];
};

constexpr Bits SIGN = (T)-1 < 1 ? FM_SIGN_BIT(Bits) : 0;

DEVICE Bits key_of(T element)
{
    const Bits bits = (Bits)to_word(element);
    if constexpr (is_real<T>)
        return FM_KEY_OF_REAL(Bits, bits);
    else
        return bits ^ SIGN;
}

DEVICE T element_of(Bits key)
{
    if constexpr (is_real<T>)
        return from_bits<T>(FM_REAL_OF_KEY(Bits, key));
    else
        return (T)(key ^ SIGN);
}
