// A block's product on the tensor cores. Each group of four workers' warps takes half of the rows.
#include "product_feed.cuh"

// The padding keeps the warps' stores in different banks.
using TileValues = float[FM_TILE][FM_TILE + 8];

// Over a line's chunks: the largest scale, and the sum of the losses.
struct LineRange {
    float peak, loss;
};

struct TensorProduct {
    const Product &p;
    const Job &job;
    const Stage *stages;
    RingBarriers &ring;
    // The shuffle shows the compiler that a warp agrees on it.
    const int first_row = __shfl_sync(~0U, threadIdx.x / 128 * 64, 0);

    // The small products come first, so that the large ones are truncated only four times.
    DEVICE void multiply_chunk(TensorSums &sums, const Stage &stage)
    {
        constexpr int LOW = sizeof(Image::high) / 16;
        const unsigned a = describe_lines(stage[0].high[first_row]);
        const unsigned b = describe_lines(stage[1].high);
        sums.begin();
#pragma unroll
        for (int i = 0; i < 4 * SLICE; i += SLICE) {
            sums.multiply(a + LOW + i, b + i, i > 0);
            sums.multiply(a + i, b + LOW + i, true);
        }
        sums.await();
#pragma unroll
        for (float &x : sums.x)
            x *= 1 / LOW_GAIN;
        sums.begin();
#pragma unroll
        for (int i = 0; i < 4 * SLICE; i += SLICE)
            sums.multiply(a + i, b + i, true);
        sums.await();
    }

    static DEVICE int own_row(int i)
    {
        return threadIdx.x / 32 * 16 + threadIdx.x / 4 % 8 + 8 * (i / 2 % 2);
    }

    static DEVICE int own_column(int i)
    {
        return i / 4 * 8 + threadIdx.x % 4 * 2;
    }

    // The tensor cores' own sums lose accuracy as they grow, so each chunk's is added here.
    DEVICE void add_chunk(float (&totals)[64], LineRange &range, const TensorSums &sums,
                          const Stage &stage, int step)
    {
        const Image &a = stage[0], &b = stage[1];
        const float weight = p.terms[term_of(p, job.first_chunk + step)].weight;
        const float row_scales[] = {a.scales[own_row(0)] * weight, a.scales[own_row(2)] * weight};
#pragma unroll
        for (int i = 0; i < 64; i += 2) {
            const float2 column_scales = *(const float2 *)&b.scales[own_column(i)];
            totals[i] = fmaf(sums.x[i] * row_scales[i / 2 % 2], column_scales.x, totals[i]);
            totals[i + 1] =
                fmaf(sums.x[i + 1] * row_scales[i / 2 % 2], column_scales.y, totals[i + 1]);
        }
        const Image &own = stage[threadIdx.x / FM_TILE];
        const float gain = threadIdx.x < FM_TILE ? fabsf(weight) : 1;
        range.peak = fmaxf(range.peak, own.scales[threadIdx.x % FM_TILE] * gain);
        range.loss += own.losses[threadIdx.x % FM_TILE] * gain;
    }

    // The values may lie over the stages. A thread's range is that of a row, or from the 128th on
    // of a column. Returns whether it saw anything that calls for a check.
    DEVICE bool run(TileValues &values, LineRange &range)
    {
        float totals[64] = {};
        TensorSums sums = {};
#pragma unroll 1
        for (unsigned step = 0; step < job.chunks; step++) {
            const Stage &stage = stages[step % STAGE_COUNT];
            ring.filled[step % STAGE_COUNT].await(step / STAGE_COUNT);
            multiply_chunk(sums, stage);
            add_chunk(totals, range, sums, stage, step);
            ring.emptied[step % STAGE_COUNT].arrive();
        }
        meet_workers();
        float doubt = range.loss; // an infinity or a NaN leaves NaN here
#pragma unroll
        for (int i = 0; i < 64; i += 2) {
            *(float2 *)&values[own_row(i)][own_column(i)] = {totals[i] * p.alpha,
                                                             totals[i + 1] * p.alpha};
            doubt = fmaf(totals[i], 0, fmaf(totals[i + 1], 0, doubt));
        }
        return doubt != 0;
    }
};
