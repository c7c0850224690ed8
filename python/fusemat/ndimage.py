"""Filters of images with any number of axes, with the arguments and results of scipy.ndimage.

`output` is a dtype, or an Array to write. `mode` says how the input continues past its edges:
"reflect", "mirror", "nearest", "wrap", or "constant" for `cval`. A positive `origin` moves the
window towards lower indices. For a colour image, pass `axes=(0, 1)`.
"""

from __future__ import annotations

import functools
import math
import numbers
import operator
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fusemat import _c_ndimage
from fusemat._core import Array, asnumpy
from fusemat._image_arguments import FilterAxis, FilterCall, Output

if TYPE_CHECKING:
    from fusemat._core import _Integers, _Operand

__all__ = [
    "convolve1d",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "median_filter",
    "percentile_filter",
    "prewitt",
    "rank_filter",
    "sobel",
    "uniform_filter",
    "uniform_filter1d",
]

_Modes: TypeAlias = str | Sequence[str]
_Pass: TypeAlias = tuple[FilterAxis, NDArray[np.float64]]

_LEAST_SIGMA = 1e-15  # an axis with less is not filtered
_MOST_ORDER = 100  # as in fm_gaussian_weights


def _on_host(call: FilterCall, window: _Operand) -> NDArray[Any]:
    """Weights or a footprint, whose size is checked before anything copies them."""
    given = window if isinstance(window, Array) else np.asarray(window)
    call.check_limit(given.size)
    return asnumpy(given)


def _weighted(call: FilterCall, passes: Sequence[_Pass]) -> Array:
    weights = np.concatenate([np.empty(0), *(weights for _, weights in passes)])
    return call.run(_c_ndimage.separable_filter, (along for along, _ in passes), weights)


def _read_weights(call: FilterCall, weights: _Operand) -> NDArray[np.float64]:
    host = _on_host(call, weights)
    if host.dtype.kind == "c":
        raise NotImplementedError(f"{call.name}: complex weights are not supported")
    if host.ndim != 1 or host.size == 0:
        raise RuntimeError(f"{call.name}: the weights, of shape {host.shape}, are not a vector")
    return host.astype(np.float64)


