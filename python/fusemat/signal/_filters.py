"""Filtering and resampling along an axis, and the design of filters."""

from __future__ import annotations

import math
import numbers
from typing import TYPE_CHECKING, Any, Literal, cast, overload

import numpy as np

from fusemat import _c_filters
from fusemat._core import asnumpy
from fusemat.signal._windows import WindowName, names_a_window, window_spec

if TYPE_CHECKING:
    from fusemat._c_filters import _Resampling
    from fusemat._core import Array, _Device, _DType, _Operand

__all__ = ["firwin", "lfilter", "lfilter_zi", "resample_poly", "sosfilt", "sosfilt_zi", "upfirdn"]

# In the order of fm_padtype.
_MODES = (
    *("constant", "edge", "reflect", "symmetric", "wrap"),
    *("antireflect", "antisymmetric", "smooth", "line"),
)
_PADTYPES = (*_MODES, "mean", "median", "minimum", "maximum")

# Whether each passes zero, and whether it has one cutoff or several.
_BAND_TYPES = {
    "lowpass": (True, True),
    "highpass": (False, True),
    "bandstop": (True, False),
    "bandpass": (False, False),
}


@overload
def lfilter(b: _Operand, a: _Operand, x: _Operand, axis: int = -1, zi: None = None) -> Array: ...
@overload
def lfilter(
    b: _Operand, a: _Operand, x: _Operand, axis: int = -1, *, zi: _Operand
) -> tuple[Array, Array]: ...
@overload
def lfilter(
    b: _Operand, a: _Operand, x: _Operand, axis: int, zi: _Operand
) -> tuple[Array, Array]: ...
def lfilter(
    b: _Operand, a: _Operand, x: _Operand, axis: int = -1, zi: _Operand | None = None
) -> Array | tuple[Array, Array]:
    """Return y, where a[0] y[n] + a[1] y[n-1] + ... = b[0] x[n] + b[1] x[n-1] + ... along an axis.

    With `zi`, the states of transposed direct form II before x, it returns y and the states after
    x. They have the shape of x, with max(len(a), len(b)) - 1 elements along the axis. The dtype is
    that of all the operands together. The host reads the coefficients, so pass them as host data.
    """
    return _c_filters.lfilter(b, a, x, axis, zi)


@overload
def sosfilt(sos: _Operand, x: _Operand, axis: int = -1, zi: None = None) -> Array: ...
@overload
def sosfilt(sos: _Operand, x: _Operand, axis: int = -1, *, zi: _Operand) -> tuple[Array, Array]: ...
@overload
def sosfilt(sos: _Operand, x: _Operand, axis: int, zi: _Operand) -> tuple[Array, Array]: ...
def sosfilt(
    sos: _Operand, x: _Operand, axis: int = -1, zi: _Operand | None = None
) -> Array | tuple[Array, Array]:
    """Filter along an axis with sections in series, each a row b0, b1, b2, 1, a1, a2 of `sos`.

    With `zi` it returns y and the final states. States have a first axis for the sections, and then
    the shape of x with 2 elements along the axis. Otherwise it is as `lfilter`.
    """
    return _c_filters.sosfilt(sos, x, axis, zi)


def lfilter_zi(b: _Operand, a: _Operand, *, device: _Device = None) -> Array:
    """Return the states of `lfilter` in which its response to ones is constant."""
    return _c_filters.lfilter_zi(b, a, device)


def sosfilt_zi(sos: _Operand, *, device: _Device = None) -> Array:
    """Return the states of `sosfilt` in which its response to ones is constant."""
    return _c_filters.sosfilt_zi(sos, device)


def _extension(caller: str, role: str, name: str, names: tuple[str, ...]) -> int:
    if name not in names:
        raise ValueError(f"{caller}: {role} must be one of {', '.join(names)}, not {name!r}")
    return names.index(name)


def _resampling(caller: str, up: float, down: float, extension: int, cval: complex) -> _Resampling:
    """Return the members of fm_resampling."""
    if up != int(up) or down != int(down):
        raise ValueError(f"{caller}: up and down must be whole numbers, not {up!r} and {down!r}")
    number = complex(cval)
    return int(up), int(down), extension, number if number.imag else number.real


