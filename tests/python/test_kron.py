"""Dense Kronecker products, and reductions of products like them that are never stored."""

import numpy as np
import pytest
from hypothesis import given

import cudamat as cm
import fusemat as fm
from strategies import arrays, shapes
from support import assert_close, assert_same, assert_values, count, matrix_pair, pair, read, sample


def whole(shape, seed, dtype="float32"):
    """Small whole numbers, whose sums are exact."""
    host = np.random.default_rng(seed).integers(-3, 4, shape).astype(dtype)
    return host, fm.asarray(host)


@given(arrays(shape=shapes(max_side=3)), arrays(shape=shapes(max_side=3)))
def test_kron_is_numpys(left, right):
    (a, x), (b, y) = left, right
    expected = np.asarray(np.kron(a, b))
    if expected.dtype.kind == "c":
        assert_close(fm.kron(x, y), expected)
    else:
        assert_same(fm.kron(x, y), expected)


def test_known_traps():
    b = fm.asarray([[1, 2], [3, 4]])
    assert_values(fm.kron([[1, 2]], b.T), [[1, 3, 2, 6], [2, 4, 4, 8]])
    assert fm.kron(fm.ones((1, 0)), b).shape == (2, 0)
    assert_values(np.kron(b, 2), [[2, 4], [6, 8]])


@pytest.mark.parametrize(
    ("left", "right"), [((2,) * 8, (2,) * 8), ((2, 3, 1, 2, 2, 2), (2, 2, 3, 1, 2))]
)
def test_more_axes_than_a_split_can_hold(left, right):
    (a, x), (b, y) = pair(left), pair(right, "int8", seed=1)
    assert_same(fm.kron(x, y), np.kron(a, b))


def test_what_follows_is_fused_and_no_product_is_stored():
    (a, x), (b, y) = whole((128, 128), 0), whole((128, 128), 1)
    fm.synchronize()
    peak = fm.stats()["peak_bytes"]
    kernels, total = count("kernels", lambda: read(fm.kron(x, y).sum()))
    assert (kernels, total) == (1, a.sum() * b.sum())
    assert fm.stats()["peak_bytes"] - peak < 2**20
    (a, x), (b, y), (c, z) = whole((3, 4), 0), whole((5, 6), 1), whole((15, 24), 2)
    kernels, result = count("kernels", lambda: read(abs(fm.kron(x, y)) + z))
    assert kernels == 1
    assert_values(result, abs(np.kron(a, b)) + c)


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["float32", "complex64"])
@pytest.mark.parametrize(("left", "right"), [((32, 48), (16, 20)), ((19, 70), (5, 131))])
def test_sums_of_a_product(left, right, dtype):
    (a, x), (b, y) = whole(left, 0, dtype), whole(right, 1, dtype)
    for axis in (None, 0, 1):
        assert_values(fm.kron(x, y).sum(axis), np.kron(a, b).sum(axis), axis)


@pytest.mark.kernels
@pytest.mark.parametrize(("points", "centres"), [(64, 4099), (2003, 600)])
def test_other_reductions_over_all_pairs(points, centres):
    (a, x), (b, y) = whole(points, 0), whole((centres, 1), 1)
    b[-1], y[-1] = 5, 5
    for name in ("sum", "max", "argmin", "argmax", "all"):
        for axis in (None, 0):
            expected = getattr(abs(a - b), name)(axis)
            assert_values(getattr(abs(x - y), name)(axis), expected, (name, axis))


def test_a_long_sum_of_a_product_is_accurate():
    a, b = (np.abs(sample((64, 64), seed=seed)) for seed in (0, 1))
    exact = a.sum(dtype=np.float64) * b.sum(dtype=np.float64)
    np.testing.assert_allclose(read(fm.kron(a, b).sum()), exact, rtol=1e-6)


def test_a_product_too_large_to_form_points_to_the_operator():
    def ones(side):
        return fm.broadcast_to(fm.ones(()), (side, side))

    with pytest.raises(ValueError, match=r"kron: .*too large to form.*KroneckerProduct"):
        fm.kron(ones(2**20), ones(2**20))
    product = fm.kron(ones(2**12), ones(2**12))
    with pytest.raises(MemoryError, match="KroneckerProduct"):
        product[0, 0].item()
    del product
    assert_values(fm.kron(ones(1), ones(1)), [[1]])


def test_cudamat():
    (a, x), (b, y) = matrix_pair((3, 4)), matrix_pair((2, 5), seed=1)
    assert_close(cm.kron(x, y), np.kron(a, b))
    target = cm.empty((15, 8))
    assert cm.kron(x, y.T, target) is target
    assert_close(target, np.kron(a, b.T))
    with pytest.raises(cm.CUDAMatException, match="target"):
        cm.kron(x, y, target)
    assert_close(cm.kron(x, x.slice(0, 1).get_row_slice(0, 1), x), a * a[0, 0])
