// Copies into shared memory. From sm_80 on they need no register, so a whole tile can be on its way
// at once, and they are complete only when the same thread has awaited them.

// An item has 4, 8 or 16 bytes. One of 16 that no other block will want can bypass the L1 cache.
template <bool IS_READ_ONCE = false, typename Item>
DEVICE void start_copy(Item *shared, const Item *global)
{
#if __CUDA_ARCH__ >= 800
    const unsigned address = (unsigned)__cvta_generic_to_shared(shared);
    if constexpr (IS_READ_ONCE && sizeof(Item) == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(global)
                     : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(global),
                     "n"(sizeof(Item))
                     : "memory");
#else
    *shared = *global;
#endif
}

// Waits for the copies of the whole block.
DEVICE void finish_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

// Closes a group of the thread's copies, and waits for all but the latest OPEN groups.
template <int OPEN>
DEVICE void await_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;\ncp.async.wait_group %0;" ::"n"(OPEN) : "memory");
#endif
}
