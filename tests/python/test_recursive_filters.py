"""lfilter and sosfilt, against SciPy."""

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
    bits,
    count,
    pair,
    read,
    sample,
    wide,
)

FLOATING = [*REALS, *COMPLEXES]
SIGNALS = shapes(min_dims=1, max_dims=3, min_side=1, max_side=7)
SECTIONS = scipy.signal.butter(4, 0.2, output="sos")


def polynomials(forward, feedback, dtype="float64"):
    """A stable filter with so many coefficients, whose a[0] is not 1."""
    a = sample(feedback, dtype, seed=1)
    a[0] = 1 + 2 * np.abs(a[1:]).sum()
    return sample(forward, dtype), a


def sections(number, dtype="float64"):
    sos = sample((number, 6), dtype) / 8
    sos[:, [0, 3]] = 1
    return sos


def with_length(shape, axis, length):
    shape = list(shape)
    shape[axis] = length
    return tuple(shape)


def assert_follows_scipy(name, coefficients, x, axis=-1, zi=None, roundings=64):
    """`x` is a pair of a host array and an Array."""
    operands = [*coefficients, x[0], *([] if zi is None else [zi])]
    dtype = np.result_type(*operands)
    dtype = dtype if dtype.kind in "fc" else np.dtype("float64")
    exact = [wide(operand.astype(dtype)) for operand in operands]
    states = None if zi is None else exact.pop()
    expected = getattr(scipy.signal, name)(*exact, axis, states)
    got = getattr(fm.signal, name)(*coefficients, x[1], axis, zi)
    results = [(got, expected)] if zi is None else list(zip(got, expected, strict=True))
    scale = max(np.abs(values).max(initial=0) for _, values in results)
    for array, values in results:
        assert array.dtype == dtype
        assert_close(array, values, roundings, scale)


@given(st.data(), arrays([*FLOATING, "int16", "bool"], SIGNALS), st.booleans())
def test_lfilter_follows_scipy(data, x, has_states):
    sizes = data.draw(st.sampled_from([(1, 1), (4, 1), (1, 3), (3, 3), (3, 2), (21, 3)]))
    b, a = polynomials(*sizes, data.draw(st.sampled_from(FLOATING)))
    axis = data.draw(axes_of(x.host.ndim))
    zi = sample(with_length(x.host.shape, axis, max(sizes) - 1)) if has_states else None
    assert_follows_scipy("lfilter", (b, a), x, axis, zi)


@given(st.data(), arrays([*FLOATING, "int16"], SIGNALS), st.booleans())
def test_sosfilt_follows_scipy(data, x, has_states):
    sos = sections(data.draw(st.integers(1, 2)), data.draw(st.sampled_from(FLOATING)))
    axis = data.draw(axes_of(x.host.ndim))
    zi = sample((len(sos), *with_length(x.host.shape, axis, 2))) if has_states else None
    assert_follows_scipy("sosfilt", (sos,), x, axis, zi)


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("shape", "dtype", "factors"),
    [
        ((1, 140_001, 1), "float32", "float32"),
        ((3, 4098, 1), "float32", "float64"),
        ((3, 4099, 1), "float32", "float32"),
        ((300, 72, 1), "float32", "float32"),
        ((1, 5003, 2), "float32", "float32"),
        ((2, 2048, 3), "float32", "float32"),
        ((2, 1031, 70), "float32", "float32"),
        ((2, 3001, 1), "complex64", "float32"),
        ((1, 40_000, 2), "complex128", "complex128"),
    ],
)
def test_lines_that_are_cut_or_many(shape, dtype, factors):
    """The poles are near enough to the circle that every chunk feels all the earlier ones."""
    sos = np.array([[1, 0.5, 0.2, 1, -0.3, 0.1], [1, 0, 0, 1, 0, -0.9999]], factors)
    sos[:, 1] *= 1j if factors in COMPLEXES else 1
    sos[1, 5] *= 1j if factors in COMPLEXES else 1
    zi = sample((2, *with_length(shape, 1, 2)), dtype)
    assert_follows_scipy("sosfilt", (sos,), pair(shape, dtype), 1, zi, roundings=256)


