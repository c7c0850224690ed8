"""Convolution and correlation against SciPy and NumPy."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import signal

import fusemat as fm
from strategies import arrays, shapes
from support import (
    DTYPES,
    REALS,
    assert_close,
    assert_same,
    count,
    pair,
    sample,
    wide,
)

MODES = ["full", "same", "valid"]
TRANSFORMS = ["single-fft", "overlap-save"]
modes = st.sampled_from(MODES)


def on_cpu():
    """A GPU compiles for each dtype and length, so it leaves most of them to the listed cases."""
    return str(fm.default_device()) == "cpu"


@pytest.fixture
def cpu_only():
    if not on_cpu():
        pytest.skip("blocks are cut alike on every device")


@st.composite
def methods(draw):
    return draw(st.sampled_from(["auto", "direct", "fft", *TRANSFORMS] if on_cpu() else ["auto"]))


def assert_sums(got, expected, a, b, dtype=None):
    """Integers are exact. Other results have a few roundings of the largest possible sum."""
    assert got.dtype == (dtype or np.result_type(a, b))
    norms = [np.linalg.norm(np.nan_to_num(x.astype(complex), posinf=0, neginf=0)) for x in (a, b)]
    assert_close(got, expected, 8, scale=norms[0] * norms[1])


def exactly(function, a, b, *arguments):
    """SciPy's sums, in double precision or in integers that then wrap."""
    dtype = np.result_type(a, b)
    working = np.int64 if dtype.kind in "biu" else np.result_type(dtype, np.float64)
    result = np.asarray(function(a.astype(working), b.astype(working), *arguments))
    return result.astype(dtype) if dtype.kind in "biu" else result


def as_result(sums, dtype):
    """Complex sums as a result of this dtype has them, but for its precision."""
    if dtype.kind in "fc":
        return sums if dtype.kind == "c" else sums.real
    return np.rint(sums.real).astype(int).astype(dtype)


@st.composite
def operands(draw, ndim, mode, max_side=7):
    """Two arrays of which either may be the larger. Most have one dtype."""
    dtypes = DTYPES if on_cpu() else ["float32", "int16"]
    sides = [draw(shapes(ndim, ndim, 1, max_side)) for _ in range(2)]
    if mode == "valid":
        sides = draw(st.permutations([tuple(map(pick, *sides)) for pick in (min, max)]))
    a = draw(arrays(dtypes, sides[0]))
    same = draw(st.integers(0, 2)) < 2 or not on_cpu()
    return a, draw(arrays([a.host.dtype] if same else dtypes, sides[1]))


@given(st.data(), st.sampled_from(["convolve", "correlate"]), st.integers(0, 4), modes, methods())
def test_any_dimensions(data, name, ndim, mode, method):
    a, b = data.draw(operands(ndim, mode, max_side=13 if ndim < 3 else 4))
    expected = exactly(getattr(signal, name), a.host, b.host, mode, "direct")
    got = getattr(fm.signal, name)(a.array, b.array, mode, method)
    assert_sums(got, expected, a.host, b.host)


@given(
    st.data(),
    st.sampled_from(["convolve2d", "correlate2d"]),
    modes,
    st.sampled_from([("fill", 0), ("fill", 1), ("wrap", 0), ("symm", 0)]),
    methods(),
)
def test_images(data, name, mode, boundary, method):
    a, b = data.draw(operands(2, mode))
    expected = exactly(getattr(signal, name), a.host, b.host, mode, *boundary)
    if (name, mode) == ("correlate2d", "valid"):  # SciPy conjugates `a` instead if it is smaller
        expected = exactly(signal.correlate, a.host, b.host, mode, "direct")
    got = getattr(fm.signal, name)(a.array, b.array, mode, *boundary, method=method)
    assert_sums(got, expected, np.pad(a.host, 7, constant_values=1), b.host)


