/* Users' whole kernels, with no GPU: a CPU device compiles them by NVRTC, and records launches. */
#include "altered_cpu.h"
#include "rendering.h"

#include "backend/cuda/user_compiler.h"
#include "fusemat/exchange.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY(x) ((fm_kernel_argument){FM_ARGUMENT_ARRAY, .array = (x)})
#define SCALAR(value) ((fm_kernel_argument){FM_ARGUMENT_SCALAR, .scalar = (value)})
#define BYTES(object)                                                                              \
    ((fm_kernel_argument){FM_ARGUMENT_BYTES, .data = &(object), .bytes = sizeof(object)})
#define LAUNCH(kernel, ...)                                                                        \
    fm_raw_kernel_launch(kernel, &ONE_THREAD, (fm_kernel_argument[]){__VA_ARGS__},                 \
                         COUNT_OF(((fm_kernel_argument[]){__VA_ARGS__})))

static const fm_launch_config ONE_THREAD = {{1, 1, 1}, {1, 1, 1}, 0};
static const fm_launch_limits LIMITS = {{{INT_MAX, 65535, 65535}, {1024, 1024, 64}, 100000}, 512};

static char folder[] = "/tmp/fusemat_test_XXXXXX";
static char entry[256];
static int launches;
static fm_value launched[8];

static fm_status load(void *context, fm_loaded_kernel *kernel, const fm_kernel_source *source)
{
    (void)context;
    fm_cuda_program program;
    const fm_status status = fm_cuda_build_program(&program, &kernel->signature, source, 75);
    if (status == FM_OK) {
        CHECK(!program.image || memcmp(program.image, "\177ELF", 4) == 0);
        snprintf(entry, sizeof entry, "%s", program.entry);
    }
    free(program.image);
    free(program.entry);
    kernel->code = &kernel->signature;
    kernel->limits = LIMITS;
    return status;
}

static void unload(void *context, void *code)
{
    (void)context;
    (void)code;
}

static fm_status record(void *context, void *code, const fm_launch_config *config, void **values)
{
    (void)context;
    (void)config;
    const fm_kernel_signature *signature = code;
    memset(launched, 0, sizeof launched);
    for (int i = 0; i < signature->count; i++) {
        const fm_kernel_parameter *p = &signature->parameters[i];
        const bool is_value = p->kind == FM_PARAMETER_VALUE || p->kind == FM_PARAMETER_WORD;
        memcpy(&launched[i], values[i], is_value ? p->bytes : sizeof(void *));
    }
    launches++;
    return FM_OK;
}

static fm_status compile(fm_raw_kernel **made, const char *source, const char *name,
                         const char *option)
{
    return fm_raw_kernel_compile(made, source, name, &option, option != NULL, NULL);
}

static fm_raw_kernel *compiled(const char *source, const char *name, const char *option)
{
    fm_raw_kernel *kernel;
    OK(compile(&kernel, source, name, option));
    return kernel;
}

static void expect(fm_raw_kernel *kernel, const fm_kernel_parameter *expected, int count)
{
    CHECK(fm_raw_kernel_parameter_count(kernel) == count);
    for (int i = 0; i < count; i++) {
        const fm_kernel_parameter *found = &fm_raw_kernel_parameters(kernel)[i];
        CHECK(found->kind == expected[i].kind && found->dtype == expected[i].dtype);
        CHECK(found->bytes == expected[i].bytes && found->alignment == expected[i].alignment);
    }
    fm_raw_kernel_release(kernel);
}

