"""Convolution and correlation: of images, of long signals, and of a bank of short ones."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import cudamat as cm
import fusemat as fm
from bench.libraries import Library
from bench.row import (
    FLOAT_BYTES,
    SOME_ROWS,
    Cost,
    Host,
    Row,
    eager,
    expression,
    in_place,
    signed,
    wide,
)


def correlate_scipy(image: Host, kernel: Host, out: Host) -> Host:
    from scipy import ndimage  # slow to import, and of no use on a GPU

    ndimage.correlate(image, kernel, output=out, mode="constant")
    return out


def correlate_portably(library: Library, image: Any, kernel: Any) -> Any:
    if library.xp is fm:
        return fm.signal.correlate2d(image, kernel, "same")
    return library.correlate(image, kernel)


def some_sums(x: Host, kernel: Host, mode: Any = "constant", rows: slice = SOME_ROWS) -> Any:
    """Those rows of the correlation that has the shape of x."""
    padded = np.pad(wide(x), [(side // 2, (side - 1) // 2) for side in kernel.shape], mode)
    windows = sliding_window_view(padded, kernel.shape)[rows]
    summed = "pq"[: x.ndim]
    return np.einsum(f"...{summed},{summed}", windows, wide(kernel))


def correlate(side: int, taps: int) -> Row:
    shape, size = (side, side), FLOAT_BYTES * side * side
    return Row(
        name=f"correlate{side}/{taps}",
        inputs=lambda: signed(shape, (taps, taps)),
        cost=Cost(read=size, written=size, flops=2 * (side * taps) ** 2),
        portable=expression(correlate_portably),
        cudamat=in_place(cm.correlate, shape),
        numpy=in_place(correlate_scipy, shape),
        reference=some_sums,
        checked=SOME_ROWS,
    )


def convolve2d(side: int, taps: int) -> Row:
    size = FLOAT_BYTES * side * side
    return Row(
        name=f"convolve2d_{side}/{taps}",
        inputs=lambda: signed((side, side), (taps, taps)),
        cost=Cost(read=size, written=size, flops=2 * (side * taps) ** 2),
        portable=eager(
            lambda library, *arrays: library.signal().convolve2d(*arrays, "same", "symm")
        ),
        reference=lambda image, kernel: some_sums(image, np.flip(kernel), "symmetric"),
        checked=SOME_ROWS,
    )


def blur(side: int, taps: int) -> Row:
    size = FLOAT_BYTES * side * side
    return Row(
        name=f"fftconv2d_{side}/{taps}",
        inputs=lambda: signed((side, side), (taps, taps)),
        cost=Cost(read=size, written=size),
        portable=eager(lambda library, *arrays: library.signal().fftconvolve(*arrays, "same")),
        reference=lambda image, kernel: some_sums(image, np.flip(kernel)),
        checked=SOME_ROWS,
    )


def long_signal(name: str, function: str, length: int, taps: int) -> Row:
    """One of SciPy's functions, with the result as long as the signal."""
    return Row(
        name=f"{name}/{taps}",
        inputs=lambda: signed((length,), (taps,)),
        cost=Cost(read=FLOAT_BYTES * length, written=FLOAT_BYTES * length),
        portable=eager(lambda library, x, h: getattr(library.signal(), function)(x, h, "same")),
        reference=lambda x, h: some_sums(x, h if function == "correlate" else np.flip(h)),
        checked=SOME_ROWS,
    )


def firbank(signals: int, length: int = 4096, taps: int = 128) -> Row:
    def inputs() -> list[Host]:
        parts = signed((signals, 2 * length), (signals, 2 * taps))
        return [part.view(np.complex64) for part in parts]

    def reference(x: Host, h: Host) -> Host:
        return np.array(list(map(np.convolve, x.astype(complex), h)))

    size = 2 * FLOAT_BYTES * signals * length
    return Row(
        name=f"firbank{signals}",
        inputs=inputs,
        cost=Cost(read=size, written=size),
        portable=eager(lambda library, x, h: library.signal().fftconvolve(x, h, axes=1)),
        reference=reference,
    )


ROWS = [
    correlate(4096, 5),
    correlate(4096, 15),
    convolve2d(2048, 9),
    blur(2048, 63),
    long_signal("convolve2^24", "convolve", 2**24, 31),
    long_signal("xcorr2^24", "correlate", 2**24, 255),
    long_signal("fftconv2^24", "fftconvolve", 2**24, 1024),
    long_signal("oaconv2^24", "oaconvolve", 2**24, 1024),
    firbank(64),
]
