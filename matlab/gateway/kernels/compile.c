#include "kernels/kernels.h"

#include <stdio.h>
#include <string.h>

enum { TEXT_BYTES = 64, MOST_THREADS = 1024 };

/* CUDAKernel(source, name, options...) */
void compile_kernel(const call *c)
{
    if (strcmp(fm_device_name(NULL), "cpu") == 0)
        refuse("device", "CUDA code needs an NVIDIA GPU, but the device is the CPU");
    const char *source = to_text(c->arguments[0], "the source");
    const char *name = to_text(c->arguments[1], "the name");
    const int option_count = c->count - 2;
    const char **options = (const char **)scratch((size_t)option_count, sizeof *options);
    for (int i = 0; i < option_count; i++)
        options[i] = to_text(c->arguments[2 + i], "an option");
    fm_raw_kernel *kernel;
    check(fm_raw_kernel_compile(&kernel, source, name, options, option_count, NULL));
    give_host(new_handle(HOLDS_KERNEL, kernel));
}

const char *type_text(fm_dtype dtype)
{
    if (dtype == FM_DTYPE_AUTO)
        return "any";
    char *text = scratch(TEXT_BYTES, 1);
    (void)snprintf(text, TEXT_BYTES, "%s%s", is_complex(dtype) ? "complex " : "",
                   class_name(dtype));
    return text;
}

static const char *parameter_text(const fm_kernel_parameter *parameter)
{
    char *text = scratch(TEXT_BYTES, 1);
    (void)snprintf(
        text, TEXT_BYTES, "%s %s %s", parameter->kind == FM_PARAMETER_POINTER ? "inout" : "in",
        type_text(parameter->dtype), parameter->kind == FM_PARAMETER_VALUE ? "scalar" : "vector");
    return text;
}

/* PTX knows the size of a parameter, and may know that it is a pointer, an integer or a real. */
static bool fits(const fm_kernel_parameter *declared, const fm_kernel_parameter *actual)
{
    if (actual->kind == FM_PARAMETER_WORD && declared->kind != FM_PARAMETER_VALUE)
        return actual->bytes == sizeof(void *);
    if (actual->kind == FM_PARAMETER_WORD)
        return actual->bytes == declared->bytes &&
               (actual->dtype == FM_DTYPE_AUTO || !is_floating(declared->dtype));
    if (actual->kind != FM_PARAMETER_VALUE)
        return declared->kind != FM_PARAMETER_VALUE;
    return declared->kind == FM_PARAMETER_VALUE && actual->bytes == declared->bytes &&
           (actual->dtype == FM_DTYPE_AUTO || actual->dtype == declared->dtype);
}

typed_kernel to_kernel(const call *c)
{
    const fm_raw_kernel *code = handle_object(c->arguments[0], HOLDS_KERNEL);
    const fm_raw_kernel *declaration = handle_object(c->arguments[1], HOLDS_KERNEL);
    if (!code || !declaration)
        refuse("stale", "the kernel no longer exists on the device");
    const typed_kernel kernel = {code, fm_raw_kernel_parameters(declaration),
                                 fm_raw_kernel_parameter_count(declaration)};
    if (fm_raw_kernel_parameter_count(code) != kernel.count)
        refuse("prototype", "the PTX entry has %d parameters, but %d are declared",
               fm_raw_kernel_parameter_count(code), kernel.count);
    for (int i = 0; i < kernel.count; i++) {
        const fm_kernel_parameter *declared = &kernel.parameters[i];
        if (declared->kind == FM_PARAMETER_VALUE &&
            fm_dtype_size(declared->dtype) != declared->bytes)
            refuse("prototype", "parameter %d must be a pointer, or one real or complex number",
                   i + 1);
        if (!fits(declared, &fm_raw_kernel_parameters(code)[i]))
            refuse("prototype", "parameter %d is declared as '%s', but is not that in the PTX",
                   i + 1, parameter_text(declared));
    }
    return kernel;
}

/* A launch of no blocks is checked, and runs nothing. */
static int most_threads(const typed_kernel *kernel)
{
    static const double zeros[2];
    fm_kernel_argument *arguments = scratch((size_t)kernel->count, sizeof *arguments);
    for (int i = 0; i < kernel->count; i++) {
        const fm_kernel_parameter *parameter = &kernel->parameters[i];
        arguments[i] = (fm_kernel_argument){
            .kind = parameter->kind == FM_PARAMETER_VALUE ? FM_ARGUMENT_BYTES : FM_ARGUMENT_ARRAY,
            .data = zeros,
            .bytes = parameter->bytes,
        };
    }
    fm_launch_config config = {.block = {MOST_THREADS, 1, 1}};
    while (config.block[0] > 1 &&
           fm_raw_kernel_launch(kernel->code, &config, arguments, kernel->count) != FM_OK)
        config.block[0]--;
    return (int)config.block[0];
}

/* [ArgumentTypes, MaxThreadsPerBlock] = prototype(code, declaration) */
void describe_kernel(const call *c)
{
    const typed_kernel kernel = to_kernel(c);
    mxArray *types = mxCreateCellMatrix(1, kernel.count);
    for (int i = 0; i < kernel.count; i++)
        mxSetCell(types, i, mxCreateString(parameter_text(&kernel.parameters[i])));
    give_host(types);
    give_host(mxCreateDoubleScalar(most_threads(&kernel)));
}
