/* Dense factorisations, as a back end offers them: LAPACK's, over a stack of matrices.
 *
 * They are not steps of a plan, as they have several results and may fail on their data. Both
 * functions need FM_NEEDS_SOLVER to be loaded, and `run` needs the device's run lock. */
#ifndef FM_BACKEND_SOLVER_H
#define FM_BACKEND_SOLVER_H

#include "backend/backend.h"
#include "core/error.h"
#include "core/pool.h"

#include <inttypes.h>

/* What a job has for each of its matrices. A is rows by columns, and is overwritten. INFO is an
 * int, which is 0 unless the method failed on that matrix. The others depend on the method. */
typedef enum {
    FM_PART_A,
    FM_PART_VALUES,
    FM_PART_LEFT,
    FM_PART_RIGHT,
    FM_PART_INFO,
    FM_PART_COUNT
} fm_solver_part;

typedef enum {
    /* potrf, of the lower triangle. The upper one is left unspecified. */
    FM_SOLVER_CHOLESKY,
    /* getrf, of a square A. VALUES are the pivots, from 1. */
    FM_SOLVER_LU,
    /* getrs, on what FM_SOLVER_LU left of the same job. RIGHT, rows by `sides`, is solved in place.
     * This and the next two leave INFO unspecified. */
    FM_SOLVER_SUBSTITUTE,
    /* geqrf. VALUES are the factors of the reflectors. */
    FM_SOLVER_QR,
    /* orgqr. A starts with `reflectors` columns of what FM_SOLVER_QR left. */
    FM_SOLVER_FORM_Q,
    /* The rest take finite numbers of a moderate size.
     *
     * syevd. A has both its triangles, and becomes the vectors. VALUES are real, and ascend. */
    FM_SOLVER_EIGH,
    /* geev. VALUES are complex. RIGHT has the vectors, in the dtype of A: if that is real, a
     * conjugate pair is two columns with the parts of the first, whose value is above the axis. */
    FM_SOLVER_EIG,
    /* gesvd, with rows >= columns. VALUES are real, and descend. LEFT is U, and RIGHT is V^H. */
    FM_SOLVER_SVD,
    FM_SOLVER_METHOD_COUNT
} fm_solver_method;

/* The last two differ only for U, which has the shape of A or is square. */
typedef enum { FM_NO_VECTORS, FM_THIN_VECTORS, FM_ALL_VECTORS } fm_solver_vectors;

typedef struct {
    fm_solver_method method;
    fm_dtype dtype;
    int64_t count, rows, columns, sides, reflectors; /* those that the method has are not 0 */
    fm_solver_vectors vectors;
    bool avoids_jacobi;

    /* Set by `plan`. */
    fm_dtype pivot_dtype;
    /* It may fail where a job that avoids it would not. In an SVD its U is square, whatever
     * `vectors` says, and RIGHT is V. */
    bool uses_jacobi;
    /* Of LU: it may take a NaN for 0, and give finite factors. */
    bool loses_nan;
    /* Of FORM_Q: a call for each matrix costs more than a pass over it for each reflector. */
    bool is_bound_by_calls;

    /* Dense and column-major. A part that the method lacks is NULL. */
    char *parts[FM_PART_COUNT];
    int64_t part_bytes[FM_PART_COUNT]; /* for one matrix */
    fm_pool *pool;                     /* for the workspace */
} fm_solver_job;

struct fm_solver {
    /* Chooses how to run a job that has no memory yet, or refuses it. */
    fm_status (*plan)(fm_solver_job *job);
    /* Starts the job. After a failure its parts are unspecified, but the device is sound. */
    fm_status (*run)(void *context, const fm_solver_job *job);
};

static inline void *fm_solver_part_of(const fm_solver_job *job, fm_solver_part part, int64_t matrix)
{
    return job->parts[part] ? job->parts[part] + matrix * job->part_bytes[part] : NULL;
}

/* Libraries name a routine for each dtype by the letters s, d, c and z. */
enum { FM_SOLVER_TYPES = 4 };

static inline int fm_solver_type(const fm_solver_job *job)
{
    return job->dtype - FM_FLOAT32;
}

typedef struct {
    char *memory;
    int64_t bytes;
} fm_solver_workspace;

static inline fm_status fm_solver_take(fm_solver_workspace *taken, const fm_solver_job *job,
                                       int64_t bytes)
{
    taken->bytes = bytes > 0 ? bytes : 1;
    taken->memory = fm_pool_take(job->pool, taken->bytes, FM_FOR_WORKSPACE);
    if (taken->memory)
        return FM_OK;
    return fm_fail(FM_ERROR_MEMORY, "out of memory: no room for a workspace of %" PRId64 " bytes",
                   bytes);
}

/* Passes `status` on. */
static inline fm_status fm_solver_give(const fm_solver_workspace *taken, const fm_solver_job *job,
                                       fm_status status)
{
    fm_pool_give(job->pool, taken->memory, taken->bytes, FM_FOR_WORKSPACE);
    return status;
}

#endif
