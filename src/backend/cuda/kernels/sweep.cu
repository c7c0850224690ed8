// A fused step with long reductions, which it sweeps through in rounds.
//
// A block takes `team_items` neighbouring kept items, any number that fits, and its other threads
// share their reduced items. Where that leaves too few blocks, `splits` of them share the work, and
// the one that finishes last adds up the parts. It does so in a fixed order, so the result repeats.

using Running = ItemTotals<1>;

// With a RUN_AXIS, a reduced item is a run of UNROLL places along it, over which the operands that
// differ between lanes stay put. Such a step is bound by arithmetic. A run is located once, loads
// those operands once, and is totalled in the elements' own type.
constexpr int ITEMS_IN_ROUND = RUN_AXIS < 0 ? UNROLL : 1;

struct Team {
    int items, reducers;
    int item, reducer; // this thread's
    Offset kept_item;
    bool is_inside;
};

DEVICE Team find_team(const Arguments &args, unsigned block)
{
    const int items = LANES_ARE_REDUCED ? 1 : (int)args.team_items;
    const int reducer = threadIdx.x / items;
    const int item = threadIdx.x - reducer * items;
    const Offset kept_item = (Offset)block * items + item;
    return {items,     THREADS / items,
            item,      reducer,
            kept_item, reducer < THREADS / items && kept_item < (Offset)args.kept_items};
}

// Leaves the totals with reducer 0.
DEVICE void merge_team(Running &totals, const Team &team)
{
    constexpr int FAN_IN = 4;
    Running *shared = shared_totals<1>();
    for (int left = team.reducers; left > 1;) {
        const int next = (left + FAN_IN - 1) / FAN_IN;
        if (team.reducer >= next && team.reducer < left)
            shared[threadIdx.x] = totals;
        __syncthreads();
#pragma unroll
        for (int i = 1; i < FAN_IN; i++) {
            if (team.reducer < next && team.reducer + i * next < left)
                totals.merge(shared[threadIdx.x + i * next * team.items]);
        }
        left = next;
    }
}

// Whether this block is the last of `count` to arrive. If so, it sees what the others wrote.
DEVICE bool arrives_last(unsigned *ticket, int count)
{
    __syncthreads();
    // The ticket wraps to 0, ready for the next kernel.
    return __syncthreads_or(threadIdx.x == 0 && count_arrival(ticket, count - 1) == count - 1);
}

// The parts that a thread loads at once fill 32 registers or so.
constexpr int PART_REGISTERS = (sizeof(Totals<1>) + 3) / 4 * RESULT_LANES;
constexpr int PART_BATCH = PART_REGISTERS <= 2    ? 16
                           : PART_REGISTERS <= 16 ? 32 / PART_REGISTERS
                                                  : 1;

DEVICE void add_parts(Running &totals, const Running *parts, int count, const Team &team)
{
    totals = Running();
#pragma unroll 1
    for (int first = team.reducer; first < count && team.is_inside;
         first += PART_BATCH * team.reducers) {
        Running batch[PART_BATCH];
#pragma unroll
        for (int i = 0; i < PART_BATCH; i++) {
            if (first + i * team.reducers < count)
                batch[i] = parts[(first + i * team.reducers) * team.items];
        }
#pragma unroll
        for (int i = 0; i < PART_BATCH; i++)
            totals.merge(batch[i]);
    }
}

