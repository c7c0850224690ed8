"""hilbert and the spectra of segments, against SciPy."""

import numpy as np
import pytest
import scipy.signal
from hypothesis import given, settings, strategies as st

import fusemat as fm
from strategies import arrays, axes_of, laid_out, shapes
from support import COMPLEXES, REALS, assert_close, count, pair, read, sample, wide

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DTYPES = [*REALS, *COMPLEXES, "int16", "int32"]
LENGTHS = [1, 2, 7, 16, 31, 50, 64]

# The recipes are the same on every device, and on a GPU each example compiles several kernels.
few_on_a_gpu = settings() if str(fm.default_device()) == "cpu" else settings(max_examples=3)


@st.composite
def signals(draw, dtypes=DTYPES, lengths=LENGTHS, min_side=1):
    """A Pair, and the axis of its samples."""
    shape = list(draw(shapes(max_dims=2, min_side=min_side, max_side=3)))
    axis = draw(axes_of(len(shape) + 1))
    shape.insert(axis % (len(shape) + 1), draw(st.sampled_from(lengths)))
    return draw(arrays(dtypes, tuple(shape))), axis


@st.composite
def segmentings(draw, samples):
    """The arguments that all functions of segments have."""
    length = draw(st.sampled_from([n for n in (8, 5, 16, 3, 12, 1) if n <= samples]))
    points = 1 + sample((length,), "float64") ** 2
    return {
        "fs": draw(st.sampled_from([1.0, 44.1])),
        "window": draw(st.sampled_from(["hamming", "boxcar", ("kaiser", 3), points])),
        "nperseg": length,
        "noverlap": draw(st.none() | st.integers(-3, length - 1)),
        "nfft": draw(st.sampled_from([None, None, 16, 17, 32])),
        "detrend": draw(st.sampled_from(["constant", "linear", False])),
        "return_onesided": draw(st.booleans()),
    }


def options(data, **choices):
    return {
        name: data.draw(st.sampled_from(values), label=name) for name, values in choices.items()
    }


def assert_agrees(name, pairs, power=1, **arguments):
    """SciPy gives the dtypes, and from wide inputs the values, which scale as input ** power."""
    ours, theirs = getattr(fm.signal, name), getattr(scipy.signal, name)
    got = ours(*(x.array for x in pairs), **arguments)
    dtypes = [result.dtype for result in theirs(*(x.host for x in pairs), **arguments)]
    *grids, values = theirs(*(wide(x.host * 1.0) for x in pairs), **arguments)
    assert [result.dtype for result in got] == dtypes
    for got_grid, grid in zip(got, grids, strict=False):
        assert_close(got_grid, grid, scale=1)
    level = max(np.abs(wide(x.host * 1.0)).max() for x in pairs) ** power / 100
    assert_close(got[-1], values, 400, scale=max(np.abs(values).max(), level))


@few_on_a_gpu
@given(
    signals([*REALS, "int16", "bool"], min_side=0), st.sampled_from([None, None, 1, 9, 32, 37, 82])
)
def test_hilbert(signal, points):
    (host, x), axis = signal
    got = fm.signal.hilbert(x, points, axis)
    assert got.dtype == scipy.signal.hilbert(host, points, axis).dtype
    expected = scipy.signal.hilbert(host.astype(float), points, axis)
    assert_close(got, expected, 30, scale=np.abs(expected).max(initial=0))


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((4001, 3), "float32"),
        ((2 * 131,), "float64"),
        ((40009,), "float64"),
        ((2 * 10007,), "float32"),
    ],
)
def test_hilbert_of_lengths_with_large_factors(shape, dtype):
    host, x = pair(shape, dtype)
    assert_close(
        fm.signal.hilbert(x, axis=0), scipy.signal.hilbert(wide(host), axis=0), 10, scale=4
    )


