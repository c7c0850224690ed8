// Sends a few bytes to mapped host memory. Each four go in one word with a mark, so the host knows
// that they have come without a fence.
#include "values.cuh"

struct Arguments {
    const uint8_t *memory;
    int64_t bytes;
    volatile uint64_t *mailbox;
};

extern "C" __global__ void fm_post(const Arguments args)
{
    const int number = blockIdx.x * blockDim.x + threadIdx.x;
    uint64_t word = 1ULL << 32;
    await_earlier_kernels();
#pragma unroll
    for (int i = 0; i < 4; i++) {
        if (4 * number + i < args.bytes)
            word |= (uint64_t)args.memory[4 * number + i] << 8 * i;
    }
    if (4 * number < args.bytes)
        args.mailbox[number] = word;
}