static void test_the_compiler_gives_the_types(void)
{
    static const char source[] =
        "typedef const float *__restrict__ input; struct Hidden; struct Pair { int a; double b; "
        "};\n"
        "enum Mode : short { fast }; template <class T> struct cx { T x, y; __device__ T imag() "
        "const; };\n"
        "extern \"C\" __global__ void k(input, volatile int *, const volatile void *, Hidden *,\n"
        "    Pair, Mode, const double (*)[3], float4 *, float2, cx<double> *, bool, size_t,\n"
        "    float **, /* int, */ BYTE[], const int &) {}";
    static const fm_kernel_parameter expected[] = {
        {FM_PARAMETER_CONST_POINTER, FM_FLOAT32, 4, 4},
        {FM_PARAMETER_POINTER, FM_INT32, 4, 4},
        {FM_PARAMETER_CONST_POINTER, FM_DTYPE_AUTO, 0, 0},
        {FM_PARAMETER_POINTER, FM_DTYPE_AUTO, 0, 0},
        {FM_PARAMETER_VALUE, FM_DTYPE_AUTO, 16, 8},
        {FM_PARAMETER_VALUE, FM_INT16, 2, 2},
        {FM_PARAMETER_CONST_POINTER, FM_FLOAT64, 24, 8},
        {FM_PARAMETER_POINTER, FM_FLOAT32, 16, 16},
        {FM_PARAMETER_VALUE, FM_COMPLEX64, 8, 8},
        {FM_PARAMETER_POINTER, FM_COMPLEX128, 16, 8},
        {FM_PARAMETER_VALUE, FM_BOOL, 1, 1},
        {FM_PARAMETER_VALUE, FM_UINT64, 8, 8},
        {FM_PARAMETER_POINTER, FM_DTYPE_AUTO, 8, 8},
        {FM_PARAMETER_POINTER, FM_UINT8, 1, 1},
        {FM_PARAMETER_CONST_POINTER, FM_INT32, 4, 4},
    };
    static const char *const languages[] = {"-std=c++11", "-std=c++20"};
    for (int i = 0; i < COUNT_OF(languages); i++) {
        fm_raw_kernel *kernel;
        const char *options[] = {languages[i], "-DBYTE=unsigned char"};
        OK(fm_raw_kernel_compile(&kernel, source, "k", options, 2, NULL));
        expect(kernel, expected, COUNT_OF(expected));
        CHECK(strcmp(entry, "k") == 0);
    }
}

static void test_templates_and_the_cache(void)
{
    static const char source[] = "namespace n { template <class T, int> __global__ void k(T) {} }";
    const int64_t before = fm_counter_value(FM_COUNT_COMPILES);
    for (int turn = 0; turn < 2; turn++) {
        expect(compiled(source, "n::k<double, -3>", NULL),
               &(fm_kernel_parameter){FM_PARAMETER_VALUE, FM_FLOAT64, 8, 8}, 1);
        CHECK(strncmp(entry, "_ZN1n1kId", 9) == 0);
        expect(compiled(source, "n::k<X *, 1>", "-DX=short"),
               &(fm_kernel_parameter){FM_PARAMETER_POINTER, FM_INT16, 2, 2}, 1);
        expect(compiled(source, "n::k<X *, 1>", "-DX=int"),
               &(fm_kernel_parameter){FM_PARAMETER_POINTER, FM_INT32, 4, 4}, 1);
    }
    CHECK(fm_counter_value(FM_COUNT_COMPILES) - before == 3);
}

static void test_a_changed_header_is_read_again(void)
{
    char path[64];
    char source[128];
    snprintf(path, sizeof path, "%s/type.h", folder);
    snprintf(source, sizeof source, "# include \"%s\"\n__global__ void k(T) {}", path);
    for (size_t bytes = 4; bytes <= 8; bytes += 4) {
        FILE *header = fopen(path, "w");
        CHECK(header);
        fprintf(header, "typedef %s T;\n", bytes == 4 ? "float" : "double");
        fclose(header);
        fm_raw_kernel *kernel = compiled(source, "k", NULL);
        CHECK(fm_raw_kernel_parameters(kernel)->bytes == bytes);
        fm_raw_kernel_release(kernel);
    }
}

