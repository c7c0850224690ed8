"""Kronecker products that are formed or summed, and a Kronecker sum that is applied."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

import fusemat as fm
from bench.row import FLOAT_BYTES, Call, Cost, Form, Host, Row, expression, in_place, signed, wide

if TYPE_CHECKING:
    from bench.libraries import Library

FEW_ROWS = slice(None, None, 1021)  # a prime, as for SOME_ROWS


def ours_or(ours: Form, peers: Form) -> Form:
    return lambda library, inputs: (ours if library.xp is fm else peers)(library, inputs)


def kron_numpy(a: Host, b: Host, out: Host) -> Host:
    np.multiply(a[:, None, :, None], b[:, None], out=out.reshape(len(a), len(b), len(a), len(b)))
    return out


def kron_reference(a: Host, b: Host) -> Host:
    rows = range(len(a) * len(b))[FEW_ROWS]
    return np.array([np.kron(wide(a[i // len(b)]), wide(b[i % len(b)])) for i in rows])


def kron(side: int) -> Row:
    return Row(
        name=f"kron{side}",
        inputs=lambda: signed((side, side), (side, side)),
        cost=Cost(written=FLOAT_BYTES * side**4),
        portable=expression(lambda library, a, b: library.xp.kron(a, b)),
        numpy=in_place(kron_numpy, (side * side, side * side)),
        reference=kron_reference,
        checked=FEW_ROWS,
    )


def total(side: int, suffix: str, form: Form) -> Row:
    return Row(
        name=f"kronsum{side}{suffix}",
        # Positive, so that the total is not lost in the rounding of its terms.
        inputs=lambda: [x + 0.5 for x in signed((side, side), (side, side))],
        cost=Cost(read=2 * FLOAT_BYTES * side * side),
        portable=form,
        reference=lambda a, b: wide(a).sum() * wide(b).sum(),
    )


def total_of_expression(side: int) -> Row:
    return total(side, "", expression(lambda library, a, b: library.xp.kron(a, b).sum()))


def total_by_operator(side: int) -> Row:
    """Each call makes its operator. The peers use the same identity, written out."""
    ours = expression(lambda _, a, b: fm.linalg.KroneckerProduct(a, b).sum())
    return total(side, "/operator", ours_or(ours, expression(lambda _, a, b: a.sum() * b.sum())))


def tridiagonal_and_grid(order: int) -> list[Host]:
    """The elements before, on and after the diagonal in each row, and a vector."""
    bands, x = signed((3, order), (order * order,))
    bands[0, 0] = bands[2, -1] = 0
    return [bands, x]


def laplace_operator(library: "Library", inputs: Sequence[Host]) -> Call:
    (before, on, after), x = inputs
    t = fm.sparse.diags([before[1:], on, after[:-1]], [-1, 0, 1])
    return partial(fm.linalg.KroneckerSum(t, t).__matmul__, library.upload(x))


def stencil(xp: Any, bands: Any, x: Any) -> Any:
    before, on, after = bands[0], bands[1], bands[2]
    grid = x.reshape(len(on), -1)
    across = before * xp.roll(grid, 1, 1) + after * xp.roll(grid, -1, 1)
    down = before[:, None] * xp.roll(grid, 1, 0) + after[:, None] * xp.roll(grid, -1, 0)
    return ((on + on[:, None]) * grid + across + down).reshape(-1)


def stencil_numpy(bands: Host, x: Host, out: Host, term: Host) -> Host:
    before, on, after = bands
    grid = x.reshape(out.shape)
    np.add(on, on[:, None], out=out)
    out *= grid
    for source, target, scratch in ((grid, out, term), (grid.T, out.T, term.T)):
        target[:, 1:] += np.multiply(before[1:], source[:, :-1], out=scratch[:, 1:])
        target[:, :-1] += np.multiply(after[:-1], source[:, 1:], out=scratch[:, 1:])
    return out.reshape(-1)


def laplace_by_operator(order: int) -> Row:
    """The peers apply the same five-point stencil, and form no matrix either."""
    size = FLOAT_BYTES * order * order
    peers = expression(lambda library, bands, x: stencil(library.xp, bands, x))
    return Row(
        name=f"laplace_apply{order}/operator",
        inputs=lambda: tridiagonal_and_grid(order),
        cost=Cost(read=size, written=size),
        portable=ours_or(laplace_operator, peers),
        numpy=in_place(stencil_numpy, (order, order), (order, order)),
        reference=lambda bands, x: stencil(np, wide(bands), wide(x)),
    )


ROWS = [kron(128), total_of_expression(128), total_by_operator(128), laplace_by_operator(4096)]
