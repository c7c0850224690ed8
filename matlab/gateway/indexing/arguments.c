/* The arguments of subsref and subsasgn. */
#include "indexing/indexing.h"

#include <limits.h>

const fm_array *to_indexed_array(const value *v)
{
    if (v->sparse)
        refuse("sparse", "a sparse gpuArray cannot be indexed; use full or gather first");
    return value_array(v);
}

size_t count_levels(const mxArray *levels)
{
    if (!mxIsStruct(levels))
        refuse("argument", "the subscripts must be a struct with the fields type and subs");
    const size_t count = mxGetNumberOfElements(levels);
    for (size_t i = 0; i < count; i++) {
        const mxArray *type = mxGetField(levels, (mwIndex)i, "type");
        const mxArray *cell = mxGetField(levels, (mwIndex)i, "subs");
        if (!type || !is_word(type, "()"))
            refuse("index", "a gpuArray is indexed with (), and has no fields or cells");
        if (!cell || !(mxIsCell(cell) || is_word(cell, ":")) ||
            mxGetNumberOfElements(cell) > INT_MAX)
            refuse("argument", "the field subs must be a cell");
    }
    return count;
}

void read_subscripts(subscripts *s, const mxArray *levels, size_t level, const fm_shape *whole)
{
    const mxArray *cell = mxGetField(levels, (mwIndex)level, "subs");
    const int count = (int)mxGetNumberOfElements(cell);
    const mxArray **arguments = (const mxArray **)scratch((size_t)count, sizeof *arguments);
    for (int i = 0; i < count; i++) {
        arguments[i] = mxIsCell(cell) ? mxGetCell(cell, i) : cell;
        if (!arguments[i])
            refuse("argument", "subscript %d is missing", i + 1);
    }
    read_arguments(s, arguments, count, whole);
}
