"""The classes of sparse matrices. Pickles name restore_matrix, which must keep its place."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, TypeGuard, final

import numpy as np
from numpy.typing import DTypeLike

from fusemat import _c_sparse
from fusemat._core import Array, Device, asarray, asnumpy
from fusemat._operands import device_of
from fusemat._pickling import reading
from fusemat.sparse._parts import Parts
from fusemat.sparse._sources import Sides, from_source, is_scipy, to_sides

if TYPE_CHECKING:
    from typing_extensions import Self

    from fusemat._c_sparse import _Handle

_NUMBERS = (int, float, complex, np.number, np.bool_)
_ARRAYS = (Array, np.ndarray, list, tuple, range)
# Raise it when the state changes, and go on reading the older ones.
_PICKLE_VERSION = 1


def _is_scalar(x: object) -> bool:
    return isinstance(x, _NUMBERS) or (isinstance(x, Array | np.ndarray) and x.ndim == 0)


def check_format(name: str, format: str | None) -> None:
    if format not in (None, "csr", "bsr"):
        raise ValueError(f"{name}: format {format!r} is not supported: use 'csr' or 'bsr'")


class spmatrix(Parts):
    """What csr_matrix and bsr_matrix share. As in SciPy, `*` with a vector or a matrix is `@`."""

    __module__ = "fusemat.sparse"
    __slots__ = ()
    __array_ufunc__ = None  # so that an ndarray's operators give way to ours
    __array_priority__ = 20.0

    def __init__(self) -> None:
        raise TypeError("spmatrix is only a base class: use csr_matrix or bsr_matrix")

    # Conversions

    def copy(self) -> Self:
        """Return a matrix with its own values."""
        return self._with_data(self._data)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Self:
        """Return the matrix in another dtype. Repeated entries are added up first."""
        if np.dtype(dtype) == self.dtype:
            return self.copy() if copy else self
        summed = self._like(_c_sparse.sum_duplicates(self._handle))
        return summed._with_data(summed._data.astype(dtype))

    def to_device(self, device: Device | str) -> Self:
        """Return the matrix on that device: itself, if it is there."""
        data = asarray(self._data, device=device)
        if data.device == self.device:
            return self
        indices, indptr = (asarray(x, device=device) for x in (self.indices, self.indptr))
        return self._like(_c_sparse.from_compressed(*self.shape, data, indices, indptr))

    def tocsr(self, copy: bool = False) -> csr_matrix:
        """Return the matrix in CSR, with every value of its blocks."""
        if isinstance(self, csr_matrix) and not copy:
            return self
        return wrap(_c_sparse.tocsr(self._handle))  # type: ignore[return-value]

    def tobsr(self, blocksize: Sides | None = None, copy: bool = False) -> bsr_matrix:
        """Return the matrix in BSR. By default blocks stay as they are, or are 1 by 1."""
        own = self._data.shape[1:]
        sides = (own or (1, 1)) if blocksize is None else to_sides("tobsr", "blocksize", blocksize)
        if isinstance(self, bsr_matrix) and sides == own and not copy:
            return self
        return wrap(_c_sparse.tobsr(self._handle, sides[0], sides[1]))  # type: ignore[return-value]

    def asformat(self, format: str | None, copy: bool = False) -> spmatrix:
        """Return the matrix as "csr" or "bsr", or with None in its own format."""
        check_format("asformat", format)
        return self.tocsr(copy) if (format or self.format) == "csr" else self.tobsr(copy=copy)

    def toarray(self) -> Array:
        """Return a dense Array on the same device."""
        return _c_sparse.toarray(self._handle)

    todense = toarray

    def to_scipy(self) -> Any:
        """Wait for the matrix, and return a copy as SciPy's class of the same name."""
        import scipy.sparse

        parts = tuple(map(asnumpy, (self._data, self.indices, self.indptr)))
        return getattr(scipy.sparse, f"{self.format}_matrix")(parts, shape=self.shape)

    def __array__(self, *args: object, **kwargs: object) -> Any:
        raise TypeError("A sparse matrix does not become dense by itself: use its toarray()")

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        state = {
            "shape": self.shape,
            "data": self._data,
            "indices": self.indices,
            "indptr": self.indptr,
        }
        return restore_matrix, (_PICKLE_VERSION, state)

    # Arithmetic

    def transpose(self, axes: None = None, copy: bool = False) -> Self:
        """Return a transposed copy, in the same format."""
        if axes not in (None, (1, 0)):
            raise ValueError(f"transpose: axes={axes!r} is not supported for a sparse matrix")
        return self._like(_c_sparse.transpose(self._handle))

    @property
    def T(self) -> Self:
        """A transposed copy."""
        return self.transpose()

    def conj(self) -> Self:
        """Return the complex conjugate."""
        return self._with_data(self._data.conj())

    conjugate = conj

    def __neg__(self) -> Self:
        return self._with_data(-self._data)

    def _combine(self, other: Any, subtracts: bool, is_reflected: bool) -> Any:
        order = -1 if is_reflected else 1
        if issparse(other) or is_scipy(other):
            handles = self._handle, as_sparse(other, self.device)._handle
            return wrap((_c_sparse.subtract if subtracts else _c_sparse.add)(*handles[::order]))
        if _is_scalar(other):
            if other != 0:
                raise NotImplementedError("Only the scalar 0 can be added to a sparse matrix")
            return -self if subtracts and is_reflected else self.copy()
        if not isinstance(other, _ARRAYS):
            return NotImplemented
        return (operator.sub if subtracts else operator.add)(*(self.toarray(), other)[::order])

    def __add__(self, other: Any) -> Any:
        return self._combine(other, subtracts=False, is_reflected=False)

    def __radd__(self, other: Any) -> Any:
        return self._combine(other, subtracts=False, is_reflected=True)

    def __sub__(self, other: Any) -> Any:
        return self._combine(other, subtracts=True, is_reflected=False)

    def __rsub__(self, other: Any) -> Any:
        return self._combine(other, subtracts=True, is_reflected=True)

    def __mul__(self, other: Any) -> Any:
        return self._with_data(self._data * other) if _is_scalar(other) else self.__matmul__(other)

    def __rmul__(self, other: Any) -> Any:
        return self._with_data(self._data * other) if _is_scalar(other) else self.__rmatmul__(other)

    def __truediv__(self, other: Any) -> Any:
        if not _is_scalar(other) and isinstance(other, _ARRAYS):
            raise TypeError("A sparse matrix can only be divided by a scalar")
        return self._with_data(self._data / other) if _is_scalar(other) else NotImplemented

    def __imul__(self, other: Any) -> Any:
        if not _is_scalar(other):
            return NotImplemented
        self._data *= other
        return self

    def __itruediv__(self, other: Any) -> Any:
        if not _is_scalar(other):
            return NotImplemented
        self._data /= other
        return self

    def __matmul__(self, other: Any) -> Any:
        return _c_sparse.matmul(self._handle, other) if _is_dense(other) else NotImplemented

    def __rmatmul__(self, other: Any) -> Any:
        return _c_sparse.rmatmul(other, self._handle) if _is_dense(other) else NotImplemented

    def dot(self, other: Any) -> Any:
        """Return the product with a scalar, or with a dense vector or matrix."""
        return self * other

    def matvec(self, x: Any) -> Array:
        """Return a @ x. With this and rmatvec, scipy.sparse.linalg takes it as an operator."""
        return _c_sparse.matmul(self._handle, x)

    def rmatvec(self, x: Any) -> Array:
        """Return a.conj().T @ x."""
        return (self.conj() if self.dtype.kind == "c" else self).T.matvec(x)

    def __bool__(self) -> bool:
        if self.shape != (1, 1):
            raise ValueError("The truth value of a sparse matrix is ambiguous: use its nnz")
        return bool(self.toarray())

    def __eq__(self, other: object) -> Any:
        if isinstance(other, (spmatrix, *_NUMBERS, *_ARRAYS)) or is_scipy(other):
            raise TypeError("Sparse matrices cannot be compared: use (a - b).nnz, or toarray()")
        return NotImplemented


