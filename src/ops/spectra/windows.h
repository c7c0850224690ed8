/* The formulas of windows. Most are functions of the distance from the middle, and so are exactly
 * symmetric. */
#ifndef FM_OPS_SPECTRA_WINDOWS_H
#define FM_OPS_SPECTRA_WINDOWS_H

#include "fusemat/spectra.h"
#include "ops/recipe_steps.h"

enum { FM_MAX_COSINE_TERMS = 1024 };

/* The first `length` points of a symmetric window of `whole` points, which are two at least. */
typedef struct {
    int64_t length, whole;
    int parameter_count;
    const double *parameters; /* checked, and with their defaults */
    fm_device *device;
} fm_window_request;

/* Gives the points in float64. */
typedef fm_operand fm_window_formula(fm_recipe *r, const fm_window_request *w);

/* The distance of each point from the middle, in units of `unit` points. */
fm_operand fm_window_distances(fm_recipe *r, const fm_window_request *w, double unit);

static inline double fm_window_half_width(const fm_window_request *w)
{
    return (double)(w->whole - 1) / 2;
}

/* From 0 in the middle to 1 at the ends. */
static inline fm_operand fm_window_places(fm_recipe *r, const fm_window_request *w)
{
    return fm_window_distances(r, w, fm_window_half_width(w));
}

/* window_series.c */
fm_window_formula fm_cosine_sum_window, fm_general_hamming_window, fm_taylor_window,
    fm_kaiser_window, fm_kaiser_bessel_derived_window, fm_chebyshev_window;
/* window_dpss.c */
fm_window_formula fm_dpss_window;

#endif
