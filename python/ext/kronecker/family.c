/* The module fusemat._c_kronecker. */
#include "family.h"

#define INTERFACE "kronecker/interface.def"
#define RAISE_STATUS raise_array_status
#include "expand_interface.h"

const family kronecker_family = {"fusemat._c_kronecker", "fusemat.linalg", interface_functions,
                                 interface_methods, NULL};