@given(
    st.data(), st.sampled_from(["fftconvolve", "oaconvolve"]), st.integers(1, 3), modes, methods()
)
def test_some_axes(data, name, ndim, mode, method):
    axes = data.draw(st.lists(st.integers(0, ndim - 1), min_size=1, unique=True))
    a, b = data.draw(operands(ndim, mode))
    for axis in set(range(ndim)) - set(axes):
        shared = min(a.host.shape[axis], b.host.shape[axis])
        keys = [
            (*[slice(None)] * axis, slice(data.draw(st.sampled_from([1, shared])))) for _ in "ab"
        ]
        a, b = (x._make(part[key] for part in x) for x, key in zip((a, b), keys, strict=True))
    x, y = (x.host if x.host.dtype.kind in "fc" else x.host.astype(float) for x in (a, b))
    expected = signal.fftconvolve(wide(x), wide(y), mode, axes)
    got = getattr(fm.signal, name)(a.array, b.array, mode, axes, method=method)
    assert_sums(got, expected, x, y)


@given(st.data(), st.sampled_from(["convolve", "correlate"]), modes)
def test_numpy_vectors(data, name, mode):
    a, b = data.draw(operands(1, mode, max_side=13))
    got = getattr(np, name)(a.array, b.array, mode)
    assert isinstance(got, fm.Array)
    assert_sums(got, exactly(getattr(np, name), a.host, b.host, mode), a.host, b.host)


@given(st.data(), st.sampled_from(["fill", "wrap", "symm"]))
def test_special_values_reach_only_their_neighbours(data, boundary):
    a = data.draw(arrays([*REALS, "int8", "uint64"], (9, 8), special=True))
    b = data.draw(arrays([a.host.dtype], shapes(2, 2, 1, 3)))
    expected = exactly(signal.convolve2d, a.host, b.host, "same", boundary)
    assert_sums(fm.signal.convolve2d(a.array, b.array, "same", boundary), expected, a.host, b.host)


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("shape", "taps", "axes", "dtypes", "mode"),
    [
        ((300, 520), (5, 5), None, "float32 float32", "same"),  # one step, stored as vectors
        ((101, 263), (15, 14), None, "float32 float32", "full"),  # last steps both ways
        ((70, 130), (41, 19), None, "float64 float64", "same"),  # several stages both ways
        ((90, 77), (11, 13), None, "complex128 complex128", "valid"),
        ((99, 150), (13, 12), None, "uint8 float32", "same"),
        ((99, 150), (13, 12), None, "int8 int8", "full"),
        ((20011,), (1301,), None, "float32 float32", "full"),  # several stages of a line
        ((9001,), (131,), None, "complex64 float32", "same"),
        ((9001,), (131,), None, "int64 int64", "valid"),
        ((5, 1000), (5, 129), [1], "complex64 complex64", "full"),  # taps for each line
        ((37, 200), (1, 150), [1], "float64 float64", "same"),  # short lines
        ((3000, 30), (1, 25), [1], "float32 float32", "same"),  # a vector for each thread
        ((300, 5, 30), (140, 1, 1), [0], "float32 float32", "same"),  # across lines
        ((300, 6), (140, 6), [0], "float32 complex64", "same"),  # and with taps for each
        ((60, 150, 3), (12, 12, 1), [0, 1], "float32 float32", "same"),  # channels
        ((2, 9, 40, 50), (2, 4, 6, 7), [1, 2, 3], "float32 float32", "full"),  # volumes
        ((50003,), (50000,), None, "float32 float32", "valid"),  # few results
        ((3,) * 8, (2,) * 8, None, "float32 float32", "same"),
    ],
)
def test_direct_regimes(shape, taps, axes, dtypes, mode):
    (a, x), (b, y) = map(pair, (shape, taps), dtypes.split())
    expected = signal.fftconvolve(a.astype(complex), b.astype(complex), mode, axes)
    dtype = np.result_type(a, b)
    expected = as_result(expected, dtype)
    got = fm.signal.convolve(x, y, mode, "direct", axes=axes)
    assert got.dtype == dtype
    assert_close(got, expected, 16, scale=np.abs(expected).max())


@pytest.mark.kernels
@pytest.mark.parametrize("boundary", [("fill", 2.5), ("wrap", 0), ("symm", 0)])
def test_tiles_continue_an_image_and_confine_infinity(boundary):
    a, b = sample((75, 290)), sample((13, 11))
    a[40, 140], a[0, 3] = np.inf, np.nan
    got = fm.signal.correlate2d(a, b, "same", *boundary, method="direct")
    assert_close(got, signal.correlate2d(wide(a), wide(b), "same", *boundary), 16, scale=50)


