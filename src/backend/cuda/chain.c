#include "backend/cuda/chain.h"

#include "backend/cuda/kernel_table.h"
#include "backend/cuda/render.h"
#include "core/error.h"

#include <stdlib.h>
#include <string.h>

enum {
    HEADER_WORDS = 6, /* of ChainArguments */
    MAX_VALUES = FM_CUDA_MAX_WORDS - HEADER_WORDS,
    /* Together, the 48 KiB of shared memory that a block of any GPU may have. */
    MAX_TABLE_WORDS = 3072,
    MAX_SCRATCH_BYTES = 24 << 10,
    MAX_BODIES = 16,
    SHORTEST_CHAIN = 3, /* that has barriers */
    SHORTEST_LOOP = 16,
    LEAST_LOOP_TURNS = 4,
    /* On an H100 a barrier across blocks takes as long as running about this many in turn. */
    BLOCKS_RUN_IN_TURN = 2,
    BLOCKS_PER_MULTIPROCESSOR = 2,
};

typedef struct {
    fm_cuda_chain chain;
    const fm_step *bodies[MAX_BODIES];
    int body_count;
    bool waits[FM_CUDA_MAX_WORDS]; /* whether each step follows a barrier */
    /* Of the steps since the last barrier, which run side by side. */
    int steps_abreast;
    int64_t blocks_abreast;
    bool uses_workspace; /* or the counters, of which there is also one set */
} draft;

static fm_cuda_launch *launch_of(const fm_step *step)
{
    return step->kernel;
}

static int body_of(const draft *d, const fm_step *step)
{
    int body = 0;
    while (body < d->body_count && launch_of(d->bodies[body])->kernel != launch_of(step)->kernel)
        body++;
    return body;
}

/* Lists the words of a step's arguments that each run fills in, in the order of bind_values. */
static int list_bound_words(int64_t *words, const fm_step *step)
{
    const fm_cuda_launch *launch = launch_of(step);
    int count = 0;
    for (int i = 0; i < step->operand_count; i++) {
        if (!(launch->fixed_operands >> i & 1))
            words[count++] = i;
    }
    if (launch->workspace_bytes)
        words[count++] = step->operand_count;
    for (int i = 0; i < launch->scalar_count; i++) {
        for (int part = 0; part < launch->scalars[i].words; part++)
            words[count++] = launch->scalars[i].word + part;
    }
    return count;
}

static int64_t *bind_values(int64_t *value, const fm_step *step, const fm_bindings *bindings)
{
    const fm_cuda_launch *launch = launch_of(step);
    for (int i = 0; i < step->operand_count; i++) {
        if (!(launch->fixed_operands >> i & 1))
            *value++ = (intptr_t)bindings->addresses[step->first_address + i];
    }
    if (launch->workspace_bytes)
        *value++ = (intptr_t)bindings->workspace;
    for (const fm_cuda_scalar *s = launch->scalars; s < launch->scalars + launch->scalar_count;
         s++) {
        memcpy(value, &bindings->scalars[s->slot], (size_t)s->words * sizeof *value);
        value += s->words;
    }
    return value;
}

/* Its header, its arguments and their spare word. */
static int table_words(const fm_step *step)
{
    return launch_of(step)->word_count + 2;
}

static void place_behind_barrier(draft *d, const fm_step *step)
{
    const bool uses_workspace =
        launch_of(step)->workspace_bytes > 0 || fm_cuda_choose_walk(step).settles;
    if (step->independent_of < d->steps_abreast || (uses_workspace && d->uses_workspace)) {
        d->waits[d->chain.step_count] = true;
        d->chain.barriers++;
        d->blocks_abreast = d->steps_abreast = 0;
        d->uses_workspace = false;
    }
    d->steps_abreast++;
    d->blocks_abreast += launch_of(step)->blocks[0] * launch_of(step)->blocks[1];
    d->uses_workspace |= uses_workspace;
}

static bool extend(draft *d, const fm_step *step, const fm_gpu *gpu)
{
    const fm_cuda_launch *launch = launch_of(step);
    if (step->kind != FM_STEP_FUSED || launch->stand_in || launch->is_chained ||
        (d->chain.step_count > 0 && step[-1].is_awaited) || launch->threads != FM_CUDA_THREADS ||
        launch->shared_bytes > MAX_SCRATCH_BYTES)
        return false;
    fm_cuda_chain *chain = &d->chain;
    int64_t bound[FM_CUDA_MAX_WORDS];
    const int values = list_bound_words(bound, step);
    const int64_t blocks = launch->blocks[0] * launch->blocks[1];
    const int most_blocks =
        gpu->can_cooperate ? BLOCKS_PER_MULTIPROCESSOR * gpu->multiprocessors : BLOCKS_RUN_IN_TURN;
    const int body = body_of(d, step);
    if (blocks > most_blocks || body == MAX_BODIES || chain->value_count + values > MAX_VALUES ||
        chain->table_words + table_words(step) > MAX_TABLE_WORDS)
        return false;
    if (body == d->body_count)
        d->bodies[d->body_count++] = step;
    place_behind_barrier(d, step);
    chain->step_count++;
    chain->value_count += values;
    chain->table_words += table_words(step);
    if (d->blocks_abreast > chain->blocks && d->blocks_abreast > BLOCKS_RUN_IN_TURN &&
        gpu->can_cooperate)
        chain->blocks = (int)(d->blocks_abreast < most_blocks ? d->blocks_abreast : most_blocks);
    if (launch->shared_bytes > chain->scratch_bytes)
        chain->scratch_bytes = launch->shared_bytes;
    return true;
}

