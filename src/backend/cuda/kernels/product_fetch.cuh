// Reads a tile's lines in one chunk of the depth, whatever their layout. Eight warps take part.
#include "product_arguments.h"

using Product = fm_product_arguments;

struct Tile {
    int matrix;
    int numbers[2]; // along each side

    DEVICE int lines(const Product &p, int side) const
    {
        return min(FM_TILE, p.lines[side] - (side ? numbers[1] : numbers[0]) * FM_TILE);
    }
};

// The part of a factor that a tile needs.
struct alignas(16) Source {
    const float *start;
    int line_stride, depth_stride;
    int lines, depth, first_chunk;
    int is_aligned;
};

DEVICE Source find_source(const Product &p, const Tile &tile, int term, int side)
{
    const fm_product_factor &factor = p.terms[term].factors[side];
    const int64_t first_line = (side ? tile.numbers[1] : tile.numbers[0]) * FM_TILE;
    const unsigned outer = (unsigned)tile.matrix / p.inner_matrices;
    return {factor.data + outer * factor.stack_strides[0] +
                (tile.matrix - outer * p.inner_matrices) * factor.stack_strides[1] +
                first_line * factor.line_stride,
            factor.line_stride,
            factor.depth_stride,
            tile.lines(p, side),
            p.terms[term].depth,
            p.terms[term].first_chunk,
            factor.is_aligned};
}

DEVICE int term_of(const Product &p, int chunk)
{
    return chunk >= p.terms[1].first_chunk;
}

// A thread has 4 neighbouring lines, and in each the 4 places from 4 * unit and from 32 + 4 * unit.
// Neighbouring threads have neighbours in memory.
struct Seat {
    bool is_along_depth; // memory runs that way; else across the lines

    DEVICE int unit() const
    {
        return is_along_depth ? threadIdx.x % 8 : threadIdx.x / 4 % 8;
    }

    DEVICE int first_line() const
    {
        return threadIdx.x / 32 % 8 * 16 +
               4 * (is_along_depth ? threadIdx.x / 8 % 4 : threadIdx.x % 4);
    }
};

struct Share {
    Seat seat;
    float lines[4][8];
};

// A share as it lies in memory. Nothing waits for its loads before `arrange`.
struct Fetch {
    Seat seat;
    alignas(16) float vectors[2][4][4];

    // What lies beyond the depth is 0. Lines beyond the last are 0, or repeat the first.
    DEVICE void start(const Source source, int chunk)
    {
        const bool along = seat.is_along_depth = source.depth_stride == 1;
        const int place = (chunk - source.first_chunk) * FM_CHUNK + 4 * seat.unit();
        const int line = seat.first_line() < source.lines ? seat.first_line() : 0;
        const int lines = source.lines - line, places = source.depth - place;
        const int pitch = along ? source.line_stride : source.depth_stride;
        const float *first = source.start + (int64_t)line * source.line_stride +
                             (int64_t)place * source.depth_stride;
        __builtin_assume(__isGlobal(first));
        const float *halves[] = {first, first + (int64_t)source.depth_stride * 32};
        if (__all_sync(~0U, source.is_aligned && lines >= 4 && places >= 32 + 4)) {
#pragma unroll
            for (int i = 0; i < 8; i++)
                (float4 &)vectors[i / 4][i % 4] =
                    *(const float4 *)(halves[i / 4] + (int64_t)pitch * (i % 4));
            return;
        }
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int count = along ? lines : places - 32 * half;
            const int length = along ? places - 32 * half : lines;
#pragma unroll
            for (int i = 0; i < 16; i++)
                vectors[half][i / 4][i % 4] = i / 4 < count && i % 4 < length
                                                  ? halves[half][(int64_t)pitch * (i / 4) + i % 4]
                                                  : 0;
        }
    }

    DEVICE Share arrange() const
    {
        Share share = {seat};
#pragma unroll
        for (int i = 0; i < 32; i++) {
            const int line = i / 8, half = i / 4 % 2, place = i % 4;
            share.lines[line][i % 8] =
                seat.is_along_depth ? vectors[half][line][place] : vectors[half][place][line];
        }
        return share;
    }
};
