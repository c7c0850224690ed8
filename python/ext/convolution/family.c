/* The module fusemat._c_convolution. */
#include "family.h"

#define INTERFACE "convolution/interface.def"
#define RAISE_STATUS raise_array_status
#include "expand_interface.h"

const family convolution_family = {"fusemat._c_convolution", "fusemat.signal", interface_functions,
                                   interface_methods, NULL};
