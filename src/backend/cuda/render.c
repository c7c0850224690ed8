#include "backend/cuda/render.h"

#include "backend/cuda/launch.h"
#include "backend/cuda/walk.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    FILE *out;
    const fm_step *step;
    fm_cuda_walk walk;
    int number;
} writer;

enum { RUN_TOTALS = -1 }; /* the name of a run's Totals, which is no stage's */

/* Of the two sorts of stage. */
static const char *const holder_types[] = {"Elements", "Results"};
static const char *const holder_names[] = {"e", "r"};
static const char *const holder_lanes[] = {"LANES", "RESULT_LANES"};

void fm_cuda_write_op(FILE *out, fm_op op, fm_dtype dtype)
{
    const char *result = fm_cuda_type(fm_op_result_dtype(op, dtype));
    fprintf(out, "#define M(name) name%s\nDEVICE %s %s_%s",
            fm_part_dtype(dtype) == FM_FLOAT32 ? "##f" : "", result, fm_ops[op].name,
            fm_dtype_name(dtype));
    for (int i = 0; i < fm_ops[op].arity; i++)
        fprintf(out, "%s%s %c", i ? ", " : "(", fm_cuda_type(fm_op_operand_dtype(op, i, dtype)),
                'a' + i);
    fprintf(out, ") { using T = %s; using U = uint%d_t; return (%s)%s; }\n#undef M\n",
            fm_cuda_type(dtype), fm_item_size(dtype) > 4 ? 64 : 32, result,
            fm_ops[op].formula[fm_kind_of(dtype)]);
}

/* It stands outside its step's namespace, so that the expression means what it did in its trial.
 * Its name is its place, since its number differs from one process to the next. */
static void write_user_op(FILE *out, const fm_user_op *op, int step, int node)
{
    const char *type = fm_cuda_type(op->dtype);
    fprintf(out, "#include \"user_ops.cuh\"\nnamespace user%d_%d {\nusing T = UserType<%s>;\n",
            step, node, type);
    if (op->arity == 1)
        fprintf(out, "DEVICE %s apply(T x) { return (T)(\n#line 1 \"map\"\n", type);
    else
        fprintf(
            out,
            "DEVICE %s apply(%s first, %s second) { const T a = first, b = second; return (T)(\n"
            "#line 1 \"combine\"\n",
            type, type, type);
    fprintf(out, "%s); }\n#line 1 \"fusemat.cu\"\n}\n", op->expression);
}

void fm_cuda_write_trial(FILE *out, const fm_user_op *op)
{
    fputs("#include \"values.cuh\"\n", out);
    write_user_op(out, op, 0, 0);
    fprintf(out, "__global__ void fm_trial(%s *x) { x[0] = user0_0::apply(x[1]%s); }\n",
            fm_cuda_type(op->dtype), op->arity == 1 ? "" : ", x[2]");
}

static fm_dtype compute_dtype(const writer *w, const fm_node *node)
{
    if (fm_node_reduces(node))
        return fm_cuda_total_dtype(w->step, &w->walk, node);
    if (fm_is_user_op(node->op))
        return node->dtype;
    return w->step->nodes[node->args[fm_ops[node->op].arity - 1]].dtype;
}

static void write_op_name(const writer *w, int number)
{
    const fm_node *node = &w->step->nodes[number];
    if (fm_is_user_op(node->op))
        fprintf(w->out, "user%d_%d::apply", w->number, number);
    else
        fprintf(w->out, "%s_%s", fm_ops[node->op].name, fm_dtype_name(compute_dtype(w, node)));
}

static void write_ops(const writer *w, bool is_written[FM_OP_TOTAL][FM_DTYPE_COUNT])
{
    for (int i = 0; i < w->step->node_count; i++) {
        const fm_node *node = &w->step->nodes[i];
        if ((node->kind != FM_NODE_OP && node->kind != FM_NODE_REDUCE) || fm_is_user_op(node->op))
            continue;
        bool *written = &is_written[node->op][compute_dtype(w, node)];
        if (!*written)
            fm_cuda_write_op(w->out, node->op, compute_dtype(w, node));
        *written = true;
    }
}

