/* What src/ops does for a back end that uses Jacobi's method, as the CPU pretends to here. */
#include "altered_cpu.h"

#include "backend/solver.h"

#include <fusemat/linalg.h>
#include <math.h>

enum { COUNT = 2, ROWS = 3, COLUMNS = 2 };

static int failures_to_come, runs;

static fm_status plan(fm_solver_job *job)
{
    FM_TRY(fm_cpu_backend.solver->plan(job));
    job->uses_jacobi = !job->avoids_jacobi;
    return FM_OK;
}

static fm_status run(void *context, const fm_solver_job *job)
{
    fm_solver_job lapacks = *job;
    lapacks.vectors = job->uses_jacobi ? FM_ALL_VECTORS : job->vectors;
    FM_TRY(fm_cpu_backend.solver->run(context, &lapacks));
    for (int i = 0; i < COUNT && job->uses_jacobi; i++) {
        double *v = fm_solver_part_of(job, FM_PART_RIGHT, i);
        const double corner = v[1];
        v[1] = v[COLUMNS];
        v[COLUMNS] = corner;
    }
    *(int *)fm_solver_part_of(job, FM_PART_INFO, COUNT - 1) = runs++ < failures_to_come;
    return FM_OK;
}

static void a_failure_is_tried_once_more(void)
{
    const fm_array *x = counting(SHAPE(COUNT, ROWS, COLUMNS), FM_FLOAT64);
    fm_array *inverse;
    for (failures_to_come = 0; failures_to_come < 2; failures_to_come++) {
        runs = 0;
        OK(fm_pinv(&inverse, x, NULL, false));
        CHECK(runs == 1 + failures_to_come);
        fm_array *identity = NULL;
        OK(fm_matmul(&identity, keep(inverse), x));
        keep(identity);
        for (int i = 0; i < COUNT * 4; i++)
            CHECK(fabs(element(identity, i) - (i % 4 % 3 == 0)) < 1e-12);
    }
    runs = 0;
    REFUSED(fm_pinv(&inverse, x, NULL, false), FM_ERROR_LINALG,
            "pinv: SVD did not converge at index (1,)");
}

int main(void)
{
    static const fm_solver solver = {plan, run};
    find_libraries();
    alter_cpu()->solver = &solver;
    RUN(a_failure_is_tried_once_more);
    return 0;
}
