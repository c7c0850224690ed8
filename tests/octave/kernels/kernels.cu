#include <stdint.h>

#include "scale.cuh"

// __global__ void commented_out(int *x) {}

namespace ops
{
__global__ void __launch_bounds__(128) reverse(int32_t *reversed, float *count, const int32_t *x)
{
    extern __shared__ int32_t held[];
    held[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    reversed[threadIdx.x] = held[blockDim.x - 1 - threadIdx.x];
    if (threadIdx.x == 0)
        *count += blockDim.x;
}
} // namespace ops

__global__ void echo(double *reals, int64_t *integer, bool a, int8_t b, uint16_t c, int64_t d,
                     float e, float2 f, double2 g, const double2 *h)
{
    const double values[] = {(double)a, (double)b, (double)c, e, f.x, f.y, g.x, g.y, h->x, h->y};
    for (int i = 0; i < 10; i++)
        reals[i] = values[i];
    *integer = d;
}

__global__ void number_threads(int *numbers)
{
    const int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    const int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    const int number = block * blockDim.x * blockDim.y * blockDim.z + thread;
    numbers[number] = number + 1;
}
