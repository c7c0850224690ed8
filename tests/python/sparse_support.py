"""Sparse matrices in SciPy and in fusemat. Values are small integers, so that sums are exact."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from hypothesis import strategies as st

import fusemat as fm
from support import COMPLEXES, REALS, assert_same, read

SPARSE_DTYPES = [*REALS, *COMPLEXES, "float32", "int8", "int64", "bool"]
SIDES = st.sampled_from([1, 2, 3, 4, 6, 6, 12, 12, 0])


class Matrices(NamedTuple):
    theirs: Any
    ours: fm.sparse.spmatrix

    def __repr__(self):
        a = self.theirs
        return f"{a.format}(({a.data!r}, {a.indices!r}, {a.indptr!r}), shape={a.shape})"


def whole_values(rng, shape, dtype):
    values = rng.integers(-3, 4, shape)
    is_complex = np.dtype(dtype).kind == "c"
    return (values + 1j * rng.integers(-3, 4, shape) if is_complex else values).astype(dtype)


def with_lengths(lengths, columns, dtype="float32", block=(), seed=0):
    """Rows of these lengths, whose columns are unsorted and may repeat. Some values are 0."""
    rng = np.random.default_rng(seed)
    indptr = np.cumsum([0, *lengths])
    indices = rng.integers(0, max(columns, 1), indptr[-1])
    data = whole_values(rng, (indptr[-1], *block), dtype)
    height, width = block or (1, 1)
    name, shape = "bsr_matrix" if block else "csr_matrix", (len(lengths) * height, columns * width)
    return Matrices(*(getattr(m, name)((data, indices, indptr), shape) for m in (sp, fm.sparse)))


def blocksizes(shape):
    return st.tuples(*(st.sampled_from([n for n in (1, 2, 3) if side % n == 0]) for side in shape))


@st.composite
def sparse_matrices(draw, shape=None, dtypes=SPARSE_DTYPES):
    shape = (draw(SIDES), draw(SIDES)) if shape is None else shape
    block = draw(st.just(()) | blocksizes(shape))
    rows, columns = (side // n for side, n in zip(shape, block or (1, 1), strict=True))
    seed, most = draw(st.integers(0, 255)), draw(st.sampled_from([3, 1, 8, 3, 0]))
    lengths = np.random.default_rng(seed).integers(0, most + 1 if columns else 1, rows)
    pair = with_lengths(lengths, columns, draw(st.sampled_from(dtypes)), block, seed)
    if draw(st.booleans()):
        return pair
    pair.theirs.sum_duplicates()
    return Matrices(pair.theirs, getattr(fm.sparse, f"{pair.ours.format}_matrix")(pair.theirs))


def assert_well_formed(a):
    theirs = a.to_scipy()
    assert read(a.indptr)[-1] == len(a.data) == len(a.indices)
    theirs.check_format(full_check=True)
    assert theirs.has_canonical_format or not a.has_canonical_format
    return theirs


def assert_matrix(a, dense):
    """It is well formed, and SciPy reads it as that dense matrix."""
    assert (a.shape, a.dtype) == (dense.shape, dense.dtype)
    np.testing.assert_array_equal(assert_well_formed(a).toarray(), dense)


def assert_stored_as(a, theirs):
    assert (a.format, a.shape, a.nnz) == (theirs.format, theirs.shape, theirs.nnz)
    assert_same(a.data, theirs.data)
    np.testing.assert_array_equal(read(a.indices), theirs.indices)
    np.testing.assert_array_equal(read(a.indptr), theirs.indptr)


def tridiagonal(module, order, values=(-1, 2, -1), dtype="float32"):
    return module.diags(values, [-1, 0, 1], (order, order), "csr", dtype)
