/* The module fusemat._c_sparse. */
#include "family.h"

#define INTERFACE "sparse/interface.def"
#define RAISE_STATUS raise_array_status
#include "expand_interface.h"

const family sparse_family = {"fusemat._c_sparse", "fusemat.sparse", interface_functions,
                              interface_methods, NULL};
