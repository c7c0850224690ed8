#include "backend/cuda/user_kernels.h"

#include "backend/cuda/gpu.h"
#include "backend/cuda/user_compiler.h"
#include "core/error.h"

#include <stdlib.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(current_device, cuCtxGetDevice, (int *device)) \
    X(load_module, cuModuleLoadDataEx, \
      (void **module, const void *image, unsigned option_count, int *options, void **values)) \
    X(attribute, cuFuncGetAttribute, (int *value, int attribute, void *function))
/* clang-format on */

/* From the driver's interface: attributes of a device and of a function, and options of a load. */
enum { MOST_BLOCK_X = 2, MOST_GRID_X = 5, MOST_SHARED_BYTES_ON_REQUEST = 97 };
enum { MOST_THREADS = 0, STATIC_SHARED_BYTES = 1, ALLOWED_SHARED_BYTES = 8 };
enum { ERROR_LOG = 5, ERROR_LOG_BYTES = 6 };
enum { INVALID_IMAGE = 200, NO_BINARY_FOR_GPU = 209, INVALID_PTX = 218, PTX_TOO_NEW = 222 };

typedef struct {
    struct functions {
        FUNCTIONS(FM_DECLARE_FUNCTION)
    } driver;
    void *module, *function;
    int allowed_shared_bytes; /* dynamic; more must be asked for */
} user_code;

static fm_status load_module(user_code *code, const char *image)
{
    char log[FM_MESSAGE_BYTES] = "";
    int options[] = {ERROR_LOG, ERROR_LOG_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)}; /* NOLINT(performance-no-int-to-ptr) */
    void *module;
    const int error = code->driver.load_module(&module, image, 2, options, values);
    if (!error) {
        code->module = module;
        return FM_OK;
    }
    const bool blames_source = error == INVALID_IMAGE || error == NO_BINARY_FOR_GPU ||
                               error == INVALID_PTX || error == PTX_TOO_NEW;
    const fm_status status = fm_cuda_fail(error, "load the kernel");
    return fm_fail(blames_source ? FM_ERROR_COMPILE : status, "%s%s%s", fm_last_error(),
                   *log ? ":\n" : "", log);
}

static int find_limits(fm_launch_limits *limits, user_code *code)
{
    int device = 0;
    int threads = 0;
    int shared = 0;
    int taken = 0;
    int error = code->driver.current_device(&device);
    for (int i = 0; i < 3; i++) {
        int block = 0;
        int grid = 0;
        error = error ? error : fm_driver.device_attribute(&block, MOST_BLOCK_X + i, device);
        error = error ? error : fm_driver.device_attribute(&grid, MOST_GRID_X + i, device);
        limits->most.block[i] = block;
        limits->most.grid[i] = grid;
    }
    error =
        error ? error : fm_driver.device_attribute(&shared, MOST_SHARED_BYTES_ON_REQUEST, device);
    error = error ? error : code->driver.attribute(&threads, MOST_THREADS, code->function);
    error = error ? error : code->driver.attribute(&taken, STATIC_SHARED_BYTES, code->function);
    limits->threads = threads;
    limits->most.shared_bytes = shared - taken;
    return error ? error
                 : code->driver.attribute(&code->allowed_shared_bytes, ALLOWED_SHARED_BYTES,
                                          code->function);
}

static fm_status load_function(user_code *code, fm_launch_limits *limits, const char *image,
                               const char *entry)
{
    struct functions *table = &code->driver;
    const fm_symbol symbols[] = {FUNCTIONS(FM_SYMBOL)};
    const char *missing = FM_FIND_FUNCTIONS(fm_driver.library, symbols);
    if (missing)
        return fm_fail(FM_ERROR_DEVICE, "the NVIDIA driver lacks the function %s", missing);
    FM_TRY(load_module(code, image));
    int error = fm_driver.module_function(&code->function, code->module, entry);
    error = error ? error : find_limits(limits, code);
    if (error)
        fm_driver.unload_module(code->module);
    return fm_cuda_check(error, "load the kernel");
}

static fm_status load_program(const fm_gpu *gpu, fm_loaded_kernel *kernel, const char *image,
                              const char *entry)
{
    FM_TRY(fm_cuda_enter(gpu));
    user_code *code = calloc(1, sizeof *code);
    const fm_status status =
        code ? load_function(code, &kernel->limits, image, entry) : fm_fail_host_memory();
    if (status == FM_OK)
        kernel->code = code;
    else
        free(code);
    return fm_cuda_leave(status);
}

static fm_status load(void *context, fm_loaded_kernel *kernel, const fm_kernel_source *source)
{
    const fm_gpu *gpu = context;
    FM_TRY(fm_cuda_check_process());
    fm_cuda_program program;
    fm_status status =
        fm_cuda_build_program(&program, &kernel->signature, source, gpu->architecture);
    if (status == FM_OK)
        status = load_program(gpu, kernel, program.image ? program.image : source->source,
                              program.entry);
    free(program.image);
    free(program.entry);
    return status;
}

static void unload(void *context, void *loaded)
{
    const fm_gpu *gpu = context;
    user_code *code = loaded;
    if (fm_cuda_enter(gpu) == FM_OK) {
        fm_driver.wait_for_stream(gpu->stream);
        fm_driver.unload_module(code->module);
        fm_cuda_leave(FM_OK);
    }
    free(code);
}

static fm_status start(const fm_gpu *gpu, user_code *code, const fm_launch_config *wanted,
                       void **values)
{
    const int shared_bytes = (int)wanted->shared_bytes;
    if (shared_bytes > code->allowed_shared_bytes) {
        const int error =
            fm_driver.set_function_attribute(code->function, ALLOWED_SHARED_BYTES, shared_bytes);
        FM_TRY(fm_cuda_check(error, "give the kernel its shared memory"));
        code->allowed_shared_bytes = shared_bytes;
    }
    /* Unlike our own kernels it does not wait for earlier ones itself, so it may not start early.
     */
    fm_cuda_config config = {.shared_bytes = (unsigned)shared_bytes, .stream = gpu->stream};
    for (int i = 0; i < 3; i++) {
        config.grid[i] = (unsigned)wanted->grid[i];
        config.block[i] = (unsigned)wanted->block[i];
    }
    return fm_cuda_check(fm_driver.launch(&config, code->function, values, NULL),
                         "launch the kernel");
}

static fm_status launch(void *context, void *code, const fm_launch_config *config, void **values)
{
    FM_TRY(fm_cuda_enter(context));
    return fm_cuda_leave(start(context, code, config, values));
}

static fm_status check_op(void *context, const fm_user_op *op)
{
    const fm_gpu *gpu = context;
    FM_TRY(fm_cuda_check_process());
    return fm_cuda_check_user_op(op, gpu->architecture);
}

const fm_user_kernels fm_cuda_user_kernels = {load, unload, launch, check_op};
