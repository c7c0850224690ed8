/* The queued ops that come before and after a factorisation. */
#include "ops/call.h"
#include "ops/create.h"
#include "ops/linalg/algebra.h"
#include "ops/map.h"

fm_array *fm_la_unary(fm_algebra *w, fm_op op, const fm_array *a)
{
    return FM_LA_MAKE(w, fm_unary, op, a);
}

fm_array *fm_la_binary(fm_algebra *w, fm_op op, const fm_array *a, const fm_array *b)
{
    return FM_LA_MAKE(w, fm_binary, op, a, b);
}

fm_array *fm_la_with(fm_algebra *w, fm_op op, const fm_array *a, fm_operand b)
{
    const fm_operand operands[] = {fm_array_operand(a), b};
    return FM_LA_MAKE(w, fm_map, op, operands, FM_DTYPE_AUTO);
}

fm_array *fm_la_where(fm_algebra *w, const fm_array *condition, fm_operand a, fm_operand b)
{
    const fm_operand operands[] = {fm_array_operand(condition), a, b};
    return FM_LA_MAKE(w, fm_map, FM_OP_WHERE, operands, FM_DTYPE_AUTO);
}

void fm_la_assign(fm_algebra *w, fm_array *target, const fm_array *source)
{
    FM_LA_DO(w, fm_assign(target, fm_array_operand(source)));
}

void fm_la_update(fm_algebra *w, fm_array *target, fm_op op, const fm_array *b)
{
    FM_LA_DO(w, fm_binary(&target, op, target, b));
}

fm_array *fm_la_as_dtype(fm_algebra *w, const fm_array *x, fm_dtype dtype)
{
    if (x && x->view.dtype == dtype)
        return FM_LA_MAKE(w, fm_slice, x, NULL, 0);
    return FM_LA_MAKE(w, fm_copy, x, dtype, FM_KEEP_ORDER);
}

fm_array *fm_la_reduce(fm_algebra *w, fm_reduction reduction, const fm_array *x, int axes)
{
    const fm_axes last = {axes, {-1, -2}};
    return FM_LA_MAKE(w, fm_reduce, reduction, x, &last, false, FM_DTYPE_AUTO);
}

fm_array *fm_la_vector_norm(fm_algebra *w, const fm_array *x, double p, int axes)
{
    const fm_axes last = {axes, {-1, -2}};
    const bool is_floating = x && fm_kind_of(x->view.dtype) >= FM_KIND_REAL;
    return FM_LA_MAKE(w, fm_vector_norm, x, p, &last, false,
                      is_floating ? FM_DTYPE_AUTO : FM_FLOAT64);
}

fm_array *fm_la_matmul(fm_algebra *w, const fm_array *a, const fm_array *b)
{
    return FM_LA_MAKE(w, fm_matmul, a, b);
}

fm_array *fm_la_adjoint(fm_algebra *w, const fm_array *x)
{
    const int mark = fm_la_mark(w);
    fm_array *adjoint = fm_la_transposed(w, x);
    if (adjoint && fm_kind_of(adjoint->view.dtype) == FM_KIND_COMPLEX)
        adjoint = fm_la_unary(w, FM_OP_CONJ, adjoint);
    FM_LA_DROP(w, mark, adjoint);
    return adjoint;
}

static fm_status set_identity(fm_array *target)
{
    fm_call call;
    FM_TRY(fm_call_begin_write(&call, "eye", &target));
    return fm_call_finish(&call, fm_call_mark_diagonals(&call, target, FM_OP_EQUAL, 0));
}

void fm_la_set_identity(fm_algebra *w, fm_array *target)
{
    FM_LA_DO(w, set_identity(target));
}

static fm_status select_triangles(fm_call *call, int64_t diagonal, const fm_array *lower,
                                  const fm_array *upper)
{
    fm_array *is_lower;
    FM_TRY(fm_call_accept(call, lower));
    FM_TRY(fm_call_new_like(call, &is_lower, lower, FM_BOOL));
    FM_TRY(fm_call_mark_diagonals(call, is_lower, FM_OP_LESS_EQUAL, diagonal));
    const fm_operand operands[] = {fm_array_operand(is_lower), fm_array_operand(lower),
                                   fm_array_operand(upper)};
    return fm_call_map(call, &call->result, FM_OP_WHERE, operands, FM_DTYPE_AUTO);
}

static fm_status join_triangles(fm_array **made, int64_t diagonal, const fm_array *lower,
                                const fm_array *upper)
{
    fm_call call;
    FM_TRY(fm_call_begin_new(&call, "triangles", made));
    return fm_call_finish(&call, select_triangles(&call, diagonal, lower, upper));
}

fm_array *fm_la_triangles(fm_algebra *w, int64_t diagonal, const fm_array *lower,
                          const fm_array *upper)
{
    return FM_LA_MAKE(w, join_triangles, diagonal, lower, upper);
}

bool fm_la_has_any(fm_algebra *w, const fm_array *x)
{
    bool answer = false;
    FM_LA_DO(w, fm_holds_anywhere(&answer, FM_OP_NOT_EQUAL, fm_array_operand(x), fm_number(0)));
    return answer;
}
