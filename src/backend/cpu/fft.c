/* FFT steps, one axis at a time, with the workers sharing the lines along it.
 *
 * FFTW only ever sees one dense line. Its estimated plans walk long strides badly, so strided lines
 * are copied out and back in bundles of neighbours; and with one plan for every line, no result
 * depends on the layout or on the number of threads. */
#include "backend/cpu/fft.h"

#include "backend/cpu/steps.h"
#include "backend/cpu/workers.h"

#include <string.h>

/* Lines are numbered by the two batches and by the signal's other axes. */
enum { MAX_OTHER_AXES = FM_MAX_FFT_RANK + 1 };

typedef struct {
    char *data;
    int64_t item_size;
    fm_fft_axis along, others[MAX_OTHER_AXES]; /* the fastest first */
} lines;

/* All the transforms along one axis. */
typedef struct {
    fm_fft_kind kind;
    lines in, out;
    int other_count;
    int64_t length, line_count;
    int64_t bundle, pitch; /* the lines that are staged together, and the bytes of each */
    int tasks;
    fm_cpu_line_fft fft;
    char *workspace;
} sweep;

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int find_lines(lines *found, const fm_step *step, const fm_bindings *bindings, int operand,
                      int axis)
{
    const fm_fft_layout layout = fm_fft_layout_of(step, operand);
    found->data = bindings ? bindings->addresses[step->first_address + operand] : NULL;
    found->item_size = fm_item_size(step->operands[operand].dtype);
    found->along = layout.signal[axis];
    int count = 0;
    if (layout.inner.extent > 1)
        found->others[count++] = layout.inner;
    for (int i = layout.rank - 1; i >= 0; i--) {
        if (i != axis)
            found->others[count++] = layout.signal[i];
    }
    found->others[count++] = layout.outer;
    return count;
}

/* Sweep `number` of the step. The halved axis comes first, or in an inverse last. That sweep, or
 * else the first, leads from x to out, and the others are in place. */
static sweep describe_sweep(const fm_step *step, const fm_bindings *bindings, int number)
{
    const fm_fft_layout whole = fm_fft_layout_of(step, fm_fft_whole_operand(step));
    const bool ends_real = step->variant == FM_REAL_INVERSE;
    const int axis = ends_real ? number : whole.rank - 1 - number;
    const bool crosses = axis == whole.rank - 1;
    sweep s = {.kind = step->variant, .length = whole.signal[axis].extent, .line_count = 1};
    if (!crosses && s.kind >= FM_REAL_FORWARD)
        s.kind = ends_real ? FM_COMPLEX_INVERSE : FM_COMPLEX_FORWARD;
    find_lines(&s.in, step, bindings, crosses || ends_real ? FM_FFT_IN : FM_FFT_OUT, axis);
    s.other_count =
        find_lines(&s.out, step, bindings, crosses || !ends_real ? FM_FFT_OUT : FM_FFT_IN, axis);
    for (int i = 0; i < s.other_count; i++)
        s.line_count *= s.out.others[i].extent;

    const int64_t bytes =
        larger(s.in.along.extent * s.in.item_size, s.out.along.extent * s.out.item_size);
    s.pitch = fm_cpu_line_pitch(bytes);
    const int64_t most = s.in.along.stride == 1 && s.out.along.stride == 1
                             ? 1
                             : fm_cpu_min(FM_CPU_MAX_BUNDLE, s.line_count);
    s.bundle = larger(1, fm_cpu_min(most, FM_CPU_BUNDLE_BYTES / s.pitch));
    const double work = (double)(s.line_count * s.length) * fm_cpu_fft_nanoseconds(s.length);
    s.tasks = fm_cpu_task_count(work, s.line_count / s.bundle);
    return s;
}

static int64_t staging_bytes(const sweep *s)
{
    return 2 * s->bundle * s->pitch;
}

static char *line_start(const lines *of, int other_count, int64_t number)
{
    int64_t offset = 0;
    for (int i = 0; i < other_count - 1; number /= of->others[i++].extent)
        offset += number % of->others[i].extent * of->others[i].stride;
    return of->data + (offset + number * of->others[other_count - 1].stride) * of->item_size;
}