def comb(delay):
    return np.array([1.0, 0.5]), np.r_[1, np.zeros(delay - 1), -0.7]


@pytest.mark.kernels
@pytest.mark.parametrize("length", [50, 5000])
@pytest.mark.parametrize(
    "coefficients",
    [polynomials(300, 1), polynomials(300, 3), polynomials(9, 21), polynomials(2, 90), comb(97)],
    ids=["finite", "long b", "order 20", "order 89", "comb"],
)
def test_filters_of_high_order(coefficients, length):
    zi = sample((2, max(map(len, coefficients)) - 1))
    assert_follows_scipy("lfilter", coefficients, pair((2, length), "float64"), -1, zi)


def test_more_sections_than_one_pass_takes():
    assert_follows_scipy("sosfilt", (sections(14),), pair(3000, "float64"), 0, sample((14, 2)))


HARD_FILTERS = {
    "narrow": scipy.signal.butter(2, 0.002),
    "ill conditioned": scipy.signal.butter(6, 0.06),
    "on the circle": ([1, 0, 0], [1, -2 * np.cos(0.01), 1]),
    "double pole at 1": ([1, 0, 0], [1, -2, 1]),
    "slowly unstable": ([1, 0, 0], [1, -2 * np.cos(0.3), 1.001]),
    "unstable": ([1, 0, 0], [1, -2 * np.cos(0.3), 1.004]),
}


def assert_as_accurate_as_scipy(name, dtype, *operands):
    if np.finfo(np.longdouble).eps >= np.finfo(np.float64).eps:
        pytest.skip("there is no wider type for the reference")
    operands = [np.asarray(each, dtype) for each in operands]
    exact = getattr(scipy.signal, name)(*(each.astype(np.longdouble) for each in operands))
    ours = np.linalg.norm(read(getattr(fm.signal, name)(*operands)) - exact)
    # Both errors are random walks, of which either may be the smaller.
    assert ours <= 3 * np.linalg.norm(getattr(scipy.signal, name)(*operands) - exact)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("name", HARD_FILTERS)
def test_a_long_signal_is_as_accurate_as_in_scipy(name, dtype):
    assert_as_accurate_as_scipy("lfilter", dtype, *HARD_FILTERS[name], sample((4, 30_000)))


@pytest.mark.parametrize("dtype", REALS)
def test_a_strong_signal_that_is_stopped_costs_no_accuracy(dtype):
    """To a chunk that starts from rest, the offset is a step."""
    sos = scipy.signal.cheby1(8, 1, 0.0005, "highpass", output="sos")
    assert_as_accurate_as_scipy("sosfilt", dtype, sos, 100 + sample(300_000))


def test_zeros_that_cancel_the_poles_cost_no_accuracy():
    b, a = scipy.signal.butter(6, 0.003, "highpass")
    x = sample(9000, "float64")
    assert_as_accurate_as_scipy("lfilter", "float64", np.convolve(b, np.ones(20)), a, x)
    assert_as_accurate_as_scipy("lfilter", "float64", [1], a, np.convolve(a, x))


def test_an_unstable_filter_rests_until_its_input_starts():
    x = np.r_[np.zeros(20_000), 1, np.zeros(9)]
    assert_values(fm.signal.lfilter([1], [1, -2], x), np.r_[np.zeros(20_000), 2.0 ** np.arange(10)])


@pytest.mark.parametrize("special", [np.nan, np.inf])
@pytest.mark.parametrize("sizes", [(3, 3), (300, 1), (300, 3), (2, 90)])
def test_a_special_value_spoils_only_what_follows_it(sizes, special):
    b, a = polynomials(*sizes)
    x = sample((2, 5000), "float64")
    clean = read(fm.signal.lfilter(b, a, x))
    x[0, 3333] = special
    spoilt = read(fm.signal.lfilter(b, a, x))
    assert bits(spoilt[0, :3333]) == bits(clean[0, :3333])
    assert bits(spoilt[1]) == bits(clean[1])
    assert_values(fm.isfinite(spoilt), np.isfinite(scipy.signal.lfilter(b, a, x)))