@pytest.mark.kernels
def test_large_kernels_on_images_transform_and_still_confine_nan():
    a, b = sample((500, 490)), sample((161, 150))
    assert fm.signal.choose_conv_method(a, b, "same") != "direct"
    expected = signal.fftconvolve(wide(a), wide(b), "same")
    a[2, 3] = expected[:83, :79] = np.nan
    assert_close(fm.signal.convolve2d(a, b, "same"), expected, 64, scale=500)


@pytest.mark.parametrize(
    ("shape", "taps", "axes", "dtype"),
    [
        ((10007,), (100,), None, "float32"),
        ((97,), (5003,), None, "complex64"),
        ((3001, 3), (64, 3), 0, "float64"),
        ((301, 467), (9, 14), None, "float32"),  # blocks both ways
    ],
)
def test_overlap_save(shape, taps, axes, dtype):
    (a, x), (b, y) = pair(shape, dtype), pair(taps, dtype)
    for mode in MODES if on_cpu() else ["same"]:
        expected = signal.fftconvolve(a.astype(complex), b.astype(complex), mode, axes)
        got = fm.signal.convolve(x, y, mode, "overlap-save", axes=axes)
        assert_sums(got, as_result(expected, a.dtype), a, b)


@pytest.mark.usefixtures("cpu_only")
@given(st.data(), modes, st.sampled_from(["fill", "wrap", "symm"]))
def test_blocks_of_any_size_and_layout(data, mode, boundary):
    shape = [data.draw(st.sampled_from([1, 9, 64, 113, 170])) for _ in "xy"]
    a = data.draw(arrays(["float32", "complex128", "int16"], tuple(shape)))
    b = sample([data.draw(st.integers(1, min(side, 12))) for side in shape], a.host.dtype)
    got = fm.signal.convolve2d(a.array, b, mode, boundary, method="overlap-save")
    expected = exactly(signal.convolve2d, a.host, b, mode, boundary)
    assert_sums(got, expected, np.pad(a.host, 12, "wrap"), b)


@pytest.mark.usefixtures("queued_ffts")
def test_a_long_signal_is_not_copied():
    (a, x), (b, y) = pair(2**20 + 5), pair(1000)
    assert fm.signal.choose_conv_method(x, y, "same") == "fft"
    kernels, got = count("kernels", lambda: fm.signal.oaconvolve(x, y, "same"))
    assert kernels <= 5  # for the taps, the inner blocks, and those at the ends
    assert np.abs(fm.asnumpy(got) - signal.oaconvolve(a, b, "same")).max() < 1e-3


@pytest.mark.usefixtures("cpu_only")
def test_blocks_that_store_their_spectra_go_in_batches():
    (a, x), (b, y) = pair((1500, 1100)), pair((20, 21))
    got = fm.signal.fftconvolve(x, y, method="overlap-save")
    assert np.abs(fm.asnumpy(got) - signal.fftconvolve(a, b)).max() < 1e-3


@pytest.mark.usefixtures("cpu_only")
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("shape", "taps", "axes"),
    [
        ((150, 2, 131), (20, 1, 7), (0, 2)),
        ((70, 80, 90), (3, 4, 5), None),
        ((300,), (190,), None),  # several blocks pass each end
        ((900, *[1] * 6, 2), (9, *[1] * 7), 0),  # no room for an axis of blocks
    ],
)
def test_blocks_among_other_axes(shape, taps, axes, mode):
    (a, x), (b, y) = pair(shape), pair(taps)
    got = fm.signal.oaconvolve(x, y, mode, axes, method="overlap-save")
    assert_sums(got, signal.fftconvolve(wide(a), wide(b), mode, axes), a, b)


@pytest.mark.usefixtures("queued_ffts")
def test_long_vectors_transform_and_still_confine_nan():
    a, b = sample(60000), sample(5000)
    assert fm.signal.choose_conv_method(a, b) == "fft"
    a[30000] = np.nan
    assert_close(fm.convolve(a, b), np.convolve(wide(a), wide(b)), 64, scale=300)