@few_on_a_gpu
@given(signals(), st.data())
def test_stft(signal, data):
    x, axis = signal
    more = options(
        data,
        boundary=["zeros", "odd", "even", "constant", None],
        padded=[True, False],
        scaling=["spectrum", "psd"],
    )
    assert_agrees("stft", [x], axis=axis, **data.draw(segmentings(x.host.shape[axis])), **more)


@few_on_a_gpu
@given(signals(), st.data())
def test_spectrogram(signal, data):
    x, axis = signal
    more = options(data, mode=["psd", "complex", "magnitude"], scaling=["density", "spectrum"])
    more |= data.draw(segmentings(x.host.shape[axis]))
    assert_agrees("spectrogram", [x], 1 + (more["mode"] == "psd"), axis=axis, **more)


@pytest.mark.parametrize("mode", ["angle", "phase"])
def test_spectrogram_of_angles(mode):
    host, x = pair((200, 3), "complex128")
    expected = scipy.signal.spectrogram(host, nperseg=32, axis=0, mode=mode)[2]
    got = fm.signal.spectrogram(x, nperseg=32, axis=0, mode=mode)[2]
    assert_close(got, expected, 1e4, scale=1)


@few_on_a_gpu
@given(signals(), st.data())
def test_welch(signal, data):
    x, axis = signal
    more = options(data, average=["mean", "median"], scaling=["density", "spectrum"])
    assert_agrees("welch", [x], 2, axis=axis, **data.draw(segmentings(x.host.shape[axis])), **more)


@few_on_a_gpu
@given(signals(), st.data())
def test_csd(signal, data):
    x, axis = signal
    shape = list(x.host.shape)
    shape[axis] = data.draw(st.sampled_from([shape[axis], 20]))
    y = data.draw(arrays(DTYPES, tuple(shape)))
    more = options(data, average=["mean", "median"]) | data.draw(segmentings(x.host.shape[axis]))
    more["return_onesided"] &= y.host.dtype.kind != "c"  # SciPy looks at x alone, and then fails
    assert_agrees("csd", [x, y], 2, axis=axis, **more)


@few_on_a_gpu
@given(signals(), st.data())
def test_periodogram(signal, data):
    more = options(
        data,
        window=["boxcar", None, "hamming"],
        nfft=[None, 5, 64],
        detrend=["constant", "linear", False],
        scaling=["density", "spectrum"],
    )
    assert_agrees("periodogram", signal[:1], 2, axis=signal[1], **more)


@few_on_a_gpu
@given(signals([*REALS, *COMPLEXES], [16, 31, 50]), st.data())
def test_istft(signal, data):
    (host, _), axis = signal
    shared = data.draw(segmentings(16)) | options(data, scaling=["spectrum", "psd"])
    del shared["detrend"]
    onesided = shared.pop("return_onesided") and host.dtype.kind == "f"
    boundary = data.draw(st.sampled_from(["zeros", None])) if shared["nperseg"] > 1 else None
    shared["nfft"] = shared["nfft"] or shared["nperseg"]
    spectra = scipy.signal.stft(
        host, axis=axis, return_onesided=onesided, boundary=boundary, **shared
    )[2]
    order = data.draw(st.permutations(range(spectra.ndim)))
    z = data.draw(
        laid_out(spectra.transpose(order) * sample(spectra.transpose(order).shape, spectra.dtype))
    )
    shared |= {"input_onesided": onesided, "boundary": boundary is not None}
    shared |= {"time_axis": order.index(host.ndim), "freq_axis": order.index(axis % host.ndim)}
    times, got = fm.signal.istft(z.array, **shared)
    expected = scipy.signal.istft(wide(z.host), **shared)[1]
    assert got.dtype == (host.real.dtype if onesided else spectra.dtype)
    assert_close(got, expected, 200, scale=np.abs(expected).max())
    samples = got.shape[shared["time_axis"] - (shared["freq_axis"] < shared["time_axis"])]
    assert_close(times, np.arange(samples) / shared["fs"])