static void write_constants(const writer *w)
{
    const fm_step *step = w->step;
    const fm_cuda_walk *walk = &w->walk;
    int words = step->kind == FM_STEP_PIPELINE ? 2 * (step->pipeline.fft_count + 1) : 0;
    for (int i = 0; i < step->node_count; i++)
        words += fm_cuda_constant_words(&step->nodes[i]);
    const struct {
        const char *name;
        int value;
    } constants[] = {
        {"OPERANDS", step->operand_count},
        {"CONSTANTS", words},
        {"STAGES", step->stage_count},
        {"RANK", step->rank},
        {"KEPT_RANK", walk->kept_rank},
        {"LANE_AXIS", walk->lane_axis},
        {"LANES", walk->lanes},
        {"IS_RAGGED", walk->is_ragged},
        {"TILE_AXIS", walk->tile_axis},
        {"TILE_WIDTH", FM_CUDA_TILE_WIDTH},
        {"RUN_AXIS", walk->run_axis},
        {"RUN_TOTALS", RUN_TOTALS},
        {"THREADS", walk->threads},
        {"REDUCERS", walk->reducers},
        {"UNROLL", walk->unroll},
        {"KEPT_UNROLL", walk->kept_unroll},
        {"FULL_ROUNDS", walk->full_rounds},
        {"ITEM_TOTALS_BYTES", fm_cuda_item_totals_bytes(step, walk)},
        {"WORD_FOLD", walk->word_fold},
        {"SETTLES", walk->settles},
        {"TICKETS", FM_CUDA_TICKETS},
        {"SETTLED_FLAGS", FM_CUDA_SETTLED_FLAGS},
    };
    fprintf(w->out, "using Offset = int%d_t;\n", walk->is_wide ? 64 : 32);
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        fprintf(w->out, "constexpr int %s = %d;\n", constants[i].name, constants[i].value);
}

static void write_operands(const writer *w)
{
    for (int i = 0; i < w->step->operand_count; i++) {
        const fm_step_operand *operand = &w->step->operands[i];
        unsigned axes = 0;
        for (int axis = 0; axis < w->step->rank; axis++)
            axes |= (unsigned)(operand->strides[w->walk.step_axes[axis]] != 0) << axis;
        fprintf(w->out, "using Operand%d = Operand<%d, %s, %#x, %u>;\n", i, i,
                fm_cuda_type(operand->dtype), axes, w->walk.packed >> i & 1);
    }
}

static void write_total(const writer *w, int number)
{
    const fm_node *node = &w->step->nodes[number];
    const fm_dtype dtype = compute_dtype(w, node);
    if (node->kind == FM_NODE_REDUCE) {
        fprintf(w->out, "    Total<%s, %s, ", fm_cuda_type(node->dtype), fm_cuda_type(dtype));
        write_op_name(w, number);
    } else {
        fprintf(w->out, "    Place<%s, %d, %d", fm_cuda_type(dtype),
                node->op == FM_OP_MAXIMUM || node->op == FM_OP_FMAX,
                node->op == FM_OP_FMIN || node->op == FM_OP_FMAX);
    }
    const fm_value identity = fm_op_identity(node->op, dtype);
    uint64_t bits[2];
    memcpy(bits, &identity, sizeof bits);
    for (int i = 0; i < (bits[1] ? 2 : 1); i++)
        fprintf(w->out, ", %#" PRIx64 "ULL", bits[i]);
    fprintf(w->out, "> v%d;\n", number);
}

static bool reduces_in(const writer *w, int node, int stage)
{
    return fm_node_reduces(&w->step->nodes[node]) && (int)w->step->nodes[node].stage == stage;
}

static void write_totals(const writer *w, int stage, int name)
{
    const int count = w->step->node_count;
    fprintf(w->out, "template <> struct Totals<%d> {\n", name);
    for (int i = 0; i < count; i++) {
        if (reduces_in(w, i, stage))
            write_total(w, i);
    }
    fputs("    template <int OTHER> DEVICE void merge(const Totals<OTHER> &other) {", w->out);
    for (int i = 0; i < count; i++) {
        if (reduces_in(w, i, stage))
            fprintf(w->out, " v%d.merge(other.v%d);", i, i);
    }
    fputs(" }\n    DEVICE bool is_settled() const { return true", w->out);
    for (int i = 0; i < count && w->walk.settles; i++) {
        if (reduces_in(w, i, stage))
            fprintf(w->out, " && v%d.is_settled()", i);
    }
    fputs("; }\n};\n", w->out);
}

