// Direct correlation with a thread for each result, and no size in its source. It serves work that
// is too small to repay a compile, or whose planes would leave tiles mostly empty.
//
// The generated source also defines REPAIRS.
#include "convolution.cuh"

template <typename V>
DEVICE bool is_finite(V x)
{
    if constexpr (is_complex<V>)
        return x.re - x.re == 0 && x.im - x.im == 0;
    else
        return x - x == 0;
}

DEVICE T sum_row(const Arguments &args, const Plane &row, int64_t left, T constant)
{
    const Axis &axis = args.columns;
    T sum = {};
    if (!row.is_constant && left >= 0 && left + axis.taps <= axis.length) {
        for (int64_t q = 0; q < axis.taps; q++)
            add_product(sum, convert<T>(row.x[(left + q) * axis.x_stride].value),
                        row.taps[q * axis.tap_stride].value);
        return sum;
    }
#pragma unroll 1
    for (int64_t q = 0; q < axis.taps; q++) {
        const int64_t source = row.is_constant ? -1 : args.source(axis, left + q);
        add_product(sum, source < 0 ? constant : convert<T>(row.x[source * axis.x_stride].value),
                    row.taps[q * axis.tap_stride].value);
    }
    return sum;
}

extern "C" __global__ void __launch_bounds__(THREADS) fm_correlate_points(const Arguments args)
{
    await_earlier_kernels();
    uint64_t count = args.rows.extent * args.columns.extent;
#pragma unroll
    for (int i = 0; i < OUTER; i++)
        count *= args.outer[i].extent;
    const uint64_t number = (uint64_t)blockIdx.x * THREADS + threadIdx.x;
    if (number >= count)
        return;
    const Corner corner =
        count >> 32 ? locate<1, 1>(args, number) : locate<1, 1>(args, (uint32_t)number);
    if (REPAIRS && is_finite(corner.out->value))
        return;

    const T constant = args.constant();
    T total = {};
    for_each_plane(args, corner, {args.x, args.taps, false}, [&](const Plane &plane) {
#pragma unroll 1
        for (int64_t p = 0; p < args.rows.taps; p++) {
            const int64_t source = args.source(args.rows, corner.top + args.rows.origin + p);
            const Plane row = {plane.x + source * args.rows.x_stride,
                               plane.taps + p * args.rows.tap_stride,
                               plane.is_constant || source < 0};
            add(total, sum_row(args, row, corner.left + args.columns.origin, constant));
        }
    });
    corner.out->value = convert<Out>(total);
}
