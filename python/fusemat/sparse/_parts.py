"""What a sparse matrix stores, and the methods that change it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from fusemat import _c_sparse
from fusemat._core import Array, Device
from fusemat.sparse._sources import Sides

if TYPE_CHECKING:
    from typing_extensions import Self

    from fusemat._c_sparse import _Handle


class Parts:
    """The core's matrix, and a view of its values."""

    __slots__ = ("__weakref__", "_data", "_handle")

    format: ClassVar[str]
    ndim: ClassVar[int] = 2
    _handle: _Handle
    _data: Array

    def _adopt(self, handle: _Handle) -> None:
        self._handle, self._data = handle, _c_sparse.values(handle)

    def _like(self, handle: _Handle) -> Self:
        matrix = object.__new__(type(self))
        matrix._adopt(handle)
        return matrix

    def _with_data(self, data: Array) -> Self:
        return self._like(_c_sparse.with_values(self._handle, data))

    @property
    def shape(self) -> Sides:
        """The rows and the columns."""
        return _c_sparse.shape(self._handle)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the values."""
        return self._data.dtype

    @property
    def device(self) -> Device:
        """Where the matrix is."""
        return self._data.device

    @property
    def nnz(self) -> int:
        """How many values are stored, with any zeros and repeats."""
        return self._data.size

    @property
    def data(self) -> Array:
        """The values. They can be written, or replaced by others of the same shape."""
        return self._data

    @data.setter
    def data(self, values: Any) -> None:
        if values is not self._data:  # as `a.data *= 2` ends
            self._adopt(_c_sparse.with_values(self._handle, values))

    @property
    def indices(self) -> Array:
        """A read-only copy of the column of each entry, or of each block."""
        return _c_sparse.indices(self._handle)

    @property
    def indptr(self) -> Array:
        """A read-only copy of where each row starts in `data` and `indices`, and their length."""
        return _c_sparse.indptr(self._handle)

    @property
    def has_canonical_format(self) -> bool:
        """Whether each row is known to have its columns in order, and none twice."""
        return _c_sparse.is_canonical(self._handle)

    def sum_duplicates(self) -> None:
        """Sort each row, and add up the entries that share a place."""
        if not self.has_canonical_format:
            self._adopt(_c_sparse.sum_duplicates(self._handle))

    def eliminate_zeros(self) -> None:
        """Drop the entries, or the blocks, that are 0."""
        self._adopt(_c_sparse.eliminate_zeros(self._handle))

    def __repr__(self) -> str:
        blocks = f", blocksize={self._data.shape[1:]}" if self.format == "bsr" else ""
        return (
            f"<fusemat.sparse.{self.format}_matrix of shape {self.shape}: nnz={self.nnz}{blocks}, "
            f"dtype={self.dtype}, device='{self.device}'>"
        )
