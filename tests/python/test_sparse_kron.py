"""Sparse Kronecker products and sums."""

import math
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, strategies as st

import fusemat as fm
from sparse_support import (
    SIDES,
    assert_matrix,
    assert_stored_as,
    sparse_matrices,
    tridiagonal,
    with_lengths,
)
from support import COMPLEXES, REALS, assert_same, assert_values, count

FORMATS = [None, "csr", "bsr"]
SQUARES = SIDES.flatmap(lambda side: sparse_matrices((side, side)))


@given(sparse_matrices(), sparse_matrices(), st.sampled_from(FORMATS))
def test_kron(a, b, format):
    for factor in (a.ours, b.ours):
        if factor.dtype == bool:  # as in SciPy, repeats would be promoted first, and so counted
            factor.sum_duplicates()
    made = fm.sparse.kron(a.ours, b.ours, format)
    assert made.format == (format or made.format)
    assert_matrix(made, np.kron(a.theirs.toarray(), b.theirs.toarray()))


@given(SQUARES, SQUARES, st.sampled_from(FORMATS))
def test_kronsum(a, b, format):
    first, second = a.theirs.toarray(), b.theirs.toarray()
    made = fm.sparse.kronsum(a.ours, b.ours, format)
    assert (made.format, made.has_canonical_format) == (format or "csr", True)
    assert_matrix(
        made,
        np.kron(np.eye(len(second), dtype=bool), first)
        + np.kron(second, np.eye(len(first), dtype=bool)),
    )


@given(st.integers(2, 9), st.integers(2, 9), st.sampled_from(REALS + COMPLEXES))
def test_the_terms_of_a_grid_operator_in_every_form(m, n, dtype):
    def terms(module, format):
        t = tridiagonal(module, m, (-1, 4, -2), dtype)
        s = tridiagonal(module, n, (3, 1, -1), dtype)
        first = module.kron(module.eye(n, dtype=dtype), t, format)
        second = module.kron(s, module.eye(m, dtype=dtype), format)
        return first, second, first + second, module.kronsum(t, s, format)

    expected = terms(sp, "csr")
    for format in FORMATS:
        for made, theirs in zip(terms(fm.sparse, format), expected, strict=True):
            assert_same(made.toarray(), theirs.toarray())
            if format == "csr":
                assert_stored_as(made, theirs)


def test_blocks_are_those_of_the_second_factor():
    ours, theirs = tridiagonal(fm.sparse, 4), tridiagonal(sp, 4)
    assert_stored_as(fm.sparse.kron(np.eye(3), ours), sp.kron(np.eye(3), theirs))
    assert fm.sparse.kron(ours, fm.sparse.eye(4)).format == "csr"
    assert fm.sparse.kron(ours, fm.sparse.eye(4), "bsr").blocksize == (1, 1)
    blocks = fm.sparse.eye(12).tobsr((2, 3))
    made = fm.sparse.kron(ours, blocks, "bsr")
    assert made.blocksize == (2, 3)
    assert_matrix(made, np.kron(theirs.toarray(), np.eye(12)))


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_long_rows_among_many_empty_ones(dtype):
    a = with_lengths([0] * 20 + [200, 0, 1, 2] + [0] * 40 + [3] * 6, 70, dtype, seed=1)
    b = with_lengths([2, 0, 0, 300] + [0] * 50 + [5] * 36, 90, dtype, seed=2)
    for matrix in (*a, *b):
        matrix.sum_duplicates()
    assert_stored_as(fm.sparse.kron(a.ours, b.ours, "csr"), sp.kron(a.theirs, b.theirs, "csr"))
    made = fm.sparse.kronsum(a.ours, b.ours)
    made.eliminate_zeros()
    assert_stored_as(made, sp.kronsum(a.theirs, b.theirs, "csr"))


def test_a_grid_operator_that_threads_share():
    made, expected = (m.kronsum(tridiagonal(m, 300), tridiagonal(m, 170)) for m in (fm.sparse, sp))
    assert_stored_as(made, expected)
    x = np.arange(made.shape[1], dtype="float32") % 7
    assert_same(made @ x, expected @ x)


@pytest.mark.kernels
def test_indices_widen_when_they_must():
    def last_of(length):
        return fm.sparse.csr_matrix(([2.0], [length - 1], [0, 1]), (1, length))

    wide = fm.sparse.kron(last_of(65536), last_of(65536))
    assert (wide.shape, wide.indices.dtype, wide.indptr.dtype) == ((1, 2**32), "int64", "int64")
    assert_values(wide.indices, [2**32 - 1])
    assert last_of(2**31 - 1).indices.dtype == "int32"
    other = fm.sparse.csr_matrix(([1.0, 1.0], ([0, 0], [2**32 - 1, 5])), wide.shape)
    assert_values((wide + other).indices, [5, 2**32 - 1])
    assert_values((wide + other).data, [1, 5])
    blocks = wide.tobsr((1, 4))
    assert blocks.indices.dtype == "int32"
    assert_values(blocks.tocsr().indices, np.arange(2**32 - 4, 2**32))


def test_neither_sorts():
    t = tridiagonal(fm.sparse, 50)
    for build in (lambda: fm.sparse.kron(t, t), lambda: fm.sparse.kronsum(t, t)):
        with fm.explain() as explanation:
            made = build()
        assert made.shape == (2500, 2500)
        assert "argsort" not in str(explanation)
        assert count("kernels", build)[0] <= 7


def test_a_result_that_is_too_large_points_to_the_operator():
    t, row = tridiagonal(fm.sparse, 2**20), fm.sparse.csr_matrix((1, 2**40))
    for text, build in [
        ("KroneckerProduct", lambda: fm.sparse.kron(t, t)),
        ("KroneckerProduct", lambda: fm.sparse.kron(row, row)),
        ("KroneckerProduct", lambda: fm.sparse.kron(t, fm.ones((512, 512)))),
        ("KroneckerSum", lambda: fm.sparse.kronsum(t, t)),
    ]:
        with pytest.raises(MemoryError, match=f"too large to form.*fm.linalg.{text}"):
            build()
    assert fm.sparse.kron([[2]], [[3]]).toarray().item() == 6


def test_arrays_that_fit_only_one_by_one_are_refused():
    lines = [line.split() for line in Path("/proc/meminfo").read_text().splitlines()]
    memory = 1024 * sum(int(line[1]) for line in lines if line[0] in ("MemTotal:", "SwapTotal:"))
    # The values, the indices and indptr would each take at least half.
    eye = fm.sparse.eye(math.isqrt(memory // 8), dtype="float32", device="cpu")
    for function in (fm.sparse.kron, fm.sparse.kronsum):
        with pytest.raises(MemoryError, match=r"are available.*fm\.linalg\.Kronecker"):
            function(eye, eye)


def test_refusals():
    with pytest.raises(ValueError, match=r"square, not \(1, 2\) and \(1, 1\)"):
        fm.sparse.kronsum([[1, 2]], [[1]])
    for function in (fm.sparse.kron, fm.sparse.kronsum):
        with pytest.raises(ValueError, match="format 'coo'"):
            function([[1]], [[1]], "coo")