def _is_dense(factor: object) -> bool:
    if isinstance(factor, _ARRAYS):
        return True
    if issparse(factor) or is_scipy(factor):
        raise NotImplementedError("matmul: a product of two sparse matrices is not supported")
    return False


def _made_from(
    name: str, source: Any, shape: Any, dtype: DTypeLike | None, device: Device | str | None
) -> spmatrix:
    """Return a new matrix in whichever format the source has."""
    sides = None if shape is None else to_sides(name, "shape", shape)
    if issparse(source):
        matrix = source.to_device(device or source.device)
        matrix = matrix._with_data(asarray(matrix.data, dtype))
    else:
        matrix = wrap(from_source(name, source, sides, dtype, device))
    if sides not in (None, matrix.shape):
        raise ValueError(f"{name}: shape {sides} was given for a matrix of shape {matrix.shape}")
    return matrix


@final
class csr_matrix(spmatrix):
    """A sparse matrix in compressed rows.

    `arg1` is a dense matrix, a sparse one of fusemat or SciPy, a shape, (data, (row, col)) or
    (data, indices, indptr). It is checked and copied, whatever `copy` is.
    """

    __module__ = "fusemat.sparse"
    __slots__ = ()
    format = "csr"

    def __init__(
        self,
        arg1: Any,
        shape: Sides | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
        *,
        device: Device | str | None = None,
    ) -> None:
        self._adopt(_made_from("csr_matrix", arg1, shape, dtype, device).tocsr()._handle)