// Merges the block's totals, and then those of its splits, in a tree if one block would take long
// over them. Returns whether this block was the last, and so has the whole.
DEVICE bool merge_splits(Running &totals, const Team &team, const Arguments &args, unsigned block,
                         int split)
{
    const int fan_in = max(2 * PART_BATCH, 4) * team.reducers;
    int count = (int)args.splits;
    // The tree's levels together have fewer than twice the splits.
    Running *parts = (Running *)args.workspace + (size_t)block * 2 * count * team.items + team.item;
    unsigned *tickets = args.tickets + (size_t)block * count;
#pragma unroll 1
    for (;;) {
        merge_team(totals, team);
        if (count == 1)
            return true;
        if (team.reducer == 0)
            parts[split * team.items] = totals;
        const int group = split / fan_in;
        const int members = min(fan_in, count - group * fan_in);
        if (!arrives_last(tickets + group, members))
            return false;
        add_parts(totals, parts + group * fan_in * team.items, members, team);
        parts += count * team.items;
        count = (count + fan_in - 1) / fan_in;
        tickets += count;
        split = group;
    }
}

// For `all` and `any`: a bit for each lane of the kept item that some thread has settled.
DEVICE unsigned *settled_lanes(const Team &team, const Arguments &args)
{
    return team.is_inside && args.kept_items <= SETTLED_FLAGS
               ? args.tickets + TICKETS + team.kept_item
               : nullptr;
}

// `heard` is what the flags said at the last call. Using that spares a wait for memory.
DEVICE bool block_is_settled(const Running &totals, unsigned &heard, const Team &team,
                             const Arguments &args)
{
    constexpr unsigned ALL_LANES = (1U << RESULT_LANES) - 1;
    unsigned lanes = 0;
#pragma unroll
    for (int i = 0; i < RESULT_LANES; i++)
        lanes |= (unsigned)totals.lane[i].is_settled() << i;
    if constexpr (LANES_ARE_REDUCED)
        lanes = __syncthreads_or(lanes) != 0;
    unsigned *flags = settled_lanes(team, args);
    if (flags && lanes != 0 && (!LANES_ARE_REDUCED || threadIdx.x == 0))
        atomicOr(flags, lanes);
    const bool is_asked = team.is_inside && (!flags || team.reducer == 0);
    const bool is_settled = __syncthreads_and(!is_asked || (lanes | heard) == ALL_LANES);
    if (flags && team.reducer == 0)
        heard = *(volatile unsigned *)flags;
    return is_settled;
}

// Where the step only combines narrow integers bit by bit, whole words can be combined first.
DEVICE void fold_words(Elements &folded, const Elements &other)
{
    constexpr int WORDS = WORD_FOLD ? sizeof(Elements) / 4 : 1;
    unsigned a[WORDS], b[WORDS];
    memcpy(a, &folded, WORD_FOLD ? sizeof a : 0);
    memcpy(b, &other, WORD_FOLD ? sizeof b : 0);
#pragma unroll
    for (int i = 0; i < WORDS; i++)
        a[i] = WORD_FOLD == '&' ? a[i] & b[i] : WORD_FOLD == '|' ? a[i] | b[i] : a[i] ^ b[i];
    memcpy(&folded, a, WORD_FOLD ? sizeof a : 0);
}

template <bool IS_FULL>
DEVICE void add_round(Running &totals, const Position &kept, Offset first, const Team &team,
                      const Arguments &args)
{
    const Offset last = (Offset)args.reduced_items - 1;
    Position positions[UNROLL];
    Elements elements[UNROLL];
    Results no_results;
#pragma unroll
    for (int i = 0; i < UNROLL; i++) {
        const Offset item = first + i * team.reducers;
        positions[i] = kept;
        locate<KEPT_RANK, RANK>(positions[i], item, args);
        if (IS_FULL || item <= last)
            load(elements[i], args, positions[i]);
    }
    constexpr bool FOLDS = IS_FULL && WORD_FOLD;
#pragma unroll
    for (int i = 1; i < UNROLL && FOLDS; i++)
        fold_words(elements[0], elements[i]);
#pragma unroll
    for (int i = 0; i < (FOLDS ? 1 : UNROLL); i++) {
        if (IS_FULL || first + i * team.reducers <= last) {
            compute_elements<0>(elements[i], no_results, totals, args, positions[i]);
            store(elements[i], args, positions[i]);
        }
    }
}

