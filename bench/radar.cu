// The radar chain of examples/radar.py, written by hand: cuFFT, and one kernel between each two
// transforms. Buffers and plans are made once, so padding costs nothing at each call.
#include <cufft.h>

#include <cstdint>

constexpr int RANGE_POINTS = 16384, DOPPLER_POINTS = 256, NEIGHBOURS = 4, THREADS = 256;
constexpr float THRESHOLD = 1.5f;

struct Radar {
    int channels, pulses, samples, taps, ranges;
    cufftHandle filter_plan, range_plan, doppler_plan;
    float2 *padded_filter, *filter, *padded_echoes, *spectra;
    float2 *moving, *doppler; // by pulse, channel and range, so that one batch transforms them all
};

__global__ void pad(float2 *padded, const float2 *echoes, int samples)
{
    const int64_t line = blockIdx.x;
    for (int i = threadIdx.x; i < samples; i += THREADS)
        padded[line * RANGE_POINTS + i] = echoes[line * samples + i];
}

// Two points for each thread, with the inverse transform's scale.
__global__ void multiply(float4 *spectra, const float4 *filter)
{
    const int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    const float4 a = spectra[i], b = filter[i % (RANGE_POINTS / 2)];
    const float scale = 1.0f / RANGE_POINTS;
    spectra[i] = {(a.x * b.x - a.y * b.y) * scale, (a.x * b.y + a.y * b.x) * scale,
                  (a.z * b.z - a.w * b.w) * scale, (a.z * b.w + a.w * b.z) * scale};
}

// A thread follows one range through the pulses, and so reads each sample once.
__global__ void cancel(const Radar r, const float *__restrict__ window)
{
    const int range = blockIdx.x * THREADS + threadIdx.x, channel = blockIdx.y;
    if (range >= r.ranges)
        return;
    const float2 *from =
        r.spectra + (int64_t)channel * r.pulses * RANGE_POINTS + r.taps - 1 + range;
    float2 *to = r.moving + channel * r.ranges + range;
    float2 a = __ldg(from), b = __ldg(from + RANGE_POINTS);
#pragma unroll 6
    for (int pulse = 0; pulse < r.pulses - 2; pulse++) {
        const float2 c = __ldg(from + (pulse + 2) * RANGE_POINTS);
        const float w = window[pulse];
        to[(int64_t)pulse * r.channels * r.ranges] = {(c.x - 2 * b.x + a.x) * w,
                                                      (c.y - 2 * b.y + a.y) * w};
        a = b;
        b = c;
    }
}

// A block takes one row of the map, which it keeps in shared memory.
__global__ void compare(const Radar r, float *power, bool *hits)
{
    extern __shared__ float row[];
    const int bin = blockIdx.x, channel = blockIdx.y, cells = r.ranges - 2 * NEIGHBOURS;
    const float2 *from = r.doppler + ((int64_t)bin * r.channels + channel) * r.ranges;
    const int64_t line = channel * DOPPLER_POINTS + bin;
#pragma unroll 8
    for (int i = threadIdx.x; i < r.ranges; i += THREADS) {
        const float2 z = __ldg(from + i);
        power[line * r.ranges + i] = row[i] = z.x * z.x + z.y * z.y;
    }
    __syncthreads();
    for (int i = threadIdx.x; i < cells; i += THREADS) {
        float sum = 0;
        for (int k = 0; k <= 2 * NEIGHBOURS; k++)
            sum += k == NEIGHBOURS ? 0 : row[i + k];
        hits[line * cells + i] = row[i + NEIGHBOURS] > THRESHOLD * sum;
    }
}

static bool zeros(float2 **memory, int64_t count)
{
    return cudaMalloc(memory, count * sizeof(float2)) == cudaSuccess &&
           cudaMemset(*memory, 0, count * sizeof(float2)) == cudaSuccess;
}

static bool transform(cufftHandle plan, float2 *from, float2 *to, int direction)
{
    return cufftExecC2C(plan, from, to, direction) == CUFFT_SUCCESS;
}

// Null if it fails. The process's end frees it.
extern "C" Radar *radar_make(int channels, int pulses, int samples, int taps)
{
    Radar *r = new Radar{channels, pulses, samples, taps, samples - taps + 1};
    const int lines = channels * pulses, columns = channels * r->ranges;
    int points = DOPPLER_POINTS;
    const bool made =
        zeros(&r->padded_filter, RANGE_POINTS) && zeros(&r->filter, RANGE_POINTS) &&
        zeros(&r->padded_echoes, (int64_t)lines * RANGE_POINTS) &&
        zeros(&r->spectra, (int64_t)lines * RANGE_POINTS) &&
        zeros(&r->moving, (int64_t)columns * points) &&
        zeros(&r->doppler, (int64_t)columns * points) &&
        cufftPlan1d(&r->filter_plan, RANGE_POINTS, CUFFT_C2C, 1) == CUFFT_SUCCESS &&
        cufftPlan1d(&r->range_plan, RANGE_POINTS, CUFFT_C2C, lines) == CUFFT_SUCCESS &&
        cufftPlanMany(&r->doppler_plan, 1, &points, &points, columns, 1, &points, columns, 1,
                      CUFFT_C2C, columns) == CUFFT_SUCCESS;
    return made ? r : nullptr;
}

extern "C" bool radar_run(const Radar *r, const float2 *echoes, const float2 *matched,
                          const float *window, float *power, bool *hits)
{
    const int lines = r->channels * r->pulses;
    pad<<<1, THREADS>>>(r->padded_filter, matched, r->taps);
    pad<<<lines, THREADS>>>(r->padded_echoes, echoes, r->samples);
    bool ran = transform(r->filter_plan, r->padded_filter, r->filter, CUFFT_FORWARD);
    ran &= transform(r->range_plan, r->padded_echoes, r->spectra, CUFFT_FORWARD);
    multiply<<<lines *(RANGE_POINTS / 2 / THREADS), THREADS>>>((float4 *)r->spectra,
                                                               (float4 *)r->filter);
    ran &= transform(r->range_plan, r->spectra, r->spectra, CUFFT_INVERSE);
    cancel<<<dim3((r->ranges + THREADS - 1) / THREADS, r->channels), THREADS>>>(*r, window);
    ran &= transform(r->doppler_plan, r->moving, r->doppler, CUFFT_FORWARD);
    compare<<<dim3(DOPPLER_POINTS, r->channels), THREADS, r->ranges * sizeof(float)>>>(*r, power,
                                                                                       hits);
    return ran && cudaGetLastError() == cudaSuccess;
}
