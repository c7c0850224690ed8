// Splits a tile's lines in one chunk of the depth into float16 parts. docs/products.md has the
// reasons for the numbers.
#include "hopper.cuh"
#include "product_fetch.cuh"

// Element x of a line is scale * (high + low / LOW_GAIN). The order of a chunk's places is not that
// of the depth, but it is the same for every factor.
struct Image {
    uint4 high[FM_TILE][8], low[FM_TILE][8]; // as describe_lines wants them
    float scales[FM_TILE];                   // powers of two; 0 for a line of zeros
    float losses[FM_TILE]; // the scale, for each 8 elements of which some are too small to keep
                           // their bits
};
static_assert(sizeof(Image) == FM_IMAGE_BYTES);

constexpr float LOW_GAIN = 0x1p11f;
// Once scaled: the exponent of a line's largest element, and the least element that keeps its bits.
constexpr int PEAK_EXPONENT = 14;
constexpr float LEAST_WHOLE = 0x1p-13f;
// With a smaller scale, a scaled sum of whole elements could be subnormal.
constexpr int LEAST_SCALE_EXPONENT = -100;

// Two halves hold 23 bits exactly. Rounding outwards offsets the tensor cores, which truncate.
DEVICE float to_23_bits(float x)
{
    return __uint_as_float((__float_as_uint(x) + 1) & ~1U);
}

// Returns whether some element is too small to keep its bits. Multiply-adds find that out, because
// comparisons would compete for the slower unit that all else here uses.
DEVICE bool split_line(uint4 &high, uint4 &low, const float (&line)[8], float inverse_scale)
{
    unsigned highs[4], lows[4];
    float small = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const float x = line[2 * i] * inverse_scale, y = line[2 * i + 1] * inverse_scale;
        highs[i] = to_halves(x, y);
        const float2 kept = from_halves(highs[i]);
        lows[i] =
            to_halves((to_23_bits(x) - kept.x) * LOW_GAIN, (to_23_bits(y) - kept.y) * LOW_GAIN);
        small = fmaf(__saturatef(fmaf(fabsf(x), -1 / LEAST_WHOLE, 1)), fabsf(line[2 * i]), small);
        small =
            fmaf(__saturatef(fmaf(fabsf(y), -1 / LEAST_WHOLE, 1)), fabsf(line[2 * i + 1]), small);
    }
    high = {highs[0], highs[1], highs[2], highs[3]};
    low = {lows[0], lows[1], lows[2], lows[3]};
    return small > 0;
}

// An infinity or a NaN makes NaN of every sum that it is in.
DEVICE void split(Image &image, const Share &share)
{
    constexpr int BIAS = 127, FRACTION_BITS = 23;
    const auto &lines = share.lines;
    const unsigned unit = share.seat.unit(), first_line = share.seat.first_line();
    const unsigned spacing = share.seat.is_along_depth ? 1 : 4; // of the 8 that share the lines
    const unsigned team = (share.seat.is_along_depth ? 0xFF : 0x11111111U)
                          << (threadIdx.x % 32 - unit * spacing);
    float peaks[4], scales[4], losses[4];
#pragma unroll
    for (int i = 0; i < 32; i++) {
        const float size = fabsf(lines[i % 4][i / 4]);
        peaks[i % 4] = i < 4 ? size : fmaxf(peaks[i % 4], size);
    }
#pragma unroll
    for (int i = 0; i < 12; i++)
        peaks[i % 4] = fmaxf(peaks[i % 4], __shfl_xor_sync(~0U, peaks[i % 4], spacing << i / 4));
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const unsigned exponent = max(__float_as_uint(peaks[i]) >> FRACTION_BITS,
                                      (unsigned)(BIAS + LEAST_SCALE_EXPONENT + PEAK_EXPONENT)) -
                                  PEAK_EXPONENT;
        const unsigned line = first_line + i, place = unit ^ line % 8;
        const bool loses = split_line(image.high[line][place], image.low[line][place], lines[i],
                                      __uint_as_float((2 * BIAS - exponent) << FRACTION_BITS));
        scales[i] = peaks[i] > 0 ? __uint_as_float(exponent << FRACTION_BITS) : 0;
        losses[i] = scales[i] * (float)__popc(__ballot_sync(~0U, loses) & team);
    }
    if (unit == 0) {
        *(float4 *)&image.scales[first_line] = {scales[0], scales[1], scales[2], scales[3]};
        *(float4 *)&image.losses[first_line] = {losses[0], losses[1], losses[2], losses[3]};
    }
}
