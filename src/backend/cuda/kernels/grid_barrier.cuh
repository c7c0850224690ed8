// Waits until the count, which only ever grows, has had an arrival from every block. The launch
// guarantees that all are resident. A block's threads meet before this and after it.
DEVICE void wait_for_grid(unsigned *arrivals, unsigned wanted)
{
    if (threadIdx.x != 0)
        return;
#if __CUDA_ARCH__ >= 700
    unsigned count;
    asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(arrivals) : "memory");
    do {
        asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(count) : "l"(arrivals) : "memory");
    } while ((int)(count - wanted) < 0);
#else
    __threadfence();
    atomicAdd(arrivals, 1);
    while ((int)(*(volatile unsigned *)arrivals - wanted) < 0) {
    }
    __threadfence();
#endif
}