def correlate1d(
    input: _Operand,
    weights: _Operand,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """Sum each window along one axis, times real weights."""
    call = FilterCall("correlate1d", input, output, cval)
    taps = _read_weights(call, weights)
    return _weighted(call, [(call.along(call.axis(axis), mode, len(taps), origin), taps)])


def convolve1d(
    input: _Operand,
    weights: _Operand,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """As correlate1d, with the window reversed."""
    call = FilterCall("convolve1d", input, output, cval)
    taps = _read_weights(call, weights)[::-1]
    axis, boundary, size, origin = call.along(call.axis(axis), mode, len(taps), origin)
    return _weighted(call, [((axis, boundary, size, size % 2 - 1 - origin), taps)])


@functools.lru_cache(maxsize=16)
def _gaussian_weights(size: int, sigma: float, order: int) -> NDArray[np.float64]:
    weights = np.empty(size)
    if order > 0:
        _c_ndimage.gaussian_weights(weights, sigma, order)
        return weights
    # In a flat region of an integer image, the weights' last bits decide whether a sum is truncated
    # to the level below. NumPy's exp and sum give SciPy's bits, and the C library's do not.
    weights[:] = np.exp(-0.5 / (sigma * sigma) * (np.arange(size) - size // 2) ** 2)
    weights /= weights.sum()
    return weights


def _gaussian_pass(
    call: FilterCall, truncate: float, axis: int, sigma: Any, order: Any, mode: Any, radius: Any
) -> _Pass:
    sigma, order = float(sigma), operator.index(order)
    if not (0 < sigma < math.inf and sigma * sigma >= sys.float_info.min):
        raise ValueError(f"{call.name}: sigma must be positive and finite, not {sigma}")
    if not 0 <= order <= _MOST_ORDER:
        raise ValueError(f"{call.name}: order must be from 0 to {_MOST_ORDER}, not {order}")
    if radius is None:
        if not math.isfinite(truncate * sigma):
            raise ValueError(f"{call.name}: truncate {truncate} times sigma {sigma} is no radius")
        radius = int(truncate * sigma + 0.5)
    if not isinstance(radius, numbers.Integral) or radius < 0:
        raise ValueError(f"{call.name}: the radius, {radius}, is not a whole number from 0 up")
    size = 2 * int(radius) + 1
    return call.along(axis, mode, size), _gaussian_weights(size, sigma, order)


def gaussian_filter1d(
    input: _Operand,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Array:
    """As gaussian_filter, along one axis."""
    call = FilterCall("gaussian_filter1d", input, output, cval)
    return _weighted(
        call, [_gaussian_pass(call, truncate, call.axis(axis), sigma, order, mode, radius)]
    )


def gaussian_filter(
    input: _Operand,
    sigma: float | Sequence[float],
    order: _Integers = 0,
    output: Output = None,
    mode: _Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Sequence[int | None] | None = None,
    axes: _Integers | None = None,
) -> Array:
    """Smooth by a Gaussian, and take the derivative of this order, along each axis in turn.

    The window reaches `radius` elements each way, or else `truncate` times sigma. An axis whose
    sigma is 0 is left alone. An integer result is truncated after each axis.
    """
    call = FilterCall("gaussian_filter", input, output, cval)
    listed = call.axes(axes)
    given = {"sigma": sigma, "order": order, "mode": mode, "radius": radius}
    rows = zip(listed, *(call.each(*item, len(listed)) for item in given.items()), strict=True)
    passes = [_gaussian_pass(call, truncate, *row) for row in rows if row[1] > _LEAST_SIGMA]
    return _weighted(call, passes)


def uniform_filter1d(
    input: _Operand,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Array:
    """Take the mean of each window of `size` elements along one axis."""
    call = FilterCall("uniform_filter1d", input, output, cval)
    along = call.along(call.axis(axis), mode, size, origin)
    return call.run(_c_ndimage.separable_filter, [along], None)


def uniform_filter(
    input: _Operand,
    size: _Integers = 3,
    output: Output = None,
    mode: _Modes = "reflect",
    cval: complex = 0.0,
    origin: _Integers = 0,
    *,
    axes: _Integers | None = None,
) -> Array:
    """Take the mean of each window, along each axis in turn.

    An integer result is truncated after each axis.
    """
    call = FilterCall("uniform_filter", input, output, cval)
    listed = call.axes(axes)
    given = {"mode": mode, "size": size, "origin": origin}
    rows = zip(listed, *(call.each(*item, len(listed)) for item in given.items()), strict=True)
    window = [call.along(axis, m, int(side), shift) for axis, m, side, shift in rows if side > 1]
    return call.run(_c_ndimage.separable_filter, window, None)


def _edges(call: FilterCall, axis: int, mode: _Modes, middle: float) -> Array:
    axis, ndim = call.axis(axis), call.image.ndim
    modes = call.each("mode", mode, ndim)
    difference, smoothing = np.array([[-1.0, 0, 1], [1, middle, 1]])
    passes = [(call.along(i, modes[i], 3), smoothing) for i in range(ndim) if i != axis]
    return _weighted(call, [(call.along(axis, modes[axis], 3), difference), *passes])


def sobel(
    input: _Operand,
    axis: int = -1,
    output: Output = None,
    mode: _Modes = "reflect",
    cval: complex = 0.0,
) -> Array:
    """Weigh by -1, 0, 1 along `axis`, and by 1, 2, 1 along every other.

    Integers wrap, so give an unsigned image a signed or real `output`.
    """
    return _edges(FilterCall("sobel", input, output, cval), axis, mode, 2)


def prewitt(
    input: _Operand,
    axis: int = -1,
    output: Output = None,
    mode: _Modes = "reflect",
    cval: complex = 0.0,
) -> Array:
    """As sobel, with the weights 1, 1, 1 along the other axes."""
    return _edges(FilterCall("prewitt", input, output, cval), axis, mode, 1)


def _ranked(
    call: FilterCall,
    rank_among: Callable[[int], int],
    size: _Integers | None,
    footprint: _Operand | None,
    mode: str,
    origin: _Integers,
    axes: _Integers | None,
) -> Array:
    listed = call.axes(axes)
    marks = None
    if footprint is not None:
        if size is not None:
            warnings.warn(f"{call.name}: size is ignored, as there is a footprint", stacklevel=3)
        marks = np.asarray(_on_host(call, footprint), bool, order="C")
        if marks.ndim != len(listed):
            raise RuntimeError(
                f"{call.name}: the footprint has shape {marks.shape} for {len(listed)} axes"
            )
    elif size is None:
        raise RuntimeError(f"{call.name}: it needs a size or a footprint")
    sizes = call.each("size", size if marks is None else marks.shape, len(listed))
    origins = call.each("origin", origin, len(listed))
    # As in SciPy, the sides go to the axes in rising order, as do origins for all of the axes.
    if len(listed) < call.image.ndim:
        origins = [shift for _, shift in sorted(zip(listed, origins, strict=True))]
    rows = zip(sorted(listed), sizes, origins, strict=True)
    window = [call.along(axis, mode, side, shift) for axis, side, shift in rows]
    count = math.prod(along[2] for along in window) if marks is None else np.count_nonzero(marks)
    rank = rank_among(int(count))
    if not -count <= rank < count:
        raise RuntimeError(f"{call.name}: a footprint of {count} elements has no rank {rank}")
    return call.run(_c_ndimage.rank_filter, window, marks, rank)


def median_filter(
    input: _Operand,
    size: _Integers | None = None,
    footprint: _Operand | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: _Integers = 0,
    *,
    axes: _Integers | None = None,
) -> Array:
    """Take the median of each window: a box of this size, or the true elements of a footprint.

    Of two middle elements it takes the greater. NaN counts as greater than any number.
    """
    call = FilterCall("median_filter", input, output, cval)
    return _ranked(call, lambda count: count // 2, size, footprint, mode, origin, axes)


def rank_filter(
    input: _Operand,
    rank: int,
    size: _Integers | None = None,
    footprint: _Operand | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: _Integers = 0,
    *,
    axes: _Integers | None = None,
) -> Array:
    """As median_filter, for any place in the sorted window: 0 is the least, and -1 the greatest."""
    call = FilterCall("rank_filter", input, output, cval)
    return _ranked(call, lambda _: operator.index(rank), size, footprint, mode, origin, axes)


def percentile_filter(
    input: _Operand,
    percentile: float,
    size: _Integers | None = None,
    footprint: _Operand | None = None,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: _Integers = 0,
    *,
    axes: _Integers | None = None,
) -> Array:
    """As rank_filter, with the rank in hundredths of the window, rounded down."""
    call = FilterCall("percentile_filter", input, output, cval)
    if not -100 <= percentile <= 100:
        raise RuntimeError(f"{call.name}: percentile {percentile} is not from -100 to 100")
    share = percentile + 100.0 if percentile < 0 else percentile

    def rank_among(count: int) -> int:
        return min(int(float(count) * share / 100), count - 1)

    return _ranked(call, rank_among, size, footprint, mode, origin, axes)
