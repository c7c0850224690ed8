#include "ops/scope.h"

#include "core/error.h"
#include "ops/call.h"

#include <string.h>

fm_array **fm_scope_array(fm_scope *scope)
{
    if (scope->count == FM_MAX_SCOPE_ARRAYS)
        return NULL;
    scope->arrays[scope->count] = NULL;
    return &scope->arrays[scope->count++];
}

fm_array *fm_scope_hand_over(fm_scope *scope, const fm_array *x)
{
    for (int i = 0; i < scope->count; i++) {
        if (scope->arrays[i] == x)
            scope->arrays[i] = NULL;
    }
    return fm_input(x);
}

void fm_scope_drop(fm_scope *scope, int mark, const fm_array *const *kept, int kept_count)
{
    const int end = scope->count;
    scope->count = mark;
    for (int i = mark; i < end; i++) {
        fm_array *x = scope->arrays[i];
        bool is_kept = false;
        for (int j = 0; j < kept_count; j++)
            is_kept = is_kept || kept[j] == x;
        if (is_kept)
            scope->arrays[scope->count++] = x;
        else
            fm_release(x);
    }
}

fm_status fm_scope_end(fm_scope *scope, fm_status status)
{
    while (scope->count > 0)
        fm_release(scope->arrays[--scope->count]);
    if (status == FM_OK)
        return FM_OK;
    const size_t length = strlen(scope->name);
    if (strncmp(fm_last_error(), scope->name, length) == 0 && fm_last_error()[length] == ':')
        return status;
    return fm_fail(status, "%s: %s", scope->name, fm_last_error());
}
