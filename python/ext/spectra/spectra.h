/* The bindings of fusemat/spectra.h. They follow the parameters of their rows in interface.def. */
#ifndef EXT_SPECTRA_H
#define EXT_SPECTRA_H

#include "array/array.h"
#include "fusemat/spectra.h"

/* From what fusemat.signal._windows.window_spec returns. It lasts until the call ends. */
bool to_window_spec(fm_window_spec *window, call_scope *call, PyObject *object);

PyObject *spectra_window(call_scope *call, PyObject *const *arg);
PyObject *spectra_hilbert(call_scope *call, PyObject *const *arg);
PyObject *spectra_stft(call_scope *call, PyObject *const *arg);
PyObject *spectra_istft(call_scope *call, PyObject *const *arg);
PyObject *spectra_spectrogram(call_scope *call, PyObject *const *arg);
PyObject *spectra_welch(call_scope *call, PyObject *const *arg);
PyObject *spectra_ca_cfar(call_scope *call, PyObject *const *arg);

#endif