static void write_ops_and_totals(const writer *w)
{
    bool is_written[FM_OP_TOTAL][FM_DTYPE_COUNT] = {{false}};
    write_ops(w, is_written);
    for (int stage = FM_STAGE_RESULT; stage < w->step->stage_count; stage += 2)
        write_totals(w, stage, stage);
    if (w->walk.run_axis < 0)
        return;
    writer narrow = *w; /* a run is totalled as a row is */
    narrow.walk.kind = FM_WALK_ROWS;
    write_ops(&narrow, is_written);
    write_totals(&narrow, FM_STAGE_RESULT, RUN_TOTALS);
}

static void write_transfers(const writer *w, int sort, fm_node_kind kind)
{
    const char *verb = kind == FM_NODE_LOAD ? "load" : "store";
    fprintf(w->out,
            "template <int STAGE = %d>\n"
            "DEVICE void %s(%s &held, const Arguments &args, const Position &position) {\n",
            sort, verb, holder_types[sort]);
    for (int i = 0; i < w->step->node_count; i++) {
        const fm_node *node = &w->step->nodes[i];
        if (node->kind != kind || fm_is_result_node(node) != sort)
            continue;
        if (w->step->kind == FM_STEP_PIPELINE)
            fprintf(w->out, "    if constexpr (STAGE == %d)", node->stage);
        if (kind == FM_NODE_LOAD)
            fprintf(w->out, "    held.v%d = Operand%d::load<%s>(args, position);\n", i,
                    node->source, holder_lanes[sort]);
        else
            fprintf(w->out, "    Operand%d::store(held.v%d, args, position);\n", node->source,
                    node->args[0]);
    }
    fputs("}\n", w->out);
}

static void write_prefetches(const writer *w)
{
    fputs("DEVICE void prefetch(const Arguments &args, const Position &position) {\n", w->out);
    for (int i = 0; i < w->step->node_count; i++) {
        const fm_node *node = &w->step->nodes[i];
        if (node->kind == FM_NODE_LOAD && !fm_is_result_node(node))
            fprintf(w->out, "    Operand%d::prefetch(args, position);\n", node->source);
    }
    fputs("}\n", w->out);
}

static void write_holder(const writer *w, int sort)
{
    fprintf(w->out, "struct %s {\n", holder_types[sort]);
    if (w->step->kind == FM_STEP_PIPELINE)
        fputs("    Point from_fft, to_fft;\n", w->out);
    if (w->step->kind == FM_STEP_FUSED_PRODUCT)
        fputs("    Lanes<float, LANES> product;\n", w->out);
    for (int i = 0; i < w->step->node_count; i++) {
        const fm_node *node = &w->step->nodes[i];
        if (node->kind == FM_NODE_STORE || fm_is_result_node(node) != sort)
            continue;
        if (node->kind == FM_NODE_LOAD)
            fprintf(w->out, "    Operand%d::Loaded<%s> v%d;\n", node->source, holder_lanes[sort],
                    i);
        else
            fprintf(w->out, "    Lanes<%s, %s> v%d;\n", fm_cuda_type(node->dtype),
                    holder_lanes[sort], i);
    }
    fputs("};\n", w->out);
    write_transfers(w, sort, FM_NODE_LOAD);
    write_transfers(w, sort, FM_NODE_STORE);
}

static void write_lane(const writer *w, int node)
{
    const bool is_result = fm_is_result_node(&w->step->nodes[node]);
    fprintf(w->out, "%s.v%d[lane%s]", holder_names[is_result], node,
            is_result ? " % RESULT_LANES" : "");
}

static void write_args(const writer *w, const fm_node *node)
{
    for (int i = 0; i < FM_MAX_ARITY && node->args[i] >= 0; i++) {
        fputs(i ? ", " : "(", w->out);
        write_lane(w, node->args[i]);
    }
    fputc(')', w->out);
}

