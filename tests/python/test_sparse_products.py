"""Products of sparse matrices with dense ones."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.sparse.linalg import aslinearoperator

import fusemat as fm
from sparse_support import SPARSE_DTYPES, sparse_matrices, tridiagonal, whole_values, with_lengths
from strategies import laid_out
from support import assert_close, assert_same, assert_values, count, pair, read


def dense(shape, dtype):
    return whole_values(np.random.default_rng(0), shape, dtype)


@given(sparse_matrices(), st.sampled_from([(), (), (1,), (4,), (5,), (0,)]), st.data())
def test_products_on_either_side(a, extra, data):
    rows, columns = a.ours.shape
    dtype = data.draw(st.sampled_from([a.ours.dtype, *SPARSE_DTYPES]))
    right = data.draw(laid_out(dense((columns, *extra), dtype)))
    left = data.draw(laid_out(dense((*extra, rows), dtype)))
    assert_same(a.ours @ right.array, a.theirs @ right.host)
    assert_same(left.array @ a.ours, left.host @ a.theirs)


LENGTHS = {
    "short": [5] * 300,
    "middling": [20, 45, 0, 31] * 10,
    "long": [700] * 9,
    "cut": [0, 5000, 0] + [2] * 700 + [1025, 32, 33, 0],
}


@pytest.mark.kernels
@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize(
    ("dtype", "block", "extra"),
    [
        ("float32", (), ()),
        ("complex128", (), ()),
        ("float32", (), (8,)),
        ("float64", (), (37,)),
        ("complex64", (2, 3), (2,)),
        ("int64", (3, 2), ()),
    ],
)
def test_rows_of_every_length(lengths, dtype, block, extra):
    a = with_lengths(LENGTHS[lengths], 500, dtype, block)
    x = dense((a.ours.shape[1], *extra), dtype)
    assert_same(a.ours @ x, a.theirs @ x)


@pytest.mark.kernels
def test_an_operand_that_is_not_aligned():
    a = with_lengths([3] * 40, 10)
    host = dense(41, "float32")
    assert_same(a.ours @ fm.asarray(host)[1:].reshape(10, 4), a.theirs @ host[1:].reshape(10, 4))


def test_a_long_row_is_summed_accurately_and_repeatably():
    a = fm.sparse.csr_matrix(fm.full((1, 2**17), 0.1, fm.float32))
    x = fm.ones(2**17, fm.float32)
    assert_close(a @ x, [2**17 * float(np.float32(0.1))], roundings=64)
    assert_same(a @ x, read(a @ x))


def test_only_stored_entries_meet_infinities():
    a = fm.sparse.csr_matrix(([1.0, 0.0, 2.0], [1, 0, 0], [0, 1, 2, 2, 3]), (4, 2))
    assert_values(a @ [np.inf, 3.0], [3, np.nan, 0, np.inf])


def test_the_spellings_of_scipy():
    a = with_lengths([2, 1, 3], 3)
    x = dense(3, "float32")
    for product in (lambda m: m * x, lambda m: x * m, lambda m: m.dot(x), lambda m: x @ m):
        assert_same(product(a.ours), product(a.theirs))


def test_scipy_takes_a_matrix_as_an_operator():
    ours, theirs = map(aslinearoperator, reversed(with_lengths([2, 1, 3], 4, "complex64")))
    x = dense((4, 2), "complex64")
    np.testing.assert_array_equal(ours.H @ (ours @ x), theirs.H @ (theirs @ x))


def test_a_product_is_one_kernel_and_reads_at_the_call():
    a, (host, x) = tridiagonal(fm.sparse, 100), pair(100)
    assert count("kernels", lambda: a @ x)[0] == 1
    y = a @ x
    a.data.fill(0)
    x.fill(0)
    assert_close(y, np.convolve(host, [-1, 2, -1], "same"), scale=4)


def test_threads_share_what_a_matrix_remembers():
    a = with_lengths(LENGTHS["cut"], 3)
    x = dense(a.ours.shape[0], "float32")
    with ThreadPoolExecutor(4) as pool:
        for product in pool.map(lambda _: x @ a.ours, range(4)):
            assert_same(product, x @ a.theirs)


@pytest.mark.parametrize("shape", [(), (4,), (4, 4), (2, 3, 2)])
def test_shapes_that_do_not_fit_are_refused(shape):
    a = fm.sparse.eye(2, 3)
    for side, product in (("right", lambda x: a @ x), ("left", lambda x: x @ a)):
        with pytest.raises(ValueError, match=rf"matmul: .*\(2, 3\).* on its {side}"):
            product(fm.ones(shape))
