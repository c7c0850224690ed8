"""Sparse matrices in CSR and BSR, with the names and the arguments of scipy.sparse."""

from fusemat.sparse._construct import diags, eye, identity, kron, kronsum
from fusemat.sparse._matrices import bsr_matrix, csr_matrix, issparse, spmatrix

__all__ = [
    "bsr_matrix",
    "csr_matrix",
    "diags",
    "eye",
    "identity",
    "issparse",
    "kron",
    "kronsum",
    "spmatrix",
]
