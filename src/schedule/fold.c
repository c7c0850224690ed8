/* Takes scalings and sums into the alpha and beta of products. A sum of scaled products and of one
 * scaled array, the addend, becomes those products alone: `c *= s; c -= r * (a @ b)` is one call.
 *
 * Products add to the addend where it lies. So it must be the sum's own target, or else die in the
 * sum and leave its memory to the result, as `v` does in `v = s * v + a @ b`. */
#include "schedule/program.h"

/* Alpha and beta start as moderate scalars, and two more keep them far from overflow. */
enum { MAX_SCALINGS = 2 };
enum { MAX_PRODUCTS = 4 };

_Static_assert(FM_SPARE_FOLDS >= MAX_PRODUCTS * (MAX_SCALINGS + 2) + MAX_SCALINGS + 1,
               "a sum has a factor and a one for each product, and a factor for its addend");

typedef struct {
    bool negates;
    int count;
    struct {
        fm_fold_kind kind;
        int slot;
    } scalings[MAX_SCALINGS];
} factor;

typedef struct {
    const fm_program *program;
    int root;            /* the task that gives the sum */
    bool opens_sums;     /* whether an earlier sum is taken apart, or can only be the addend */
    fm_task_set members; /* the tasks that it replaces */
    int product_count, products[MAX_PRODUCTS];
    factor factors[MAX_PRODUCTS];
    int addend; /* a view, or -1 */
    factor addend_factor;
} sum;

static int result_of(const sum *s)
{
    return s->program->tasks[s->root].output;
}

static bool is_like_result(const sum *s, int view)
{
    const fm_view *layout = fm_layout(s->program, view);
    const fm_view *result = fm_layout(s->program, result_of(s));
    return layout->dtype == result->dtype && fm_same_shape(&layout->shape, &result->shape);
}

static bool scale(factor *f, const fm_task *map, int input)
{
    if (map->inputs[input] != FM_KEY_MODERATE_SCALAR || f->count == MAX_SCALINGS)
        return false;
    f->scalings[f->count].kind = map->form.op == FM_OP_DIVIDE ? FM_FOLD_DIVIDE : FM_FOLD_MULTIPLY;
    f->scalings[f->count++].slot = fm_scalar_slot(map->op_number, input);
    return true;
}

/* If the map only scales or negates an array: adds that to the factor, and returns the array. */
static int scaled_input(factor *f, const fm_task *map)
{
    const int array = map->form.op == FM_OP_MULTIPLY && map->inputs[0] < 0;
    if (map->form.op == FM_OP_NEGATIVE)
        f->negates = !f->negates;
    else if ((map->form.op != FM_OP_MULTIPLY && map->form.op != FM_OP_DIVIDE) ||
             !scale(f, map, 1 - array))
        return -1;
    return map->inputs[array];
}

static bool is_used_after_root(const sum *s, int buffer)
{
    const fm_program *program = s->program;
    for (const fm_task *task = &program->tasks[s->root + 1];
         task < program->tasks + program->task_count; task++) {
        for (int i = -1; i < task->form.input_count; i++) {
            const int view = i < 0 ? task->output : task->inputs[i];
            if (view >= 0 && program->views[view].buffer == buffer)
                return true;
        }
    }
    return program->buffers[buffer].is_visible;
}

/* What a map makes is no good: that map fuses with the sum and with what follows it. */
static bool can_leave_memory(const sum *s, int view, int reader)
{
    const fm_program *program = s->program;
    const int writer = fm_writer_of(program, view, reader);
    const bool is_in_memory =
        writer < 0 ? fm_buffer_of(program, view)->is_stored : !fm_can_fuse(&program->tasks[writer]);
    return is_in_memory && fm_fills_buffer(program, view) &&
           fm_fills_buffer(program, result_of(s)) &&
           fm_steps_as(fm_layout(program, view), fm_layout(program, result_of(s))) &&
           program->views[view].buffer != program->views[result_of(s)].buffer &&
           !is_used_after_root(s, program->views[view].buffer);
}

