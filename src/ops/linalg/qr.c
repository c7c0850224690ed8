#include "fusemat/manipulation.h"
#include "ops/linalg/factors.h"

/* So many matrices for each reflector repay the ops that it takes. */
enum { MATRICES_FOR_EACH_REFLECTOR = 8 };

/* No library forms Q for a whole stack in one call. Here each reflector, from the last, is applied
 * to every matrix at once. */
static fm_array *reflect_identity(fm_algebra *w, const fm_solver_job *job, const fm_factors *qr)
{
    fm_array *q = fm_la_new_matrices(w, job->rows, job->columns);
    fm_la_set_identity(w, q);
    fm_array *heads = fm_la_diagonal(w, qr->a);
    FM_LA_DO(w, fm_assign(heads, fm_number(1)));
    const fm_array *factors = fm_la_as_row(w, qr->values);
    const int mark = fm_la_mark(w);
    for (int64_t j = job->reflectors - 1; j >= 0; j--) {
        fm_array *block = fm_la_block(w, q, j, job->rows, j, job->columns);
        const fm_array *v = fm_la_block(w, qr->a, j, job->rows, j, j + 1);
        const fm_array *overlaps = fm_la_matmul(w, fm_la_adjoint(w, v), block);
        overlaps =
            fm_la_binary(w, FM_OP_MULTIPLY, overlaps, fm_la_block(w, factors, 0, 1, j, j + 1));
        fm_la_update(w, block, FM_OP_SUBTRACT, fm_la_binary(w, FM_OP_MULTIPLY, v, overlaps));
        FM_LA_DROP(w, mark, NULL);
    }
    return q;
}

static fm_array *form_q(fm_algebra *w, fm_solver_job job, const fm_factors *qr)
{
    const bool has_many = job.count >= MATRICES_FOR_EACH_REFLECTOR * job.reflectors;
    if (job.reflectors == 0 || (job.is_bound_by_calls && has_many))
        return reflect_identity(w, &job, qr);
    fm_factors parts = *qr;
    if (job.columns != fm_la_columns(qr->a)) {
        parts.a = fm_la_new_matrices(w, job.rows, job.columns);
        fm_array *first = fm_la_block(w, parts.a, 0, job.rows, 0, job.reflectors);
        fm_la_assign(w, first, fm_la_block(w, qr->a, 0, job.rows, 0, job.reflectors));
        fm_array *rest = fm_la_block(w, parts.a, 0, job.rows, job.reflectors, job.columns);
        FM_LA_DO(w, fm_assign(rest, fm_number(0))); /* cuSOLVER does not promise to clear it */
    }
    fm_la_run(w, job, &parts);
    return parts.a;
}

static fm_factors factorise(fm_algebra *w, fm_array *a, bool has_q, bool complete)
{
    const int mark = fm_la_mark(w);
    const int64_t m = fm_la_rows(a);
    const int64_t n = fm_la_columns(a);
    const int64_t k = fm_la_shorter_side(a);
    fm_solver_job q_job = {
        .method = FM_SOLVER_FORM_Q, .rows = m, .columns = complete ? m : k, .reflectors = k};
    if (has_q)
        q_job = fm_la_plan(w, q_job);
    const fm_solver_job job =
        fm_la_plan(w, (fm_solver_job){.method = FM_SOLVER_QR, .rows = m, .columns = n});
    const fm_factors parts = {.a = a, .values = fm_la_new_vectors(w, k, w->dtype)};
    fm_la_run(w, job, &parts);
    const fm_array *top = fm_la_block(w, a, 0, q_job.columns, 0, n);
    fm_factors qr = {.right = FM_LA_MAKE(w, fm_triu, top, 0)};
    qr.left = has_q ? form_q(w, q_job, &parts) : NULL;
    FM_LA_DROP(w, mark, qr.left, qr.right);
    return qr;
}

fm_factors fm_la_thin_qr(fm_algebra *w, fm_array *a, bool has_q)
{
    return factorise(w, a, has_q, false);
}

fm_status fm_qr(fm_array **q, fm_array **r, const fm_array *x, bool complete)
{
    fm_algebra w;
    FM_TRY(fm_la_begin(&w, "qr", r, x, FM_LA_MATRICES));
    const fm_factors qr = factorise(&w, fm_la_pack(&w, x), q, complete);
    fm_la_give(&w, q, qr.left);
    return fm_la_end(&w, r, qr.right);
}
