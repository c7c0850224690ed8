/* Hands jobs to the back end, and reads how they went. */
#include "core/counters.h"
#include "core/settings.h"
#include "ops/linalg/factors.h"
#include "schedule/explain.h"
#include "schedule/submit.h"

#include <stdlib.h>

static int64_t count_matrices(const fm_algebra *w)
{
    const fm_shape stack = fm_la_stack(w);
    return fm_shape_size(&stack);
}

static bool is_empty(const fm_solver_job *job)
{
    return job->count == 0 || job->rows == 0 || job->columns == 0;
}

fm_solver_job fm_la_plan(fm_algebra *w, fm_solver_job job)
{
    job.dtype = w->dtype;
    job.count = count_matrices(w);
    job.pivot_dtype = FM_INT32;
    job.pool = &w->device->pool;
    if (is_empty(&job))
        return job;
    FM_LA_DO(w, fm_device_require(w->device, FM_NEEDS_SOLVER));
    FM_LA_DO(w, w->device->backend->solver->plan(&job));
    return job;
}

fm_array *fm_la_pack(fm_algebra *w, const fm_array *x)
{
    fm_array *packed = fm_la_new_matrices(w, fm_la_rows(x), fm_la_columns(x));
    fm_la_assign(w, packed, x);
    return packed;
}

static void explain(const fm_algebra *w, const fm_solver_job *job)
{
    static const char *const methods[FM_SOLVER_METHOD_COUNT] = {
        [FM_SOLVER_CHOLESKY] = "Cholesky",        [FM_SOLVER_LU] = "LU",
        [FM_SOLVER_SUBSTITUTE] = "substitution",  [FM_SOLVER_QR] = "QR",
        [FM_SOLVER_FORM_Q] = "Q from reflectors", [FM_SOLVER_EIGH] = "Hermitian eigenvalues",
        [FM_SOLVER_EIG] = "eigenvalues",          [FM_SOLVER_SVD] = "SVD",
    };
    char line[192];
    (void)snprintf(line, sizeof line,
                   "a library call for %s: %s, over %" PRId64 " x %" PRId64 " x %" PRId64 "\n",
                   w->recipe.scope.name, methods[job->method], job->count, job->rows, job->columns);
    fm_explain_record(w->device->name, line);
}

/* Needs the run lock. */
static fm_status start(const fm_algebra *w, fm_solver_job *job, const fm_array *const *parts)
{
    fm_device *device = w->device;
    for (int i = 0; i < FM_PART_COUNT; i++) {
        if (!parts[i])
            continue;
        FM_TRY(fm_realise_all(&parts[i], 1));
        job->parts[i] = fm_array_address(parts[i]);
        job->part_bytes[i] = parts[i]->view.size / job->count * fm_item_size(parts[i]->view.dtype);
    }
    FM_TRY(device->backend->solver->run(device->context, job));
    fm_count(FM_COUNT_KERNELS, 1);
    if (fm_is_explaining())
        explain(w, job);
    return fm_settings.eager ? fm_submit_and_wait(device) : FM_OK;
}

fm_array *fm_la_run(fm_algebra *w, fm_solver_job job, const fm_factors *parts)
{
    fm_array *info = fm_la_new_numbers(w, FM_INT32);
    if (is_empty(&job) || !fm_la_is_sound(w)) {
        FM_LA_DO(w, fm_assign(info, fm_scalar_operand(fm_int(0))));
        return info;
    }
    const fm_array *listed[] = {parts->a, parts->values, parts->left, parts->right, info};
    fm_device_lock(w->device);
    w->recipe.status = start(w, &job, listed);
    fm_device_unlock(w->device);
    return info;
}

void *fm_la_read_numbers(fm_algebra *w, const fm_array *numbers)
{
    if (!fm_la_is_sound(w) || numbers->view.size == 0)
        return NULL;
    void *host = malloc(fm_array_bytes(numbers));
    w->recipe.status = host ? fm_read(host, numbers, FM_ROW_MAJOR) : fm_fail_host_memory();
    if (fm_la_is_sound(w))
        return host;
    free(host);
    return NULL;
}

int64_t fm_la_first_failure(fm_algebra *w, const fm_array *info)
{
    int32_t *codes = fm_la_read_numbers(w, info);
    int64_t first = -1;
    for (int64_t i = 0; codes && i < info->view.size && first < 0; i++)
        first = codes[i] ? i : -1;
    free(codes);
    return first;
}

void fm_la_blame(fm_algebra *w, int64_t matrix, const char *fault)
{
    if (matrix < 0 || !fm_la_is_sound(w))
        return;
    fm_shape index = fm_la_stack(w);
    for (int i = index.ndim - 1; i >= 0; i--) {
        const int64_t extent = index.dims[i];
        index.dims[i] = matrix % extent;
        matrix /= extent;
    }
    const fm_view *subject = &w->subject->view;
    w->recipe.status =
        fm_fail(FM_ERROR_LINALG, "%s%s%s, in an array of dtype %s and shape %s", fault,
                index.ndim ? " at index " : "", index.ndim ? fm_shape_text(&index).text : "",
                fm_dtype_name(subject->dtype), fm_shape_text(&subject->shape).text);
}
