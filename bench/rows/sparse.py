"""The five-point operator of a square grid, kronsum(T, T), as CSR. The NumPy column is SciPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bench.libraries import Library
from bench.row import FLOAT_BYTES, SOME_ROWS, Call, Cost, Host, Row, signed, wide

INDEX_BYTES = 4


def laplace_inputs(side: int) -> list[Host]:
    """The three diagonals of T from the lowest, and a vector with an element for each point."""
    return signed((side - 1,), (side,), (side - 1,), (side * side,))


def laplace_reference(lower: Host, middle: Host, upper: Host, x: Host) -> Host:
    grid = wide(x).reshape(len(middle), -1)
    result = (wide(middle)[:, None] + middle) * grid
    for total, values in ((result, grid), (result.T, grid.T)):
        total[1:] += lower[:, None] * values[:-1]
        total[:-1] += upper[:, None] * values[1:]
    sample: Host = result.ravel()[SOME_ROWS]
    return sample


def tridiagonal(library: Library, inputs: Sequence[Host]) -> Any:
    sparse = library.sparse()
    return sparse.diags([library.upload(x) for x in inputs[:3]], [-1, 0, 1], format="csr")


def csr_bytes(side: int) -> int:
    return (FLOAT_BYTES + INDEX_BYTES) * (5 * side - 4) * side + INDEX_BYTES * (side**2 + 1)


@dataclass(frozen=True)
class Built:
    """A matrix as an output. It is checked by its product with a vector, which is not timed."""

    matrix: Any
    x: Any

    def __getitem__(self, rows: slice) -> Any:
        return (self.matrix @ self.x)[rows]


def build_form(library: Library, inputs: Sequence[Host]) -> Call:
    t, x, kronsum = (
        tridiagonal(library, inputs),
        library.upload(inputs[3]),
        library.sparse().kronsum,
    )
    return lambda: Built(kronsum(t, t, format="csr"), x)


def apply_form(library: Library, inputs: Sequence[Host]) -> Call:
    built = build_form(library, inputs)()
    return lambda: built.matrix @ built.x


def laplace_build(side: int) -> Row:
    return Row(
        name=f"laplace_build{side}",
        inputs=lambda: laplace_inputs(side),
        cost=Cost(written=csr_bytes(side)),
        portable=build_form,
        reference=laplace_reference,
        checked=SOME_ROWS,
        is_routine=True,
    )


def laplace_apply(side: int) -> Row:
    vector = FLOAT_BYTES * side**2
    return Row(
        name=f"laplace_apply{side}",
        inputs=lambda: laplace_inputs(side),
        cost=Cost(read=csr_bytes(side) + vector, written=vector),
        portable=apply_form,
        reference=laplace_reference,
        checked=SOME_ROWS,
        is_routine=True,
    )


ROWS = [laplace_build(4096), laplace_apply(4096)]
