"""The factorisations that have several results."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, overload

from fusemat import _c_linalg
from fusemat._c_sorting import sort
from fusemat._core import Array
from fusemat.linalg._kronecker import Kronecker, KroneckerEighResult
from fusemat.linalg._results import EighResult, EigResult, QRResult, SlogdetResult, SVDResult

if TYPE_CHECKING:
    from fusemat._core import _Operand


def eig(a: _Operand) -> EigResult:
    """Return the eigenvalues of each square matrix, in no order, and unit vectors as columns.

    They are complex, unless `a` and all its eigenvalues are real.
    """
    return EigResult(*_c_linalg.eig(a))


def _is_upper(name: str, triangle: str) -> bool:
    if triangle not in ("L", "U", "l", "u"):
        raise ValueError(f"{name}: UPLO must be 'L' or 'U', not {triangle!r}")
    return triangle.upper() == "U"


@overload
def eigh(a: _Operand, UPLO: str = "L") -> EighResult: ...
@overload
def eigh(a: Kronecker, UPLO: str = "L") -> KroneckerEighResult: ...
def eigh(a: _Operand | Kronecker, UPLO: str = "L") -> EighResult | KroneckerEighResult:
    """Return the ascending eigenvalues of each Hermitian matrix, and unit vectors as columns.

    Only the lower ("L") or the upper ("U") triangle is read. For a Kronecker operator this is
    a.eigh(), whose values are not sorted.
    """
    upper = _is_upper("eigh", UPLO)
    if isinstance(a, Kronecker):
        return a.eigh()
    return EighResult(*_c_linalg.eigh(a, has_vectors=True, upper=upper))


def eigvalsh(a: _Operand | Kronecker, UPLO: str = "L") -> Array:
    """Return the eigenvalues that eigh() would, which ascend for a Kronecker operator too."""
    upper = _is_upper("eigvalsh", UPLO)
    if isinstance(a, Kronecker):
        return sort(a._eigenvalues())
    return _c_linalg.eigh(a, has_vectors=False, upper=upper)[0]


@overload
def qr(a: _Operand, mode: Literal["reduced", "complete"] = "reduced") -> QRResult: ...
@overload
def qr(a: _Operand, mode: Literal["r"]) -> Array: ...
def qr(a: _Operand, mode: str = "reduced") -> QRResult | Array:
    """Return Q, with orthonormal columns, and the upper triangular R for which a = Q @ R.

    Q is square if `mode` is "complete". With "r", only R is returned.
    """
    if mode == "raw":
        raise NotImplementedError("qr: fusemat lacks mode='raw'")
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"qr: mode must be 'reduced', 'complete' or 'r', not {mode!r}")
    q, r = _c_linalg.qr(a, has_q=mode != "r", complete=mode == "complete")
    return r if mode == "r" else QRResult(q, r)


def slogdet(a: _Operand | Kronecker) -> SlogdetResult:
    """Return the sign of each determinant, and the logarithm of its magnitude."""
    return a.slogdet() if isinstance(a, Kronecker) else SlogdetResult(*_c_linalg.slogdet(a))


@overload
def svd(
    a: _Operand,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    hermitian: bool = False,
) -> SVDResult: ...
@overload
def svd(
    a: _Operand, full_matrices: bool = True, *, compute_uv: Literal[False], hermitian: bool = False
) -> Array: ...
def svd(
    a: _Operand, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> SVDResult | Array:
    """Return U, the descending singular values S, and Vh, for which a = U @ diag(S) @ Vh.

    U and Vh are square if `full_matrices`. Without `compute_uv`, only S is returned. A `hermitian`
    matrix is read from its lower triangle, and takes less time.
    """
    u, s, vh = _c_linalg.svd(a, compute_uv, full_matrices, hermitian)
    return SVDResult(u, s, vh) if compute_uv else s
