// Runs a stage of the value graph on one item.
//
// The generated source defines Elements and Results, which hold every node's lanes; load and store
// for each of them; and compute<STAGE> for one lane. The compiler keeps only what is live.

template <int STAGE, int TOTALS>
DEVICE void compute_elements(Elements &elements, Results &results, ItemTotals<TOTALS> &totals,
                             const Arguments &args, const Position &position)
{
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        if (!LANES_ARE_REDUCED || lane < position.lanes)
            compute<STAGE>(elements, results, totals.lane[lane % RESULT_LANES], args, position,
                           lane);
    }
}

template <int STAGE>
DEVICE void compute_results(Results &results, ItemTotals<STAGE> &totals, const Arguments &args,
                            const Position &position)
{
    Elements unused;
#pragma unroll
    for (int lane = 0; lane < RESULT_LANES; lane++)
        compute<STAGE>(unused, results, totals.lane[lane], args, position, lane);
}

// Room for the totals of each of the block's threads.
template <int STAGE>
DEVICE ItemTotals<STAGE> *shared_totals()
{
    static_assert(sizeof(ItemTotals<STAGE>) <= ITEM_TOTALS_BYTES);
    return (ItemTotals<STAGE> *)shared_memory;
}
