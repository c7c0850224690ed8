"""Detection of targets in noise of unknown level."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from fusemat import _c_spectra
from fusemat._axes import distinct_axes, integers
from fusemat._core import Array, asarray
from fusemat.signal._segments import choose

if TYPE_CHECKING:
    from fusemat._core import _Integers, _Operand

_Edges: TypeAlias = Literal["shrink", "wrap", "skip"]

_EDGES = {"shrink": 0, "wrap": 1, "skip": 2}
_DEFAULT_PFA = 1e-3


def _for_each_axis(parameter: str, values: list[Any], count: int) -> list[Any]:
    if len(values) not in (1, count):
        raise ValueError(f"ca_cfar: {parameter} has {len(values)} values for {count} axes")
    return values * count if len(values) == 1 else values


def ca_cfar(
    power: _Operand,
    guard_cells: _Integers,
    training_cells: _Integers,
    pfa: float | None = None,
    *,
    factor: float | None = None,
    axes: _Integers | None = None,
    edges: _Edges | Sequence[_Edges] = "shrink",
) -> tuple[Array, Array]:
    """Return each cell's threshold by cell averaging, and whether its power is above that.

    Each side of a cell has `guard_cells` that are ignored, and then `training_cells`. Those two and
    `edges` are one value, or one for each of `axes`, which by default are as many of the last axes.
    Over several axes the training cells are a hollow box.

    The threshold is `factor` times the mean of the training cells. Or it is the level that
    exponentially distributed noise passes with the probability `pfa`, which by default is 1e-3.

    Near an end of an axis, 'shrink' uses the training cells that there are, and keeps `pfa`; 'wrap'
    continues from the other end; and 'skip' gives a threshold of NaN, which nothing is above.
    """
    power = asarray(power)
    if pfa is not None and factor is not None:
        raise ValueError("ca_cfar: give either pfa or factor, not both")
    rules = [edges] if isinstance(edges, str) else list(edges)
    given = {
        "edges": [choose("ca_cfar", "edges", rule, _EDGES) for rule in rules],
        "guard_cells": integers(guard_cells),
        "training_cells": integers(training_cells),
    }
    last_axes = range(-max(map(len, given.values())), 0)
    numbers = distinct_axes("ca_cfar", last_axes if axes is None else axes, power.ndim)
    columns = [_for_each_axis(name, values, len(numbers)) for name, values in given.items()]
    if pfa is None and factor is None:
        pfa = _DEFAULT_PFA
    return _c_spectra.ca_cfar(power, tuple(zip(numbers, *columns, strict=True)), factor, pfa)