static bool take_addend(sum *s, int view, int reader, const factor *f)
{
    if (s->addend >= 0 || (view != result_of(s) && !can_leave_memory(s, view, reader)))
        return false;
    for (int i = fm_writer_of(s->program, view, s->root); i > reader;
         i = fm_writer_of(s->program, view, i)) {
        if (!fm_set_has(&s->members, i))
            return false;
    }
    s->addend = view;
    s->addend_factor = *f;
    return true;
}

static bool take_product(sum *s, int number, const factor *f)
{
    const fm_task *product = &s->program->tasks[number];
    const int room = product->inputs[FM_INPUT_ALPHA] == FM_KEY_MODERATE_SCALAR
                         ? MAX_SCALINGS - product->alpha_scalings
                         : 0;
    if (s->product_count == MAX_PRODUCTS || f->count > room ||
        fm_writer_of(s->program, product->inputs[FM_INPUT_A], s->root) > number ||
        fm_writer_of(s->program, product->inputs[FM_INPUT_B], s->root) > number)
        return false;
    s->products[s->product_count] = number;
    s->factors[s->product_count++] = *f;
    return true;
}

static bool has_other_reader(const fm_program *program, int writer, int reader)
{
    const fm_task *tasks = program->tasks;
    if (tasks[reader].form.kind == FM_DO_MAP) {
        fm_task_set ignored = {0};
        fm_set_add(&ignored, reader);
        return fm_result_is_seen(program, writer, &ignored);
    }
    /* A product adds to the result in place, so that nothing after it sees the old values. */
    for (int i = writer + 1; i < reader; i++) {
        if (!tasks[i].is_dropped && fm_task_reads(program, &tasks[i], tasks[writer].output))
            return true;
    }
    return false;
}

static bool take_term(sum *s, int view, int reader, const factor *f);

/* Takes in the task that makes the view for this reader alone, and the terms that it reads. */
static bool take_writer(sum *s, int view, int reader, factor f)
{
    const int number = fm_writer_of(s->program, view, reader);
    if (number < 0)
        return false;
    const fm_task *task = &s->program->tasks[number];
    if (task->output != view || task->form.dtype != fm_layout(s->program, view)->dtype ||
        has_other_reader(s->program, number, reader))
        return false;
    fm_set_add(&s->members, number);
    if (task->form.kind == FM_DO_MAP) {
        const int input = task->hands_over ? task->inputs[0] : scaled_input(&f, task);
        return take_term(s, input, number, &f);
    }
    if (task->form.kind != FM_DO_PRODUCT || !take_product(s, number, &f))
        return false;
    return !task->form.reads_output ||
           (s->opens_sums && task->has_unit_beta && take_term(s, view, number, &f));
}

static bool take_term(sum *s, int view, int reader, const factor *f)
{
    if (view < 0 || !is_like_result(s, view))
        return false;
    const sum before = *s;
    if (take_writer(s, view, reader, *f))
        return true;
    *s = before;
    return take_addend(s, view, reader, f);
}

static bool take_root(sum *s)
{
    const fm_task *root = &s->program->tasks[s->root];
    const fm_op op = root->form.op;
    factor first = {0};
    factor second = {.negates = op == FM_OP_SUBTRACT};
    fm_set_add(&s->members, s->root);
    if (root->form.dtype != fm_layout(s->program, root->output)->dtype)
        return false;
    if (root->form.kind == FM_DO_PRODUCT)
        return root->form.reads_output && root->inputs[FM_INPUT_BETA] == FM_KEY_MODERATE_SCALAR &&
               take_product(s, s->root, &first) && take_term(s, root->output, s->root, &first) &&
               s->product_count == 1;
    /* A lone quotient stays exact, where a product with the reciprocal would not be. */
    if (root->form.kind != FM_DO_MAP || op == FM_OP_DIVIDE)
        return false;
    if (op != FM_OP_ADD && op != FM_OP_SUBTRACT && op != FM_OP_ADD_SCALED) {
        const int input = scaled_input(&first, root);
        return take_term(s, input, s->root, &first);
    }
    return (op != FM_OP_ADD_SCALED || scale(&second, root, 2)) &&
           take_term(s, root->inputs[0], s->root, &first) &&
           take_term(s, root->inputs[1], s->root, &second) &&
           s->program->views[root->inputs[0]].buffer != s->program->views[root->inputs[1]].buffer;
}