@final
class bsr_matrix(spmatrix):
    """A sparse matrix in compressed rows of dense blocks.

    It takes what csr_matrix takes, but in (data, indices, indptr) the data is a stack of blocks.
    Without a `blocksize`, blocks are those of `arg1`, or 1 by 1.
    """

    __module__ = "fusemat.sparse"
    __slots__ = ()
    format = "bsr"

    def __init__(
        self,
        arg1: Any,
        shape: Sides | None = None,
        dtype: DTypeLike | None = None,
        copy: bool = False,
        blocksize: Sides | None = None,
        *,
        device: Device | str | None = None,
    ) -> None:
        given = _made_from("bsr_matrix", arg1, shape, dtype, device)
        matrix = given.tobsr(blocksize)
        if isinstance(arg1, tuple) and len(arg1) == 3 and matrix is not given:
            raise ValueError(
                f"bsr_matrix: blocksize {blocksize} was given for data of shape {given.data.shape}"
            )
        self._adopt(matrix._handle)

    @property
    def blocksize(self) -> Sides:
        """The rows and the columns of a block."""
        return self._data.shape[1], self._data.shape[2]


def issparse(x: object) -> TypeGuard[spmatrix]:
    """Return whether x is a sparse matrix of fusemat."""
    return isinstance(x, spmatrix)


def wrap(handle: _Handle) -> spmatrix:
    data = _c_sparse.values(handle)
    matrix: spmatrix = object.__new__(bsr_matrix if data.ndim == 3 else csr_matrix)
    matrix._handle, matrix._data = handle, data
    return matrix


def shared_device(*operands: object) -> Device | None:
    """Return the device of the first sparse matrix or Array, or None if there is none."""
    return device_of(*(x.data if issparse(x) else x for x in operands))


def as_sparse(x: Any, device: Device | None, name: str = "csr_matrix") -> spmatrix:
    """Return our matrix itself, or else a dense one or SciPy's. Host data goes to the device."""
    if issparse(x):
        return x
    source = list(x) if isinstance(x, tuple) else x
    return wrap(from_source(name, source, None, None, device_of(x) or device))


def restore_matrix(version: int, state: dict[str, Any]) -> spmatrix:
    """Return a pickled matrix, which is checked as any other is."""
    with reading("sparse matrix", version, _PICKLE_VERSION):
        rows, columns = state["shape"]
        parts = state["data"], state["indices"], state["indptr"]
        return wrap(_c_sparse.from_compressed(rows, columns, *parts))
