// The rounds of recurrence.cu that add to the states after each chunk what the earlier chunks leave
// in them. This is Brent and Kung's scan, in place: a node only ever takes from earlier ones,
// in an order that the sizes fix.
//
// A block scans a group of 2^CARRIED_BITS nodes in shared memory. The last nodes of the groups are
// the nodes of the next tier. Rounds go up the tiers and down again, and the top one does both.

constexpr int NODE = PARTS * STATES, GROUP = 1 << CARRIED_BITS;

// Adds the node 2^bits before it to each of the nodes first, first + 2^(bits + 1)... up to `last`.
DEVICE void carry_over(double *nodes, const Arguments &args, int tier, int bits, int first,
                       int last)
{
    const int64_t level = min(args.first_level + tier * CARRIED_BITS + bits, args.last_level);
    const fm_twofold *power = (const fm_twofold *)(args.table + STAGES * 2 * (ORDER + 1) * PLANES) +
                              level * PLANES * STATES * STATES;
    const int count = first <= last ? ((last - first) >> (bits + 1)) + 1 : 0;
    for (int i = threadIdx.x; i < count * NODE; i += THREADS) {
        const int state = i % STATES, part = i % NODE / STATES;
        double *to = nodes + (first + (i / NODE << (bits + 1))) * NODE;
        const double *from = to - (NODE << bits);
        to[i % NODE] =
            fm_carried_state(to[i % NODE], power + state, STATES, STATES, from + part * STATES,
                             PLANES == 2 ? from + (1 - part) * STATES : nullptr, part);
    }
    __syncthreads();
}

DEVICE void carry(const Arguments &args, double *all_ends, int round)
{
    const bool rises = round <= args.tiers, falls = round >= args.tiers;
    const int tier = rises ? round - 1 : 2 * args.tiers - 1 - round;
    const int shift = tier * CARRIED_BITS;
    const int64_t ends = args.chunks.value - 1, in_line = ends >> shift;
    const unsigned groups = (in_line + GROUP - 1) / GROUP;
    // They count from 1. Node 0 is the last of the group before, which the tier above has finished.
    double *nodes = (double *)shared_memory;
    for (unsigned item = blockIdx.x; item < args.lines.count * groups; item += gridDim.x) {
        const int64_t before = item % groups * GROUP;
        const int count = min(in_line - before, (int64_t)GROUP);
        const bool follows = !rises && before > 0;
        double *line = all_ends + item / groups * ends * NODE;
        const auto stored = [&](int i) {
            return line + (((before + i / NODE) << shift) - 1) * NODE + i % NODE;
        };
#pragma unroll 8
        for (int i = threadIdx.x + (follows ? 0 : NODE); i < (count + 1) * NODE; i += THREADS)
            nodes[i] = *stored(i);
        __syncthreads();
        for (int bits = 0; rises && 2 << bits <= count; bits++)
            carry_over(nodes, args, tier, bits, 2 << bits, count);
        for (int bits = min(31 - __clz(count), CARRIED_BITS - 1); falls && bits >= 0; bits--)
            carry_over(nodes, args, tier, bits, (follows ? 1 : 3) << bits, count);
        const int changed = rises ? count : min(count, GROUP - 1);
        for (int i = threadIdx.x + NODE; i < (changed + 1) * NODE; i += THREADS)
            *stored(i) = nodes[i];
        __syncthreads();
    }
}
