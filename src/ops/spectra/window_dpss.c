/* The first discrete prolate spheroidal sequence: the leading eigenvector of Slepian's tridiagonal
 * matrix T. The work is a few recurrences along the window, so the host does it. */
#include "ops/spectra/windows.h"

#include <math.h>
#include <stdlib.h>

enum { BISECTIONS = 64, ITERATIONS = 3 };

typedef struct {
    int64_t order;
    double cosine;  /* of the bandwidth */
    double *pivots; /* of shift * I - T */
} slepian;

/* Element (i, i - 1). */
static double coupling(const slepian *t, int64_t i)
{
    return (double)i * (double)(t->order - i) / 2;
}

/* Whether the shift is above every eigenvalue, which is when all pivots are positive. */
static bool factorise(const slepian *t, double shift)
{
    double pivot = 1;
    for (int64_t i = 0; i < t->order && pivot > 0; i++) {
        const double offset = (double)(t->order - 1 - 2 * i) / 2;
        pivot = shift - offset * offset * t->cosine - coupling(t, i) * coupling(t, i) / pivot;
        t->pivots[i] = pivot;
    }
    return pivot > 0;
}

/* One step of inverse iteration, scaled so that the greatest element is 1. */
static void iterate(const slepian *t, double *x)
{
    double greatest = 0;
    for (int64_t i = 1; i < t->order; i++)
        x[i] += coupling(t, i) * x[i - 1] / t->pivots[i - 1];
    for (int64_t i = t->order - 1; i >= 0; i--) {
        x[i] = (x[i] + (i + 1 < t->order ? coupling(t, i + 1) * x[i + 1] : 0)) / t->pivots[i];
        greatest = fmax(greatest, x[i]);
    }
    for (int64_t i = 0; i < t->order; i++)
        x[i] /= greatest;
}

static void find_sequence(double *x, const slepian *t, double half_bandwidth)
{
    const double square = (double)t->order * (double)t->order;
    double below = -square;
    double above = square;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (below + above) / 2;
        *(factorise(t, middle) ? &above : &below) = middle;
    }
    factorise(t, above);
    for (int64_t i = 0; i < t->order; i++)
        x[i] = 1;
    for (int i = 0; i < ITERATIONS; i++)
        iterate(t, x);
    /* An even window has its peak between two points. */
    const double scale = t->order % 2 ? 1 : square / (square + half_bandwidth);
    for (int64_t i = 0; i < t->order / 2; i++)
        x[i] = x[t->order - 1 - i] = scale * x[i];
}

static fm_status make_sequence(fm_array **made, const fm_window_request *w)
{
    double *points = calloc((size_t)w->whole, 2 * sizeof *points);
    if (!points)
        return fm_fail_host_memory();
    const slepian t = {w->whole, cos(2 * M_PI * w->parameters[0] / (double)w->whole),
                       points + w->whole};
    find_sequence(points, &t, w->parameters[0]);
    const fm_status status = fm_from_host(made, points, &(fm_shape){1, {w->length}}, FM_FLOAT64,
                                          FM_ROW_MAJOR, w->device);
    free(points);
    return status;
}

fm_operand fm_dpss_window(fm_recipe *r, const fm_window_request *w)
{
    return FM_MAKE(r, make_sequence, w);
}