@pytest.mark.parametrize("cuts", [[0, 1, 2, 150, 150], [700, 6000]])
def test_a_stream_in_pieces_gives_the_same_result(cuts):
    x = fm.asarray(sample(cuts[-1] + 100, "float64"))
    states, pieces = np.zeros((2, 2)), []
    for start, stop in zip([0, *cuts], [*cuts, None], strict=True):
        y, states = fm.signal.sosfilt(SECTIONS, x[start:stop], zi=states)
        pieces.append(y)
    roundings = 0 if x.size < 512 else 16
    assert_close(fm.concatenate(pieces), read(fm.signal.sosfilt(SECTIONS, x)), roundings, scale=1)


def test_runs_repeat_and_take_one_step():
    x = fm.asarray(sample(50_000, "float64"))
    kernels, first = count("kernels", lambda: fm.signal.sosfilt(SECTIONS, x))
    assert kernels == 1
    assert_same(fm.signal.sosfilt(SECTIONS, x), read(first))


def test_steady_states():
    for b, a in [scipy.signal.butter(2, 0.1), polynomials(5, 2, "complex128"), ([1, 2], [2])]:
        assert_close(fm.signal.lfilter_zi(b, a), scipy.signal.lfilter_zi(b, a), 256, scale=1)
    zi = fm.signal.sosfilt_zi(SECTIONS)
    assert_close(zi, scipy.signal.sosfilt_zi(SECTIONS), 64, scale=1)
    assert_close(fm.signal.sosfilt(SECTIONS, np.ones(9), zi=zi)[0], np.ones(9), 64)
    assert fm.signal.sosfilt_zi(SECTIONS.astype("float32")).dtype == "float32"


def test_other_forms_of_the_arguments():
    assert_same(fm.signal.lfilter(2, 4, [2, 4]), np.array([1.0, 2.0]))
    assert_values(fm.signal.lfilter(fm.ones(1), fm.asarray([1, -1]), [1, 2, 3]), [1, 3, 6])
    assert_values(fm.signal.lfilter([1], np.poly1d([1, -1]), np.poly1d([1, 2, 3])), [1, 3, 6])
    assert_values(fm.signal.sosfilt([1, 0, 0, 1, -1, 0], [1, 2, 3]), [1, 3, 6])
    y, final = fm.signal.lfilter([1], [1, -1], np.ones((2, 2)), zi=[[5]])
    assert_values(y, [[6, 7], [6, 7]])
    assert_values(final, [[7], [7]])
    assert fm.signal.sosfilt(SECTIONS, np.ones((0, 3))).shape == (0, 3)
    assert fm.signal.lfilter([1], [1, -1], fm.ones((3, 4), order="F")).strides == (8, 24)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.lfilter([1], [0, 1], [1.0]), r"lfilter: a\[0\]"),
        (lambda s: s.lfilter([], [1], [1.0]), "lfilter: b must be 1-D"),
        (lambda s: s.lfilter([1], [[1]], [1.0]), "lfilter: a must be 1-D"),
        (lambda s: s.lfilter([1], [1], 1.0), "lfilter: x must have an axis"),
        (lambda s: s.lfilter([1], [1], [1.0], axis=1), "lfilter: axis"),
        (lambda s: s.lfilter([1], [1, 1, 1], [1.0], zi=[0]), r"zi must have shape \(2,\)"),
        (lambda s: s.sosfilt(np.ones((1, 5)), [1.0]), "sosfilt: sos must have"),
        (lambda s: s.sosfilt(np.full((1, 6), 2), [1.0]), r"sosfilt: sos\[0, 3\]"),
        (lambda s: s.sosfilt(SECTIONS, [1.0], zi=[0, 0]), r"zi must have shape \(2, 2\)"),
        (lambda s: s.lfilter_zi([1], [1, -1]), "no steady state"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(fm.signal)
