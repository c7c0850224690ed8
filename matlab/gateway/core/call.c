/* The temporaries, results and errors of the running call. The interpreter has one thread, and a
 * call within a call can only release a handle. */
#include "core/call.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_BYTES = 16384 }; /* room for a compiler's log */

typedef struct temporary {
    struct temporary *earlier;
    fm_array *array;
    fm_sparse *sparse;
    max_align_t memory[];
} temporary;

static struct {
    const char *name;
    temporary *latest;
    mxArray **results;
    int given, wanted;
    bool is_bare;
} running;

void end_call(void)
{
    while (running.latest) {
        temporary *ended = running.latest;
        running.latest = ended->earlier;
        fm_release(ended->array);
        fm_sparse_release(ended->sparse);
        free(ended);
    }
}

void begin_call(const call *c, mxArray **results, bool is_bare)
{
    end_call(); /* the interpreter leaves a call by itself if it has no memory, or is interrupted */
    running.name = c->name;
    running.results = results;
    running.given = 0;
    running.wanted = c->wanted;
    running.is_bare = is_bare;
}

void refuse(const char *kind, const char *format, ...)
{
    static char identifier[64];
    static char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)snprintf(identifier, sizeof identifier, "fusemat:%s", kind);
    end_call();
    if (running.is_bare && running.given > 0)
        release_handle(running.results[0]);
    mexErrMsgIdAndTxt(identifier, "%s: %s", running.name, message);
    __builtin_unreachable();
}

void check(fm_status status)
{
    static const char *const kinds[] = {
        [FM_ERROR_ARGUMENT] = "argument", [FM_ERROR_SHAPE] = "size",
        [FM_ERROR_DTYPE] = "class",       [FM_ERROR_AXIS] = "dimension",
        [FM_ERROR_INDEX] = "index",       [FM_ERROR_OVERFLOW] = "argument",
        [FM_ERROR_MEMORY] = "memory",     [FM_ERROR_DEVICE] = "device",
        [FM_ERROR_LINALG] = "linalg",     [FM_ERROR_COMPILE] = "compile",
        [FM_ERROR_EXCHANGE] = "device",
    };
    if (status != FM_OK)
        refuse(kinds[status], "%s", fm_last_error());
}

static temporary *new_temporary(size_t bytes)
{
    temporary *made = calloc(1, sizeof *made + bytes);
    if (!made)
        refuse("memory", "out of host memory for %zu bytes", bytes);
    made->earlier = running.latest;
    return running.latest = made;
}

void *scratch(size_t count, size_t size)
{
    if (count > PTRDIFF_MAX / size)
        refuse("memory", "out of host memory for %zu items", count);
    return new_temporary(count * size)->memory;
}

fm_array **new_array(void)
{
    return &new_temporary(0)->array;
}

fm_sparse **new_sparse(void)
{
    return &new_temporary(0)->sparse;
}

void give_host(mxArray *value)
{
    if (running.given < running.wanted)
        running.results[running.given++] = value;
}

static void give_handle(mxArray *handle)
{
    mxArray *result = handle;
    if (!running.is_bare || running.given > 0)
        mexCallMATLAB(1, &result, 2, (mxArray *[]){handle, mxCreateString("handle")}, "gpuArray");
    give_host(result);
}

/* Hands a temporary over to a handle. */
static bool give_temporary(const void *object)
{
    for (temporary *t = running.latest; t; t = t->earlier) {
        if (t->array != object && t->sparse != object)
            continue;
        mxArray *handle =
            t->array ? new_handle(HOLDS_ARRAY, t->array) : new_handle(HOLDS_SPARSE, t->sparse);
        t->array = NULL;
        t->sparse = NULL;
        give_handle(handle);
        return true;
    }
    return false;
}

void give(const fm_array *x)
{
    if (running.given == running.wanted)
        return;
    const fm_shape *shape = fm_array_shape(x);
    int rank = shape->ndim;
    while (rank > 2 && shape->dims[rank - 1] == 1)
        rank--;
    x = with_rank(x, rank < 2 ? 2 : rank);
    if (!give_temporary(x))
        give_temporary(MAKE(fm_slice, x, NULL, 0));
}

void give_sparse(const fm_sparse *a)
{
    if (running.given < running.wanted && !give_temporary(a))
        give_temporary(MAKE_SPARSE(fm_sparse_with_values, a, fm_sparse_values(a)));
}
