"""On a GPU, small element-wise work runs through an interpreter until it has been repeated.

Each test runs in a process of its own, whose kernel cache is empty.
"""

from functools import partial

import numpy as np
import pytest

import fusemat as fm
from support import INTEGERS, REALS, assert_same, bits, count, output_of, pair, read, sample
from test_elementwise import BINARY, UNARY, all_pairs, check_op, ops, special_values

pytestmark = pytest.mark.gpu

DTYPES = ["bool", *INTEGERS, *REALS]
REPEATS = 20
# A program's first few kernels, and the interpreters with and without float64 and rare ops.
HANDFUL = 8

EXPRESSIONS = [
    lambda xp, x, n: xp.where(x > 0.25, x * 3, -x) + 1,
    lambda xp, x, n: x[::-1, ::2] * x[:, 1::2],
    lambda xp, x, n: x.T - x[:, 0],
    lambda xp, x, n: x[:, None, :5] / x[None, :, 5:10],
    lambda xp, x, n: (n * 3 + 100) // 7,  # wraps round in int8
    lambda xp, x, n: (n.astype("uint16") << 9) >> 3,
    lambda xp, x, n: (n < 0) ^ (x >= n),
    lambda xp, x, n: x.astype("float64") / 3 + n,
    lambda xp, x, n: xp.arange(x.size).reshape(x.shape) * n - 2**40,
    lambda xp, x, n: (x * 20).astype("int32") % 7,
    lambda xp, x, n: x[2, 3] * x[4, 5],
    lambda xp, x, n: (x * n)[1:] - (x + n)[:-1],
]


def calls_of_every_op(dtype):
    """Each op's name and operands, on the host and on the device."""
    hosts = [
        np.append(values, sample(99, dtype, seed))
        for seed, values in enumerate(all_pairs(special_values(dtype)))
    ]
    arrays = [fm.asarray(host) for host in hosts]
    return [
        (op, hosts[:arity], arrays[:arity])
        for arity, table in ((1, UNARY), (2, BINARY))
        for op in ops(table, dtype)
    ]


def assert_own_kernels_give(first, work):
    def repeat():
        for _ in range(REPEATS):
            results = work()
            fm.flush()
        return results

    compiles, results = count("compiles", repeat)
    for index, (result, expected) in enumerate(zip(results, first, strict=True)):
        assert bits(read(result)) == bits(expected), index
    assert compiles > 0


def run_every_op():
    calls = {dtype: calls_of_every_op(dtype) for dtype in DTYPES}
    first = {dtype: [] for dtype in DTYPES}
    for_reading, _ = count("compiles", lambda: read(fm.asarray([0])))
    for dtype in DTYPES:
        for op, hosts, arrays in calls[dtype]:
            result = getattr(fm, op)(*arrays)
            check_op(op, result, *hosts)
            first[dtype].append(read(result))
        host = np.abs(sample(99, dtype) * 20 if dtype in REALS else sample(99, dtype))
        for target in DTYPES:
            assert_same(fm.asarray(host).astype(target), host.astype(target), (dtype, target))
    assert sum(map(len, first.values())) > 500
    assert fm.stats()["compiles"] - for_reading <= HANDFUL

    def together(dtype):  # in a few wide kernels
        return [getattr(fm, op)(*arrays) for op, _, arrays in calls[dtype]]

    for dtype in ("int8", *REALS):  # integer results have just been checked exactly
        assert_own_kernels_give(first[dtype], partial(together, dtype))


def run_expressions():
    (a, x), (b, n) = pair((9, 14)), pair((9, 14), "int8")
    for dtype in INTEGERS:  # uses up the compiles that come before the interpreter
        read(n.astype(dtype) * 2 + 1)
    compiles, first = count("compiles", lambda: [read(f(fm, x, n)) for f in EXPRESSIONS])
    for index, (result, expression) in enumerate(zip(first, EXPRESSIONS, strict=True)):
        assert bits(result) == bits(np.asarray(expression(np, a, b))), index
    assert compiles <= 1
    assert_own_kernels_give(first, lambda: [f(fm, x, n) for f in EXPRESSIONS])


@pytest.mark.parametrize(
    "program", [run_every_op, pytest.param(run_expressions, marks=pytest.mark.kernels)]
)
def test_few_compiles_and_the_same_bits_as_after_repeats(program, tmp_path):
    source = (
        "import numpy, test_one_off_work; numpy.seterr(all='ignore');"
        f"test_one_off_work.{program.__name__}()"
    )
    assert output_of(source, FUSEMAT_CACHE_DIR=tmp_path) == ""
