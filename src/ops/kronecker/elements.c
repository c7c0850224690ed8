/* Sums, diagonals and the whole matrix of an operator. */
#include "fusemat/products.h"
#include "ops/kronecker/operator.h"
#include "ops/views.h"

static const fm_shape number = {0};

static fm_array *join(fm_algebra *w, const fm_kronecker *k, const fm_array *earlier, fm_array *next)
{
    const fm_op op = fm_kronecker_is_sum(k) ? FM_OP_ADD : FM_OP_MULTIPLY;
    return earlier ? fm_la_binary(w, op, earlier, next) : next;
}

void fm_kronecker_check_room(fm_algebra *w, const fm_kronecker *k, const fm_shape *shape)
{
    enum { MOST_UNCHECKED_ELEMENTS = 1 << 28 };
    FM_LA_DO(w, fm_check_shape(shape, w->recipe.scope.name));
    if (!fm_la_is_sound(w) || k->count <= 2 || fm_shape_size(shape) <= MOST_UNCHECKED_ELEMENTS)
        return;
    fm_array *trial = NULL;
    w->recipe.status = fm_empty(&trial, shape, w->dtype, FM_ROW_MAJOR, k->device);
    fm_release(trial);
}

fm_array *fm_kronecker_combine(fm_algebra *w, const fm_kronecker *k, const fm_array *earlier,
                               fm_array *next)
{
    if (!earlier)
        return next;
    const fm_array *table = join(w, k, fm_la_as_column(w, earlier), next);
    return FM_LA_MAKE(w, fm_flatten, table);
}

typedef fm_array *factor_function(fm_algebra *w, const fm_factor *factor);

static fm_array *column_totals(fm_algebra *w, const fm_factor *factor)
{
    return fm_factor_totals(w, factor, 0);
}

static fm_array *row_totals(fm_algebra *w, const fm_factor *factor)
{
    return fm_factor_totals(w, factor, 1);
}

static fm_array *factor_trace(fm_algebra *w, const fm_factor *factor)
{
    if (factor->is_identity)
        return fm_factor_total(w, factor);
    return fm_la_reduce(w, FM_REDUCE_SUM, fm_factor_diagonal(w, factor), 1);
}

/* For a sum of elements, which a sum of factors has once for each place on the other axes. The
 * factors' own are joined in double precision, for its range. */
static fm_array *join_numbers(fm_algebra *w, const fm_kronecker *k, factor_function *function)
{
    const int mark = fm_la_mark(w);
    fm_array *joined = NULL;
    for (const fm_factor *factor = k->factors; factor < k->factors + k->count; factor++) {
        fm_array *own = fm_la_as_dtype(w, function(w, factor), fm_double_dtype(k->dtype));
        if (fm_kronecker_is_sum(k))
            own = fm_with_integer(w, FM_OP_MULTIPLY, own, k->shape.dims[0] / factor->rows);
        joined = join(w, k, joined, own);
        FM_LA_DROP(w, mark, joined);
    }
    return fm_la_as_dtype(w, joined, k->dtype);
}

static fm_array *join_vectors(fm_algebra *w, const fm_kronecker *k, factor_function *function,
                              const fm_shape *shape)
{
    const int mark = fm_la_mark(w);
    fm_array *joined = NULL;
    fm_kronecker_check_room(w, k, shape);
    for (const fm_factor *factor = k->factors; factor < k->factors + k->count; factor++) {
        joined = fm_kronecker_combine(w, k, joined, function(w, factor));
        FM_LA_DROP(w, mark, joined);
    }
    return joined;
}

static fm_status summed_axes(unsigned *summed, const fm_kronecker *k, const fm_axes *axes)
{
    const fm_call call = {.name = "sum"};
    if (axes && (axes->count < 1 || axes->count > 2))
        return fm_fail(FM_ERROR_AXIS, "sum: an operator is summed over one axis or two, not %d",
                       axes->count);
    *summed = axes ? 0 : 3;
    for (int i = 0; axes && i < axes->count; i++) {
        int axis = axes->axis[i];
        FM_TRY(fm_call_axis(&call, summed, &axis, &k->shape));
    }
    return FM_OK;
}

fm_status fm_kronecker_total(fm_array **made, const fm_kronecker *k, const fm_axes *axes)
{
    enum { ROWS = 1, BOTH = 3 };
    fm_algebra w;
    unsigned summed;
    FM_TRY(fm_kronecker_begin(&w, "sum", made, k));
    FM_TRY(summed_axes(&summed, k, axes));
    const fm_shape shape = summed == BOTH ? number : (fm_shape){1, {k->shape.dims[summed == ROWS]}};
    if (fm_kronecker_is_empty(k))
        return fm_la_end(&w, made, fm_filled(&w, shape, 0, k->dtype));
    if (summed == BOTH)
        return fm_la_end(&w, made, join_numbers(&w, k, fm_factor_total));
    return fm_la_end(&w, made,
                     join_vectors(&w, k, summed == ROWS ? column_totals : row_totals, &shape));
}

/* The place along a factor's axis of each of those rows or columns of the whole. */
static fm_array *digits(fm_algebra *w, const fm_array *places, int64_t stride, int64_t extent)
{
    return fm_with_integer(w, FM_OP_REMAINDER,
                           fm_with_integer(w, FM_OP_FLOOR_DIVIDE, places, stride), extent);
}

