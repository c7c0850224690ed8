#include "backend/cuda/fused_product/plan.h"

#include "backend/cuda/render.h"

enum { LANES = 4 };
/* Rows times nodes. More would keep more loads in flight, but compiles drag. */
enum { MOST_ROWS_AT_ONCE = 4, MOST_UNROLLED_NODES = 48 };

/* Raw factors come through the cache, which has what shared memory leaves. */
static int count_stages(const fm_product_plan *plan)
{
    return plan->packs[0] && plan->packs[1] ? 3 : 2;
}

int fm_cuda_product_shared_bytes(const fm_product_plan *plan)
{
    return count_stages(plan) * 2 * FM_IMAGE_BYTES + FM_PRODUCT_SPARE_BYTES;
}

fm_cuda_walk fm_cuda_walk_product(const fm_step *step)
{
    return fm_cuda_plain_walk(step, FM_CUDA_THREADS, LANES);
}

const char *fm_cuda_render_product(FILE *source, const fm_step *step, const fm_product_plan *plan)
{
    const fm_cuda_walk walk = fm_cuda_walk_product(step);
    int rows = MOST_ROWS_AT_ONCE;
    while (rows > 1 && rows * step->node_count > MOST_UNROLLED_NODES)
        rows /= 2;
    fputs("#include \"values.cuh\"\n", source);
    fm_cuda_write_graph(source, step, &walk, 0);
    fprintf(source,
            "constexpr bool PACKED[] = {%d, %d};\n"
            "constexpr int STAGE_COUNT = %d, SHARED_BYTES = %d, ROWS_AT_ONCE = %d;\n"
            "#include \"stages.cuh\"\n#include \"product.cu\"\n}\n",
            plan->packs[0], plan->packs[1], count_stages(plan), fm_cuda_product_shared_bytes(plan),
            rows);
    return "fm_product";
}

const char *fm_cuda_render_packing(FILE *source)
{
    fputs("#include \"product_pack.cu\"\n", source);
    return "fm_product_pack";
}
