/* Entries in any order, brought into that of a canonical pattern. */
#ifndef FM_OPS_SPARSE_ENTRIES_H
#define FM_OPS_SPARSE_ENTRIES_H

#include "ops/recipe.h"
#include "ops/sparse/pattern.h"

/* Entry i of the draft stands for the given entries order[bounds[i]] up to order[bounds[i + 1]],
 * which keep their order. The recipe owns every array. */
typedef struct {
    fm_pattern draft;
    fm_operand order, bounds;
} fm_grouping;

/* The indices are in range, and in dtypes that hold `rows` and `columns`. It waits. */
void fm_step_group(fm_recipe *r, fm_grouping *groups, int64_t rows, int64_t columns,
                   fm_operand row_indices, fm_operand column_indices);

#endif
