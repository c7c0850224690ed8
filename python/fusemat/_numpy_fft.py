"""The transforms of a CPU that lacks FFTW. The core calls this, with checked arguments."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fusemat._core import Array, asnumpy

# In the order of fm_transform and fm_fft_norm, in fusemat/fft.h.
_FFT, _IFFT, _RFFT, _IRFFT, _HFFT, _IHFFT = range(6)
_NORMS = ("backward", "ortho", "forward")
_FUNCTIONS: dict[int, Callable[..., NDArray[Any]]] = {
    _FFT: np.fft.fftn,
    _IFFT: np.fft.ifftn,
    _RFFT: np.fft.rfftn,
    _IRFFT: np.fft.irfftn,
}


def _call(
    kind: int, x: NDArray[Any], lengths: tuple[int, ...], axes: tuple[int, ...], norm: str
) -> NDArray[Any]:
    """In single precision NumPy is three times as fast when it scales, so have it do so."""
    unscaled, scaled = _NORMS[::2] if kind in (_FFT, _RFFT) else _NORMS[::-2]
    points = math.prod(lengths)
    if norm != unscaled or x.real.dtype != np.float32 or points & (points - 1):
        return _FUNCTIONS[kind](x, lengths, axes, norm)
    result = _FUNCTIONS[kind](x, lengths, axes, scaled)
    result.real *= points  # exactly; and apart, or a NaN would spread to both parts
    if kind != _IRFFT:
        result.imag *= points
    return result


def transform(
    kind: int, x: Array, lengths: tuple[int, ...], axes: tuple[int, ...], norm: int
) -> NDArray[Any]:
    host, swapped = asnumpy(x), _NORMS[-1 - norm]
    with np.errstate(all="ignore"):  # no other op warns of NaN or overflow
        if kind == _HFFT:
            return _call(_IRFFT, host.conj(), lengths, axes, swapped)
        if kind == _IHFFT:
            return _call(_RFFT, host, lengths, axes, swapped).conj()
        return _call(kind, host, lengths, axes, _NORMS[norm])
