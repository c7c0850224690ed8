"""Kronecker products of dense factors, applied in passes: each regime of the kernels, and plans."""

import math

import numpy as np
import pytest
from hypothesis import given, strategies as st

import fusemat as fm
from strategies import laid_out
from support import COMPLEXES, REALS, assert_same, count, sample


def integers(shape, dtype, seed=0):
    """Small enough that every sum is exact, in any order."""
    return np.round(sample(shape, dtype, seed) * 0.7)


def make_factors(sides, dtype):
    """A pair of sides gives a matrix, and one number an identity of that order."""
    return [
        side if isinstance(side, int) else integers(side, dtype, seed)
        for seed, side in enumerate(sides)
    ]


def operator_of(factors):
    return fm.linalg.KroneckerProduct(
        *(fm.sparse.eye(f, dtype="float32") if isinstance(f, int) else f for f in factors)
    )


def columns_of(factors):
    return [f if isinstance(f, int) else f.shape[1] for f in factors]


def product(factors, x):
    """kron(*factors) @ x, an axis at a time."""
    result = x.reshape(*columns_of(factors), x.shape[1])
    for axis, f in enumerate(factors):
        if not isinstance(f, int):
            result = np.moveaxis(np.tensordot(f, result, (1, axis)), 0, axis)
    return result.reshape(math.prod(result.shape[:-1]), x.shape[1])


def check(sides, dtype="float32", before=1, after=1, x_dtype=None):
    """The vectors follow one another in memory, or if `after` is above 1 are interleaved."""
    factors = make_factors(sides, dtype)
    x = integers((before, math.prod(columns_of(factors)), after), x_dtype or dtype)
    if after > 1:
        got = operator_of(factors) @ fm.asarray(x)
        expected = np.stack([product(factors, each) for each in x])
    else:
        transposes = [f if isinstance(f, int) else f.T for f in factors]
        got = fm.asarray(x[..., 0]) @ operator_of(transposes)
        expected = product(factors, x[..., 0].T).T
    assert_same(got, expected)


def squares(*orders):
    return [(order, order) for order in orders]


REGIMES = {
    "one vector": (squares(8, 8), {}),
    "whole rows, and a short last tile": (squares(8, 8), {"before": 1301}),
    "padded tiles": (squares(8, 8, 8, 8), {"before": 5}),
    "threads in groups": (squares(32, 32), {"before": 37}),
    "uneven groups": ([(37, 26), (21, 30)], {"before": 9}),
    "the longest sides": ([(128, 128)], {"before": 300}),
    "odd sides": (squares(7, 11, 13), {"before": 23}),
    "even sides": ([(6, 10), (10, 6)], {"before": 301}),
    "only the last axis": ([(13, 5)], {"before": 3001}),
    "the last axis last": ([(3, 12), (20, 4)], {"before": 200}),
    "sides of 1": ([(1, 12), (11, 1), (1, 10)], {"before": 70}),
    "a few columns": (squares(5, 12), {"before": 50, "after": 3}),
    "columns in packs": (squares(16, 16), {"before": 3, "after": 44}),
    "odd columns": ([(12, 7), (4, 8)], {"before": 3, "after": 101}),
    "more columns than threads": ([(3, 2)], {"before": 2, "after": 20001}),
    "identities": ([2, (6, 4), 3, (5, 5), 7], {"before": 11}),
    "tiny factors, merged": (squares(*[2] * 11), {"before": 3}),
    "several passes": (squares(16, 12, 20, 24), {"before": 2}),
    "a factor too large to fuse": ([(4, 5), (130, 140), (6, 3)], {"before": 3}),
    "a large last factor": ([(4, 5), (200, 131)], {"before": 3}),
}


@pytest.mark.kernels
@pytest.mark.parametrize("regime", REGIMES)
def test_each_regime(regime):
    sides, batch = REGIMES[regime]
    check(sides, **batch)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("sides", "batch"),
    [
        (squares(64, 64), {"before": 1203}),  # blocks take several tiles, to keep their weights
        ([(45, 63)], {"before": 3, "after": 30001}),  # likewise, with columns
        ([(63, 45)], {"before": 100001}),  # likewise, and they store by way of shared memory
        (squares(8, 8, 8, 8, 8), {"before": 270}),  # a tile fills a multiprocessor
    ],
)
def test_more_tiles_than_run_at_once(sides, batch):
    check(sides, **batch)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["float64", *COMPLEXES])
@pytest.mark.parametrize("regime", ["threads in groups", "the last axis last", "odd columns"])
def test_wider_dtypes(regime, dtype):
    sides, batch = REGIMES[regime]
    check(sides, dtype, **batch)


@pytest.mark.kernels
@pytest.mark.parametrize("x_dtype", ["int16", "float64", *COMPLEXES])
def test_real_factors_with_other_dtypes(x_dtype):
    check([(6, 5), (8, 8)], before=40, x_dtype=x_dtype)


@pytest.mark.kernels
@pytest.mark.parametrize("start", [1, 2])
def test_vectors_that_are_not_aligned(start):
    factors = make_factors(squares(8, 8), "float32")
    x = integers(start + 100 * 64, "float32")
    got = operator_of(factors) @ fm.asarray(x)[start:].reshape(100, 64).T
    assert_same(got, product(factors, x[start:].reshape(100, 64).T))


@pytest.mark.kernels
@pytest.mark.parametrize("order", "CF")
def test_nan_stays_in_its_own_vector(order):
    factors = make_factors([(7, 5), (3, 13)], "float32")
    x = np.asarray(integers((65, 45), "float32"), order=order)
    x[-1, ::2] = np.nan
    assert_same(operator_of(factors) @ fm.asarray(x), product(factors, x))


SIDES = st.integers(1, 13)


@given(
    sides=st.lists(st.tuples(SIDES, SIDES) | st.integers(1, 3), min_size=1, max_size=3),
    dtype=st.sampled_from(REALS + COMPLEXES),
    vectors=st.integers(0, 40),
    data=st.data(),
)
def test_any_factors_in_any_layout(sides, dtype, vectors, data):
    factors = make_factors(sides, dtype)
    host = integers((math.prod(columns_of(factors)), vectors), dtype)
    _, x = data.draw(laid_out(host))
    assert_same(operator_of(factors) @ x, product(factors, host))
    assert_same(x.T @ operator_of(factors).T, product(factors, host).T)


@pytest.mark.parametrize("order", "CF")
def test_several_factors_take_one_pass_and_no_copy(order):
    operator = operator_of(make_factors(squares(4, 5, 6), "float32"))
    x = fm.asarray(np.ones((120, 2000), "float32", order))
    fm.asnumpy(operator @ x)  # the first use packs the factors
    assert count("kernels", lambda: operator @ x)[0] == 1
    assert count("kernels", lambda: x.T @ operator)[0] == 1


@pytest.mark.parametrize("sides", [[(1, 3000), (3000, 1)], [(3000, 1), (1, 3000)]])
def test_the_array_shrinks_before_it_grows(sides):
    factors = make_factors(sides, "float32")
    x = integers((3000, 40), "float32")
    rise, got = count("peak_bytes", lambda: operator_of(factors) @ fm.asarray(x))
    assert rise < 10 * x.nbytes
    assert_same(got, (factors[0].T * factors[1].T).T @ x)
