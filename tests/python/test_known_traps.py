"""Inputs that other array libraries have got wrong. Those about memory are in test_memory.py."""

import numpy as np
import pytest
from numpy import inf, nan

import cudamat as cm
import fusemat as fm
from support import assert_values, count, matrix, read


def test_long_sums():
    assert_values(matrix(np.ones((262145, 1))).sum(0), [[262145]])
    ones = fm.ones((2**25, 3), dtype="float32")
    fm.flush()
    assert_values(fm.mean(ones, axis=0), [1, 1, 1])


def test_a_slice_of_a_column_vector():
    assert_values(matrix([[1], [2], [3], [4]]).slice(1, 3), [[2], [3]])


def test_reshape_agrees_with_the_transpose_and_the_host_copy():
    m = matrix([[1, 2, 3], [4, 5, 6]]).reshape((3, 2))
    assert m.numpy_array.tolist() == [[1, 5], [4, 3], [2, 6]]
    assert_values(m, [[1, 5], [4, 3], [2, 6]])
    assert_values(cm.empty((2, 3)).assign(m.T), [[1, 4, 2], [5, 3, 6]])


def test_extremes_of_infinities():
    assert fm.max(fm.asarray([-inf, -inf])).item() == -inf
    assert fm.argmax(fm.asarray([-inf])).item() == 0
    assert_values(matrix([[-inf, -inf]]).max(1), [[-inf]])
    assert_values(matrix([[-inf]]).argmax(1), [[0]])


def test_each_front_end_has_its_own_rule_for_nan():
    assert np.isnan(fm.max(fm.asarray([nan, 1])).item())
    assert_values(matrix([[nan, 1]]).max(1), [[1]])


def test_a_tie_across_a_warp_goes_to_the_first():
    values = np.zeros(33, np.float32)
    values[[1, 32]] = 1
    assert fm.argmax(fm.asarray(values)).item() == 1
    assert_values(matrix([values]).argmax(1), [[1]])


def test_truth_is_not_bitwise():
    assert fm.all(fm.asarray([2, 4])).item() is True
    assert_values(matrix([[2, 4]]).all(1), [[1]])


def test_empty_axes():
    x = fm.zeros((0, 2))
    assert_values(fm.sum(x, axis=0), [0, 0])
    assert_values(fm.prod(x, axis=0), [1, 1])
    assert_values(fm.all(x, axis=0), [True, True])
    assert_values(fm.any(x, axis=0), [False, False])
    for reduction in (fm.max, fm.min, fm.argmax, fm.argmin):
        with pytest.raises(ValueError, match=r"\(0, 2\)"):
            reduction(x, axis=0)


def test_more_elements_than_32_bits_count(device):
    side = 50_000
    ones = fm.ones((side, side), dtype="uint8" if device == "cpu" else "float32")
    fm.flush()
    assert fm.stats()["bytes_in_use"] >= side * side
    assert_values(ones.sum(axis=1), np.full(side, side))
    ones[-1, -2] = 2
    assert_values(ones[:, -2].argmax(), side - 1)
    assert_values(ones.max(axis=0)[-3:], [1, 2, 1])
    assert_values(ones.argmax(), side * side - 2)


def test_products_keep_every_bit_of_float32():
    values = np.full((64, 64), 1 + 2**-12, np.float32)
    assert_values(fm.asarray(values) @ fm.eye(64, dtype="float32"), values)
    assert_values(cm.dot(matrix(values), matrix(np.eye(64))), values)


def test_the_plan_cache_tells_operands_apart():
    d, e = fm.asarray([8]), fm.asarray([5])
    assert [(d * e - e).item(), (d * e - d).item(), (d * d - d).item()] == [35, 32, 56]


def test_the_plan_cache_tells_overlaps_apart():
    for offset in (4, 0, 1, 4):
        a = np.arange(8)
        x = fm.asarray(a)
        x[offset : offset + 4] += x[:4]
        a[offset : offset + 4] += a[:4]
        assert_values(x, a)


def test_scalars_are_not_kept_in_a_plan():
    assert [fm.minimum(fm.asarray([10]), s).item() for s in (1, 2, 3)] == [1, 2, 3]
    assert [read(matrix([[10]]).minimum(s)).item() for s in (1, 2, 3)] == [1, 2, 3]


def test_scalars_are_not_compiled_in():
    host = np.ones(100)
    p = fm.asarray(host)

    def decay(p, host):
        for rate in np.linspace(0.99, 1.01, 1000).tolist():
            p *= rate
            host *= rate
            fm.flush()

    compiles, _ = count("compiles", lambda: decay(p, host))
    assert_values(p, host)
    assert compiles <= 1  # none, if the disk cache has the kernel


def test_a_copy_is_taken_before_a_later_upload():
    a = matrix([[1, 2]])
    b = a.copy()
    a.numpy_array[...] = 9
    a.copy_to_device()
    assert_values(b, [[1, 2]])
    assert_values(a, [[9, 9]])


@pytest.mark.parametrize("dtype", ["int8", "int32", "uint32", "int64"])
@pytest.mark.parametrize("shape", [(4, 4), (2**19, 4), (3, 2**19)])
def test_extremes_of_negated_integers(shape, dtype):
    """NVIDIA's assembler has lost the sign of one operand in three."""
    a = np.random.default_rng(0).integers(-99, 99, shape).astype(dtype)
    x = fm.asarray(a)

    def by_choice(xp, x):
        for _ in range(2):
            x = xp.where(x[:, :-1] > x[:, 1:], x[:, :-1], x[:, 1:])
        return x

    for work in (
        lambda _, x: (-x).max(axis=1),
        lambda _, x: (x - (x + x)).min(axis=1),
        lambda xp, x: xp.maximum(xp.maximum(-x[:, 0], -x[:, 1]), -x[:, 2]),
        lambda xp, x: by_choice(xp, -x),
    ):
        assert_values(work(fm, x), work(np, a))


def test_long_chains():
    b, c = fm.zeros(10), fm.zeros(10)
    for _ in range(1000):
        c += fm.sum(fm.ones((10, 10)), axis=1)
        b += c
    assert_values(c, np.full(10, 10000))
    assert_values(b, np.full(10, 5005000))
