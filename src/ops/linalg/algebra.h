/* A function of linalg.h in progress: a recipe over a stack of matrices. After a failure, every
 * helper does nothing and returns NULL.
 *
 * The scope holds the arrays that helpers return. An array that has a handle when the queue is
 * submitted is stored, so drop those that should fuse before a factorisation or a read. */
#ifndef FM_OPS_LINALG_ALGEBRA_H
#define FM_OPS_LINALG_ALGEBRA_H

#include "core/array.h"
#include "core/error.h"
#include "fusemat/linalg.h"
#include "ops/recipe.h"

typedef struct {
    fm_recipe recipe;
    const fm_array *subject; /* the first operand, which messages describe */
    fm_device *device;
    fm_dtype dtype; /* real or complex: what the operands are converted to */
} fm_algebra;

typedef enum { FM_LA_ANY_ARRAY, FM_LA_MATRICES, FM_LA_SQUARE_MATRICES } fm_la_subject;

/* `has_places` is whether the results that cannot be NULL are not. If these fail there is nothing
 * to end. The second adds an operand. */
fm_status fm_la_begin(fm_algebra *w, const char *name, bool has_places, const fm_array *x,
                      fm_la_subject wanted);
fm_status fm_la_accept(fm_algebra *w, const fm_array *x);
/* Once nothing more can fail: hands an array of the scope to the caller, if `made` is not NULL. */
void fm_la_give(fm_algebra *w, fm_array **made, fm_array *x);
/* Gives one more, and releases the rest. */
fm_status fm_la_end(fm_algebra *w, fm_array **made, fm_array *x);

static inline bool fm_la_is_sound(const fm_algebra *w)
{
    return w->recipe.status == FM_OK;
}

/* FM_DO and FM_MAKE, with a result that may be written. */
#define FM_LA_DO(w, call) FM_DO(&(w)->recipe, call)
#define FM_LA_MAKE(w, ...) fm_input(FM_MAKE(&(w)->recipe, __VA_ARGS__).array)

static inline int fm_la_mark(const fm_algebra *w)
{
    return w->recipe.scope.count;
}

/* Releases what was made since the mark, but for the arrays listed. */
#define FM_LA_DROP(w, mark, ...)                                                                   \
    fm_scope_drop(&(w)->recipe.scope, mark, (const fm_array *[]){__VA_ARGS__},                     \
                  sizeof((const fm_array *[]){__VA_ARGS__}) / sizeof(const fm_array *))

/* ---- Shapes and views: views.c ---- */

static inline int64_t fm_la_rows(const fm_array *x)
{
    return x ? x->view.shape.dims[x->view.shape.ndim - 2] : 0;
}

static inline int64_t fm_la_columns(const fm_array *x)
{
    return x ? x->view.shape.dims[x->view.shape.ndim - 1] : 0;
}

static inline int64_t fm_la_shorter_side(const fm_array *x)
{
    return fm_la_rows(x) < fm_la_columns(x) ? fm_la_rows(x) : fm_la_columns(x);
}

/* The subject's stack. */
fm_shape fm_la_stack(const fm_algebra *w);

/* Unwritten dense arrays: with axes ordered as by fm_view_dense_like; and with a number, a vector
 * or a column-major matrix for each matrix of the subject. */
fm_array *fm_la_new(fm_algebra *w, const fm_shape *shape, fm_dtype dtype, const int64_t *guide);
fm_array *fm_la_new_numbers(fm_algebra *w, fm_dtype dtype);
fm_array *fm_la_new_vectors(fm_algebra *w, int64_t length, fm_dtype dtype);
fm_array *fm_la_new_matrices(fm_algebra *w, int64_t rows, int64_t columns);

fm_array *fm_la_transposed(fm_algebra *w, const fm_array *x);
fm_array *fm_la_diagonal(fm_algebra *w, const fm_array *x);
/* x[..., top:bottom, left:right] */
fm_array *fm_la_block(fm_algebra *w, const fm_array *x, int64_t top, int64_t bottom, int64_t left,
                      int64_t right);
/* x[..., None] and x[..., None, :] */
fm_array *fm_la_as_column(fm_algebra *w, const fm_array *x);
fm_array *fm_la_as_row(fm_algebra *w, const fm_array *x);

/* ---- Arithmetic: arithmetic.c ---- */

fm_array *fm_la_unary(fm_algebra *w, fm_op op, const fm_array *a);
fm_array *fm_la_binary(fm_algebra *w, fm_op op, const fm_array *a, const fm_array *b);
/* op(a, b), where b may be a number */
fm_array *fm_la_with(fm_algebra *w, fm_op op, const fm_array *a, fm_operand b);
fm_array *fm_la_where(fm_algebra *w, const fm_array *condition, fm_operand a, fm_operand b);
/* target = source, and target = op(target, b) */
void fm_la_assign(fm_algebra *w, fm_array *target, const fm_array *source);
void fm_la_update(fm_algebra *w, fm_array *target, fm_op op, const fm_array *b);
fm_array *fm_la_as_dtype(fm_algebra *w, const fm_array *x, fm_dtype dtype);

/* Over the last axis, or the last two. */
fm_array *fm_la_reduce(fm_algebra *w, fm_reduction reduction, const fm_array *x, int axes);
fm_array *fm_la_vector_norm(fm_algebra *w, const fm_array *x, double p, int axes);
/* Waits to see whether any element is not 0. After a failure it gives false. */
bool fm_la_has_any(fm_algebra *w, const fm_array *x);

fm_array *fm_la_matmul(fm_algebra *w, const fm_array *a, const fm_array *b);
/* The conjugate transpose, which is a view if x is real. */
fm_array *fm_la_adjoint(fm_algebra *w, const fm_array *x);
void fm_la_set_identity(fm_algebra *w, fm_array *target);
/* `lower` where column - row <= diagonal, and `upper` elsewhere. */
fm_array *fm_la_triangles(fm_algebra *w, int64_t diagonal, const fm_array *lower,
                          const fm_array *upper);

#endif
