#include "backend/dense_factors.h"

fm_factor_pass fm_factor_pass_of(const fm_step *step)
{
    const fm_step_operand *x = &step->operands[FM_FACTORS_X];
    fm_factor_pass pass = {
        .dtype = step->operands[FM_FACTORS_MATRICES].dtype,
        .before = x->shape.dims[0],
        .after = x->shape.dims[x->shape.ndim - 1],
        .axis_count = x->shape.ndim - 2,
        .is_transposed = step->variant != 0,
    };
    pass.after *= pass.dtype == x->dtype ? 1 : 2;
    int64_t first = 0;
    for (int i = 0; i < pass.axis_count; i++) {
        fm_factor_axis *axis = &pass.axes[i];
        *axis =
            (fm_factor_axis){x->shape.dims[i + 1], step->operands[FM_FACTORS_OUT].shape.dims[i + 1],
                             step->axes >> (i + 1) & 1, first};
        first += axis->is_multiplied ? axis->from * axis->to : 0;
    }
    return pass;
}

/* Exchanging two stages shows that the one for which this is less should go first. */
static double growth(const fm_factor_axis *axis)
{
    return 1 / (double)axis->from - 1 / (double)axis->to;
}

/* -1 if all are done. */
static int next_axis(const fm_factor_pass *pass, unsigned done)
{
    int next = -1;
    for (int i = pass->axis_count; i-- > 0;) {
        if (pass->axes[i].is_multiplied && !(done >> i & 1) &&
            (next < 0 || growth(&pass->axes[i]) < growth(&pass->axes[next])))
            next = i;
    }
    return next;
}

static int64_t span(const fm_factor_pass *pass, unsigned done, int first, int end)
{
    int64_t size = 1;
    for (int i = first; i < end; i++)
        size *= done >> i & 1 ? pass->axes[i].to : pass->axes[i].from;
    return size;
}

fm_factor_stages fm_factor_stages_of(const fm_factor_pass *pass)
{
    const double per_term = fm_kind_of(pass->dtype) == FM_KIND_COMPLEX ? 4 : 1;
    fm_factor_stages all = {.first_slab = span(pass, 0, 0, pass->axis_count)};
    all.largest_slab = all.first_slab;
    unsigned done = 0;
    for (int i; (i = next_axis(pass, done)) >= 0; done |= 1U << i) {
        const fm_factor_axis *axis = &pass->axes[i];
        fm_factor_stage *stage = &all.stages[all.count++];
        *stage = (fm_factor_stage){
            .outer = span(pass, done, 0, i),
            .from = axis->from,
            .to = axis->to,
            .inner = span(pass, done, i + 1, pass->axis_count),
            .first = axis->first,
            .from_stride = pass->is_transposed ? axis->to : 1,
            .to_stride = pass->is_transposed ? 1 : axis->from,
        };
        all.last_slab = stage->outer * stage->to * stage->inner;
        all.largest_slab = all.last_slab > all.largest_slab ? all.last_slab : all.largest_slab;
        all.multiply_adds += per_term * (double)all.last_slab * (double)stage->from;
    }
    return all;
}