def upfirdn(
    h: _Operand,
    x: _Operand,
    up: int = 1,
    down: int = 1,
    axis: int = -1,
    mode: str = "constant",
    cval: complex = 0,
) -> Array:
    """Put up - 1 zeros between the elements of x, convolve with `h`, and keep one in `down`.

    `mode` says what stands past the ends of x: 'constant' (which is `cval`), 'edge', 'reflect',
    'symmetric', 'wrap', 'antireflect', 'antisymmetric', 'smooth' or 'line'.
    """
    extension = _extension("upfirdn", "mode", str(mode).lower(), _MODES)
    return _c_filters.upfirdn(x, axis, _resampling("upfirdn", up, down, extension, cval), h)


def resample_poly(
    x: _Operand,
    up: int,
    down: int,
    axis: int = 0,
    window: WindowName | _Operand = ("kaiser", 5.0),
    padtype: str = "constant",
    cval: complex | None = None,
) -> Array:
    """Return x at up / down times its rate, through a low-pass filter that does not delay it.

    `window` is what `get_window` takes, to design the filter with, or an array or list of its taps.
    `padtype` is a mode of `upfirdn`, or 'mean', 'median', 'minimum' or 'maximum' to pad each line
    with that value of its own.
    """
    name = "resample_poly"
    extension = _extension(name, "padtype", padtype, _PADTYPES)
    if cval is not None and padtype != "constant":
        raise ValueError(f"{name}: cval has no effect with padtype {padtype!r}")
    how = _resampling(name, up, down, extension, cval or 0)
    if names_a_window(window) or isinstance(window, numbers.Real):
        spec = window_spec(name, cast("WindowName", window), is_periodic=False)
        return _c_filters.resample_poly(x, axis, how, window=spec)
    return _c_filters.resample_poly(x, axis, how, taps=cast("_Operand", window))


def _passes_zero(pass_zero: Any, cutoffs: int) -> bool:
    if not isinstance(pass_zero, str) and pass_zero in (True, False):
        return bool(pass_zero)
    if not isinstance(pass_zero, str) or pass_zero not in _BAND_TYPES:
        raise ValueError(
            f"firwin: pass_zero must be a bool or one of {list(_BAND_TYPES)}, not {pass_zero!r}"
        )
    passes, has_one = _BAND_TYPES[pass_zero]
    if has_one != (cutoffs == 1):
        raise ValueError(f"firwin: a {pass_zero} filter cannot have {cutoffs} cutoffs")
    return passes


def _kaiser_beta(taps: int, width: float) -> float:
    """Kaiser's empirical rules, for a transition of that part of half the sampling rate."""
    decibels = 2.285 * (taps - 1) * math.pi * width + 7.95
    if decibels > 50:
        return 0.1102 * (decibels - 8.7)
    excess = max(decibels - 21, 0)
    return 0.5842 * math.pow(excess, 0.4) + 0.07886 * excess


def firwin(
    numtaps: int,
    cutoff: _Operand,
    *,
    width: float | None = None,
    window: WindowName = "hamming",
    pass_zero: bool | Literal["lowpass", "highpass", "bandpass", "bandstop"] = True,
    scale: bool = True,
    fs: float | None = None,
    dtype: _DType = None,
    device: _Device = None,
) -> Array:
    """Return the taps of a linear-phase filter whose bands pass and stop in turn at each cutoff.

    Frequencies are in the units of the sampling rate `fs`, which is 2 by default. `width`, that of
    a transition, chooses a Kaiser window in place of `window`. With `scale` the gain is 1 in the
    first band that passes. The result is float64 unless `dtype` is float32.
    """
    if fs is not None and not (np.ndim(fs) == 0 and fs > 0):
        raise ValueError(f"firwin: fs must be a positive number, not {fs!r}")
    nyquist = 1 if fs is None else fs / 2
    cutoffs = np.atleast_1d(asnumpy(cutoff))
    if cutoffs.dtype.kind == "c":
        raise TypeError(f"firwin: cutoff must be real, not {cutoffs.dtype}")
    cutoffs = cutoffs.astype(np.float64) / nyquist
    if width is not None:
        window = ("kaiser", _kaiser_beta(numtaps, width / nyquist))
    spec = window_spec("firwin", window, is_periodic=False)
    passes = _passes_zero(pass_zero, cutoffs.size)
    return _c_filters.firwin(numtaps, cutoffs, passes, spec, scale, dtype, device)
