/* Arrays of one value, and identity matrices. */
#include "creation/creation.h"

#include <math.h>

static void give_sparse_diagonal(const blueprint *b, int64_t diagonal)
{
    give_sparse(
        MAKE_SPARSE(fm_sparse_eye, b->shape.dims[0], b->shape.dims[1], diagonal, b->dtype, NULL));
}

static void give_filled(const blueprint *b, double filling)
{
    if (b->is_sparse && filling == 0)
        give_sparse_diagonal(b, b->shape.dims[1]); /* which lies outside */
    else
        give_as_planned(
            b, MAKE(fm_full, &b->shape, fm_real(filling), b->dtype, FM_COLUMN_MAJOR, NULL));
}

void filled_with_integer(const call *c)
{
    const blueprint b = read_blueprint(c, 0, FM_FLOAT64);
    give_filled(&b, c->variant);
}

void filled_with_truth(const call *c)
{
    const blueprint b = read_blueprint(c, 0, FM_BOOL);
    require_class(&b, b.dtype == FM_BOOL, "logical");
    give_filled(&b, c->variant);
}

static void give_special(const call *c, double filling)
{
    const blueprint b = read_blueprint(c, 0, FM_FLOAT64);
    require_class(&b, is_floating(b.dtype), "single or double");
    give_filled(&b, filling);
}

void filled_with_nan(const call *c)
{
    give_special(c, NAN);
}

void filled_with_infinity(const call *c)
{
    give_special(c, INFINITY);
}

/* The core's is row-major. */
void identity_matrix(const call *c)
{
    const blueprint b = read_blueprint(c, 0, FM_FLOAT64);
    if (b.shape.ndim > 2)
        refuse("size", "an identity matrix cannot have the size %s", shape_text(&b.shape));
    if (b.is_sparse)
        give_sparse_diagonal(&b, 0);
    else
        give(MAKE(fm_transpose, MAKE(fm_eye, b.shape.dims[1], b.shape.dims[0], 0, b.dtype, NULL),
                  NULL));
}