static int target_of(const sum *s)
{
    return s->addend < 0 ? result_of(s) : s->addend;
}

static bool find_sum(sum *s, const fm_program *program, int root, bool opens_sums)
{
    *s = (sum){.program = program, .root = root, .opens_sums = opens_sums, .addend = -1};
    if (!take_root(s) || s->product_count == 0 || fm_set_next(&s->members, 0) == root)
        return false;
    const int target = target_of(s);
    for (int i = 0; i < 2 * s->product_count; i++) {
        const int input = program->tasks[s->products[i / 2]].inputs[i % 2];
        const bool shares_buffer = program->views[input].buffer == program->views[target].buffer;
        if (target == result_of(s) ? fm_may_overlap(program, input, target) : shares_buffer)
            return false;
    }
    return fm_view_suits_blas(fm_layout(program, target));
}

static void add_fold(fm_program *program, fm_fold_kind kind, const fm_task *product, int target,
                     int factor_slot)
{
    program->folds[program->fold_count++] = (fm_scalar_fold){
        kind, product->form.dtype, fm_scalar_slot(product->op_number, target), factor_slot};
}

static void apply(fm_program *program, const fm_task *product, int target, const factor *f)
{
    for (int i = 0; i < f->count; i++)
        add_fold(program, f->scalings[i].kind, product, target, f->scalings[i].slot);
    if (f->negates)
        add_fold(program, FM_FOLD_NEGATE, product, target, 0);
}

/* The products in the order in which they are to run. Returns how many. */
static int rewrite_products(fm_task *rewritten, fm_program *program, const sum *s)
{
    /* Without an addend, one that sets its target must come first, and the last found is such. */
    int i = 0;
    for (int found = s->product_count - 1; found >= 0; found--, i++) {
        fm_task *product = &rewritten[i];
        *product = program->tasks[s->products[found]];
        product->output = target_of(s);
        product->alpha_scalings += s->factors[found].count;
        apply(program, product, FM_INPUT_ALPHA, &s->factors[found]);
        if (i == 0 && s->addend < 0)
            continue;
        if (s->products[found] != s->root && !product->has_unit_beta) {
            add_fold(program, FM_FOLD_SET_ONE, product, FM_INPUT_BETA, 0);
            product->form.reads_output = product->has_unit_beta = true;
        }
        if (i == 0) {
            apply(program, product, FM_INPUT_BETA, &s->addend_factor);
            product->has_unit_beta &= s->addend_factor.count == 0 && !s->addend_factor.negates;
        }
    }
    return i;
}

/* The new tasks end where the root was. There are never more of them than there were members. */
static void replace_members(fm_program *program, const sum *s)
{
    fm_task added[MAX_PRODUCTS + 1] = {0};
    int count = rewrite_products(added, program, s);
    int kept = 0;
    for (int i = 0; i <= s->root; i++)
        added[0].folded_ops += fm_set_has(&s->members, i);
    added[0].folded_ops -= count;
    if (target_of(s) != result_of(s)) {
        program->buffers[program->views[s->addend].buffer].is_taken_over = true;
        added[count++] =
            fm_hand_over(program, result_of(s), s->addend, program->tasks[s->root].op_number);
    }
    for (int i = 0; i <= s->root; i++) {
        if (!fm_set_has(&s->members, i))
            program->tasks[kept++] = program->tasks[i];
    }
    for (; kept <= s->root - count; kept++)
        program->tasks[kept].is_dropped = true;
    for (int i = 0; i < count; i++)
        program->tasks[kept + i] = added[i];
}

void fm_fold_into_products(fm_program *program)
{
    const int most_folds = FM_FOLDS_PER_OP * program->batch_op_count;
    bool has_product = false;
    for (int i = 0; i < program->task_count && program->fold_count <= most_folds; i++) {
        sum s;
        has_product |= program->tasks[i].form.kind == FM_DO_PRODUCT;
        /* A product that has been placed moves again only if it must: its factors live longer. */
        if (has_product && (find_sum(&s, program, i, false) || find_sum(&s, program, i, true)))
            replace_members(program, &s);
    }
}
