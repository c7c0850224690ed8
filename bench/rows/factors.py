"""Rows of vectors times a Kronecker product of dense factors, which nobody forms."""

import math
import os
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

import fusemat as fm
from bench.libraries import Library
from bench.row import FLOAT_BYTES, Call, Cost, Host, NotOfferedError, Row, signed, wide

ARRAYS_AT_ONCE = 4


def reshape_and_multiply(_: object, x: Any, *factors: Any) -> Any:
    """Each factor is one batched product, which also moves its axis last. Nothing is copied."""
    rows = x.shape[0]
    for factor in factors:
        x = x.reshape(rows, factor.shape[0], -1).swapaxes(1, 2) @ factor
    return x.reshape(rows, -1)


def operands(library: Library, inputs: Sequence[Host]) -> list[Any]:
    """x takes gigabytes, so it is made on the device, as multiples of one random row."""
    needed = ARRAYS_AT_ONCE * inputs[0].size * inputs[1].nbytes
    if library.gpu is None and needed > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
        raise NotOfferedError  # the system would end the process
    scales, pattern, *factors = map(library.upload, inputs)
    return [scales * pattern, *factors]


def portable(library: Library, inputs: Sequence[Host]) -> Call:
    x, *factors = operands(library, inputs)
    if library.xp is fm:
        operator = fm.linalg.KroneckerProduct(*factors)
        return lambda: x @ operator
    return partial(library.compile(reshape_and_multiply), x, *factors)


def between_buffers(library: Library, inputs: Sequence[Host]) -> Call:
    x, *factors = operands(library, inputs)
    buffers = np.empty_like(x), np.empty_like(x)

    def call() -> Any:
        y = x
        for i, factor in enumerate(factors):
            turned = y.reshape(len(x), len(factor), -1).swapaxes(1, 2)
            y = np.matmul(turned, factor, out=buffers[i % 2].reshape(turned.shape))
        return y.reshape(x.shape)

    return call


def last_row(scales: Host, pattern: Host, *factors: Host) -> Any:
    return reshape_and_multiply(None, wide(scales[-1:]) * pattern, *map(wide, factors))


def apply(orders: Sequence[int], rows: int = 1024) -> Row:
    length = math.prod(orders)
    is_power = len(set(orders)) == 1
    name = f"{orders[0]}^{len(orders)}" if is_power else "x".join(map(str, orders))
    size = rows * length
    return Row(
        name=f"kronapply{name}" + ("" if rows == 1024 else f"/{rows}"),
        inputs=lambda: signed((rows, 1), (1, length), *((order, order) for order in orders)),
        cost=Cost(size * FLOAT_BYTES, size * FLOAT_BYTES, 2 * size * sum(orders)),
        portable=portable,
        numpy=between_buffers,
        reference=last_row,
        checked=slice(-1, None),
    )


POWERS = [(8, 5), (32, 3), (8, 6), (16, 4), (16, 5), (32, 4), (64, 2), (64, 3), (128, 2)]
LONG_POWERS = [(8, 8), (32, 5), (64, 4)]

ROWS = [
    *(apply([order] * count) for order, count in POWERS),
    *(apply([order] * count, rows=16) for order, count in LONG_POWERS),
    apply([7, 11, 13, 17]),
    apply([31, 45, 63]),
]
