#include "backend/cuda/interpreter.h"

#include "backend/cuda/render.h"

#include <string.h>

/* A thread's values fit the stack that the driver has reserved for it. */
enum { MAX_NODES = 112, WORDS = 256, MAX_ELEMENTS = 1 << 20 };

/* Features. The first doubles an interpreter's compile time, and the second adds a fifth. */
enum { HAS_FLOAT64 = 1, HAS_RARE_OPS = 2 };

static bool is_rare(fm_op op)
{
    return (op >= FM_OP_ACOS && op <= FM_OP_FMOD) ||
           (op >= FM_OP_TOLERANT_REMAINDER && op <= FM_OP_SATURATING_POW);
}

/* Integers are widened to 64 bits, where they would saturate too late. */
static bool needs_own_width(fm_op op, fm_dtype dtype)
{
    return op >= FM_OP_SATURATING_ADD && op <= FM_OP_SATURATING_POW && fm_item_size(dtype) < 8;
}

bool fm_cuda_can_interpret(const fm_step *step)
{
    if (step->kind != FM_STEP_FUSED || step->stage_count > 1 || step->node_count > MAX_NODES)
        return false;
    int words = (step->operand_count + 1) * (1 + step->rank) + step->node_count;
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if (node->kind == FM_NODE_GATHER || fm_kind_of(node->dtype) == FM_KIND_COMPLEX ||
            (node->kind == FM_NODE_OP &&
             (fm_is_user_op(node->op) || needs_own_width(node->op, node->dtype))))
            return false;
        words += node->kind == FM_NODE_SCALAR;
    }
    return words < WORDS && fm_step_size(step) <= MAX_ELEMENTS;
}

unsigned fm_cuda_interpreter_features(const fm_step *step)
{
    unsigned features = 0;
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        features |= node->dtype == FM_FLOAT64 ? HAS_FLOAT64 : 0;
        features |= node->kind == FM_NODE_OP && is_rare(node->op) ? HAS_RARE_OPS : 0;
    }
    return features;
}

static fm_dtype last_dtype(unsigned features)
{
    return features & HAS_FLOAT64 ? FM_FLOAT64 : FM_FLOAT32;
}

static fm_dtype widest_of_kind(fm_dtype dtype)
{
    if (fm_kind_of(dtype) != FM_KIND_INTEGER)
        return dtype;
    return fm_dtypes[dtype].is_signed ? FM_INT64 : FM_UINT64;
}

static void write_dtypes(FILE *source, const char *name, fm_dtype last, bool only_widest)
{
    fprintf(source, "#define %s(X)", name);
    for (fm_dtype dtype = 0; dtype <= last; dtype++) {
        if (!only_widest || widest_of_kind(dtype) == dtype)
            fprintf(source, " X(%d, %s)", dtype, fm_cuda_type(dtype));
    }
    fputc('\n', source);
}

static bool has_op(unsigned features, fm_op op, fm_dtype dtype)
{
    return widest_of_kind(dtype) == dtype && fm_op_is_defined(op, dtype) &&
           (features & HAS_RARE_OPS || !is_rare(op)) && (op < FM_OP_COUNT || dtype == FM_UINT64);
}

static void write_case(FILE *source, fm_op op, fm_dtype dtype)
{
    fprintf(source, "    case %d: return to_word(%s_%s", dtype * FM_OP_TOTAL + op, fm_ops[op].name,
            fm_dtype_name(dtype));
    for (int i = 0; i < fm_ops[op].arity; i++)
        fprintf(source, "%sfrom_bits<%s>(%c)", i ? ", " : "(",
                fm_cuda_type(fm_op_operand_dtype(op, i, dtype)), 'a' + i);
    fputs("));\n", source);
}

static void for_each_op(FILE *source, unsigned features, void (*write)(FILE *, fm_op, fm_dtype))
{
    for (fm_dtype dtype = 0; dtype <= last_dtype(features); dtype++) {
        for (int op = 0; op < FM_OP_TOTAL; op++) {
            if (has_op(features, op, dtype))
                write(source, op, dtype);
        }
    }
}

static const char *render(FILE *source, const fm_step *step)
{
    const unsigned features = fm_cuda_interpreter_features(step);
    const fm_dtype last = last_dtype(features);
    fprintf(source,
            "#include \"values.cuh\"\n"
            "constexpr int THREADS = %d, WORDS = %d, MAX_NODES = %d;\n"
            "constexpr int SCALAR = %d, INDEX = %d, CAST = %d, OP = %d, STORE = %d;\n",
            FM_CUDA_THREADS, WORDS, MAX_NODES, FM_NODE_SCALAR, FM_NODE_INDEX, FM_NODE_CAST,
            FM_NODE_OP, FM_NODE_STORE);
    write_dtypes(source, "DTYPES", last, false);
    write_dtypes(source, "WIDEST_DTYPES", last, true);
    for_each_op(source, features, fm_cuda_write_op);
    fprintf(source,
            "DEVICE uint64_t apply(int op, int dtype, uint64_t a, uint64_t b, uint64_t c) {\n"
            "    switch (dtype * %d + op) {\n",
            FM_OP_TOTAL);
    for_each_op(source, features, write_case);
    fputs("    }\n    return 0;\n}\n#include \"interpreter.cu\"\n", source);
    return "fm_interpret";
}

static int64_t node_word(const fm_step *step, const fm_node *node, int *scalars)
{
    uint8_t bytes[sizeof(int64_t)] = {(uint8_t)node->kind, (uint8_t)node->dtype, (uint8_t)node->op};
    for (int i = 0; i < FM_MAX_ARITY && node->args[i] >= 0; i++) {
        bytes[3] = (uint8_t)widest_of_kind(step->nodes[node->args[i]].dtype);
        bytes[4 + i] = (uint8_t)node->args[i];
    }
    bytes[7] = (uint8_t)(node->kind == FM_NODE_SCALAR ? (*scalars)++ : node->source);
    int64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static void configure(fm_cuda_launch *launch, const fm_step *step, const fm_gpu *gpu,
                      int resident_blocks)
{
    (void)gpu;
    (void)resident_blocks;
    launch->blocks[0] = fm_divide_up(fm_step_size(step), FM_CUDA_THREADS);
    for (int i = 0; i < step->rank; i++)
        fm_cuda_add_word(launch, step->extents[i]);
    for (int i = 0; i < step->operand_count * step->rank; i++)
        fm_cuda_add_word(launch, step->operands[i / step->rank].strides[i % step->rank]);
    int scalars = 0;
    for (int i = 0; i < step->node_count; i++)
        fm_cuda_add_word(launch, node_word(step, &step->nodes[i], &scalars));
    fm_cuda_add_constants(launch, step);
    launch->word_count = WORDS - 1;
    fm_cuda_add_word(launch, fm_step_size(step) | (int64_t)step->node_count << 32 |
                                 (int64_t)step->operand_count << 48 | (int64_t)step->rank << 56);
}

const fm_cuda_template fm_cuda_interpreter = {render, configure};
