#include "creation/creation.h"

#include <string.h>

static const struct {
    const char *name;
    gateway_function *function;
    int variant, least, most;
} methods[] = {
#define MANY INT32_MAX
#define METHOD(name, function, variant, least, most) {#name, function, variant, 0, most},
#define GENERAL(name, function, variant, least, most, n) {#name, function, variant, least, most},
#define PRIVATE(...)
#include "tables/creation.def"
};

/* The level's subscripts, if it has that type. */
static const mxArray *subscripts_of(const mxArray *levels, mwIndex level, const char *type)
{
    const mxArray *found = mxGetField(levels, level, "type");
    return found && is_word(found, type) ? mxGetField(levels, level, "subs") : NULL;
}

static call call_with(const mxArray *cell)
{
    const size_t count = cell ? mxGetNumberOfElements(cell) : 0;
    const mxArray **arguments = (const mxArray **)scratch(count, sizeof(mxArray *));
    for (size_t i = 0; i < count; i++) {
        arguments[i] = mxGetCell(cell, (mwIndex)i);
        if (!arguments[i])
            refuse("argument", "an argument has no value");
    }
    return (call){.count = (int)count, .wanted = 1, .arguments = arguments};
}

bool give_static_call(const mxArray *levels)
{
    const size_t count = mxIsStruct(levels) ? mxGetNumberOfElements(levels) : 0;
    const mxArray *field = count == 1 || count == 2 ? subscripts_of(levels, 0, ".") : NULL;
    const mxArray *cell = field && count == 2 ? subscripts_of(levels, 1, "()") : NULL;
    if (!field || (count == 2 && !(cell && mxIsCell(cell))))
        return false;
    const char *name = to_text(field, "a field's name");
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        if (strcmp(methods[i].name, name) != 0)
            continue;
        call c = call_with(cell);
        c.name = methods[i].name;
        c.variant = methods[i].variant;
        if (c.count < methods[i].least || c.count > methods[i].most)
            refuse("arguments", "gpuArray.%s cannot take %d arguments", name, c.count);
        methods[i].function(&c);
        return true;
    }
    return false;
}