static inline void copy_across(char *const *to, int64_t to_step, char *const *from,
                               int64_t from_step, int count, int64_t length, size_t item_size)
{
    for (int64_t i = 0; i < length; i++) {
        for (int line = 0; line < count; line++)
            memcpy(to[line] + i * to_step, from[line] + i * from_step, item_size);
    }
}

static void copy_lines(char *const *to, int64_t to_stride, char *const *from, int64_t from_stride,
                       int count, const lines *like)
{
    enum { SINGLE = 2 * sizeof(float), DOUBLE = 2 * sizeof(double) }; /* reals are never strided */
    const int64_t length = like->along.extent;
    if (to_stride == from_stride) {
        for (int line = 0; line < count; line++)
            memcpy(to[line], from[line], (size_t)(length * like->item_size));
    } else if (like->item_size == SINGLE) {
        copy_across(to, to_stride * SINGLE, from, from_stride * SINGLE, count, length, SINGLE);
    } else {
        copy_across(to, to_stride * DOUBLE, from, from_stride * DOUBLE, count, length, DOUBLE);
    }
}

/* Where a bundle's lines are, and where FFTW will find or leave them. */
typedef struct {
    char *home[FM_CPU_MAX_BUNDLE], *dense[FM_CPU_MAX_BUNDLE];
    bool is_staged;
} bundle;

static void locate(bundle *b, const sweep *s, const lines *of, fm_cpu_range range, char *staging)
{
    const int64_t count = range.end - range.first;
    b->is_staged = of->along.stride != 1;
    for (int i = 0; i < count; i++) {
        b->home[i] = line_start(of, s->other_count, range.first + i);
        b->is_staged |= (uintptr_t)b->home[i] % FM_FFTW_ALIGNMENT != 0;
    }
    for (int i = 0; i < count; i++)
        b->dense[i] = b->is_staged ? staging + i * s->pitch : b->home[i];
}

/* A sweep in place is never along the fastest axis, so it stages both sides. */
static void transform_bundle(const sweep *s, fm_cpu_range range, char *staging)
{
    const int count = (int)(range.end - range.first);
    bundle in;
    bundle out;
    locate(&in, s, &s->in, range, staging);
    locate(&out, s, &s->out, range, staging + staging_bytes(s) / 2);
    if (in.is_staged)
        copy_lines(in.dense, 1, in.home, s->in.along.stride, count, &s->in);
    for (int i = 0; i < count; i++)
        fm_cpu_transform_line(&s->fft, in.dense[i], out.dense[i]);
    if (out.is_staged)
        copy_lines(out.home, s->out.along.stride, out.dense, 1, count, &s->out);
}

/* Staging is in the step's workspace: the workers would keep scratch for a long line for ever. */
static void transform_share(const void *job, int task, void *scratch)
{
    (void)scratch;
    const sweep *s = job;
    const fm_cpu_range share = fm_cpu_share(s->line_count, s->tasks, task);
    for (int64_t first = share.first; first < share.end; first += s->bundle)
        transform_bundle(s, (fm_cpu_range){first, fm_cpu_min(first + s->bundle, share.end)},
                         s->workspace + task * staging_bytes(s));
}

static int sweep_count(const fm_step *step)
{
    return __builtin_popcount((unsigned)step->axes);
}

/* Planning is left to the run, by when a length that no memory can hold has been refused. */
static fm_status prepare(fm_step *step)
{
    for (int i = 0; i < sweep_count(step); i++) {
        const sweep s = describe_sweep(step, NULL, i);
        step->workspace_bytes = larger(step->workspace_bytes, s.tasks * staging_bytes(&s));
    }
    return FM_OK;
}

static void run(const fm_step *step, const fm_bindings *bindings)
{
    const fm_dtype precision = fm_part_dtype(step->operands[FM_FFT_OUT].dtype);
    for (int i = 0; i < sweep_count(step); i++) {
        sweep s = describe_sweep(step, bindings, i);
        s.fft = fm_cpu_plan_line_fft(s.kind, precision, s.length);
        s.workspace = bindings->workspace;
        fm_cpu_run_tasks(transform_share, &s, s.tasks);
    }
}

const fm_cpu_runner fm_cpu_fft_runner = {.prepare = prepare, .run = run};
