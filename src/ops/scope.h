/* A function that is composed of public calls. The scope holds the handles of its temporaries, so
 * that it may return from anywhere. Its last call writes the result, so that a refusal changes
 * nothing. */
#ifndef FM_OPS_SCOPE_H
#define FM_OPS_SCOPE_H

#include "fusemat.h"

enum { FM_MAX_SCOPE_ARRAYS = 64 };

typedef struct {
    const char *name; /* the public name that opens error messages */
    int count;
    fm_array *arrays[FM_MAX_SCOPE_ARRAYS];
} fm_scope;

static inline void fm_scope_begin(fm_scope *scope, const char *name)
{
    scope->name = name;
    scope->count = 0;
}

/* A NULL handle, to pass as `made` or `out`. A loop releases its own temporaries instead, so no
 * input can fill a scope. A full one gives no place, which any call refuses. */
fm_array **fm_scope_array(fm_scope *scope);
/* Takes a handle out of the scope, which cannot fail as making a second one could. */
fm_array *fm_scope_hand_over(fm_scope *scope, const fm_array *x);
/* Releases what was made since the count was `mark`, but for the arrays listed. */
void fm_scope_drop(fm_scope *scope, int mark, const fm_array *const *kept, int kept_count);
/* Releases the temporaries, and passes `status` on. A message from an inner call gains the name. */
fm_status fm_scope_end(fm_scope *scope, fm_status status);

#endif
