"""Users' own reductions. tests/c compiles their kernels with no GPU."""

import pickle

import numpy as np
import pytest
from hypothesis import given, strategies as st

import fusemat as fm
from strategies import arrays
from support import DTYPES, assert_close, assert_same, assert_values, count, pair, wide

SUM = fm.ReductionKernel("a + b", 0)
XOR = fm.ReductionKernel("a ^ b", 0)


@pytest.mark.gpu
@given(arrays(), st.booleans(), st.data())
def test_any_layout_and_axes(x, keepdims, data):
    chosen = tuple(axis for axis in range(x.host.ndim) if data.draw(st.booleans()))
    axis = data.draw(st.sampled_from([None, chosen]))
    result = SUM(x.array, axis, keepdims=keepdims)
    terms = wide(x.host)
    expected = np.add.reduce(terms, axis, terms.dtype, keepdims=keepdims)
    assert result.dtype == x.host.dtype
    assert_close(result, expected, scale=np.abs(terms).sum())


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_with_a_map(dtype):
    host, x = pair((3, 4), dtype)
    product = fm.ReductionKernel("a * b", 1, map="x + T(1)")
    terms = wide(host + host.dtype.type(1))
    assert_close(product(x, 1), np.multiply.reduce(terms, 1, terms.dtype), roundings=16)


@pytest.mark.gpu
def test_an_extreme_of_negated_integers():
    host, x = pair((64, 4), "int32")
    assert_values(fm.ReductionKernel("a > b ? a : b", -(2**31))(-x, 1), (-host).max(1))


@pytest.mark.gpu
@pytest.mark.kernels
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((300, 3), 1), ((9, 1000), 1), ((100, 33), 0), ((70001,), 0), ((3001, 20), 0), ((7, 1), 1)],
)
def test_rows_and_sweeps(shape, axis):
    host, x = pair(shape, "int32")
    least = fm.ReductionKernel("min(a, b)", 2**31 - 1, map="x * x + 5")
    results = XOR(x, axis), least(x, axis)
    assert_same(results[0], np.bitwise_xor.reduce(host, axis))
    assert_same(results[1], (host * host + 5).min(axis))


@pytest.mark.gpu
def test_an_identity_of_16_bytes():
    top = fm.ReductionKernel("T(fmin(a.re, b.re), fmax(a.im, b.im))", complex(np.inf, -np.inf))
    assert complex(top([3 - 5j, 4 - 2j, 6 - 7j])) == 3 - 2j
    assert complex(top(fm.zeros(0, fm.complex128))) == complex(np.inf, -np.inf)


@pytest.mark.gpu
@pytest.mark.kernels
def test_ops_before_and_after_fuse():
    host, x = pair((20, 50))
    norm = fm.ReductionKernel("hypot(a, b)", 0)
    kernels, result = count("kernels", lambda: fm.log(norm(x * 2, 0) + SUM(fm.abs(x), 0)))
    assert kernels == 1
    host = wide(host)
    assert_close(result, np.log(np.hypot.reduce(host * 2, 0) + abs(host).sum(0)), roundings=16)
    kernels, result = count("kernels", lambda: x / norm(x, 1, keepdims=True))
    assert kernels == 1
    assert_close(result, host / np.hypot.reduce(host, 1, keepdims=True), roundings=32)


@pytest.mark.gpu
def test_kernels_never_share_a_plan_unless_they_are_equal():
    x = fm.asarray([12, 10])
    cases = [("a & b", -1, None, 8), ("a & b", 7, None, 0), ("a ^ b", 0, None, 6)]
    cases += [("a ^ b", 0, "x / 2", 3), ("a ^ b", 0, "x / 4", 1)]

    def check():
        for combine, identity, mapping, expected in cases:
            assert int(fm.ReductionKernel(combine, identity, map=mapping)(x)) == expected

    check()
    assert count("compiles", check)[0] == 0


@pytest.mark.gpu
@pytest.mark.kernels
def test_a_loop_that_is_chained():
    host, x = pair((8, 8), "int32")
    for _ in range(40):
        x = x.T + XOR(x, 0)
        host = host.T + np.bitwise_xor.reduce(host, 0)
    assert_same(x, host)


@pytest.mark.gpu
def test_dtype_and_out():
    host, x = pair((4, 4), "int8")
    assert_same(fm.ReductionKernel("a + b", np.int8(0), "int64")(x), host.sum())
    out = fm.empty(4)
    assert XOR(host, -1, out) is out
    assert_values(out, np.bitwise_xor.reduce(host, -1))
    XOR(x, axis=0, out=x[0])
    assert_values(x[0], np.bitwise_xor.reduce(host, 0))
    with pytest.raises(ValueError, match="shape"):
        XOR(x, out=out)
    with pytest.raises(ValueError, match="different devices"):
        XOR(x, 0, out.to_device("cpu"))
    with pytest.raises(np.exceptions.AxisError):
        XOR(x, 2)


@pytest.mark.gpu
def test_a_compile_error_has_the_log_and_spares_the_queue():
    x = fm.ones(3) + 1
    with pytest.raises(RuntimeError, match=r"dtype float64.*combine\(1\): error"):
        XOR(x)
    with pytest.raises(RuntimeError, match=r'map\(1\): error: identifier "y"'):
        fm.ReductionKernel("a + b", 0, map="y")(x)
    assert float(SUM(x)) == 6


@pytest.mark.parametrize(
    "text",
    [
        *["a); } __device__ int f() { return (b", "a) + (b", "(a", "a; b", "a // b", "a /* b */"],
        *[
            "({ a; })",
            "[] { }",
            "a %> <% b",
            "a ??< b",
            "a\n#define x",
            "a\n%:error",
            "a \\",
            '"a"',
        ],
        *["_Pragma(a)", "\N{MINUS SIGN}a", "", " ", "a+" * 3000 + "b", "(" * 99 + "a" + ")" * 99],
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_an_expression_stays_an_expression(text):
    with pytest.raises(ValueError, match="combine"):
        fm.ReductionKernel(text, 0)([1, 2])
    with pytest.raises(ValueError, match="map"):
        fm.ReductionKernel("a + b", 0, map=text)([1, 2])


@pytest.mark.parametrize(
    ("identity", "error"),
    [(np.inf, OverflowError), (2**63, OverflowError), (0.5, TypeError), ("0", TypeError)],
)
def test_the_identity_must_be_a_value_of_the_dtype(identity, error):
    with pytest.raises(error, match=r"^ReductionKernel"):
        fm.ReductionKernel("a + b", identity)([1, 2])


def test_the_cpu_says_that_it_needs_a_gpu():
    with pytest.raises(RuntimeError, match="needs a GPU, but the device is cpu"):
        SUM(fm.ones(3, device="cpu"))


def test_a_kernel_pickles(device):
    if device != "cpu":
        SUM([1])
    assert repr(pickle.loads(pickle.dumps(SUM))) == "<fusemat.ReductionKernel a + b>"
