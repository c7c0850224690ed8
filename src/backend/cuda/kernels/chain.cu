// Runs a series of small fused steps in place of a launch for each. Steps that do not depend on
// one another run side by side, and barriers part the others.
//
// Each step keeps the blocks that it would have had alone, so its results are the same. The
// generated source defines THREADS, VALUES, and a namespace for each of the BODIES.
#include "grid_barrier.cuh"

// chain.c fills these in as 64-bit words. The table has a header and the arguments for each step,
// and then for each value the word of the table that it replaces.
struct StepHeader {
    uint8_t body, waits;
    uint16_t words, blocks, splits;
};

struct ChainArguments {
    const int64_t *table;
    unsigned *arrivals;
    int64_t earlier_arrivals; // the count only ever grows
    int64_t table_words, value_count;
    int64_t scratch_words; // of shared memory, which the steps use
    int64_t values[VALUES];
};

DEVICE void run_body(int body, const int64_t *words, unsigned block, unsigned split)
{
    switch (body) {
#define RUN(number)                                                                                \
    case number:                                                                                   \
        return step##number::run(step##number::Arguments(*(const step##number::Arguments *)words), \
                                 block, split);
        BODIES(RUN)
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1) fm_chain(const ChainArguments args)
{
    int64_t *table = (int64_t *)shared_memory + args.scratch_words;
    const int table_words = (int)args.table_words;
#pragma unroll 4
    for (int i = threadIdx.x; i < table_words; i += THREADS)
        table[i] = args.table[i];
    __syncthreads();
    for (int i = threadIdx.x; i < (int)args.value_count; i += THREADS)
        table[args.table[table_words + i]] = args.values[i];
    __syncthreads();

    await_earlier_kernels();           // the table never changes
    unsigned first_block = blockIdx.x; // of a step's, so that blocks go to steps in turn
    unsigned arrivals = (unsigned)args.earlier_arrivals;
    for (int word = 0; word < table_words;) {
        const StepHeader step = from_bits<StepHeader>(table[word]);
        if (step.waits && gridDim.x > 1) {
            wait_for_grid(args.arrivals, arrivals += gridDim.x);
            __syncthreads();
            first_block = blockIdx.x;
        }
        unsigned block = first_block;
        for (; block < step.blocks * step.splits; block += gridDim.x) {
            const unsigned split = step.splits > 1 ? block / step.blocks : 0;
            run_body(step.body, table + word + 1, block - split * step.blocks, split);
            __syncthreads();
        }
        first_block = block - step.blocks * step.splits;
        word += 1 + step.words;
    }
}