template <bool IS_FULL>
DEVICE void add_places(Running &totals, Position position, Offset length, const Arguments &args)
{
    ItemTotals < RUN_AXIS<0 ? 1 : RUN_TOTALS> run;
    Results no_results;
#pragma unroll(IS_FULL ? UNROLL : 1)
    for (int i = 0; i < (IS_FULL ? UNROLL : length); i++) {
        Elements elements;
        load(elements, args, position);
        compute_elements<0>(elements, no_results, run, args, position);
        position.at[RUN_AXIS < 0 ? 0 : RUN_AXIS]++;
    }
    totals.merge(run);
}

DEVICE void add_run(Running &totals, Position position, Offset item, const Arguments &args)
{
    constexpr int ALONG = RUN_AXIS < 0 ? 0 : RUN_AXIS;
    if (item >= (Offset)args.reduced_items)
        return;
    locate<KEPT_RANK, RANK>(position, item, args);
    position.at[ALONG] *= UNROLL;
    const Offset left = (Offset)args.axes[ALONG].extent - position.at[ALONG];
    if (left >= UNROLL && position.lanes == LANES)
        add_places<true>(totals, position, UNROLL, args);
    else
        add_places<false>(totals, position, left < UNROLL ? left : UNROLL, args);
}

DEVICE void sweep(Running &totals, const Position &kept, const Team &team, const Arguments &args,
                  unsigned split)
{
    // Asking drains the block's loads, so it asks ever less often.
    constexpr int LONGEST_UNASKED = 64;
    const Offset end = (Offset)args.reduced_items;
    const Offset span = ITEMS_IN_ROUND * team.reducers;
    int unasked = 0;
    int ask_after = 1;
    unsigned heard = 0;
#pragma unroll 1
    for (Offset round = split; round * span < end; round += (Offset)args.splits) {
        const Offset first = mirrored(round, args) * span;
        if constexpr (SETTLES) {
            if (unasked++ == ask_after) {
                if (block_is_settled(totals, heard, team, args))
                    return;
                unasked = 1;
                ask_after = min(2 * ask_after, LONGEST_UNASKED);
            }
        }
        if constexpr (RUN_AXIS >= 0) {
            if (team.is_inside)
                add_run(totals, kept, first + team.reducer, args);
        } else if (team.is_inside && first + span <= end) {
            add_round<true>(totals, kept, first + team.reducer, team, args);
        } else if (team.is_inside) {
            add_round<false>(totals, kept, first + team.reducer, team, args);
        }
    }
}

// A sweep ends with a few blocks adding up parts, while memory idles. The next kernel's blocks have
// started by then, and can ask for their first round.
DEVICE void run_ahead(const Arguments &args, unsigned block, unsigned split)
{
    const Team team = find_team(args, block);
    Position position = {{}, 1};
    locate<0, KEPT_RANK>(position, team.kept_item, args);
#pragma unroll
    for (int i = 0; i < (RUN_AXIS < 0 ? UNROLL : 0); i++) {
        const Offset item = (mirrored(split, args) * UNROLL + i) * team.reducers + team.reducer;
        locate<KEPT_RANK, RANK>(position, item, args);
        if (team.is_inside && item < (Offset)args.reduced_items)
            prefetch(args, position);
    }
}

DEVICE void run(const Arguments &args, unsigned block, unsigned split)
{
    const Team team = find_team(args, block);
    Position kept = {{}, 1};
    locate<0, KEPT_RANK>(kept, team.kept_item, args);
    Running totals;
    sweep(totals, kept, team, args, split);
    if (!merge_splits(totals, team, args, block, split) || !team.is_inside || team.reducer != 0)
        return;
    if (SETTLES && settled_lanes(team, args))
        *settled_lanes(team, args) = 0;
    Results results;
    load(results, args, kept);
    compute_results<1>(results, totals, args, kept);
    store(results, args, kept);
}
