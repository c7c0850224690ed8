#include "rendering.h"

#include "altered_cpu.h"
#include "backend/cuda/compiler.h"
#include "backend/cuda/libraries.h"
#include "core/settings.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCES = 512 };

static char *sources[MAX_SOURCES];
static int source_count;
static fm_text latest;

static bool is_for_cuda12(void)
{
    return getenv("FUSEMAT_TEST_CUDA12") != NULL;
}

int oldest_architecture(void)
{
    return is_for_cuda12() ? 50 : 75;
}

void load_nvrtc(int architecture)
{
    OK(fm_cuda_load_nvrtc(is_for_cuda12() ? 12 : FM_NEWEST_CUDA, architecture));
}

void compile_without_cache(void)
{
    find_libraries();
    OK(fm_settings_load());
    free(fm_settings.cache_folder);
    fm_settings.cache_folder = NULL;
}

fm_backend *open_rendering_device(fm_status (*prepare)(void *, fm_step *, int))
{
    compile_without_cache();
    fm_backend *backend = alter_cpu();
    backend->prepare = prepare;
    return backend;
}

fm_status run_nothing(void *context, const fm_step *steps, int count, const fm_bindings *bindings)
{
    (void)context, (void)steps, (void)count, (void)bindings;
    return FM_OK;
}

static void collect_latest(void)
{
    if (!latest.stream)
        return;
    OK(fm_text_close(&latest));
    latest.stream = NULL;
    for (int i = 0; i < source_count; i++) {
        if (strcmp(sources[i], latest.data) == 0) {
            free(latest.data);
            return;
        }
    }
    CHECK(source_count < MAX_SOURCES);
    sources[source_count++] = latest.data;
}

FILE *new_source(void)
{
    collect_latest();
    OK(fm_text_open(&latest));
    return latest.stream;
}

void compile_first_phase(const fm_phased_plan *plan, int architecture)
{
    fm_text source;
    fm_cubin cubin = {0};
    OK(fm_text_open(&source));
    fm_cuda_render_phase(source.stream, plan, 0);
    OK(fm_text_close(&source));
    load_nvrtc(architecture);
    OK(fm_cuda_compile_all(&cubin, (const char *[]){source.data}, 1, architecture));
    CHECK(memcmp(cubin.data, "\177ELF", 4) == 0);
    free(cubin.data);
    free(source.data);
}

void compile_sources(int architecture)
{
    static fm_cubin cubins[MAX_SOURCES];
    collect_latest();
    const int64_t before = fm_counter_value(FM_COUNT_COMPILES);
    load_nvrtc(architecture);
    OK(fm_cuda_compile_all(cubins, (const char *const *)sources, source_count, architecture));
    CHECK(fm_counter_value(FM_COUNT_COMPILES) - before == source_count);
    for (int i = 0; i < source_count; i++) {
        CHECK(memcmp(cubins[i].data, "\177ELF", 4) == 0);
        free(cubins[i].data);
        cubins[i] = (fm_cubin){0};
    }
    printf("compiled %d kernels for sm_%d\n", source_count, architecture);
}
