/* A family of functions: a folder of this extension, which becomes a private module of fusemat.
 * Its interface.def lists its functions, and any methods that it adds to fusemat.Array. */
#ifndef EXT_FAMILY_H
#define EXT_FAMILY_H

#include "array/array.h"

typedef struct {
    const char *module;  /* the private one */
    const char *package; /* the public one that exports its functions */
    PyMethodDef *functions, *methods;
    bool (*finish)(PyObject *module); /* adds anything else; may be NULL */
} family;

extern const family indexing_family, manipulation_family, sorting_family, statistics_family,
    linalg_family, products_family, fft_family, exchange_family, kernels_family, random_family,
    sparse_family, kronecker_family, convolution_family, filters_family, spectra_family,
    ndimage_family;

#endif
