"""Kronecker operators of every kind of factor, each with its whole matrix in double precision."""

import functools
from typing import NamedTuple

import numpy as np
import scipy.sparse
from hypothesis import strategies as st

import fusemat as fm
from fusemat.linalg import KroneckerProduct, KroneckerSum
from strategies import laid_out
from support import COMPLEXES, REALS, sample, wide

FLOATING = REALS + COMPLEXES
KINDS = [KroneckerProduct, KroneckerSum]
SPARSE_FORMS = {
    "csr": fm.sparse.csr_matrix,
    "bsr": lambda host: fm.sparse.csr_matrix(host).tobsr((1, max(host.shape[1], 1))),
    "scipy": scipy.sparse.coo_array,
}


class Operator(NamedTuple):
    operator: KroneckerProduct | KroneckerSum
    whole: np.ndarray
    magnitudes: np.ndarray  # the whole matrix of the factors' magnitudes, in which nothing cancels


def kronsum(a, b):
    return np.kron(np.eye(len(b)), a) + np.kron(b, np.eye(len(a)))


def whole_matrix(kind, matrices):
    return functools.reduce(np.kron if kind is KroneckerProduct else kronsum, map(wide, matrices))


def tridiagonal(order, dtype="float32", bands=(-1, 2, -1)):
    return scipy.sparse.diags(bands, (-1, 0, 1), (order, order), "csr", dtype)


def thinned(shape, dtype, seed=0, density=0.6):
    """A sample in which some elements are 0."""
    return sample(shape, dtype, seed) * (np.random.default_rng(seed).random(shape) < density)


@st.composite
def operators(draw, kind, square=False, prepare=lambda host: host):
    """`prepare` gives each factor but an identity some property."""
    dtype = draw(st.sampled_from(FLOATING))
    sides = st.sampled_from([1, 2, 3, 4] * 6 + [0])
    hosts, factors = [], []
    for _ in range(draw(st.integers(1, 4))):
        form = draw(st.sampled_from(["array", "array", "ndarray", "identity", *SPARSE_FORMS]))
        rows = draw(sides)
        shape = rows, rows if square or kind is KroneckerSum else draw(sides)
        own = draw(st.sampled_from([dtype, dtype, "float32"]))
        if form == "identity":
            hosts.append(np.eye(rows))
            factors.append(fm.sparse.eye(rows, dtype=own))
            continue
        host = prepare(thinned(shape, own, draw(st.integers(0, 255)))).astype(own)
        hosts.append(host)
        if form == "array":
            factors.append(draw(laid_out(host)).array)
        else:
            factors.append(SPARSE_FORMS.get(form, np.asarray)(host))
    operator = kind(*factors)
    assert operator.dtype == np.result_type(*(factor.dtype for factor in factors))
    return Operator(operator, whole_matrix(kind, hosts), whole_matrix(kind, map(abs, hosts)))


def assert_near(array, expected, dtype, roundings=32, scale=None):
    """The dtype and the shape, and errors within so many roundings of the greatest element."""
    assert (array.dtype, array.shape) == (dtype, np.shape(expected))
    scale = max(np.abs(expected).max(initial=0), 1) if scale is None else scale
    bound = roundings * np.finfo(dtype).eps * scale
    np.testing.assert_allclose(fm.asnumpy(array), expected, rtol=0, atol=bound)
