"""A read has its array's last value, though it does not wait for the work that follows."""

import numpy as np
import pytest

import fusemat as fm
from support import assert_close, assert_same, assert_values, pair, sample

# Posted, through pinned memory, and in chunks.
SIZES = [1, 1023, 5000, 2**21]


def long_work():
    """Some steps that each take a GPU milliseconds."""
    x = fm.full((4096, 4096), 1 / 4096, fm.float64)
    for _ in range(3):
        x = x @ x
    return x


@pytest.mark.kernels
@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 255, 257, 4095, 4096, 4097])
def test_any_few_bytes_from_any_place(size):
    host, x = pair(4100, "uint8")
    assert_same(x[3 : 3 + size], host[3 : 3 + size])
    x += 1
    assert_same(x[1 : 1 + size], host[1 : 1 + size] + 1)


def test_the_last_of_many_batches_is_read():
    x = fm.zeros(3)
    for step in range(1, 4):
        for _ in range(500):
            x += 1
        assert_values(x, [500 * step] * 3)


def test_what_a_read_needs_runs_first():
    (a, x), (b, y) = pair(1000, "int32"), pair(10, "int32")
    with fm.explain() as plan:
        unrelated = x * 2
        assert int(y.sum()) == b.sum()
    assert str(plan).index("sum") < str(plan).index("multiply")
    assert_same(unrelated, a * 2)


@pytest.mark.kernels
def test_a_read_passes_a_product_whose_factor_it_overwrites():
    (a, x), (b, w) = pair((30, 40), "float64"), pair((40, 50), "float64")
    row = x[3]
    with fm.explain() as plan:
        product = x @ w
        x -= 1
        x[::-1][:5] *= 2
        total = float(x.sum())
    changed = a - 1
    changed[-5:] *= 2
    assert total == pytest.approx(changed.sum())
    assert_close(product, a @ b, scale=40)
    assert_same(x, changed)
    assert_same(row, changed[3])
    assert str(plan).index("sum") < str(plan).index("matmul")


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.gpu
def test_a_write_behind_long_work_is_waited_for(size):
    host, x = pair(size, "int32")
    x += 1
    fm.flush()
    held = long_work()
    fm.flush()
    assert_same(x, host + 1)
    x += (held[0, 0] > 0).astype("int32")
    assert_same(x, host + 2)
    held = long_work()
    fm.flush()
    other = sample(size, "int32", seed=1)
    x[...] = other
    held = long_work()
    fm.flush()
    assert_same(x, other)


@pytest.mark.kernels
def test_independent_updates_in_a_loop():
    """On a GPU they come to share a launch, with a barrier before the one that is dependent."""
    sizes = [1, 300, 70_000, 5000]
    arrays = [fm.zeros(size, fm.int64) for size in sizes]
    table, total = fm.ones((3000, 50), fm.int64), fm.zeros((), fm.int64)
    for _ in range(140):
        for x in arrays:
            x += 1
        sums = table.sum(axis=0), table[1:].sum()
        total += arrays[2].max()
        fm.flush()
    for x in arrays:
        assert_same(x, np.full(x.size, 140))
    assert_values(sums[0], [3000] * 50)
    assert (int(sums[1]), int(total)) == (2999 * 50, 140 * 141 // 2)


def test_truth_tests_in_one_launch_do_not_hear_each_other():
    a, b = fm.ones(200_000), fm.zeros((3, 40_000))
    b[:, -1] = 1
    for _ in range(140):
        answers = (fm.tan(a) > 0).any(), (fm.tan(b) ** 1.5 > 0).any(axis=1)
        fm.flush()
    assert bool(answers[0])
    assert_values(answers[1], [True] * 3)
