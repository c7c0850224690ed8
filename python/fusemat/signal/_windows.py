"""SciPy's ways to name a window."""

from __future__ import annotations

import array
import math
import numbers
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from fusemat import _c_spectra

if TYPE_CHECKING:
    from fusemat._core import Array, _Device, _DType

WindowName: TypeAlias = str | float | tuple[Any, ...]

# In the order of fm_window_kind.
_NAMES = [
    ("boxcar", "box", "ones", "rect", "rectangular"),
    ("hann", "han"),
    ("hamming", "hamm", "ham"),
    ("blackman", "black", "blk"),
    ("blackmanharris", "blackharr", "bkh"),
    ("nuttall", "nutl", "nut"),
    ("flattop", "flat", "flt"),
    ("general_hamming", "general hamming"),
    ("general_cosine", "general cosine"),
    ("taylor", "taylorwin"),
    ("bartlett", "bart", "brt"),
    ("triang", "triangle", "tri"),
    ("barthann", "brthan", "bth"),
    ("bohman", "bman", "bmn"),
    ("parzen", "parz", "par"),
    ("cosine", "halfcosine"),
    ("lanczos", "sinc"),
    ("tukey", "tuk"),
    ("gaussian", "gauss", "gss"),
    ("general_gaussian", "general gaussian", "general_gauss", "general gauss", "ggs"),
    ("exponential", "poisson"),
    ("kaiser", "ksr"),
    ("kaiser_bessel_derived", "kaiser bessel derived", "kbd"),
    ("chebwin", "cheb"),
    ("dpss",),
]
_KINDS = {name: kind for kind, names in enumerate(_NAMES) for name in names}


class WindowSpec(NamedTuple):
    """The members of fm_window_spec."""

    kind: int
    is_periodic: bool
    parameters: array.array[float]


def names_a_window(window: object) -> bool:
    """Return whether an argument that may also be a window's points is its name."""
    return isinstance(window, str | tuple)


def is_boxcar(spec: WindowSpec) -> bool:
    return spec.kind == _KINDS["boxcar"]


def window_spec(caller: str, window: WindowName, is_periodic: bool) -> WindowSpec:
    """Return what a name, a tuple of a name and parameters, or a Kaiser window's beta means."""
    given: object = window
    if isinstance(given, numbers.Real):
        given = ("kaiser", given)
    elif isinstance(given, str):
        given = (given,)
    if not (isinstance(given, tuple) and given and isinstance(given[0], str)):
        raise ValueError(
            f"{caller}: a window is a name, a tuple that starts with one, or a number, "
            f"not {window!r}"
        )
    name, *parameters = given
    stem, _, suffix = name.rpartition("_")
    if suffix in ("periodic", "symmetric"):
        name, is_periodic = stem, suffix == "periodic"
    if name not in _KINDS:
        raise ValueError(f"{caller}: there is no window named {given[0]!r}")
    kind = _KINDS[name]
    if kind == _KINDS["general_cosine"] and len(parameters) == 1:
        parameters = list(parameters[0])
    if kind == _KINDS["exponential"] and parameters and parameters[0] is None:
        parameters[0] = math.nan
    return WindowSpec(kind, is_periodic, array.array("d", parameters))


def get_window(
    window: WindowName,
    Nx: int,
    fftbins: bool = True,
    *,
    dtype: _DType = None,
    device: _Device = None,
) -> Array:
    """Return a window of `Nx` points, in float64 unless `dtype` is float32.

    `window` is a name, a tuple of a name and parameters, or the beta of a Kaiser window. It is
    periodic, for spectra, or without `fftbins` symmetric, for filters. A name that ends in
    '_periodic' or '_symmetric' overrides that.
    """
    if not isinstance(Nx, numbers.Integral) or Nx < 1:
        raise ValueError(f"get_window: Nx must be a positive integer, not {Nx!r}")
    return _c_spectra.get_window(window_spec("get_window", window, fftbins), Nx, dtype, device)
