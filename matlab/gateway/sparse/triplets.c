/* sparse(x), sparse(m, n) and sparse(i, j, s, m, n, nzmax). */
#include "sparse/sparse.h"

#include <inttypes.h>

static const fm_array *reduced(fm_reduction reduction, const fm_array *x)
{
    return MAKE(fm_reduce, reduction, x, NULL, false, FM_DTYPE_AUTO);
}

static int64_t read_integer(const fm_array *x)
{
    int64_t integer;
    check(fm_read(&integer, MAKE(fm_copy, x, FM_INT64, FM_KEEP_ORDER), FM_COLUMN_MAJOR));
    return integer;
}

/* Counted from 0. A side that is negative becomes the least that holds them. */
static const fm_array *checked_indices(const value *v, int64_t *side, const char *what)
{
    if (is_complex(v->dtype))
        refuse("index", "%s indices must be real", what);
    const fm_array *given = as_line(as_full(v));
    const fm_array *indices = MAKE(fm_copy, given, FM_INT64, FM_KEEP_ORDER);
    int64_t greatest = 0;
    if (fm_array_size(indices) > 0) {
        const fm_array *is_whole = MAKE(fm_binary, FM_OP_EQUAL, given, indices);
        const fm_array *whole_or_0 = MAKE(fm_binary, FM_OP_MULTIPLY, indices, is_whole);
        if (read_integer(reduced(FM_REDUCE_MIN, whole_or_0)) < 1)
            refuse("index", "%s indices must be positive integers", what);
        greatest = read_integer(reduced(FM_REDUCE_MAX, indices));
    }
    *side = *side < 0 ? greatest : *side;
    if (greatest > *side)
        refuse("index", "%s index %" PRId64 " is out of bounds: there are %" PRId64, what, greatest,
               *side);
    const fm_operand operands[] = {fm_array_operand(indices), fm_scalar_operand(fm_int(1))};
    return MAKE(fm_map, FM_OP_SUBTRACT, operands, FM_INT64);
}

/* Scalars are repeated. */
static fm_shape common_length(const value triplets[3])
{
    int64_t length = 1;
    for (int i = 0; i < 3; i++) {
        const int64_t own = element_count(&triplets[i].shape);
        if (own != 1 && length != 1 && own != length)
            refuse("size", "the rows, columns and values are %s, %s and %s, which differ in length",
                   shape_text(&triplets[0].shape), shape_text(&triplets[1].shape),
                   shape_text(&triplets[2].shape));
        length = own == 1 ? length : own;
    }
    return (fm_shape){1, {length}};
}

static const fm_sparse *from_triplets(const call *c, int64_t rows, int64_t columns)
{
    const value triplets[] = {to_value(c->arguments[0]), to_value(c->arguments[1]),
                              to_value(c->arguments[2])};
    const fm_shape line = common_length(triplets);
    const fm_array *i = checked_indices(&triplets[0], &rows, "row");
    const fm_array *j = checked_indices(&triplets[1], &columns, "column");
    const fm_array *values =
        convert(as_line(as_full(&triplets[2])), sparse_dtype(triplets[2].dtype));
    return MAKE_SPARSE(fm_sparse_from_entries, rows, columns, MAKE(fm_broadcast_to, values, &line),
                       MAKE(fm_broadcast_to, i, &line), MAKE(fm_broadcast_to, j, &line));
}

void make_sparse(const call *c)
{
    if (mxIsChar(c->arguments[c->count - 1]))
        refuse_option(c->arguments[c->count - 1]);
    if (c->count == 4)
        refuse("arguments", "give the number of columns as well as of rows");
    if (c->count == 1) {
        const value v = to_value(c->arguments[0]);
        give_sparse(as_sparse(&v));
    } else if (c->count == 3) {
        give_sparse(from_triplets(c, -1, -1));
    } else {
        const mxArray *const *sides = c->arguments + (c->count == 2 ? 0 : 3);
        const int64_t rows = to_integer(sides[0], "the number of rows", 0);
        const int64_t columns = to_integer(sides[1], "the number of columns", 0);
        if (c->count == 6)
            to_integer(sides[2], "the room for entries", 0);
        /* The diagonal that starts after the last column has no entries. */
        give_sparse(c->count == 2
                        ? MAKE_SPARSE(fm_sparse_eye, rows, columns, columns, FM_FLOAT64, NULL)
                        : from_triplets(c, rows, columns));
    }
}