@pytest.mark.kernels
@pytest.mark.parametrize("name", ["stft", "spectrogram", "welch", "periodogram"])
def test_defaults(name):
    host, x = pair((2, 1000))
    for got, expected in zip(
        getattr(fm.signal, name)(x), getattr(scipy.signal, name)(wide(host)), strict=True
    ):
        assert_close(got, expected, 30, scale=np.abs(expected).max())


@pytest.mark.usefixtures("queued_ffts")
@pytest.mark.parametrize(
    ("order", "length", "boundary"), [("C", 256, "zeros"), ("F", 64, "odd"), ("C", 101, "even")]
)
def test_the_ends_of_large_signals_are_treated_apart(order, length, boundary):
    row, gains = sample((4099,)), np.arange(1.0, 1025, dtype="float32")[:, None]
    x = fm.asarray(np.multiply(row, gains, order=order))
    arguments = {"nperseg": length, "noverlap": 9, "boundary": boundary, "detrend": "constant"}
    got = fm.signal.stft(x, **arguments)[2]
    expected = gains[::341, None] * scipy.signal.stft(wide(row), **arguments)[2]
    assert_close(got[::341], expected, 30, scale=np.abs(expected).max())
    assert order == "C" or got.strides[0] == got.itemsize


# Beside the FFTs, these count the window, the segments' means, the bins' weights and an average.
FUSION = {
    "hilbert": (1, fm.signal.hilbert),
    "hilbert of a prime length": (2, lambda x: fm.signal.hilbert(x[:, :1009])),
    "stft": (2, lambda x: fm.signal.stft(x, boundary=None, nfft=512)[2]),
    "decibels": (2, lambda x: fm.log10(abs(fm.signal.stft(x, boundary=None)[2]))),
    "spectrogram": (4, lambda x: fm.signal.spectrogram(x)[2]),
    "magnitudes": (2, lambda x: fm.signal.spectrogram(x, detrend=False, mode="magnitude")[2]),
    "periodogram": (4, lambda x: fm.signal.periodogram(x)[1]),
    "welch": (5, lambda x: fm.signal.welch(x)[1]),
    "csd": (5, lambda x: fm.signal.csd(x[0], x[1])[1]),
}


@pytest.mark.kernels
@pytest.mark.usefixtures("queued_ffts")
@pytest.mark.parametrize("name", FUSION)
def test_kernel_counts(name):
    kernels, work = FUSION[name]
    x = pair((2, 2048))[1]
    assert count("kernels", lambda: work(x))[0] == kernels


@pytest.mark.usefixtures("queued_ffts")
def test_welch_stores_powers_and_not_spectra():
    x = pair((2, 2048))[1]
    with fm.explain() as plan:
        power = fm.signal.welch(x)[1]
    assert "storing 1: subtract, multiply, rfft, real, square, imag, square, add" in str(plan)
    assert power.shape == (2, 129)


def test_istft_undoes_stft():
    host, x = pair((3, 1000))
    assert_close(fm.signal.istft(fm.signal.stft(x)[2])[1][:, :1000], host, 10, scale=4)


def test_the_median_of_many_segments_is_unbiased():
    host = sample((4100,), "float64")
    got = fm.signal.welch(host, nperseg=4, average="median")[1]
    assert_close(got, scipy.signal.welch(host, nperseg=4, average="median")[1], 100, scale=1)


def test_csd_broadcasts_and_of_a_signal_with_itself_is_real():
    (host, x), other = pair((2, 100)), sample((100,))
    expected = scipy.signal.csd(wide(host), other, nperseg=16)[1]
    assert_close(fm.signal.csd(x, other, nperseg=16)[1], expected, 30, scale=1)
    assert fm.signal.csd(x, x, nperseg=16)[1].dtype == fm.float32


@pytest.mark.parametrize("special", [np.nan, np.inf])
def test_a_special_value_spoils_only_its_own_segments(special):
    host = sample((2, 200))
    host[0, 100] = special
    for name in ("stft", "spectrogram", "welch"):
        got = read(getattr(fm.signal, name)(host, window="hamming", nperseg=16)[-1])
        expected = getattr(scipy.signal, name)(host, window="hamming", nperseg=16)[-1]
        np.testing.assert_array_equal(np.isfinite(got), np.isfinite(expected))


