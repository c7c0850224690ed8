/* The module fusemat._c_spectra. */
#include "family.h"

#include "spectra/spectra.h"

#define INTERFACE "spectra/interface.def"
#define RAISE_STATUS raise_array_status
#include "expand_interface.h"

const family spectra_family = {"fusemat._c_spectra", "fusemat.signal", interface_functions,
                               interface_methods, NULL};
