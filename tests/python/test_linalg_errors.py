"""What fusemat.linalg refuses, and what it survives."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fusemat as fm
from fusemat import linalg
from fusemat.linalg import LinAlgError
from matrices import FLOATING, assert_near, regular
from support import MIB, assert_values, bits, in_fresh_process, read, sample

ITERATIVE = ["eig", "eigvals", "eigh", "eigvalsh", "svd", "svdvals", "pinv", "matrix_rank", "cond"]
SQUARE = ["cholesky", "det", "slogdet", "inv", "eig", "eigvals", "eigh", "eigvalsh"]


@pytest.mark.parametrize("dtype", FLOATING)
@pytest.mark.parametrize(
    ("name", "rest", "fault"),
    [
        ("inv", (), "Singular matrix"),
        ("solve", ([1, 2],), "Singular matrix"),
        ("matrix_power", (-2,), "Singular matrix"),
        ("cholesky", (), "Matrix is not positive definite"),
    ],
)
def test_the_first_bad_matrix_is_named(name, rest, fault, dtype):
    a = np.tile(np.eye(2, dtype=dtype), (2, 3, 1, 1))
    a[1, 1:] = [[1, 2], [2, 4]]
    where = f"at index (1, 1), in an array of dtype {dtype} and shape (2, 3, 2, 2)"
    with pytest.raises(LinAlgError, match=re.escape(f"{name}: {fault} {where}")):
        getattr(linalg, name)(a, *rest)
    with pytest.raises(LinAlgError, match=re.escape(f"{name}: {fault}, in an array")):
        getattr(linalg, name)(a[1, 1], *rest)
    assert_values(linalg.inv(a[0]), a[0])


@pytest.mark.parametrize("name", [*SQUARE, "qr", "svd", "svdvals", "pinv", "cond", "matrix_norm"])
def test_shapes_that_are_not_matrices(name):
    for shape in [(), (3,), *[(2, 3)] * (name in SQUARE)]:
        with pytest.raises(LinAlgError, match=f"{name}: .*{re.escape(str(shape))}"):
            getattr(linalg, name)(fm.ones(shape))


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        (ValueError, r"solve: shapes \(2, 2\) and \(3,\)", lambda a: linalg.solve(a, fm.ones(3))),
        (ValueError, "solve: shapes", lambda a: linalg.solve(a, 1)),
        (ValueError, "solve: .*stacks", lambda a: linalg.solve([a] * 2, fm.ones((3, 2, 1)))),
        (LinAlgError, "lstsq: .*as many rows", lambda a: linalg.lstsq(a, fm.ones(3))),
        (LinAlgError, "lstsq: needs one matrix", lambda a: linalg.lstsq([a], a)),
        (ValueError, "lstsq: the cutoff", lambda a: linalg.lstsq(a, a, [0.1, 0.1])),
        (TypeError, "matrix_power: the exponent", lambda a: linalg.matrix_power(a, 1.0)),
        (OverflowError, "matrix_power: the exponent", lambda a: linalg.matrix_power(a, 2**63)),
        (ValueError, "eigh: UPLO", lambda a: linalg.eigh(a, "X")),
        (ValueError, "qr: mode", lambda a: linalg.qr(a, "thin")),
        (NotImplementedError, "raw", lambda a: linalg.qr(a, "raw")),
        (LinAlgError, "svd: needs a square", lambda a: linalg.svd(a[:1], hermitian=True)),
        (ValueError, "cannot both", lambda a: linalg.pinv(a, 0.1, rtol=0.1)),
        (ValueError, "cannot both", lambda a: linalg.matrix_rank(a, 0.1, rtol=0.1)),
        (ValueError, "pinv: ", lambda a: linalg.pinv([a] * 2, rtol=[0.1] * 3)),
        (ValueError, "cond: 3 is not", lambda a: linalg.cond(a, 3)),
        (LinAlgError, "cond: needs a square", lambda a: linalg.cond(a[:1], 1)),
        (LinAlgError, "cond: the empty", lambda a: linalg.cond(a[:0])),
        (ValueError, "outer: needs two vectors", lambda a: linalg.outer(a, a)),
        (ValueError, "multi_dot: needs two", lambda a: linalg.multi_dot([a])),
        (LinAlgError, "multi_dot: shapes", lambda a: linalg.multi_dot([a, a[0], a])),
        (ValueError, "tensorinv: ind", lambda a: linalg.tensorinv(a, 0)),
        (LinAlgError, "tensorsolve: shapes", lambda a: linalg.tensorsolve(a[:1], [1])),
        (TypeError, "det: expected an array", lambda a: linalg.det("a")),
    ],
)
def test_bad_arguments(error, message, call):
    fm.synchronize()
    before = fm.stats()["bytes_in_use"]
    with pytest.raises(error, match=message):
        call(np.eye(2))
    fm.synchronize()
    assert fm.stats()["bytes_in_use"] <= before


@pytest.mark.gpu
def test_operands_meet_on_one_device():
    on_cpu = fm.eye(2, device="cpu")
    for function in (linalg.solve, linalg.lstsq):
        with pytest.raises(ValueError, match="different devices"):
            function(fm.eye(2), on_cpu)
    assert linalg.solve(np.eye(2), on_cpu).device == on_cpu.device


@in_fresh_process()
def test_nan_and_infinity_never_hang_crash_or_print():
    for shape in [(3, 3), (4, 3, 3), (40, 40)]:
        for dtype, bad in [("float32", np.nan), ("float64", np.inf), ("complex64", -np.inf)]:
            a = np.broadcast_to(np.eye(shape[-1]) + 1, shape).astype(dtype, order="C")
            a.flat[-2] = bad
            place = r" at index \(3,\)" * (a.ndim == 3)
            for name in ITERATIVE:
                with pytest.raises(LinAlgError, match=f"{name}: .*NaNs, but does{place},"):
                    getattr(linalg, name)(a)
            for name in ["cholesky", "inv", "det", "slogdet", "qr"]:
                try:
                    result = getattr(linalg, name)(a)
                except LinAlgError:
                    assert name in ("cholesky", "inv")
                    continue
                last = read(result[-1] if isinstance(result, tuple) else result)
                assert not (np.isnan(bad) and np.isfinite(last).all()), (name, shape)


@pytest.mark.parametrize("shape", [(3, 3), (2, 3, 3), (50, 3, 3), (2, 300, 300)])
@pytest.mark.parametrize("place", [0, 1, -2])
def test_a_nan_spoils_what_comes_of_its_own_matrix_alone(shape, place):
    a = np.broadcast_to(np.eye(shape[-1]) + 1, shape).astype("float32", order="C")
    a.reshape(-1, shape[-1] ** 2)[-1, place] = np.nan
    stack = (a.size // shape[-1] ** 2, -1)
    for result in (linalg.det(a), linalg.inv(a), linalg.solve(a, np.ones_like(a[..., :1]))):
        is_spoiled = np.isnan(read(result)).reshape(stack).any(axis=1)
        assert is_spoiled.tolist() == [False] * (stack[0] - 1) + [True]


def test_sizes_beyond_32_bits_are_refused_before_any_copy(device):
    def huge(*shape):
        return fm.broadcast_to(fm.ones(()), shape)

    with pytest.raises(ValueError, match=r"qr: .*2\^31"):
        linalg.qr(huge(10**6, 2), "complete")
    if device == "cpu":
        for name, side in [("inv", 46341), ("eigh", 32768), ("svd", 23170)]:
            with pytest.raises(ValueError, match=rf"{name}: .*2\^31"):
                getattr(linalg, name)(huge(side, side))


@in_fresh_process(FUSEMAT_MEMORY_LIMIT=5 * MIB)
def test_a_shortage_of_memory_is_an_error_that_passes():
    x = fm.eye(512)
    with pytest.raises(MemoryError, match="svd: out of memory"):
        linalg.svd(x)
    assert_values(linalg.det(x), 1)


def test_threads_get_the_results_that_one_would():
    hosts = [sample((20, 12), "float64", seed) for seed in range(8)]

    def work(a):
        return bits(read(linalg.pinv(a)))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, hosts * 4)) == [work(a) for a in hosts] * 4


@in_fresh_process(FUSEMAT_DEVICE="cpu", FUSEMAT_NUM_THREADS=2)
def test_lapacks_own_threads_work_after_a_fork():
    a, b = regular((260, 260), "float64"), np.ones(260)
    expected = read(linalg.solve(a, b))
    assert_near(a @ expected, b, a.dtype, 260)
    child = os.fork()
    if child == 0:
        os._exit(bits(read(linalg.solve(a, b))) != bits(expected))
    assert os.waitpid(child, 0)[1] == 0
