"""Linear algebra, with the names and arguments of numpy.linalg and of the array API standard.

A function takes a matrix, or a stack of them in the last two axes. Integers and bools are taken as
float64. Factorisations run on the array's device, by LAPACK or cuSOLVER.
"""

from numpy.linalg import LinAlgError

from fusemat._axes import matrix_transpose
from fusemat._c_linalg import cholesky, det, eigvals, inv, matrix_power, svdvals
from fusemat._core import vector_norm
from fusemat.linalg._factorisations import eig, eigh, eigvalsh, qr, slogdet, svd
from fusemat.linalg._kronecker import KroneckerProduct, KroneckerSum
from fusemat.linalg._norms import cond, matrix_norm, norm
from fusemat.linalg._products import (
    cross,
    diagonal,
    matmul,
    multi_dot,
    outer,
    tensordot,
    trace,
    vecdot,
)
from fusemat.linalg._results import EighResult, EigResult, QRResult, SlogdetResult, SVDResult
from fusemat.linalg._systems import lstsq, matrix_rank, pinv, solve, tensorinv, tensorsolve

__all__ = [
    "EigResult", "EighResult", "KroneckerProduct", "KroneckerSum", "LinAlgError", "QRResult",
    "SVDResult", "SlogdetResult",
    "cholesky", "cond", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh", "inv",
    "lstsq", "matmul", "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose",
    "multi_dot", "norm", "outer", "pinv", "qr", "slogdet", "solve", "svd", "svdvals", "tensordot",
    "tensorinv", "tensorsolve", "trace", "vecdot", "vector_norm",
]  # fmt: skip

vector_norm.__module__ = __name__  # where pickle and help() look for it
