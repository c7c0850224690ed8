/* diag, tril and triu. */
#include "fusemat/manipulation.h"
#include "shapes/shapes.h"

#include <stdlib.h>

static const fm_array *to_two_dimensional(const mxArray *argument)
{
    const fm_array *x = to_array(argument);
    if (fm_array_shape(x)->ndim > 2)
        refuse("size", "expected a matrix, not a %s array", shape_text(fm_array_shape(x)));
    return x;
}

static int64_t asked_diagonal(const call *c)
{
    return c->count == 2 ? to_integer(c->arguments[1], "the diagonal", INT64_MIN) : 0;
}

static const fm_array *on_diagonal(const fm_array *x, int64_t offset, int64_t rows, int64_t columns)
{
    fm_array *matrix = new_zeros(&(fm_shape){2, {rows, columns}}, fm_array_dtype(x));
    const fm_array *line = MAKE(fm_diagonal, matrix, offset, 0, 1);
    const int64_t count =
        fm_array_size(x) < fm_array_size(line) ? fm_array_size(x) : fm_array_size(line);
    check(fm_assign((fm_array *)part_along(line, 0, 0, 1, count),
                    fm_array_operand(part_along(as_line(x), 0, 0, 1, count))));
    return matrix;
}

void diagonal_or_its_matrix(const call *c)
{
    const fm_array *x = to_two_dimensional(c->arguments[0]);
    const fm_shape *shape = fm_array_shape(x);
    const int64_t offset = asked_diagonal(c);
    if (c->count == 3) {
        if (!is_vector(shape))
            refuse("size", "expected a vector, not a %s matrix", shape_text(shape));
        give(on_diagonal(x, 0, to_integer(c->arguments[1], "a size", 0),
                         to_integer(c->arguments[2], "a size", 0)));
    } else if (is_vector(shape)) {
        const int64_t side = fm_array_size(x) + llabs(offset);
        give(on_diagonal(x, offset, side, side));
    } else {
        const bool is_0_by_0 = shape->dims[0] == 0 && shape->dims[1] == 0;
        give(is_0_by_0 ? x : MAKE(fm_diagonal, x, offset, 0, 1));
    }
}

/* The variant is whether it is the upper one. */
void keep_triangle(const call *c)
{
    if (c->count == 2 && is_word(c->arguments[1], "pack"))
        refuse("argument", "the option 'pack' is not supported");
    const fm_array *x = to_two_dimensional(c->arguments[0]);
    give(MAKE((c->variant ? fm_triu : fm_tril), x, asked_diagonal(c)));
}
