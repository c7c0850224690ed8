/* fusemat_gateway(name, arguments...) runs a row, and fusemat_gateway(handle) releases one. */
#include "core/call.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 64 };

typedef struct {
    const char *name;
    gateway_function *function;
    int variant, least, most, results;
} row;

static row rows[] = {
#define ROW(name, function, variant, least, most, results)                                         \
    {name, function, variant, least, most, results},
#include "tables/all.def"
#undef ROW
};
enum { ROW_COUNT = sizeof rows / sizeof *rows };

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const row *)a)->name, ((const row *)b)->name);
}

/* The package keeps OpenBLAS in a folder beside the gateway. */
static void add_own_libraries(void)
{
    Dl_info own;
    if (!dladdr(rows, &own))
        refuse("device", "the gateway cannot find its own file");
    const size_t bytes = strlen(own.dli_fname) + sizeof "/openblas";
    char *file = memcpy(scratch(bytes, 1), own.dli_fname, strlen(own.dli_fname));
    char *folder = scratch(bytes, 1);
    (void)snprintf(folder, bytes, "%s/openblas", dirname(file));
    check(fm_add_library_folder(folder));
}

/* The core's threads and the handles must outlive `clear all`. */
static void start(void)
{
    static bool has_started;
    if (has_started)
        return;
    begin_call(&(call){.name = "gpuArray"}, NULL, false);
    mexLock();
    qsort(rows, ROW_COUNT, sizeof *rows, compare_names);
    add_own_libraries();
    fm_device *device;
    check(fm_default_device(&device));
    has_started = true;
    const char *warning = fm_take_device_warning();
    if (warning)
        mexWarnMsgIdAndTxt("fusemat:device", "%s", warning);
}

static void check_counts(const row *found, const call *c)
{
    if (c->count < found->least)
        refuse("arguments", "not enough input arguments");
    if (c->count > found->most)
        refuse("arguments", "too many input arguments");
    if (c->wanted > abs(found->results))
        refuse("arguments", "too many output arguments");
}

FM_API void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[])
{
    if (nrhs == 1 && !mxIsChar(prhs[0])) {
        release_handle(prhs[0]);
        return;
    }
    start();
    char name[NAME_BYTES];
    const row *found =
        nrhs > 0 && mxGetString(prhs[0], name, sizeof name) == 0
            ? bsearch(&(row){.name = name}, rows, ROW_COUNT, sizeof *rows, compare_names)
            : NULL;
    if (!found) {
        mexErrMsgIdAndTxt("fusemat:argument", "fusemat_gateway: it is private to gpuArray");
        return;
    }
    const call c = {found->name, found->variant, nrhs - 1, nlhs > 1 ? nlhs : 1, prhs + 1};
    begin_call(&c, plhs, found->results > 0);
    check_counts(found, &c);
    found->function(&c);
    end_call();
}
