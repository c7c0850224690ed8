/* The source and the arguments of kernels/pipeline.cu. The thresholds are an H100's. */
#include "backend/cuda/launch.h"
#include "backend/cuda/render.h"

enum {
    LEAST_PAIRS = 16,
    /* A thread's points take half of its registers. With twice as many there are fewer passes, but
     * too few threads to hide them. */
    HELD_BYTES = 128,
    MOST_THREADS = 1024, /* in a block, and in a multiprocessor at 64 registers each */
    /* Lines abreast must fill a sector, and a block grows to the most threads only for a row. */
    SECTOR_BYTES = 32,
    ROW_BYTES = 128,
    MOST_ABREAST = 32,
};

/* The names are those of kernels/line_fft.cuh. */
typedef struct {
    int pairs, held, threads, pitch;
    int lines, point_bytes; /* in a block; of a complex number */
} geometry;

static bool is_real(fm_fft_kind kind)
{
    return kind >= FM_REAL_FORWARD;
}

/* Short lines keep enough threads to read and write whole sectors. The radix, and so the result,
 * does not depend on the layout. */
static geometry lay_out(fm_fft_kind kind, fm_dtype precision, int64_t points, int abreast)
{
    geometry g = {.pairs = (int)points >> is_real(kind),
                  .held = 4,
                  .point_bytes = 2 * (int)fm_item_size(precision)};
    while (g.held * g.point_bytes < HELD_BYTES && 2 * g.held * g.held <= g.pairs)
        g.held *= 2;
    const int team = g.pairs / g.held;
    g.threads = team * abreast > FM_CUDA_THREADS ? team * abreast : FM_CUDA_THREADS;
    g.lines = g.threads / team;
    g.pitch = g.pairs + team;
    return g;
}

static int shared_bytes(const geometry *g)
{
    return g->lines * g->pitch * g->point_bytes;
}

int fm_cuda_lines_abreast(void *context, fm_fft_kind kind, fm_dtype precision, int64_t points,
                          int64_t interleaved)
{
    const int64_t pairs = points >> is_real(kind);
    if ((points & (points - 1)) || pairs < LEAST_PAIRS ||
        pairs > (int64_t)MOST_THREADS * HELD_BYTES)
        return 0;
    const int64_t element_bytes = fm_item_size(precision) * (is_real(kind) ? 1 : 2);
    int fitting = 0;
    for (int abreast = 1; abreast <= MOST_ABREAST && abreast / 2 < interleaved; abreast *= 2) {
        const geometry g = lay_out(kind, precision, points, abreast);
        if (g.threads > (abreast * element_bytes > ROW_BYTES ? MOST_THREADS / 2 : MOST_THREADS) ||
            shared_bytes(&g) > ((const fm_gpu *)context)->block_shared_bytes)
            break;
        if (abreast >= interleaved || abreast * element_bytes >= SECTOR_BYTES)
            fitting = abreast;
    }
    return fitting;
}

static geometry geometry_of(const fm_step *step)
{
    const fm_pipeline *pipeline = &step->pipeline;
    return lay_out(pipeline->kinds[0], pipeline->precision, step->extents[step->rank - 1],
                   pipeline->abreast);
}

static int64_t part_length(const fm_step *step, int part)
{
    const int64_t points = step->extents[step->rank - 1];
    return part == 0 ? fm_fft_reads(step->pipeline.kinds[0], points)
                     : fm_fft_writes(step->pipeline.kinds[part - 1], points);
}

/* How many elements a thread loads at once. The first part also has the points' registers. */
static int elements_in_flight(const fm_step *step, const geometry *g, int part)
{
    int64_t bytes = 0;
    for (const fm_node *node = step->nodes; node < step->nodes + step->node_count; node++) {
        if (node->kind == FM_NODE_LOAD && (int)node->stage == 2 * part)
            bytes += fm_item_size(node->dtype) < 4 ? 4 : fm_item_size(node->dtype);
    }
    const int64_t room = (int64_t)g->held * g->point_bytes * (part == 0 ? 3 : 1) / 2;
    int count = 1;
    while (count < 2 * g->held && 2 * bytes * count <= room)
        count *= 2;
    return count;
}

static void write_parts(FILE *source, const fm_step *step, const geometry *g)
{
    const fm_pipeline *pipeline = &step->pipeline;
    fprintf(source, "constexpr int FFTS = %d, KINDS[] = {", pipeline->fft_count);
    for (int i = 0; i < pipeline->fft_count; i++)
        fprintf(source, "%d, ", pipeline->kinds[i]);
    fputs("}, WHOLE[] = {", source);
    for (int i = 0; i <= pipeline->fft_count; i++)
        fprintf(source, "%d, ", pipeline->windows[i].count == part_length(step, i));
    fputs("}, IN_FLIGHT[] = {", source);
    for (int i = 0; i <= pipeline->fft_count; i++)
        fprintf(source, "%d, ", elements_in_flight(step, g, i));
    fputs("};\n", source);
}

static const char *render(FILE *source, const fm_step *step)
{
    const geometry g = geometry_of(step);
    const fm_cuda_walk walk = fm_cuda_plain_walk(step, g.threads, 1);
    const bool is_single = step->pipeline.precision == FM_FLOAT32;
    fprintf(source, "#include \"values.cuh\"\nusing Real = %s;\nusing Point = %s;\n",
            fm_cuda_type(step->pipeline.precision),
            fm_cuda_type(is_single ? FM_COMPLEX64 : FM_COMPLEX128));
    fm_cuda_write_graph(source, step, &walk, 0);
    fprintf(source,
            "constexpr int PAIRS = %d, HELD = %d, ABREAST = %d, PITCH = %d, LEAST_BLOCKS = %d;\n",
            g.pairs, g.held, step->pipeline.abreast, g.pitch, MOST_THREADS / g.threads);
    write_parts(source, step, &g);
    fputs("#include \"pipeline.cu\"\n}\n", source);
    return "fm_pipeline";
}

static void configure(fm_cuda_launch *launch, const fm_step *step, const fm_gpu *gpu,
                      int resident_blocks)
{
    (void)resident_blocks;
    const geometry g = geometry_of(step);
    const fm_cuda_walk walk = fm_cuda_plain_walk(step, g.threads, 1);
    launch->threads = g.threads;
    launch->shared_bytes = shared_bytes(&g);
    launch->blocks[0] = fm_divide_up(walk.kept_items, g.lines);
    fm_cuda_add_arguments(launch, step, gpu, &walk);
    for (int i = 0; i <= step->pipeline.fft_count; i++) {
        fm_cuda_add_word(launch, step->pipeline.windows[i].first);
        fm_cuda_add_word(launch, step->pipeline.windows[i].count);
    }
}

const fm_cuda_template fm_cuda_pipeline = {render, configure};