@pytest.mark.parametrize("name", ["stft", "spectrogram", "welch", "periodogram"])
@pytest.mark.parametrize("shape", [(0,), (0, 300), (3, 0)])
def test_empty_signals(name, shape):
    results = getattr(fm.signal, name)(fm.zeros(shape, fm.float32))
    assert {(result.shape, result.dtype) for result in results} == {(shape, np.dtype(float))}


def test_warnings_point_at_the_caller():
    with pytest.warns(UserWarning, match="nperseg = 256 is more than the 9 samples") as short:
        assert fm.signal.welch(fm.ones(9))[1].shape == (5,)
    with pytest.warns(UserWarning, match="two-sided") as sides:
        assert fm.signal.stft(fm.ones(9, fm.complex64), nperseg=4)[2].shape == (4, 6)
    assert short[0].filename == sides[0].filename == __file__


@pytest.mark.parametrize("name", ["stft", "spectrogram", "welch"])
@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"nperseg": 0}, ValueError, "nperseg must be positive"),
        ({"noverlap": 8}, ValueError, "segments of 8 samples cannot overlap by 8"),
        ({"noverlap": -(2**70)}, ValueError, "cannot overlap"),
        ({"nfft": 7}, ValueError, "do not fit FFTs of 7 points"),
        ({"nfft": 0}, ValueError, "nfft must be positive"),
        ({"nfft": 2**70}, ValueError, "shape"),
        ({"fs": 0}, ValueError, "fs must be positive"),
        ({"axis": 1}, IndexError, "axis 1"),
        ({"scaling": "power"}, ValueError, "scaling must be one of"),
        ({"detrend": True}, ValueError, "detrend must be one of"),
        ({"detrend": np.negative}, NotImplementedError, "a function as detrend"),
        ({"window": "square"}, ValueError, "no window named"),
        ({"window": np.ones(7)}, ValueError, r"nperseg is 8, but the window has shape \(7,\)"),
        ({"window": np.ones((2, 4))}, ValueError, "must be 1-D"),
        ({"window": np.ones(8, complex)}, TypeError, "must be real"),
        ({"window": np.ones(21), "nperseg": 21}, ValueError, "longer than axis 0"),
    ],
)
def test_errors_of_segments(name, arguments, error, message):
    with pytest.raises(error, match=f"{name}: .*{message}"):
        getattr(fm.signal, name)(fm.ones(20), **{"nperseg": 8} | arguments)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s: s.hilbert([1j]), ValueError, "hilbert: x must be real"),
        (lambda s: s.hilbert([1.0], 0), ValueError, "hilbert: N must be positive"),
        (lambda s: s.hilbert([]), ValueError, "hilbert: cannot transform 0 points"),
        (lambda s: s.hilbert(1.0), IndexError, "hilbert: axis -1"),
        (lambda s: s.stft([1.0], boundary="wrap"), ValueError, "boundary must be one of"),
        (lambda s: s.spectrogram([1.0], mode="dB"), ValueError, "mode must be one of"),
        (lambda s: s.welch([1.0], average="max"), ValueError, "average must be one of"),
        (lambda s: s.welch(fm.ones((1,) * 8)), ValueError, "over 8 dimensions"),
        (lambda s: s.csd(fm.ones((2, 9)), fm.ones((3, 9))), ValueError, "csd: .*broadcast"),
        (lambda s: s.csd(fm.ones((9, 9)), fm.ones(9), axis=0), ValueError, "from the end"),
        (lambda s: s.istft(fm.ones(5)), ValueError, "istft: axis -2"),
        (lambda s: s.istft(fm.ones((5, 4)), time_axis=0), ValueError, "istft: .*axis"),
        (lambda s: s.istft(fm.ones((5, 0))), ValueError, "no segments"),
    ],
)
def test_other_errors(call, error, message):
    with pytest.raises(error, match=message):
        call(fm.signal)
