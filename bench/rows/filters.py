"""Recursive filters, resampling and the design of filters."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bench.row import FLOAT_BYTES, SOME_ROWS, Cost, Host, Row, Shape, eager, signed, wide
from bench.rows.routines import label
from bench.rows.spectra import scipy_signal


def filtering(
    name: str,
    function: Callable[..., Any],
    shape: Shape,
    design: Callable[[Any], Sequence[Host]],
    ratio: float = 1,
) -> Row:
    """The row of function(signal, *coefficients, x), whose result is `ratio` times as long as x."""
    size = FLOAT_BYTES * math.prod(shape)
    return Row(
        name=name,
        inputs=lambda: [*(c.astype(np.float32) for c in design(scipy_signal())), *signed(shape)],
        cost=Cost(read=size, written=int(size * ratio)),
        portable=eager(lambda library, *arrays: function(library.signal(), *arrays)),
        reference=lambda *arrays: function(scipy_signal(), *map(wide, arrays))[SOME_ROWS],
        checked=SOME_ROWS,
        is_routine=True,
    )


def resample(length: int, up: int = 2, down: int = 3, name: str = "") -> Row:
    return filtering(
        name or f"resample{length}/{up}:{down}",
        lambda signal, x: signal.resample_poly(x, up, down),
        (length,),
        lambda _: [],
        up / down,
    )


def upfirdn(length: int, taps: int = 127, down: int = 4) -> Row:
    return filtering(
        f"upfirdn{length}/{taps}",
        lambda signal, h, x: signal.upfirdn(h, x, 1, down),
        (length,),
        lambda signal: [signal.firwin(taps, 1 / down)],
        1 / down,
    )


def lfilter(length: int, order: int = 4) -> Row:
    return filtering(
        f"lfilter{length}/{order}",
        lambda signal, b, a, x: signal.lfilter(b, a, x),
        (length,),
        lambda signal: signal.butter(order, 0.4),
    )


def sosfilt(shape: Shape, sections: int = 4) -> Row:
    return filtering(
        f"sosfilt{label(shape)}/{sections}",
        lambda signal, sos, x: signal.sosfilt(sos, x),
        shape,
        lambda signal: [signal.butter(2 * sections, 0.2, output="sos")],
    )


def firwin(taps: int) -> Row:
    return Row(
        name=f"firwin{taps}",
        inputs=list,
        cost=Cost(written=np.float64().nbytes * taps),
        portable=eager(lambda library: library.signal().firwin(taps, 0.3)),
        reference=lambda: scipy_signal().firwin(taps, 0.3),
        is_routine=True,
    )


ROWS = [
    resample(10**8, name="resample1e8"),
    resample(2**24, 160, 147),
    upfirdn(2**24),
    lfilter(2**24),
    sosfilt((2**24,)),
    sosfilt((2**14, 1024)),
    firwin(2**20 + 1),
]
