"""Functions that build sparse matrices."""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from fusemat import _c_sparse
from fusemat._core import Array, Device, asarray
from fusemat._dtypes import result_type
from fusemat._operands import device_of
from fusemat.sparse._matrices import as_sparse, check_format, shared_device, spmatrix, wrap
from fusemat.sparse._sources import Sides, to_sides


def eye(
    m: SupportsIndex,
    n: SupportsIndex | None = None,
    k: SupportsIndex = 0,
    dtype: DTypeLike = float,
    format: str | None = None,
    *,
    device: Device | str | None = None,
) -> spmatrix:
    """Return an m by n matrix with ones on diagonal k. By default it is square, and CSR."""
    check_format("eye", format)
    return wrap(_c_sparse.eye(m, m if n is None else n, k, dtype, device)).asformat(format)


def identity(
    n: SupportsIndex,
    dtype: DTypeLike = float,
    format: str | None = None,
    *,
    device: Device | str | None = None,
) -> spmatrix:
    """Return the identity of order n, by default in CSR."""
    return eye(n, dtype=dtype, format=format, device=device)


def _paired(diagonals: Any, offsets: Any, device: Device | str | None) -> list[tuple[Array, int]]:
    places = np.asarray(offsets)
    if places.size > 0 and places.dtype.kind not in "iuO":
        raise TypeError(f"diags: the offsets must be integers, not {places.dtype}")
    diagonals = list(diagonals) if places.ndim > 0 and np.iterable(diagonals) else [diagonals]
    if len(diagonals) != places.size or places.size == 0:
        raise ValueError(f"diags: there are {len(diagonals)} diagonals for {places.size} offsets")
    device = device or device_of(*diagonals)
    return [
        (asarray(diagonal, device=device), operator.index(place))
        for diagonal, place in zip(diagonals, places.flat, strict=True)
    ]


def diags(
    diagonals: Any,
    offsets: Any = 0,
    shape: Sides | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    *,
    device: Device | str | None = None,
) -> spmatrix:
    """Return the matrix, by default CSR, that has each diagonal where column - row is its offset.

    A diagonal may be one number. Without a shape the matrix is square, and the first diagonal just
    fits it. Without a dtype, integers give float64.
    """
    check_format("diags", format)
    pairs = _paired(diagonals, offsets, device)
    if shape is None:
        order = pairs[0][0].size + abs(pairs[0][1])
        shape = order, order
    if dtype is None:
        dtype = result_type(
            *{x.dtype if x.dtype.kind in "fc" else np.dtype(float) for x, _ in pairs}
        )
    return wrap(_c_sparse.diags(*to_sides("diags", "shape", shape), pairs, dtype)).asformat(format)


def kron(A: Any, B: Any, format: str | None = None) -> spmatrix:
    """Return the Kronecker product of two matrices, sparse or dense.

    If half of B or more is entries, the default is BSR, whose blocks have the shape of B. Otherwise
    the default is CSR, and "bsr" has the blocks of B. fusemat.linalg.KroneckerProduct applies the
    same matrix without forming it.
    """
    check_format("kron", format)
    device = shared_device(A, B)
    a, b = as_sparse(A, device, "kron"), as_sparse(B, device, "kron")
    return wrap(_c_sparse.kron(a._handle, b._handle, None if format is None else format == "bsr"))


def kronsum(A: Any, B: Any, format: str | None = None) -> spmatrix:
    """Return kron(I, A) + kron(B, I) for square matrices, by default in CSR.

    fusemat.linalg.KroneckerSum(A, B) applies the same matrix without forming it.
    """
    check_format("kronsum", format)
    device = shared_device(A, B)
    a, b = as_sparse(A, device, "kronsum"), as_sparse(B, device, "kronsum")
    return wrap(_c_sparse.kronsum(a._handle, b._handle)).asformat(format)
