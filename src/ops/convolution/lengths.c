/* The lengths of transforms, and of their blocks. */
#include "ops/convolution/methods.h"

#include <stdlib.h>

enum { LEAST_BLOCK_LENGTH = 64 };
/* Hops are multiples of this, which keeps all blocks aligned alike. */
enum { HOP_UNIT = 8 };

static int64_t power_of_two_from(int64_t least)
{
    int64_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

/* The least even length from `least` on whose factors are 2, 3 and 5. */
static int64_t smooth_length_from(int64_t least)
{
    int64_t best = power_of_two_from(least);
    for (int64_t fives = 1; fives < best; fives *= 5) {
        for (int64_t odd = fives; odd < best; odd *= 3) {
            const int64_t length = 2 * odd * power_of_two_from((least + 2 * odd - 1) / (2 * odd));
            best = length < best ? length : best;
        }
    }
    return best;
}

/* So many points keep what wraps around clear of the results. */
static int64_t least_length(const fm_correlation *c, int axis)
{
    const int64_t end = c->origins[axis] + fm_taps_along(c, axis) - 1 + c->shape.dims[axis];
    const int64_t tail = c->x->view.shape.dims[axis] - c->origins[axis];
    /* Another boundary is padded first, and then no more than the results' windows is needed. */
    if (!fm_continues_with_zeros(c))
        return c->shape.dims[axis] + fm_taps_along(c, axis) - 1;
    return end > tail ? end : tail;
}

fm_spectral_plan fm_plan_whole(const fm_correlation *c)
{
    fm_spectral_plan plan = {0};
    const int64_t *strides = c->x->view.strides;
    for (int axis = 0; axis < c->shape.ndim; axis++) {
        if (!fm_is_filtered(c, axis))
            continue;
        int i = plan.count++;
        for (; i > 0 && llabs(strides[plan.along[i - 1].axis]) < llabs(strides[axis]); i--)
            plan.along[i] = plan.along[i - 1];
        plan.along[i] = (fm_spectral_axis){axis, smooth_length_from(least_length(c, axis)), 0};
    }
    return plan;
}

void fm_plan_blocks(fm_spectral_plan *plan, const fm_correlation *c, int doublings)
{
    for (fm_spectral_axis *along = plan->along; along < plan->along + plan->count; along++) {
        const int64_t taps = fm_taps_along(c, along->axis);
        const int64_t least = power_of_two_from(taps + taps / 4 + HOP_UNIT);
        const int64_t length = (least > LEAST_BLOCK_LENGTH ? least : LEAST_BLOCK_LENGTH)
                               << doublings;
        const int64_t whole = power_of_two_from(least_length(c, along->axis));
        along->length = length < whole ? length : whole;
        along->hop = length < whole ? (length - taps + 1) / HOP_UNIT * HOP_UNIT : 0;
    }
}

bool fm_plan_suits_lines(const fm_spectral_plan *plan, const fm_correlation *c)
{
    const fm_device *device = fm_array_device(c->x);
    const fm_dtype dtype = fm_spectral_dtype(c);
    for (int i = 0; i < plan->count; i++) {
        const bool is_real = i == plan->count - 1 && fm_kind_of(dtype) == FM_KIND_REAL;
        const int64_t stride = llabs(c->x->view.strides[plan->along[i].axis]);
        if (!device->backend->lines_abreast(
                device->context, is_real ? FM_REAL_FORWARD : FM_COMPLEX_FORWARD,
                fm_part_dtype(dtype), plan->along[i].length, stride > 0 ? stride : 1))
            return false;
    }
    return true;
}
