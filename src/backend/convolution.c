/* Chooses the plane in which a correlation is tiled. */
#include "backend/convolution.h"

#include <stdlib.h>
#include <string.h>

/* So many channels may lie between a plane's columns. */
enum { MOST_CHANNELS = 8 };
/* Taps across rows are worth a tile only if each row that is loaded serves several results. */
enum { LEAST_FILTERED_ROWS = 4 };

static const fm_convolution_axis UNIT_AXIS = {.extent = 1, .length = 1, .taps = 1};

static int64_t stride_of(const fm_step_operand *operand, int axis)
{
    return operand->shape.dims[axis] > 1 ? operand->strides[axis] : 0;
}

static fm_convolution_axis axis_of(const fm_step *step, int axis)
{
    const fm_step_operand *out = &step->operands[FM_CONVOLUTION_OUT];
    const fm_step_operand *x = &step->operands[FM_CONVOLUTION_X];
    const fm_step_operand *taps = &step->operands[FM_CONVOLUTION_TAPS];
    const bool is_filtered = step->axes >> axis & 1;
    return (fm_convolution_axis){
        .extent = out->shape.dims[axis],
        .length = (is_filtered ? x : out)->shape.dims[axis],
        .taps = is_filtered ? taps->shape.dims[axis] : 1,
        .origin = is_filtered ? step->settings[axis] : 0,
        .out_stride = stride_of(out, axis),
        .x_stride = stride_of(x, axis),
        .tap_stride = stride_of(taps, axis),
    };
}

static bool is_plain(const fm_convolution_axis *axis)
{
    return axis->taps == 1 && axis->origin == 0 && axis->length == axis->extent;
}

static bool shares_taps(const fm_convolution_axis *axis)
{
    return axis->taps > 1 || axis->tap_stride == 0;
}

static fm_convolution_axis take_outer(fm_convolution_form *form, int number)
{
    if (number < 0)
        return UNIT_AXIS;
    const fm_convolution_axis taken = form->outer[number];
    memmove(&form->outer[number], &form->outer[number + 1],
            (size_t)(--form->outer_count - number) * sizeof taken);
    return taken;
}

static void add_in_order(fm_convolution_form *form, fm_convolution_axis axis)
{
    int place = form->outer_count++;
    for (; place > 0 && llabs(form->outer[place - 1].out_stride) > llabs(axis.out_stride); place--)
        form->outer[place] = form->outer[place - 1];
    form->outer[place] = axis;
}

static void merge_plain_axes(fm_convolution_form *form)
{
    for (int i = form->outer_count - 1; i > 0; i--) {
        fm_convolution_axis *fast = &form->outer[i - 1];
        const fm_convolution_axis *slow = &form->outer[i];
        if (is_plain(fast) && is_plain(slow) &&
            slow->out_stride == fast->out_stride * fast->extent &&
            slow->x_stride == fast->x_stride * fast->extent &&
            slow->tap_stride == fast->tap_stride * fast->extent)
            fast->length = fast->extent *= take_outer(form, i).extent;
    }
}

/* The fastest axis that shares its taps, or a longer one if that lies only a few channels apart. */
static int choose_columns(const fm_convolution_form *form)
{
    int best = -1;
    int64_t channels = 1;
    for (int i = 0; i < form->outer_count && (best < 0 || channels <= MOST_CHANNELS); i++) {
        const fm_convolution_axis *axis = &form->outer[i];
        if (shares_taps(axis) && (best < 0 || axis->extent > form->outer[best].extent))
            best = i;
        channels *= axis->extent;
    }
    return best;
}

/* The axis with the most taps, or else the longest. */
static int choose_rows(const fm_convolution_form *form)
{
    int best = -1;
    int64_t best_taps = 0;
    for (int i = 0; i < form->outer_count; i++) {
        const fm_convolution_axis *axis = &form->outer[i];
        if (!shares_taps(axis) || (axis->taps > 1 && axis->extent < LEAST_FILTERED_ROWS))
            continue;
        if (axis->taps > best_taps || (axis->taps == best_taps && best_taps == 1 &&
                                       axis->extent > form->outer[best].extent)) {
            best = i;
            best_taps = axis->taps;
        }
    }
    return best;
}

fm_convolution_form fm_convolution_form_of(const fm_step *step)
{
    const fm_dtype tap_dtype = step->operands[FM_CONVOLUTION_TAPS].dtype;
    const bool is_complex = fm_kind_of(step->operands[FM_CONVOLUTION_X].dtype) == FM_KIND_COMPLEX;
    fm_convolution_form form = {
        .planes = 1,
        .outer_taps = 1,
        .sum_dtype = is_complex ? fm_promote(tap_dtype, FM_COMPLEX64) : tap_dtype,
        .boundary = (fm_boundary)(step->variant & ~FM_CONVOLUTION_REPAIRS),
        .repairs = step->variant & FM_CONVOLUTION_REPAIRS,
    };
    for (int i = 0; i < step->operands[FM_CONVOLUTION_OUT].shape.ndim; i++) {
        const fm_convolution_axis axis = axis_of(step, i);
        if (axis.extent > 1 || !is_plain(&axis))
            add_in_order(&form, axis);
    }
    merge_plain_axes(&form);
    form.columns = take_outer(&form, choose_columns(&form));
    form.rows = take_outer(&form, choose_rows(&form));
    for (const fm_convolution_axis *axis = form.outer; axis < form.outer + form.outer_count;
         axis++) {
        form.interleaved_count += llabs(axis->out_stride) < llabs(form.columns.out_stride);
        form.planes *= axis->extent;
        form.outer_taps *= axis->taps;
    }
    return form;
}
