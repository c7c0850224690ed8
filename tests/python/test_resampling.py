"""upfirdn, resample_poly and firwin, against SciPy."""

import numpy as np
import pytest
import scipy.signal
from hypothesis import given, strategies as st

import fusemat as fm
from strategies import arrays, axes_of, shapes
from support import (
    COMPLEXES,
    REALS,
    assert_close,
    assert_same,
    assert_values,
    count,
    pair,
    sample,
    wide,
)

FLOATING = [*REALS, *COMPLEXES]
MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]
MODES += ["antireflect", "antisymmetric", "smooth", "line"]
RATES = st.integers(1, 7)
# SciPy divides by zero in some modes if a line has one element.
SIGNALS = shapes(min_dims=1, max_dims=3, min_side=2, max_side=7)


def assert_near(array, expected, dtype):
    assert array.dtype == dtype
    assert_close(array, expected, 64, scale=np.abs(expected).max(initial=1))


def assert_upfirdn_follows_scipy(h, x, *arguments):
    exact = np.result_type(h, x[0], np.float64)
    expected = scipy.signal.upfirdn(h.astype(exact), x[0].astype(exact), *arguments)
    assert_near(fm.signal.upfirdn(h, x[1], *arguments), expected, np.result_type(h, x[0], "f4"))


@given(st.data(), arrays([*FLOATING, "int16"], SIGNALS), RATES, RATES, st.sampled_from(MODES))
def test_upfirdn_follows_scipy(data, x, up, down, mode):
    h = sample(data.draw(st.integers(1, 40)), data.draw(st.sampled_from(FLOATING)))
    assert_upfirdn_follows_scipy(h, x, up, down, data.draw(axes_of(x.host.ndim)), mode, 1.5)


@pytest.mark.parametrize("mode", MODES)
def test_each_mode_reaches_many_lengths_past_the_ends(mode):
    assert_upfirdn_follows_scipy(sample(61), pair((2, 5)), 2, 3, -1, mode, -2)
    assert_upfirdn_follows_scipy(sample(9), pair(5, "complex64"), 1, 1, 0, mode, 3)


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("shape", "taps", "up", "down", "dtype"),
    [
        ((1, 20_011, 1), 61, 2, 3, "float32"),
        ((2, 5000, 1), 1500, 1, 1, "float32"),
        ((1, 9001, 1), 700, 2, 4, "float32"),
        ((1, 9001, 1), 3201, 160, 147, "float32"),
        ((1, 30_000, 1), 2001, 1, 100, "float32"),
        ((1, 700, 1), 3, 9, 1, "float32"),
        ((301, 37, 1), 12, 3, 2, "float32"),
        ((2, 1001, 3), 31, 1, 2, "float32"),
        ((2, 400, 45), 100, 3, 1, "float32"),
        ((1, 40_000, 2), 999, 1, 9001, "float32"),
        ((2, 50, 1), 30_000, 10_007, 9001, "float32"),
        ((3, 3001, 1), 41, 3, 2, "complex64"),
        ((1, 3001, 9), 41, 2, 5, "complex128"),
    ],
)
def test_ratios_lengths_and_layouts(shape, taps, up, down, dtype):
    assert_upfirdn_follows_scipy(sample(taps), pair(shape, dtype), up, down, 1, "reflect")


@pytest.mark.parametrize("special", [np.nan, np.inf])
def test_a_special_value_reaches_only_the_outputs_whose_taps_meet_it(special):
    x = sample(3000)
    x[1234] = special
    reached = scipy.signal.upfirdn(np.ones(31), ~np.isfinite(x), 4, 3) > 0
    assert_values(fm.isfinite(fm.signal.upfirdn(sample(31), x, 4, 3)), ~reached)


@given(
    st.data(),
    arrays([*FLOATING, "int16"], SIGNALS),
    RATES,
    RATES,
    st.sampled_from([("kaiser", 5.0), "hann", 3.0, sample(8), sample(13, "float64")]),
    st.sampled_from([*MODES, "mean", "median", "minimum", "maximum"]),
)
def test_resample_poly_follows_scipy(data, x, up, down, window, padtype):
    if x.host.dtype.kind == "c" and padtype in ("median", "minimum", "maximum"):
        padtype = "mean"
    axis = data.draw(axes_of(x.host.ndim))
    arguments = (up, down, axis, window, padtype, 2 if padtype == "constant" else None)
    got = fm.signal.resample_poly(x.array, *arguments)
    if up == down:
        assert_same(got, x.host)
        return
    like = scipy.signal.resample_poly(x.host, *arguments)
    assert got.dtype == like.dtype
    expected = scipy.signal.resample_poly(wide(x.host + 0.0), *arguments)
    # SciPy multiplies given taps by `up`, and takes a line's mean, in their own precisions.
    dtypes = [each.dtype for each in (got, x.host, window) if hasattr(each, "dtype")]
    coarsest = max(np.finfo(dtype).eps for dtype in dtypes if dtype.kind in "fc")
    roundings = 64 * coarsest / np.finfo(got.dtype).eps
    assert_close(got, expected, roundings, max(np.abs(expected).max(), np.abs(x.host).max()))


