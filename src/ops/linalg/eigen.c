#include "ops/linalg/factors.h"

static fm_solver_job plan(fm_algebra *w, fm_solver_method method, fm_solver_vectors vectors)
{
    const int64_t n = fm_la_rows(w->subject);
    return fm_la_plan(
        w, (fm_solver_job){.method = method, .rows = n, .columns = n, .vectors = vectors});
}

/* Whatever is above the diagonal, and any imaginary part on it, is left out. */
static fm_array *pack_hermitian(fm_algebra *w, const fm_array *x)
{
    const int mark = fm_la_mark(w);
    const fm_array *upper = fm_la_adjoint(w, x);
    if (fm_kind_of(w->dtype) == FM_KIND_COMPLEX)
        upper = fm_la_triangles(w, 0, fm_la_unary(w, FM_OP_REAL, x), upper);
    fm_array *a = fm_la_pack(w, fm_la_triangles(w, -1, x, upper));
    FM_LA_DROP(w, mark, a);
    return a;
}

fm_factors fm_la_eigh(fm_algebra *w, const fm_array *x, fm_solver_vectors vectors)
{
    const fm_solver_job job = plan(w, FM_SOLVER_EIGH, vectors);
    fm_array *a = pack_hermitian(w, x);
    const fm_array *scales = fm_la_moderate(w, a);
    const fm_factors parts = fm_la_converge(w, job, a);
    fm_la_unscale(w, parts.values, scales);
    return parts;
}

/* The upper triangle of x is the lower one of its conjugate, which has the conjugate vectors. */
fm_status fm_eigh(fm_array **values, fm_array **vectors, const fm_array *x, bool upper)
{
    fm_algebra w;
    FM_TRY(fm_la_begin(&w, vectors ? "eigh" : "eigvalsh", values, x, FM_LA_SQUARE_MATRICES));
    const fm_factors parts = fm_la_eigh(&w, upper ? fm_la_transposed(&w, x) : x,
                                        vectors ? FM_ALL_VECTORS : FM_NO_VECTORS);
    if (vectors && upper && fm_kind_of(w.dtype) == FM_KIND_COMPLEX) {
        fm_array *conjugated = parts.a;
        FM_LA_DO(&w, fm_unary(&conjugated, FM_OP_CONJ, parts.a));
    }
    fm_la_give(&w, vectors, parts.a);
    return fm_la_end(&w, values, parts.values);
}

/* Where column j + shift of `vectors` has a value on that side of the real axis, it becomes column
 * j of `pairs`. */
static void place_pairs(fm_algebra *w, fm_array *vectors, const fm_array *heights, fm_op side,
                        const fm_array *pairs, int64_t shift)
{
    const int64_t n = fm_la_rows(vectors);
    const fm_array *is_paired =
        fm_la_with(w, side, fm_la_block(w, heights, 0, 1, shift, n - 1 + shift), fm_number(0));
    fm_array *target = fm_la_block(w, vectors, 0, n, shift, n - 1 + shift);
    fm_la_assign(w, target,
                 fm_la_where(w, is_paired, fm_array_operand(pairs), fm_array_operand(target)));
}

/* `heights` are the imaginary parts of the values. See FM_SOLVER_EIG. */
static fm_array *unpack_pairs(fm_algebra *w, const fm_array *packed, const fm_array *heights)
{
    const int64_t n = fm_la_rows(packed);
    const fm_array *real_parts = fm_la_block(w, packed, 0, n, 0, n - 1);
    const fm_array *pairs =
        fm_la_binary(w, FM_OP_COMPLEX, real_parts, fm_la_block(w, packed, 0, n, 1, n));
    fm_array *vectors = fm_la_as_dtype(w, packed, fm_promote(w->dtype, FM_COMPLEX64));
    heights = fm_la_as_row(w, heights);
    place_pairs(w, vectors, heights, FM_OP_GREATER, pairs, 0);
    place_pairs(w, vectors, heights, FM_OP_LESS, fm_la_unary(w, FM_OP_CONJ, pairs), 1);
    return vectors;
}

fm_status fm_eig(fm_array **values, fm_array **vectors, const fm_array *x)
{
    fm_algebra w;
    FM_TRY(fm_la_begin(&w, vectors ? "eig" : "eigvals", values, x, FM_LA_SQUARE_MATRICES));
    const fm_solver_job job = plan(&w, FM_SOLVER_EIG, vectors ? FM_ALL_VECTORS : FM_NO_VECTORS);
    fm_array *a = fm_la_pack(&w, x);
    const fm_array *scales = fm_la_moderate(&w, a);
    fm_factors parts = fm_la_converge(&w, job, a);
    if (fm_kind_of(w.dtype) == FM_KIND_REAL) {
        const fm_array *heights = fm_la_unary(&w, FM_OP_IMAG, parts.values);
        if (!fm_la_has_any(&w, heights))
            parts.values = fm_la_unary(&w, FM_OP_REAL, parts.values);
        else if (vectors)
            parts.right = unpack_pairs(&w, parts.right, heights);
    }
    fm_la_unscale(&w, parts.values, scales);
    fm_la_give(&w, vectors, parts.right);
    return fm_la_end(&w, values, parts.values);
}
