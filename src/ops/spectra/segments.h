/* A signal cut into segments, and their spectra. The segments are a view, which has an axis for
 * them before those of the signal. */
#ifndef FM_OPS_SPECTRA_SEGMENTS_H
#define FM_OPS_SPECTRA_SEGMENTS_H

#include "fusemat/spectra.h"
#include "ops/recipe_steps.h"

typedef struct {
    fm_recipe recipe;
    fm_segmenting given; /* with its axis counted from the start, and its points and sides set */
    int64_t length, hop; /* of a segment, and from one to the next */
    fm_dtype real;       /* the precision */
    fm_device *device;

    int64_t count; /* this and the rest are set by fm_analysis_cut */
    fm_extension extension;
    int64_t margin;    /* the samples that it adds at each end */
    fm_operand window; /* scaled, and in that precision */
} fm_analysis;

/* Checks `out` and the segmenting, for data of the shape and dtype of `model` on the device of x.
 * If it or the next fails there is nothing to end. */
fm_status fm_analysis_begin(fm_analysis *a, const char *name, fm_array **out, const fm_array *x,
                            const fm_segmenting *segments, const fm_view *model);
/* Counts the segments of a signal of this shape, and queues the scaling of the window. */
fm_status fm_analysis_cut(fm_analysis *a, const fm_shape *shape, fm_extension extension,
                          bool completes_last);

/* What the scaling divides the window by, in float64. */
fm_operand fm_analysis_divisor(fm_analysis *a);
/* x has the model's rank. It is continued by the extension, and then by zeros. */
fm_operand fm_analysis_spectra(fm_analysis *a, const fm_array *x);

#endif
