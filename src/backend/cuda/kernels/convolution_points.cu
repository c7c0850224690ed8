// Direct correlation with a thread for each result, and no size in its source. It serves work that
// is too small to repay a compile, or whose planes would leave tiles mostly empty.
#include "convolution.cuh"

DEVICE T sum_row(const Arguments &args, const Plane &row, Index left, T constant)
{
    const Axis &axis = args.columns;
    T sum = {};
    if (args.rule == FM_BOUNDARY_CONSTANT) {
        const Index length = row.is_constant ? 0 : axis.length;
        for (Index q = 0, place = left; q < axis.taps; q++, place++)
            add_product(sum,
                        place >= 0 && place < length
                            ? convert<T>(row.x[place * axis.x_stride].value)
                            : constant,
                        row.taps[q * axis.tap_stride].value);
        return sum;
    }
#pragma unroll 1
    for (Index q = 0; q < axis.taps; q++)
        add_product(sum, convert<T>(row.x[args.source(axis, left + q) * axis.x_stride].value),
                    row.taps[q * axis.tap_stride].value);
    return sum;
}

extern "C" __global__ void __launch_bounds__(THREADS) fm_correlate_points(const Arguments args)
{
    await_earlier_kernels();
    Index count = args.rows.extent * args.columns.extent;
#pragma unroll
    for (int i = 0; i < OUTER; i++)
        count *= args.outer[i].extent;
    const Index number = (Index)blockIdx.x * THREADS + threadIdx.x;
    if (number >= count)
        return;
    const Corner corner = (uint64_t)count >> 32 ? locate<1, 1>(args, (uint64_t)number)
                                                : locate<1, 1>(args, (uint32_t)number);
    if (REPAIRS && is_finite(corner.out->value))
        return;

    const T constant = args.constant();
    T total = {};
    for_each_plane(args, corner, {args.x, args.taps, false}, [&](const Plane &plane) {
#pragma unroll 1
        for (Index p = 0; p < args.rows.taps; p++) {
            const Index source = args.source(args.rows, corner.top + args.rows.origin + p);
            const Plane row = {plane.x + source * args.rows.x_stride,
                               plane.taps + p * args.rows.tap_stride,
                               plane.is_constant || source < 0};
            add(total, sum_row(args, row, corner.left + args.columns.origin, constant));
        }
    });
    corner.out->value = convert<Out>(total);
}
