/* The module fusemat._c_filters. */
#include "family.h"

#include "filters/filters.h"

#define INTERFACE "filters/interface.def"
#define RAISE_STATUS raise_array_status
#include "expand_interface.h"

const family filters_family = {"fusemat._c_filters", "fusemat.signal", interface_functions,
                               interface_methods, NULL};
