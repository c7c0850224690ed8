#include "fusemat/indexing.h"
#include "fusemat/sorting.h"
#include "ops/linalg/factors.h"

#include <limits.h>

/* Up to so many rows, an SVD costs less than the extra calls of a QR. */
enum { MOST_ROWS_WITHOUT_QR = 32 };

/* A QR factorisation runs at the speed of products, and leaves the iteration a small square. */
static bool gains_from_qr(int64_t rows, int64_t columns, fm_solver_vectors vectors)
{
    return vectors != FM_ALL_VECTORS && rows > MOST_ROWS_WITHOUT_QR && rows >= 2 * columns &&
           rows * columns <= INT_MAX;
}

static fm_factors tall_svd(fm_algebra *w, const fm_array *x, fm_solver_vectors vectors)
{
    const int64_t n = fm_la_columns(x);
    const bool starts_with_qr = gains_from_qr(fm_la_rows(x), n, vectors);
    const fm_solver_job job = fm_la_plan(w, (fm_solver_job){
                                                .method = FM_SOLVER_SVD,
                                                .rows = starts_with_qr ? n : fm_la_rows(x),
                                                .columns = n,
                                                .vectors = vectors,
                                            });
    fm_array *a = fm_la_pack(w, x);
    const fm_array *scales = fm_la_moderate(w, a);
    fm_factors qr = {0};
    if (starts_with_qr) {
        const int mark = fm_la_mark(w);
        qr = fm_la_thin_qr(w, a, vectors != FM_NO_VECTORS);
        a = fm_la_pack(w, qr.right);
        FM_LA_DROP(w, mark, a, qr.left);
    }
    fm_factors svd = fm_la_converge(w, job, a);
    fm_la_unscale(w, svd.values, scales);
    if (qr.left)
        svd.left = fm_la_matmul(w, qr.left, svd.left);
    return svd;
}

fm_factors fm_la_svd(fm_algebra *w, const fm_array *x, fm_solver_vectors vectors, bool hermitian)
{
    const int mark = fm_la_mark(w);
    const bool has_vectors = vectors != FM_NO_VECTORS;
    fm_factors svd;
    if (hermitian) {
        svd = fm_la_eigh(w, x, vectors);
        svd.left = has_vectors ? svd.a : NULL;
        svd.right = has_vectors ? fm_la_adjoint(w, svd.a) : NULL;
    } else if (fm_la_rows(x) >= fm_la_columns(x)) {
        svd = tall_svd(w, x, vectors);
    } else {
        const fm_factors turned = tall_svd(w, fm_la_transposed(w, x), vectors);
        svd.values = turned.values;
        svd.left = has_vectors ? fm_la_transposed(w, turned.right) : NULL;
        svd.right = has_vectors ? fm_la_transposed(w, turned.left) : NULL;
    }
    svd.a = NULL;
    FM_LA_DROP(w, mark, svd.values, svd.left, svd.right);
    return svd;
}

/* From eigenvalues: their magnitudes in order, with their signs moved into V. */
static fm_factors sort_by_magnitude(fm_algebra *w, fm_factors eigen)
{
    const fm_array *magnitudes = fm_la_unary(w, FM_OP_ABS, eigen.values);
    const fm_array *order = FM_LA_MAKE(w, fm_argsort, magnitudes, -1, true);
    const fm_array *values =
        FM_LA_MAKE(w, fm_take_along_axis, eigen.values, order, -1, FM_BOUNDS_SKIP);
    fm_factors svd = {.values = fm_la_unary(w, FM_OP_ABS, values)};
    if (!eigen.left)
        return svd;
    order = fm_la_as_row(w, order);
    svd.left = FM_LA_MAKE(w, fm_take_along_axis, eigen.left, order, -1, FM_BOUNDS_SKIP);
    const fm_array *is_negative =
        fm_la_with(w, FM_OP_LESS, fm_la_as_column(w, values), fm_number(0));
    const fm_array *adjoint = fm_la_adjoint(w, svd.left);
    const fm_array *negated = fm_la_unary(w, FM_OP_NEGATIVE, adjoint);
    svd.right = fm_la_where(w, is_negative, fm_array_operand(negated), fm_array_operand(adjoint));
    return svd;
}

fm_status fm_svd(fm_array **u, fm_array **s, fm_array **vh, const fm_array *x, bool full,
                 bool hermitian)
{
    fm_algebra w;
    FM_TRY(fm_la_begin(&w, u ? "svd" : "svdvals", s && !u == !vh, x,
                       hermitian ? FM_LA_SQUARE_MATRICES : FM_LA_MATRICES));
    const fm_solver_vectors vectors = full ? FM_ALL_VECTORS : FM_THIN_VECTORS;
    fm_factors svd = fm_la_svd(&w, x, u ? vectors : FM_NO_VECTORS, hermitian);
    if (hermitian)
        svd = sort_by_magnitude(&w, svd);
    fm_la_give(&w, u, svd.left);
    fm_la_give(&w, vh, svd.right);
    return fm_la_end(&w, s, svd.values);
}