static void write_value(const writer *w, int number, int constant)
{
    const fm_node *node = &w->step->nodes[number];
    const char *type = fm_cuda_type(node->dtype);
    switch (node->kind) {
    case FM_NODE_SCALAR:
        fprintf(w->out, "from_bits<%s>(args.constants[%d], args.constants[%d])", type, constant,
                constant + 1);
        return;
    case FM_NODE_INDEX:
        fprintf(w->out, "Operand%d::index(args, position, lane)", node->source);
        return;
    case FM_NODE_GATHER:
        fprintf(w->out, "Operand%d::gather(args, position, lane, ", node->source);
        write_lane(w, node->args[0]);
        fprintf(w->out, ", args.constants[%d], args.constants[%d])", constant, constant + 1);
        return;
    case FM_NODE_REDUCE:
    case FM_NODE_ARG_REDUCE:
        fprintf(w->out, "totals.v%d.result()", number);
        return;
    case FM_NODE_FROM_FFT:
        fputs(fm_kind_of(node->dtype) == FM_KIND_REAL ? "e.from_fft.re" : "e.from_fft", w->out);
        return;
    case FM_NODE_PRODUCT:
        fputs("e.product[lane]", w->out);
        return;
    case FM_NODE_OP:
        write_op_name(w, number);
        break;
    case FM_NODE_CAST:
        fprintf(w->out, "convert<%s>", type);
        break;
    default: /* a spread is its arg */
        break;
    }
    write_args(w, node);
}

static void write_stage(const writer *w, int stage)
{
    fprintf(w->out, "    if constexpr (STAGE == %d) {\n", stage);
    const fm_node *nodes = w->step->nodes;
    for (int i = 0, constant = 0; i < w->step->node_count;
         constant += fm_cuda_constant_words(&nodes[i++])) {
        if (reduces_in(w, i, stage + 1)) {
            fprintf(w->out, "        totals.v%d.add", i);
            write_args(w, &nodes[i]);
        } else if ((int)nodes[i].stage == stage && nodes[i].kind == FM_NODE_TO_FFT) {
            fputs("        e.to_fft = convert<Point>", w->out);
            write_args(w, &nodes[i]);
        } else if ((int)nodes[i].stage == stage && nodes[i].kind != FM_NODE_LOAD &&
                   nodes[i].kind != FM_NODE_STORE && nodes[i].kind != FM_NODE_FACTOR) {
            fprintf(w->out, "        %s.v%d.lane[lane] = ", holder_names[stage % 2], i);
            write_value(w, i, constant);
        } else {
            continue;
        }
        fputs(";\n", w->out);
    }
    fputs("    }\n", w->out);
}

void fm_cuda_write_graph(FILE *out, const fm_step *step, const fm_cuda_walk *walk, int number)
{
    const writer w = {out, step, *walk, number};
    for (int i = 0; i < step->node_count; i++) {
        if (fm_is_user_op(step->nodes[i].op))
            write_user_op(out, fm_user_op_of(step->nodes[i].op), number, i);
    }
    fprintf(out, "namespace step%d {\n", number);
    write_constants(&w);
    fputs("#include \"access.cuh\"\n#include \"totals.cuh\"\n", out);
    write_operands(&w);
    write_ops_and_totals(&w);
    write_holder(&w, FM_STAGE_ELEMENT);
    write_holder(&w, FM_STAGE_RESULT);
    if (w.walk.kind == FM_WALK_SWEEP || step->kind == FM_STEP_FUSED_PRODUCT)
        write_prefetches(&w);
    fputs("template <int STAGE, int TOTALS>\n"
          "DEVICE void compute(Elements &e, Results &r, Totals<TOTALS> &totals,\n"
          "                    const Arguments &args, const Position &position, int lane) {\n",
          out);
    for (int stage = 0; stage < step->stage_count; stage++)
        write_stage(&w, stage);
    fputs("}\n", out);
}

void fm_cuda_write_step(FILE *out, const fm_step *step, int number)
{
    static const char *const templates[] = {
        [FM_WALK_MAP] = "map", [FM_WALK_ROWS] = "rows", [FM_WALK_SWEEP] = "sweep"};
    const fm_cuda_walk walk = fm_cuda_choose_walk(step);
    fm_cuda_write_graph(out, step, &walk, number);
    fprintf(out, "#include \"stages.cuh\"\n#include \"%s.cu\"\n}\n", templates[walk.kind]);
}