static void test_errors_carry_the_log(void)
{
    fm_raw_kernel *kernel = NULL;
    static const char sound[] = "__global__ void k() {} __device__ void helper() {}";
    REFUSED(compile(&kernel, "\n\n__global__ void k() { oops; }", "k", NULL), FM_ERROR_COMPILE,
            "source.cu(3): error: identifier \"oops\" is undefined");
    REFUSED(compile(&kernel, sound, "j", NULL), FM_ERROR_COMPILE, "one __global__ function");
    REFUSED(compile(&kernel, sound, "helper", NULL), FM_ERROR_COMPILE, "one __global__ function");
    REFUSED(compile(&kernel, sound, "k", "--unheard-of"), FM_ERROR_COMPILE, "--unheard-of");
    REFUSED(compile(&kernel, sound, "k", "-arch=compute_75"), FM_ERROR_COMPILE, "no machine code");
    REFUSED(compile(&kernel, sound, "k)); int x", NULL), FM_ERROR_ARGUMENT, "not the name");
    REFUSED(compile(&kernel, NULL, "k", NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(compile(NULL, sound, "k", NULL), FM_ERROR_ARGUMENT, "NULL");
    REFUSED(fm_raw_kernel_compile(&kernel, sound, "k", NULL, 1, NULL), FM_ERROR_ARGUMENT, "NULL");
    CHECK(!kernel);
    fm_raw_kernel_release(NULL);
}

static void test_ptx(void)
{
    static const char ptx[] =
        "// .entry k(.param .u8 decoy)\n.version 7.0\n.target sm_75\n.file 1 \"a .entry k\"\n"
        ".visible .entry k(.param .u64 a, .param .u64 .ptr.global.align 16 b, /* , */\n"
        "  .param .f32 c, .param .s32 d, .param .b16 e, .param .align 8 .b8 f[12]) { ret; }\n"
        ".entry bare { ret; } .entry _Z3addPf(.param .u64 x) { ret; }\n"
        ".entry _Z3twof() { ret; } .entry _Z3twod() { ret; } .entry cut(.param .u32 x[";
    static const fm_kernel_parameter expected[] = {
        {FM_PARAMETER_WORD, FM_UINT64, 8, 0},     {FM_PARAMETER_POINTER, FM_DTYPE_AUTO, 0, 16},
        {FM_PARAMETER_VALUE, FM_FLOAT32, 4, 0},   {FM_PARAMETER_WORD, FM_INT32, 4, 0},
        {FM_PARAMETER_WORD, FM_DTYPE_AUTO, 2, 0}, {FM_PARAMETER_VALUE, FM_DTYPE_AUTO, 12, 8},
    };
    expect(compiled(ptx, "k", NULL), expected, COUNT_OF(expected));
    expect(compiled(ptx, "bare", NULL), NULL, 0);
    fm_raw_kernel *kernel = compiled(ptx, "add", NULL);
    CHECK(strcmp(entry, "_Z3addPf") == 0);
    OK(LAUNCH(kernel, SCALAR(fm_int(-1))));
    CHECK(launched[0].u64 == UINT64_MAX);
    OK(LAUNCH(kernel, ARRAY(counting(SHAPE(2), FM_INT8))));
    REFUSED(LAUNCH(kernel, SCALAR(fm_real(1))), FM_ERROR_DTYPE, "integer of 8 bytes");
    fm_raw_kernel_release(kernel);
    REFUSED(compile(&kernel, ptx, "two", NULL), FM_ERROR_COMPILE, "several entries");
    REFUSED(compile(&kernel, ptx, "ad", NULL), FM_ERROR_COMPILE, "no entry");
    REFUSED(compile(&kernel, ptx, "cut", NULL), FM_ERROR_COMPILE, "parameter 1");
    REFUSED(compile(&kernel, ".version 8.0 .entry k(.param .b8 a[0])", "k", NULL), FM_ERROR_COMPILE,
            "parameter 1");
    REFUSED(compile(&kernel, ".version 8.0 .entry k(.param .b64 a[0x2000000000000001])", "k", NULL),
            FM_ERROR_COMPILE, "parameter 1");
    REFUSED(compile(&kernel, ptx, "k", "-G"), FM_ERROR_ARGUMENT, "no options");
}

static void test_scalars(void)
{
    fm_raw_kernel *kernel = compiled("__global__ void k(float, short, bool, int3) {}", "k", NULL);
    const int triple[3] = {1, 2, 3};
    const fm_kernel_argument one = SCALAR(fm_int(1));
    OK(LAUNCH(kernel, SCALAR(fm_int(3)), SCALAR(fm_int(-2)), one, BYTES(triple)));
    CHECK(launched[0].f32[0] == 3 && launched[1].u16 == 0xFFFE && launched[2].u8 == 1);
    CHECK(memcmp(&launched[3].u8, triple, sizeof triple) == 0);
    REFUSED(LAUNCH(kernel, one, one, one), FM_ERROR_ARGUMENT, "takes 4 arguments, not 3");
    REFUSED(LAUNCH(kernel, one, SCALAR(fm_int(32768)), one, BYTES(triple)), FM_ERROR_OVERFLOW,
            "RawKernel k: argument 2");
    REFUSED(LAUNCH(kernel, one, SCALAR(fm_real(2)), one, BYTES(triple)), FM_ERROR_DTYPE, "int16");
    REFUSED(LAUNCH(kernel, one, one, SCALAR(fm_int(2)), BYTES(triple)), FM_ERROR_OVERFLOW, "bool");
    REFUSED(LAUNCH(kernel, one, one, one, one), FM_ERROR_DTYPE, "12 bytes");
    REFUSED(LAUNCH(kernel, one, one, one, BYTES(triple[0])), FM_ERROR_DTYPE, "one of 4");
    REFUSED(LAUNCH(kernel, ARRAY(counting(SHAPE(1), FM_FLOAT32)), one, one, BYTES(triple)),
            FM_ERROR_DTYPE, "cannot take an array");
    fm_raw_kernel_release(kernel);
}

static void test_arrays(void)
{
    fm_raw_kernel *kernel = compiled("__global__ void k(const float *, float4 *) {}", "k", NULL);
    fm_array *x = counting(SHAPE(8), FM_FLOAT32);
    fm_array *queued = NULL;
    fm_array *repeated;
    OK(map_scalar(&queued, FM_OP_ADD, x, 10));
    OK(LAUNCH(kernel, ARRAY(range_of(keep(queued), 1, 3, 1)), ARRAY(x)));
    const float *seen;
    memcpy((void *)&seen, &launched[0], sizeof seen);
    CHECK(seen[0] == 11 && kernels_run() == 2);
    OK(LAUNCH(kernel, ARRAY(NULL), ARRAY(range_of(x, 1, 1, 1))));
    CHECK(launched[0].u64 == 0 && launched[1].u64 == 0);
    OK(LAUNCH(kernel, ARRAY(transposed(reshaped(x, SHAPE(2, 4)))), ARRAY(x)));

    launches = 0;
    OK(fm_broadcast_to(&repeated, x, SHAPE(2, 8)));
    REFUSED(LAUNCH(kernel, ARRAY(x), ARRAY(keep(repeated))), FM_ERROR_ARGUMENT, "read-only");
    REFUSED(LAUNCH(kernel, ARRAY(repeated), ARRAY(x)), FM_ERROR_ARGUMENT, "not contiguous");
    REFUSED(LAUNCH(kernel, ARRAY(range_of(x, 0, 8, 2)), ARRAY(x)), FM_ERROR_ARGUMENT, "contiguous");
    REFUSED(LAUNCH(kernel, ARRAY(x), ARRAY(range_of(x, 1, 5, 1))), FM_ERROR_ARGUMENT,
            "of 16 bytes");
    REFUSED(LAUNCH(kernel, ARRAY(counting(SHAPE(8), FM_FLOAT64)), ARRAY(x)), FM_ERROR_DTYPE,
            "a pointer to float32 cannot take an array of dtype float64");
    REFUSED(LAUNCH(kernel, SCALAR(fm_int(0)), ARRAY(x)), FM_ERROR_DTYPE, "not a number");
    REFUSED(LAUNCH(kernel, BYTES(launched[0].u64), ARRAY(x)), FM_ERROR_DTYPE, "not bytes");
    CHECK(launches == 0);
    fm_raw_kernel_release(kernel);
}

static void test_read_only_memory(void)
{
    static float data[2];
    const fm_memory memory = {.data = data,
                              .dtype = FM_FLOAT32,
                              .shape = {1, {2}},
                              .byte_strides = {sizeof *data},
                              .is_read_only = true};
    fm_raw_kernel *kernel = compiled("__global__ void k(const void *, void *) {}", "k", NULL);
    fm_array *x;
    OK(fm_import(&x, &memory, FM_COPY_NEVER, FM_STREAM_HOST, NULL, NULL));
    OK(LAUNCH(kernel, ARRAY(keep(x)), ARRAY(NULL)));
    CHECK(launched[0].u64 == (uintptr_t)data);
    REFUSED(LAUNCH(kernel, ARRAY(NULL), ARRAY(x)), FM_ERROR_ARGUMENT, "is read-only");
    fm_raw_kernel_release(kernel);
}

static void test_limits(void)
{
    static const struct {
        fm_launch_config config;
        const char *fault;
    } cases[] = {
        {{{1, 65536, 1}, {1, 1, 1}, 0}, "side y of the grid is 65536"},
        {{{-1, 1, 1}, {1, 1, 1}, 0}, "side x of the grid is -1"},
        {{{1, 1, 1}, {1, 0, 1}, 0}, "side y of the block is 0"},
        {{{1, 1, 1}, {1, 1, INT64_MAX}, 0}, "side z of the block"},
        {{{1, 1, 1}, {32, 32, 1}, 0}, "1024 threads"},
        {{{1, 1, 1}, {1, 1, 1}, 100001}, "shared memory"},
        {{{1, 1, 1}, {1, 1, 1}, -1}, "shared memory"},
    };
    fm_raw_kernel *kernel = compiled(".version 7.0 .entry k() {}", "k", NULL);
    launches = 0;
    for (int i = 0; i < COUNT_OF(cases); i++)
        REFUSED(fm_raw_kernel_launch(kernel, &cases[i].config, NULL, 0), FM_ERROR_ARGUMENT,
                cases[i].fault);
    REFUSED(fm_raw_kernel_launch(kernel, NULL, NULL, 0), FM_ERROR_ARGUMENT, "NULL");
    OK(fm_raw_kernel_launch(kernel, &(fm_launch_config){{0, 1, 1}, {1, 1, 1}, 0}, NULL, 0));
    CHECK(launches == 0);
    OK(fm_raw_kernel_launch(kernel, &(fm_launch_config){{9, 9, 9}, {8, 8, 8}, 100000}, NULL, 0));
    CHECK(launches == 1);
    fm_raw_kernel_release(kernel);
}

static void on_signal(int number, siginfo_t *details, void *context)
{
    (void)number, (void)details, (void)context;
}

/* It must be the first to compile. */
static void test_signal_handlers_keep_their_flags(void)
{
    const struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    struct sigaction before;
    struct sigaction after;
    fm_raw_kernel *kernel;
    CHECK(sigaction(SIGINT, &ours, &before) == 0);
    REFUSED(compile(&kernel, "#error", "k", NULL), FM_ERROR_COMPILE, "does not compile");
    CHECK(sigaction(SIGINT, &before, &after) == 0);
    CHECK(after.sa_sigaction == on_signal);
    CHECK((after.sa_flags & (SA_SIGINFO | SA_RESTART)) == SA_SIGINFO);
}

int main(void)
{
    static const fm_user_kernels recording = {load, unload, record, NULL};
    fm_raw_kernel *kernel;
    CHECK(mkdtemp(folder) && setenv("FUSEMAT_CACHE_DIR", folder, 1) == 0);
    find_libraries();
    fm_backend *backend = alter_cpu();
    REFUSED(compile(&kernel, "", "k", NULL), FM_ERROR_DEVICE, "needs a GPU");

    backend->user_kernels = &recording;
    load_nvrtc(75);
    RUN(test_signal_handlers_keep_their_flags);
    RUN(test_the_compiler_gives_the_types);
    RUN(test_templates_and_the_cache);
    RUN(test_a_changed_header_is_read_again);
    RUN(test_errors_carry_the_log);
    RUN(test_ptx);
    RUN(test_scalars);
    RUN(test_arrays);
    RUN(test_read_only_memory);
    RUN(test_limits);
    remove_tree(folder);
    return 0;
}