def test_integers_transform_only_if_that_is_exact():
    a, b = sample(60000, "int64"), sample(20000, "int64")
    expected = np.rint(signal.fftconvolve(a, b)).astype("int64")
    assert fm.signal.choose_conv_method(a, b) != "direct"
    assert_same(fm.signal.convolve(a, b), expected)
    a, b = a[:9000] * (2**40 + 1), b[:5000]
    assert fm.signal.choose_conv_method(a, b) == "direct"
    assert_same(fm.signal.convolve(a, b), np.convolve(a, b))


def test_long_sums_keep_their_accuracy():
    tenths = fm.full(2**20, 0.1, dtype=fm.float32)
    ones = fm.broadcast_to(fm.ones(1, dtype=fm.float32), (2**20 + 1,))
    assert_close(fm.correlate(ones, tenths, method="direct"), np.full(2, 2**20 * 0.1))


def test_a_direct_filter_is_one_kernel_and_keeps_the_order():
    image, kernel = fm.asarray(sample((40, 50)).T), fm.asarray(sample((3, 3)))
    kernels, result = count("kernels", lambda: fm.signal.convolve2d(image, kernel, "same", "symm"))
    assert kernels == 1
    assert fm.asnumpy(result).flags.f_contiguous


def test_empty_arrays():
    for name in ["fftconvolve", "oaconvolve"]:
        assert_same(getattr(fm.signal, name)(fm.ones((0, 2)), fm.ones((2, 2))), np.array([]))
    assert_same(fm.signal.convolve2d(fm.ones((0, 2)), fm.ones((2, 2))), np.zeros((1, 3)))
    assert_same(fm.signal.correlate2d(fm.ones((2, 2)), fm.ones((0, 2)), "same"), np.zeros((2, 2)))
    filled = fm.signal.convolve2d(fm.ones((0, 2)), fm.ones((2, 2)), fillvalue=3)
    assert_same(filled, np.full((1, 3), 12.0))


@pytest.mark.parametrize("mode", MODES)
def test_correlation_lags(mode):
    for n, k in np.ndindex(5, 5):
        lags = fm.signal.correlation_lags(n + 1, k + 1, mode)
        assert_same(lags, signal.correlation_lags(n + 1, k + 1, mode))


def test_measuring_names_the_fastest_method(monkeypatch):
    times = iter([3.0, 1.0])
    monkeypatch.setattr(fm.signal._convolution, "timeit", lambda work: work().size * next(times))
    assert fm.signal.choose_conv_method([1.0, 2.0], [1.0], measure=True) == (
        "fft",
        {"direct": 6.0, "fft": 2.0},
    )


ONE = [[1]]
REFUSALS = {
    "mode must be": lambda s: s.convolve([1], [1], "middle"),
    "method must be": lambda s: s.correlate([1], [1], method="fast"),
    "boundary must be": lambda s: s.convolve2d(ONE, ONE, boundary="reflect"),
    "number of dimensions": lambda s: s.convolve([1], ONE),
    "differ in their dimensions": lambda s: s.oaconvolve([1], ONE),
    "two 2-D arrays": lambda s: s.correlate2d([1], [1]),
    "with elements": lambda s: s.convolve([], [1]),
    r"\(3, 1\) and \(2, 2\) have no valid": lambda s: s.convolve(
        fm.ones((3, 1)), fm.eye(2), "valid"
    ),
    "do not broadcast": lambda s: s.fftconvolve(fm.eye(3), fm.eye(2), axes=1),
    "cannot be empty": lambda s: s.fftconvolve(ONE, ONE, axes=[]),
    "repeated": lambda s: s.fftconvolve(ONE, ONE, axes=[1, -1]),
    "out of bounds": lambda s: s.convolve(ONE, ONE, axes=2),
    "one element": lambda s: s.convolve2d(ONE, ONE, fillvalue=[1, 2]),
    "convert to int64": lambda s: s.convolve2d(ONE, ONE, fillvalue=1j),
    "convert to uint8": lambda s: s.convolve2d(np.uint8(ONE), np.uint8(ONE), fillvalue=-1),
    "not 'middle'": lambda s: s.correlation_lags(2, 2, "middle"),
    "^correlate: mode must be": lambda _: fm.correlate([1], [1], "middle"),
    "two vectors": lambda _: fm.convolve(ONE, [1]),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(message):
    with pytest.raises(ValueError, match=message):
        REFUSALS[message](fm.signal)
