"""fusemat.fft against SciPy's and NumPy's, in double precision."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
from hypothesis import given, strategies as st

import fusemat as fm
from strategies import arrays, axes_of, shapes
from support import (
    COMPLEXES,
    DTYPES,
    assert_close,
    assert_same,
    bits,
    configuration,
    count,
    in_fresh_process,
    output_of,
    pair,
    read,
    run_python,
    wide,
)

TRANSFORMS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TAKE_REALS, GIVE_REALS = ("rfft", "ihfft"), ("irfft", "hfft")
NORMS = st.sampled_from([None, "backward", "ortho", "forward"])


def stem(name):
    return name.rstrip("2n")


def dtypes_for(name):
    """The floating dtypes are the likeliest."""
    dtypes = DTYPES[::-1] + ["float32", "float64", *COMPLEXES] * 4
    return [x for x in dtypes if x not in COMPLEXES or stem(name) not in TAKE_REALS]


def native_pair(name, shape, dtype="float32"):
    return pair(shape, dtype if stem(name) in TAKE_REALS else np.result_type(dtype, 1j))


def assert_transform(result, expected):
    scale = np.abs(expected).max(initial=1e-3)
    assert_close(result, expected, roundings=16, scale=scale)


def check(name, host, array, *arguments, **options):
    result = getattr(fm.fft, name)(array, *arguments, **options)
    single = host.dtype in ("float32", "complex64")
    real = np.dtype("float32" if single else "float64")
    assert result.dtype == (real if stem(name) in GIVE_REALS else np.result_type(real, 1j))
    exact = host.astype(np.result_type(host, np.float64))
    assert_transform(result, getattr(scipy.fft, name)(exact, *arguments, **options))
    assert_same(array, host, "the input has changed")


@pytest.mark.parametrize("name", TRANSFORMS)
@given(data=st.data())
def test_along_one_axis(name, data):
    shape = data.draw(shapes(min_dims=1, max_side=7))
    host, array = data.draw(arrays(dtypes_for(name), shape))
    axis = data.draw(axes_of(len(shape)))
    lengths = st.integers(1, 12)
    n = data.draw(st.none() | lengths if shape[axis] > (name in GIVE_REALS) else lengths)
    check(name, host, array, n=n, axis=axis, norm=data.draw(NORMS))


@pytest.mark.parametrize("form", ["2", "n"])
@pytest.mark.parametrize("name", TRANSFORMS)
@given(data=st.data())
def test_over_several_axes(name, form, data):
    shape = data.draw(shapes(min_dims=2, max_dims=6, min_side=1, max_side=4))
    host, array = data.draw(arrays(dtypes_for(name), shape))
    axes = data.draw(st.permutations(range(len(shape))))[: data.draw(st.integers(1, len(shape)))]
    options = {"norm": data.draw(NORMS)}
    if data.draw(st.booleans()):
        options["axes"] = [axis - len(shape) * data.draw(st.booleans()) for axis in axes]
    else:
        axes = range(len(shape))[-2 if form == "2" else 0 :]
    if data.draw(st.booleans()) or shape[axes[-1]] == 1:
        options["s"] = [data.draw(st.integers(1, 5)) for _ in axes]
    check(name + form, host, array, **options)


LAYOUTS = {
    "one long line": ((5000,), ..., [0]),
    "a prime length": ((3, 211), ..., [1]),
    "odd rows": ((40, 45), ..., [1]),
    "columns": ((64, 37), ..., [0]),
    "cropped rows": ((9, 40), np.s_[:, 2:34], [1]),
    "rows at an odd pitch": ((9, 41), np.s_[:, :32], [1]),
    "an odd start": ((65,), np.s_[1:], [0]),
    "every third element": ((90,), np.s_[::3], [0]),
    "a plane": ((48, 50), ..., [0, 1]),
    "a plane whose first axis is halved": ((12, 10), ..., [1, 0]),
    "windows in a stack of planes": ((3, 12, 16), np.s_[:, 1:9, 2:12], [1, 2]),
    "planes of several channels": ((6, 8, 3), ..., [0, 1]),
    "a middle axis": ((3, 16, 5), ..., [1]),
    "two axes apart": ((6, 3, 8), ..., [0, 2]),
    "a stack of volumes": ((2, 5, 4, 6), ..., [1, 2, 3]),
    "a window in a volume": ((6, 8, 10), np.s_[1:5, 2:7, 2:8], [0, 1, 2]),
    "eight axes": ((2, 3, 2, 2, 3, 2, 2, 4), ..., range(8)),
}


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, dtype):
    shape, key, axes = LAYOUTS[layout]
    for name in ("fftn", "rfftn", "irfftn"):
        host, array = native_pair(name, shape, dtype)
        check(name, host[key], array[key], axes=list(axes))


@pytest.mark.parametrize("name", ["fft2", "rfft2", "irfft2"])
def test_work_that_is_shared_between_threads(name):
    check(name, *native_pair(name, (3, 130, 259)))


@pytest.mark.parametrize(
    ("name", "shape", "dtype", "axis"),
    [
        ("fft", (2**18,), "float32", 0),
        ("ifft", (17 * 8191, 2), "float64", 0),
        ("rfft", (2, 2 * 375**2), "float64", 1),
        ("irfft", (2, 2**18 + 1), "float32", 1),
        ("rfft", (3**12,), "float32", 0),
    ],
)
def test_lines_that_outgrow_the_cache(name, shape, dtype, axis):
    check(name, *native_pair(name, shape, dtype), axis=axis)


def test_the_longest_call():
    host, array = pair((2,) * 8, "complex64")
    out = fm.empty((3,) * 7 + (4,), dtype="float64")
    axes = [0, 2, 4, 6, 7, 5, 3, 1][::-1]
    lengths = [4 if axis == 7 else 3 for axis in axes]
    assert fm.fft.hfftn(array, lengths, axes, "ortho", out) is out
    assert_transform(out.astype("float32"), scipy.fft.hfftn(wide(host), lengths, axes, "ortho"))


@pytest.mark.parametrize("n", [1, 2, 7, 8])
def test_irfft_ignores_the_imaginary_parts_at_the_ends(n):
    clean, _ = pair(n // 2 + 1, "complex128")
    dirty = clean.copy()
    dirty.imag[[0, -1] if n % 2 == 0 else 0] = np.nan
    assert_transform(fm.fft.irfft(dirty, n), np.fft.irfft(clean, n))


def test_a_nan_stays_in_its_own_line():
    host, _ = pair((4, 16))
    host[2, 5] = np.nan
    result = read(fm.fft.rfft(host))
    assert np.isnan(result).any(axis=1).tolist() == [False, False, True, False]


def test_lengths_without_axes_and_lengths_of_minus_one():
    host, array = pair((3, 4, 5))
    assert_transform(fm.fft.fftn(array, s=(2, 7)), np.fft.fftn(wide(host), (2, 7), (1, 2)))
    assert_transform(fm.fft.irfft2(array, s=(-1, -1)), np.fft.irfft2(wide(host), (4, 5)))
    assert_transform(fm.fft.fft2(array, axes=None), np.fft.fftn(wide(host)))


def test_no_axes_and_host_data():
    assert_same(fm.fft.fftn(fm.asarray(3.0)), np.array(3 + 0j))
    assert_same(fm.fft.fft(a=[1, 1]), np.array([2 + 0j, 0]))


@pytest.mark.parametrize("name", ["fft", "ifft"])
def test_out_may_overlap_the_input(name):
    host, array = pair((6, 6), "complex64")
    out = array.T
    assert getattr(fm.fft, name)(array, out=out) is out
    assert_transform(out, getattr(np.fft, name)(wide(host)))


def test_the_input_is_read_at_the_call():
    host, array = pair(16, "complex64")
    result = fm.fft.irfft(array, norm="forward")
    array *= 0
    assert_transform(result, np.fft.irfft(wide(host), norm="forward"))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: fm.fft.fft(x, n=0), ValueError, "fft: cannot transform 0 points"),
        (lambda x: fm.fft.ifft(x, n=-1), ValueError, "-1 points"),
        (lambda x: fm.fft.fft(x, n=2.0), TypeError, "integer"),
        (lambda x: fm.fft.fft(x, n=2**62), ValueError, "too large"),
        (lambda x: fm.fft.fft(x[:, :0]), ValueError, r"0 points along axis 1 of shape \(3, 0\)"),
        (lambda x: fm.fft.irfft(x[:, :1]), ValueError, "irfft: cannot transform 0 points"),
        (lambda x: fm.fft.fft(x, axis=2), IndexError, r"axis 2 .* \(3, 4\)"),
        (lambda x: fm.fft.fft(x[0, 0]), IndexError, "out of bounds"),
        (lambda x: fm.fft.fft2(x[0]), IndexError, "out of bounds"),
        (lambda x: fm.fft.rfftn(x, axes=()), IndexError, "0 axes"),
        (lambda x: fm.fft.fftn(x, axes=(0, -2)), ValueError, "repeated"),
        (lambda x: fm.fft.fftn(x, s=(2,), axes=(0, 1)), ValueError, "1 lengths for 2 axes"),
        (lambda x: fm.fft.fftn(x, s=(2, -2)), ValueError, "-2 points"),
        (lambda x: fm.fft.fft(x, norm="unit"), ValueError, "'unit'"),
        (lambda x: fm.fft.rfft(x * 1j), TypeError, "rfft: .* complex64"),
        (lambda x: fm.fft.fft(x, out=x), TypeError, "complex64 .* float32"),
        (lambda x: fm.fft.irfft(x, out=x), ValueError, r"\(3, 6\)"),
        (lambda x: fm.fft.fftshift(x, 2), IndexError, "fftshift: axis 2"),
        (lambda _: fm.fft.fftfreq(4.0), ValueError, "integer"),
        (lambda _: fm.fft.fftfreq(-4), ValueError, "-4 points"),
        (lambda _: fm.fft.rfftfreq(4, 0), ZeroDivisionError, "rfftfreq"),
        (lambda _: fm.fft.fftfreq(4, dtype=int), TypeError, "int64"),
    ],
)
def test_a_refusal_changes_nothing(call, error, words):
    host, array = pair((3, 4))
    with pytest.raises(error, match=words):
        call(array)
    assert_same(array, host)


@pytest.mark.usefixtures("queued_ffts")
@in_fresh_process(FUSEMAT_MEMORY_LIMIT=2**30)
def test_a_length_that_no_memory_holds_fails_alone():
    _, array = pair(4)
    with pytest.raises(MemoryError):
        fm.fft.fft(array, n=2**38 + 1)[:1].item()
    check("fft", read(array), array)


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
@given(n=st.integers(1, 40), d=st.sampled_from([1, 0.1, -3.0]))
def test_frequencies(name, n, d):
    expected = getattr(np.fft, name)(n, d)
    assert_same(getattr(fm.fft, name)(n, d), expected)
    single = getattr(fm.fft, name)(n, d=d, dtype="float32", device=fm.default_device())
    assert_same(single, expected.astype("float32"))


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
@given(data=st.data())
def test_shifts(name, data):
    host, array = data.draw(arrays(shape=shapes(min_dims=1, max_side=6), special=True))
    some = st.lists(st.integers(0, host.ndim - 1), unique=True, min_size=1)
    axes = data.draw(st.none() | axes_of(host.ndim) | some)
    assert_same(getattr(fm.fft, name)(array, axes), getattr(np.fft, name)(host, axes))


@pytest.mark.parametrize("shape", [(), (1,), (2, 3) * 4], ids=str)
def test_a_shift_is_a_new_array(shape):
    host, array = pair(shape)
    shifted = fm.fft.fftshift(array)
    array += 1
    assert_same(shifted, np.fft.fftshift(host) if shape else host)


def test_a_shift_of_even_axes_fuses():
    host, array = pair((6, 8), "int32")
    kernels, result = count("kernels", lambda: fm.fft.fftshift(array * 2) + 1)
    assert_same(result, np.fft.fftshift(host * 2) + 1)
    assert kernels == 1


# Past the longest line that either device fuses, the library takes it.
LONG = 2**16 * 3 // 2

LIBRARY_STEPS = {
    "a transform": (1, lambda f, x, z: f.fft(z)),
    "columns": (1, lambda f, x, z: f.fft(z.reshape(-1, 2), axis=0)),
    "a volume": (1, lambda f, x, z: f.rfftn(x)),
    "a cropped input": (1, lambda f, x, z: f.rfft(x[0], n=LONG - 2)),
    "a transposed input": (1, lambda f, x, z: f.fft2(z.T, axes=(0, 1))),
    "an unscaled inverse": (1, lambda f, x, z: f.ifft2(z, norm="forward")),
    "a cast of a result": (2, lambda f, x, z: f.fft(x * x)),
    "a scaled power spectrum": (2, lambda f, x, z: abs(f.rfft(x, norm="ortho")) ** 2),
    "a padded result": (3, lambda f, x, z: f.rfft(x * x, n=LONG + 8)),
    "a filter": (3, lambda f, x, z: f.ifft(f.fft(z) * z)),
    "a real filter": (3, lambda f, x, z: f.irfft2(f.rfft2(x) * z[..., : LONG // 2 + 1])),
    "an unscaled round trip": (2, lambda f, x, z: f.irfft(f.rfft(x), norm="forward")),
    "four axes": (4, lambda f, x, z: f.fftn(z.reshape(2, 2, 1, LONG), (2, 2, 2, LONG), range(4))),
}


@pytest.mark.usefixtures("queued_ffts")
@pytest.mark.parametrize("name", LIBRARY_STEPS)
def test_steps_around_the_library(name):
    (a, x), (c, z) = pair((2, 2, LONG)), pair((2, 2, LONG), "complex64")
    steps, work = LIBRARY_STEPS[name]
    kernels, result = count("kernels", lambda: work(fm.fft, x, z))
    assert_transform(result, work(np.fft, wide(a), wide(c)))
    assert kernels == steps


@pytest.mark.usefixtures("queued_ffts")
def test_a_transform_is_queued_and_is_dropped_if_unseen():
    _, x = pair(16)

    def work():
        before = fm.stats()["kernels"]
        fm.fft.irfft(fm.fft.rfft(x))
        return fm.stats()["kernels"] - before

    assert count("kernels", work) == (0, 0)


@pytest.mark.usefixtures("queued_ffts")
@pytest.mark.parametrize(
    ("name", "shape", "dtype", "axes"),
    [("rfftn", (64, 2**17), "float32", (0, 1)), ("fftn", (2, 60, 9000), "complex64", (1,))],
)
def test_a_large_transform_is_one_step(name, shape, dtype, axes):
    impulse = fm.zeros(shape, dtype=dtype)
    impulse[tuple(1 if axis == axes[-1] else -(axis not in axes) for axis in range(len(shape)))] = 1
    kernels, result = count("kernels", lambda: getattr(fm.fft, name)(impulse, axes=axes))
    line = result[-1] if name == "rfftn" else result[-1, :, -1]
    assert_transform(line, np.exp(-2j * math.pi * np.arange(line.size) / shape[axes[-1]]))
    assert kernels == 1


@pytest.mark.gpu
@pytest.mark.parametrize(("order", "dtype"), [("C", "float32"), ("F", "float64")])
def test_a_large_real_matrix_goes_by_rows_and_then_columns(order, dtype):
    host = np.asarray(pair((1, 1025, 4099), dtype)[0], order=order)
    array = fm.asarray(host)
    check("rfft2", host, array, norm="ortho")
    check("rfft2", host, array, (1080, 4000))
    check("rfft2", host, array, (2048, 4096))
    assert_transform(fm.fft.irfft2(fm.fft.rfft2(array, (2048, 4096)))[:, :1025], host[..., :4096])
    assert_transform(fm.fft.irfft2(fm.fft.rfft2(array), host.shape[1:]), host)


def test_more_lengths_in_one_batch_than_plans_are_kept():
    host, array = pair(300, "complex64")
    results = [fm.fft.fft(array[:n]) for n in [*range(2, 300), 2]]
    for result in results[::37] + results[-1:]:
        assert_transform(result, np.fft.fft(wide(host[: result.size])))


def test_threads_get_the_bits_that_one_thread_gets():
    _, array = pair((8, 60))

    def work(n):
        return bits(read(fm.fft.irfft(fm.fft.rfft(array, n), n)))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(40, 56))) == list(map(work, range(40, 56)))


@pytest.mark.parametrize("variable", ["FUSEMAT_NUM_THREADS", "FUSEMAT_EAGER"])
def test_the_bits_depend_on_neither_threads_nor_fusion(variable):
    source = (
        "import fusemat as fm, support, zlib; x = support.pair((100, 301))[1];"
        "print(zlib.crc32(support.read(fm.fft.irfft2(fm.fft.rfft2(x + 1) * 3))))"
    )
    other = {"FUSEMAT_NUM_THREADS": 3, "FUSEMAT_EAGER": 0}[variable]
    assert output_of(source, **{variable: 1}) == output_of(source, **{variable: other})


def test_the_results_hold_without_fftw(device):
    if device != "cpu" or "cpu fft: FFTW" not in configuration():
        pytest.skip("this run is of the only path that there is")
    chosen = "along_one_axis or layouts or irfft_ignores or out_may or longest"
    arguments = ["-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", chosen]
    process = run_python(*arguments, FUSEMAT_FFTW=0)
    assert process.returncode == 0, process.stdout


@in_fresh_process(FUSEMAT_DEVICE="cpu", FUSEMAT_FFTW=0)
def test_numpy_is_named_and_what_it_raises_comes_through():
    from fusemat import _numpy_fft

    def interrupted(*_):
        raise KeyboardInterrupt

    assert "cpu fft: NumPy" in configuration()
    _numpy_fft.transform = interrupted
    with pytest.raises(KeyboardInterrupt):
        fm.fft.fft([1.0, 2.0])
