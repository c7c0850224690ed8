"""fm.signal.get_window, against SciPy."""

import numpy as np
import pytest
import scipy.signal

import fusemat as fm
from support import assert_close, assert_same, count, read

PLAIN = "barthann bartlett blackman blackmanharris bohman boxcar cosine exponential flattop hamming"
PLAIN += " hann lanczos nuttall parzen taylor triang tukey"
WINDOWS = [
    *PLAIN.split(),
    *[("kaiser", beta) for beta in (0, -5.0, 38, 700)],
    *[("tukey", alpha) for alpha in (-1, 0, 0.25, 1, 2)],
    8.6,
    ("chebwin", 80),
    ("dpss", 0.9),
    ("exponential", None, 3),
    ("gaussian", 2.5),
    ("general_cosine", [0.7]),
    ("general_cosine", 1 / np.arange(1, 41) ** 2),
    ("general_gaussian", 1.5, 7),
    ("general_hamming", 0.7),
    ("taylor", 1),
    ("taylor", 20, 100, False),
    "ham_symmetric",
    ("gss_periodic", 3),
]


@pytest.mark.parametrize("window", WINDOWS, ids=lambda window: str(window)[:32])
def test_windows_are_scipys(window):
    for length in (1, 2, 3, 4, 5, 6, 31, 64):
        for fftbins in (True, False):
            got = fm.signal.get_window(window, length, fftbins)
            assert got.dtype == fm.float64
            expected = scipy.signal.get_window(window, length, fftbins)
            assert_close(got, expected, 2000, scale=1, label=(length, fftbins))


@pytest.mark.parametrize(
    ("window", "fftbins"),
    [(("kbd", 4), False), (("exponential", 2, 5), True), (("dpss", 4), True), (("cheb", 60), True)],
)
def test_long_windows_and_those_of_one_symmetry(window, fftbins):
    expected = scipy.signal.get_window(window, 1000, fftbins)
    assert_close(fm.signal.get_window(window, 1000, fftbins), expected, 1e6, scale=1)


@pytest.mark.parametrize("window", ["hann", "taylor", 5.0, ("chebwin", 60), ("dpss", 2)])
def test_symmetry_is_exact(window):
    for length in (30, 31):
        points = read(fm.signal.get_window(window, length, False))
        assert (points == points[::-1]).all()


def test_a_hann_window_ends_in_zeros():
    assert not any(read(fm.signal.get_window("hann", n, False))[0] for n in range(2, 40))


def test_single_precision_is_rounded_once_and_takes_one_kernel():
    kernels, got = count("kernels", lambda: fm.signal.get_window(5.0, 99, dtype=fm.float32))
    assert kernels == 1
    assert_same(got, read(fm.signal.get_window(5.0, 99)).astype(np.float32))
    assert str(fm.signal.get_window("hann", 4, device="cpu").device) == "cpu"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("hann", 0), "Nx"),
        (("hann", 4.0), "Nx"),
        (("hann", 2**70), "shape|large"),
        (("Hann", 4), "no window named 'Hann'"),
        ((["kaiser", 1], 4), "a window is a name"),
        (((), 4), "a window is a name"),
        ((("hann", 1), 4), "'hann' number 0 at most"),
        (("kaiser", 4), "'kaiser' number 1 at least"),
        ((("general_cosine", [1] * 1025), 4), "1024 at most"),
        ((701, 4), "beta"),
        ((np.nan, 4), "beta"),
        ((("kbd", 3), 4), "symmetric"),
        ((("kbd", 3), 5, False), "even"),
        ((("exponential", 1, 2), 4, False), "centre"),
        ((("dpss", 2), 4), "bandwidth"),
        ((("dpss", 2), 2**24 + 1), "too long"),
        ((("tukey", np.nan), 4), "fraction"),
        ((("taylor", 2.5), 4), "sidelobes"),
        ((("chebwin", np.inf), 4), "attenuation"),
    ],
)
def test_errors(arguments, message):
    with pytest.raises(ValueError, match=f"get_window: .*({message})"):
        fm.signal.get_window(*arguments)


def test_the_dtype_is_real():
    with pytest.raises(TypeError, match="float32 or float64"):
        fm.signal.get_window("hann", 4, dtype=fm.int32)
