/* The module fusemat._c_ndimage. */
#include "family.h"

#define INTERFACE "ndimage/interface.def"
#define RAISE_STATUS raise_array_status
#include "expand_interface.h"

const family ndimage_family = {"fusemat._c_ndimage", "fusemat.ndimage", interface_functions,
                               interface_methods, NULL};