/* A diagonal that is not made of the factors' own, an element at a time. */
static fm_array *look_up_diagonal(fm_algebra *w, const fm_kronecker *k, int64_t offset,
                                  int64_t length)
{
    const int mark = fm_la_mark(w);
    int64_t row_stride = k->shape.dims[0];
    int64_t column_stride = k->shape.dims[1];
    fm_array *joined = NULL;
    for (const fm_factor *factor = k->factors; factor < k->factors + k->count; factor++) {
        row_stride /= factor->rows;
        column_stride /= factor->columns;
        const fm_array *rows =
            digits(w, fm_counting(w, offset < 0 ? -offset : 0, length), row_stride, factor->rows);
        const fm_array *columns = digits(w, fm_counting(w, offset > 0 ? offset : 0, length),
                                         column_stride, factor->columns);
        fm_array *own = fm_factor_elements(w, factor, rows, columns);
        if (fm_kronecker_is_sum(k)) {
            /* A term is there if the row and the column differ along its axis alone. */
            const fm_array *distance = fm_with_integer(
                w, FM_OP_MULTIPLY, fm_la_binary(w, FM_OP_SUBTRACT, columns, rows), row_stride);
            own = fm_la_where(w, fm_with_integer(w, FM_OP_EQUAL, distance, offset),
                              fm_array_operand(own), fm_number(0));
        }
        joined = join(w, k, joined, own);
        FM_LA_DROP(w, mark, joined);
    }
    return joined;
}

static int64_t diagonal_length(const fm_kronecker *k, int64_t offset)
{
    const int64_t rows = k->shape.dims[0] + (offset < 0 ? offset : 0);
    const int64_t columns = k->shape.dims[1] - (offset > 0 ? offset : 0);
    const int64_t length = rows < columns ? rows : columns;
    return length > 0 ? length : 0;
}

static bool is_made_of_diagonals(const fm_kronecker *k, int64_t offset)
{
    return offset == 0 && !fm_kronecker_is_empty(k) && fm_kronecker_has_square_factors(k);
}

static fm_array *diagonal(fm_algebra *w, const fm_kronecker *k, int64_t offset)
{
    const fm_shape shape = {1, {diagonal_length(k, offset)}};
    FM_LA_DO(w, fm_check_shape(&shape, w->recipe.scope.name));
    if (shape.dims[0] == 0)
        return fm_filled(w, shape, 0, k->dtype);
    return is_made_of_diagonals(k, offset) ? join_vectors(w, k, fm_factor_diagonal, &shape)
                                           : look_up_diagonal(w, k, offset, shape.dims[0]);
}

fm_status fm_kronecker_diagonal(fm_array **made, const fm_kronecker *k, int64_t offset)
{
    fm_algebra w;
    FM_TRY(fm_kronecker_begin(&w, "diagonal", made, k));
    if (!is_made_of_diagonals(k, offset))
        fm_kronecker_check_room(&w, k, &(fm_shape){1, {diagonal_length(k, offset)}});
    return fm_la_end(&w, made, diagonal(&w, k, offset));
}

fm_status fm_kronecker_trace(fm_array **made, const fm_kronecker *k, int64_t offset)
{
    fm_algebra w;
    FM_TRY(fm_kronecker_begin(&w, "trace", made, k));
    if (is_made_of_diagonals(k, offset))
        return fm_la_end(&w, made, join_numbers(&w, k, factor_trace));
    return fm_la_end(&w, made, fm_la_reduce(&w, FM_REDUCE_SUM, diagonal(&w, k, offset), 1));
}

static void write_product(fm_algebra *w, fm_array *whole, const fm_kronecker *k)
{
    const int mark = fm_la_mark(w);
    const fm_array *product = fm_factor_dense(w, &k->factors[0], k->dtype);
    if (k->count == 1)
        fm_la_assign(w, whole, product);
    for (int i = 1; i < k->count; i++) {
        const fm_array *next = fm_factor_dense(w, &k->factors[i], k->dtype);
        if (i == k->count - 1)
            FM_LA_DO(w, fm_kron(&whole, product, next));
        else
            product = FM_LA_MAKE(w, fm_kron, product, next);
        FM_LA_DROP(w, mark, product);
    }
}

/* Each factor is added to a view of the places where its identities have ones. */
static void write_sum(fm_algebra *w, fm_array *whole, const fm_kronecker *k)
{
    const int mark = fm_la_mark(w);
    const int64_t order = k->shape.dims[0];
    int64_t stride = order;
    FM_LA_DO(w, fm_assign(whole, fm_number(0)));
    for (const fm_factor *factor = k->factors; factor < k->factors + k->count; factor++) {
        fm_view view = {.dtype = k->dtype};
        fm_view_append(&view, order / stride, stride * (order + 1));
        stride /= factor->rows;
        fm_view_append(&view, stride, order + 1);
        fm_view_append(&view, factor->rows, stride * order);
        fm_view_append(&view, factor->rows, stride);
        fm_array *places = FM_LA_MAKE(w, fm_alias, whole, &view);
        fm_la_update(w, places, FM_OP_ADD, fm_factor_dense(w, factor, k->dtype));
        FM_LA_DROP(w, mark, whole);
    }
}

fm_status fm_kronecker_to_dense(fm_array **made, const fm_kronecker *k)
{
    fm_algebra w;
    FM_TRY(fm_kronecker_begin(&w, "todense", made, k));
    fm_array *whole = FM_LA_MAKE(&w, fm_empty, &k->shape, k->dtype, FM_ROW_MAJOR, k->device);
    if (w.recipe.status == FM_ERROR_MEMORY || w.recipe.status == FM_ERROR_SHAPE)
        w.recipe.status =
            fm_fail(FM_ERROR_MEMORY,
                    "todense: the matrix is too large to form, so use the operator's own "
                    "products and methods (%s)",
                    fm_last_error());
    if (whole && !fm_kronecker_is_empty(k))
        (fm_kronecker_is_sum(k) ? write_sum : write_product)(&w, whole, k);
    return fm_la_end(&w, made, whole);
}