const char *fm_cuda_render_chain(FILE *source, const fm_step *const *bodies, int count)
{
    fprintf(source, "#include \"values.cuh\"\nconstexpr int THREADS = %d, VALUES = %d;\n",
            FM_CUDA_THREADS, MAX_VALUES);
    for (int i = 0; i < count; i++)
        fm_cuda_write_step(source, bodies[i], i);
    fputs("#define BODIES(X)", source);
    for (int i = 0; i < count; i++)
        fprintf(source, " X(%d)", i);
    fputs("\n#include \"chain.cu\"\n", source);
    return "fm_chain";
}

static unsigned shared_bytes(const fm_cuda_chain *chain)
{
    return (unsigned)chain->scratch_bytes +
           (unsigned)chain->table_words * (unsigned)sizeof(int64_t);
}

static fm_status load_kernel(fm_gpu *gpu, fm_cuda_chain *chain, const draft *d)
{
    fm_text source;
    FM_TRY(fm_text_open(&source));
    const char *name = fm_cuda_render_chain(source.stream, d->bodies, d->body_count);
    FM_TRY(fm_cuda_kernel_get(&chain->kernel, gpu, &source, name));
    chain->kernel->is_due = true;
    FM_TRY(fm_cuda_load_kernels(gpu));
    int resident;
    FM_TRY(fm_cuda_check(fm_driver.occupancy(&resident, chain->kernel->function, FM_CUDA_THREADS,
                                             shared_bytes(chain)),
                         "size a kernel"));
    if (chain->blocks > resident * gpu->multiprocessors)
        chain->blocks = resident * gpu->multiprocessors;
    return FM_OK;
}

static fm_status upload_table(const fm_gpu *gpu, fm_cuda_chain *chain, const draft *d,
                              const fm_step *steps)
{
    int64_t table[MAX_TABLE_WORDS + MAX_VALUES];
    int64_t *bound = table + chain->table_words;
    int start = 0;
    for (const fm_step *step = steps; step < steps + chain->step_count;
         start += table_words(step++)) {
        const fm_cuda_launch *launch = launch_of(step);
        const int words = table_words(step) - 1;
        table[start] = body_of(d, step) | d->waits[step - steps] << 8 | (int64_t)words << 16 |
                       launch->blocks[0] << 32 | launch->blocks[1] << 48;
        memcpy(&table[start + 1], launch->words, (size_t)words * sizeof *table);
        for (int left = list_bound_words(bound, step); left > 0; left--)
            *bound++ += start + 1;
    }
    const size_t bytes = (size_t)(bound - table) * sizeof *table;
    FM_TRY(
        fm_cuda_check(fm_driver.allocate(&chain->table, bytes), "allocate for a chain of steps"));
    int error = fm_driver.upload(chain->table, table, bytes, gpu->stream);
    error = error ? error : fm_driver.wait_for_stream(gpu->stream);
    if (error)
        fm_driver.free(chain->table);
    return fm_cuda_check(error, "copy to the GPU");
}

void fm_cuda_free_chain(fm_cuda_chain *chain)
{
    if (chain->kernel)
        fm_cuda_kernel_drop(chain->kernel);
    free(chain);
}

static fm_status build(fm_gpu *gpu, const draft *d, fm_step *steps)
{
    fm_cuda_chain *chain = malloc(sizeof *chain);
    if (!chain)
        return fm_fail_host_memory();
    *chain = d->chain;
    fm_status status = load_kernel(gpu, chain, d);
    if (status == FM_OK)
        status = upload_table(gpu, chain, d, steps);
    if (status != FM_OK) {
        fm_cuda_free_chain(chain);
        return status;
    }
    launch_of(steps)->chain = chain;
    for (int i = 0; i < chain->step_count; i++)
        launch_of(&steps[i])->is_chained = true;
    return FM_OK;
}

fm_status fm_cuda_chain_steps(fm_gpu *gpu, fm_step *steps, int count, fm_chain_choice choice)
{
    for (int first = 0; first < count;) {
        draft d = {.chain.blocks = 1};
        while (first + d.chain.step_count < count &&
               extend(&d, &steps[first + d.chain.step_count], gpu))
            continue;
        const int length = d.chain.step_count;
        const bool is_loop = length >= SHORTEST_LOOP && length >= LEAST_LOOP_TURNS * d.body_count;
        const bool saves_launches = length >= (d.chain.barriers ? SHORTEST_CHAIN : 2);
        if (choice == FM_CHAIN_ALL ? saves_launches : is_loop)
            FM_TRY(build(gpu, &d, &steps[first]));
        first += length ? length : 1;
    }
    return FM_OK;
}

fm_status fm_cuda_run_chain(fm_gpu *gpu, const fm_step *first, const fm_bindings *bindings)
{
    const fm_cuda_chain *chain = launch_of(first)->chain;
    int64_t words[FM_CUDA_MAX_WORDS] = {
        (intptr_t)chain->table, (intptr_t)(gpu->tickets + FM_CUDA_BARRIER),
        gpu->barrier_arrivals,  chain->table_words,
        chain->value_count,     chain->scratch_bytes / (int)sizeof(int64_t)};
    int64_t *value = words + HEADER_WORDS;
    for (int i = 0; i < chain->step_count; i++)
        value = bind_values(value, &first[i], bindings);
    const fm_cuda_config config = {{(unsigned)chain->blocks, 1, 1},
                                   {FM_CUDA_THREADS, 1, 1},
                                   .shared_bytes = shared_bytes(chain)};
    FM_TRY(fm_cuda_start_kernel(gpu, chain->kernel, config, words,
                                chain->blocks > 1 && chain->barriers > 0));
    if (chain->blocks > 1)
        gpu->barrier_arrivals += (unsigned)(chain->blocks * chain->barriers);
    return FM_OK;
}
