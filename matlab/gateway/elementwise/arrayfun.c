#include "elementwise/private.h"

/* A result of arrayfun, expanded to the size of all the arguments, of which it may use few. */
void expand_result(const call *c)
{
    const value *values = checked_values(c, TAKES_ALL);
    const fm_shape shape = expanded_shape(values, c->count);
    const fm_array *result = with_rank(term_array(to_term(&values[0])), shape.ndim);
    if (fm_array_size(result) == element_count(&shape))
        give(with_shape(result, &shape));
    else
        give(MAKE(fm_copy, MAKE(fm_broadcast_to, result, &shape), FM_DTYPE_AUTO, FM_COLUMN_MAJOR));
}