def test_resampling_is_one_kernel_once_its_filter_is_designed():
    host, x = pair(9001)
    assert_near(
        fm.signal.resample_poly(x, 4, 6), scipy.signal.resample_poly(wide(host), 2, 3), "f4"
    )
    assert count("kernels", lambda: fm.signal.resample_poly(x, 2, 3))[0] == 1


@pytest.mark.parametrize(
    ("up", "window"), [(7001, "hann"), (2, ("general_cosine", [0.4, 0.3, 0.1, 0.1, 0.1]))]
)
def test_designs_too_large_to_remember(up, window):
    host, x = pair(5, "float64")
    rate = max(up, 3)
    taps = scipy.signal.firwin(20 * rate + 1, 1 / rate, window="boxcar")
    taps *= scipy.signal.get_window(window, taps.size, fftbins=False)
    expected = scipy.signal.resample_poly(host, up, 3, window=taps / taps.sum())
    assert_near(fm.signal.resample_poly(x, up, 3, window=window), expected, "float64")


def test_whatever_numpy_takes_is_a_signal():
    assert_values(fm.signal.upfirdn(np.poly1d([1, 1]), memoryview(b"\1\2")), [1, 3, 2])


def test_a_complex_cutoff_is_refused():
    with pytest.raises(TypeError, match="firwin: cutoff must be real"):
        fm.signal.firwin(5, 0.5 + 1j)


def test_empty_and_short_signals():
    assert fm.signal.resample_poly(np.ones((0, 3)), 2, 3).shape == (0, 3)
    assert fm.signal.upfirdn([1, 2], np.ones((0, 3)), 2).shape == (0, 6)
    assert_values(fm.signal.upfirdn([1, 2, 3], np.ones(0)), [0, 0])
    for mode in ("reflect", "antireflect", "smooth", "line"):
        assert_values(fm.signal.upfirdn([1, 2], [2], mode=mode), [6, 6])


@given(
    st.integers(0, 40).map(lambda half: 2 * half + 1),
    st.lists(st.integers(1, 99), min_size=1, max_size=5, unique=True).map(sorted),
    st.fixed_dictionaries(
        {},
        optional={
            "width": st.sampled_from([1, 9, 40]),
            "window": st.sampled_from(["boxcar", "blackman", ("kaiser", 8), ("tukey", 0.3)]),
            "pass_zero": st.booleans(),
            "scale": st.booleans(),
        },
    ),
)
def test_firwin_follows_scipy(taps, cutoff, options):
    expected = scipy.signal.firwin(taps, cutoff, fs=200, **options)
    assert_close(
        fm.signal.firwin(taps, cutoff, fs=200, **options), expected, 4096, np.abs(expected).max()
    )


@pytest.mark.parametrize(
    ("taps", "cutoff", "kind"),
    [
        (8, 0.3, "lowpass"),
        (9, 0.3, "highpass"),
        (8, [0.2, 0.5], "bandpass"),
        (9, [0.2, 0.5], "bandstop"),
    ],
)
def test_firwin_takes_the_names_of_bands(taps, cutoff, kind):
    got = fm.signal.firwin(taps, cutoff, pass_zero=kind, dtype="float32")
    assert_near(got, scipy.signal.firwin(taps, cutoff, pass_zero=kind), "float32")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.upfirdn([], [1.0]), "upfirdn: h must be 1-D"),
        (lambda s: s.upfirdn([1], 1.0), "upfirdn: x must have an axis"),
        (lambda s: s.upfirdn([1], [1.0], 0), "upfirdn: up and down"),
        (lambda s: s.upfirdn([1], [1.0], mode="mean"), "upfirdn: mode .* not 'mean'"),
        (lambda s: s.resample_poly([1.0], 1.5, 1), "resample_poly: up and down"),
        (lambda s: s.resample_poly([1.0], 2, 1, padtype="odd"), "padtype .* not 'odd'"),
        (lambda s: s.resample_poly([1.0], 2, 1, padtype="edge", cval=1), "cval"),
        (lambda s: s.resample_poly([1.0], 2, 1, window=[[1.0]]), "taps must be 1-D"),
        (lambda s: s.resample_poly([1.0], 2**31, 1), "resample_poly: a design has"),
        (lambda s: s.firwin(0, 0.5), "firwin: a design has"),
        (lambda s: s.firwin(5, [0.5, 0.4]), "firwin: the cutoffs must rise"),
        (lambda s: s.firwin(5, [[0.5]]), "firwin: cutoff must be"),
        (lambda s: s.firwin(4, 0.5, pass_zero=False), "odd number of taps"),
        (lambda s: s.firwin(5, 0.5, pass_zero="bandpass"), "cannot have 1 cutoffs"),
        (lambda s: s.firwin(5, 0.5, pass_zero="notch"), "pass_zero must be"),
        (lambda s: s.firwin(5, 0.5, fs=-2), "fs must be"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(fm.signal)
