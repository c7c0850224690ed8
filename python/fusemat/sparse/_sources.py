"""Reads the forms of a constructor's first argument, but for our own matrices."""

from __future__ import annotations

import operator
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from fusemat import _c_sparse
from fusemat._core import Array, Device, asarray
from fusemat._operands import device_of

if TYPE_CHECKING:
    from fusemat._c_sparse import _Handle

Sides = tuple[int, int]


def is_scipy(x: object) -> bool:
    """Whether it is a matrix or an array of scipy.sparse, which is never imported to find out."""
    theirs = sys.modules.get("scipy.sparse")
    return theirs is not None and bool(theirs.issparse(x))


def to_sides(name: str, what: str, sides: Any) -> Sides:
    try:
        rows, columns = map(operator.index, sides)
    except (TypeError, ValueError):
        raise ValueError(f"{name}: the {what} must be two integers, not {sides!r}") from None
    return rows, columns


def _extent(name: str, indices: Array) -> int:
    if indices.size == 0:
        raise ValueError(f"{name}: with no entries, the shape must be given")
    return max(int(indices.max()) + 1, 0)


def _on_one_device(
    parts: Sequence[Any], dtype: DTypeLike | None, device: Device | str | None
) -> list[Array]:
    device = device or device_of(*parts)
    values, *indices = parts
    return [asarray(values, dtype, device=device), *(asarray(x, device=device) for x in indices)]


def _from_compressed(name: str, parts: list[Array], shape: Sides | None) -> _Handle:
    values, indices, indptr = parts
    if shape is None:
        height, width = values.shape[1:] if values.ndim == 3 else (1, 1)
        shape = max(indptr.size - 1, 0) * height, _extent(name, indices) * width
    return _c_sparse.from_compressed(*shape, values, indices, indptr)


def _from_entries(name: str, parts: list[Array], shape: Sides | None) -> _Handle:
    values, rows, columns = parts
    shape = shape or (_extent(name, rows), _extent(name, columns))
    return _c_sparse.from_entries(*shape, values, rows, columns)


def _from_scipy(name: str, x: Any, dtype: DTypeLike | None, device: Device | str | None) -> _Handle:
    """SciPy checks little, and its own conversions trust their input, so they are not used."""
    if x.ndim == 1:
        x = x.reshape(1, x.shape[0])
    shape = to_sides(name, "shape", x.shape)
    if x.format in ("csr", "bsr"):
        parts = _on_one_device((x.data, x.indices, x.indptr), dtype, device)
        return _from_compressed(name, parts, shape)
    if x.format == "csc":
        parts = _on_one_device((x.data, x.indices, x.indptr), dtype, device)
        return _c_sparse.transpose(_from_compressed(name, parts, (shape[1], shape[0])))
    x = x.tocoo()
    summed = _from_entries(name, _on_one_device((x.data, x.row, x.col), None, device), shape)
    return _c_sparse.with_values(summed, asarray(_c_sparse.values(summed), dtype))


def _read(
    name: str,
    source: Any,
    shape: Sides | None,
    dtype: DTypeLike | None,
    device: Device | str | None,
) -> _Handle:
    if is_scipy(source):
        return _from_scipy(name, source, dtype, device)
    if not isinstance(source, tuple):
        dense = asarray(source, dtype, device=device)
        return _c_sparse.from_dense(dense.reshape(1, dense.size) if dense.ndim < 2 else dense)
    if len(source) == 3:
        parts = _on_one_device(source, dtype, device)
        wanted = 3 if name == "bsr_matrix" else 1
        if parts[0].ndim != wanted:
            raise ValueError(f"{name}: the data must be {wanted}-D, not of shape {parts[0].shape}")
        return _from_compressed(name, parts, shape)
    if len(source) == 2 and all(isinstance(side, int | np.integer) for side in source):
        return _c_sparse.eye(source[0], source[1], source[1], dtype, device)  # past the last column
    try:
        values, (rows, columns) = source
    except (TypeError, ValueError):
        raise ValueError(
            f"{name}: a tuple must be a shape, (data, (row, col)) or (data, indices, indptr)"
        ) from None
    return _from_entries(name, _on_one_device((values, rows, columns), dtype, device), shape)


def from_source(
    name: str,
    source: Any,
    shape: Sides | None,
    dtype: DTypeLike | None,
    device: Device | str | None,
) -> _Handle:
    """Return CSR, or BSR if the source has blocks. An error opens with `name`."""
    try:
        return _read(name, source, shape, dtype, device)
    except (TypeError, ValueError, MemoryError) as error:
        inner, _, cause = str(error).partition(": ")
        if inner in ("asarray", "bsr_matrix", "csr_matrix", "eye"):
            error.args = (f"{name}: {cause}",)
        raise
