"""The tuples that factorisations return."""

from typing import NamedTuple

from fusemat._core import Array


class EigResult(NamedTuple):
    """What eig() returns."""

    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    """What eigh() returns."""

    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    """What qr() returns."""

    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    """What slogdet() returns."""

    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    """What svd() returns."""

    U: Array
    S: Array
    Vh: Array
