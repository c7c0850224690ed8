/* What the functions that create arrays share. */
#ifndef GATEWAY_CREATION_H
#define GATEWAY_CREATION_H

#include "gateway.h"

/* ---- The size and the class that are asked for (blueprint.c) ---- */

typedef struct {
    fm_shape shape;
    fm_dtype dtype;
    bool is_sparse;
} blueprint;

/* Reads what may end the arguments: a class, and 'gpuArray' or 'like' with a prototype. It gives
 * the number of arguments before those. */
int read_kind(const call *c, blueprint *b, fm_dtype by_default);
/* The same, and the sizes from argument `first` on. */
blueprint read_blueprint(const call *c, int first, fm_dtype by_default);
/* Refuses the blueprint's class, unless it `is_right`. `right` names those that are. */
void require_class(const blueprint *b, bool is_right, const char *right);
/* Gives x, as a sparse matrix if the prototype was one. */
void give_as_planned(const blueprint *b, const fm_array *x);

/* ---- Ranges (colon.c) ---- */

/* The int64 row 0:count - 1. */
const fm_array *counting_row(int64_t count);

/* ---- The toolbox's static methods (static.c) ---- */

/* Octave reads gpuArray.zeros(3) as subscripts of gpuArray(). If subsref's `levels` are such a
 * call, this gives its result and returns true. */
bool give_static_call(const mxArray *levels);

#endif
