/* What the functions of subscripts share. */
#ifndef GATEWAY_INDEXING_H
#define GATEWAY_INDEXING_H

#include "shapes/shapes.h"

/* Places along one axis, counted from 0: a progression, unless it has `places` or a `mask`. */
typedef struct {
    int64_t first, step;
    const fm_array *places;     /* one dimension of int64 */
    const int64_t *host_places; /* the same, if they are known here */
    const fm_array *mask;       /* until its marks are counted, which waits */
    int64_t count;              /* with a mask, its length */
    int64_t reach;              /* no place is so great */
    fm_shape shape;             /* of the argument */
    bool is_colon, is_logical;
} subscript;

/* What stands between one pair of parentheses. */
typedef struct {
    int count;
    subscript items[FM_MAX_DIMS];
    fm_shape whole; /* of the array */
    fm_shape seen;  /* the same, with an axis for each subscript */
} subscripts;

/* ---- The arguments of subsref and subsasgn (arguments.c) ---- */

const fm_array *to_indexed_array(const value *v);
/* Checks the struct array of subscripts, and counts its pairs of parentheses. */
size_t count_levels(const mxArray *levels);
void read_subscripts(subscripts *s, const mxArray *levels, size_t level, const fm_shape *whole);

/* ---- Subscripts (subscripts.c) ---- */

subscript progression(int64_t first, int64_t step, int64_t count);
/* It refuses what is no positive integer, and waits to know that of a gpuArray. */
void read_arguments(subscripts *s, const mxArray *const *arguments, int count,
                    const fm_shape *whole);
/* Turns masks into places. */
void count_marks(subscripts *s);
bool is_in_bounds(const subscripts *s);
void check_bounds(const subscripts *s);
/* With an axis for each subscript. */
fm_shape selected_shape(const subscripts *s);

/* ---- What they select (selection.c, deleting.c) ---- */

const fm_array *listed_places(const subscript *item);
/* A view of x with an axis for each subscript, cut to the progressions and the masks' lengths. */
const fm_array *selected_window(const fm_array *x, const subscripts *s);
/* These take places that are within bounds. The values are one, or as many as are selected. */
const fm_array *read_selection(const fm_array *x, const subscripts *s);
void write_selection(fm_array *target, const subscripts *s, fm_operand values);
const fm_array *without_selection(const fm_array *x, subscripts *s);

/* ---- Arithmetic on places (converting.c) ---- */

const fm_array *with_integer(fm_op op, const fm_array *x, int64_t integer, fm_dtype compute);
/* The place along each axis. */
void unravel(const fm_array **parts, const fm_array *places, const fm_shape *shape);

#endif
