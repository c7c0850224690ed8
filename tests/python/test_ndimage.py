"""Image filters give SciPy's results: integers and ranks exactly."""

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings, strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import fusemat as fm
from conftest import DEVICES
from strategies import arrays, axes_of, shapes
from support import DTYPES, INTEGERS, REALS, assert_close, assert_same, count, pair, sample

NUMPY_MODES = {
    "reflect": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
    "wrap": "wrap",
    "constant": "constant",
}
MODES = list(NUMPY_MODES)
ORDERED = ["bool", *INTEGERS, *REALS]
modes = st.sampled_from([*MODES, "grid-mirror", "grid-wrap", "grid-constant"])
# On a GPU nearly every example compiles.
few_on_a_gpu = settings(max_examples=settings().max_examples if DEVICES == ["cpu"] else 4)


def check(name, image, *arguments, **options):
    host, array = image
    got = getattr(fm.ndimage, name)(array, *arguments, **options)
    # A copy, as SciPy's rank filters misread an array whose strides are all 0.
    expected = getattr(scipy.ndimage, name)(host.copy(), *arguments, **options)
    label = (name, arguments, options)
    if expected.dtype == bool:  # SciPy can leave any byte in one
        expected = expected.view(np.uint8) != 0
    if expected.dtype.kind not in "fc" or name in ("median_filter", "rank_filter"):
        assert_same(got, expected, label)
        return
    assert got.dtype == expected.dtype, label
    parts = [abs(part(x).astype(float)) for x in (host, expected) for part in (np.real, np.imag)]
    sizes = [part.max(initial=1, where=np.isfinite(part)) for part in parts]
    scale = max(*sizes, abs(options.get("cval", 0)))
    for part in (np.real, np.imag):
        assert_close(part(got), part(expected), 32, scale, label)


def one_or_each(values, count):
    return values | st.tuples(*[values] * count)


def some_axes(ndim):
    return st.permutations(range(ndim)).flatmap(
        lambda order: st.integers(0, ndim).map(lambda skipped: tuple(order[skipped:]))
    )


def origins(size):
    return st.integers(-(size // 2), (size - 1) // 2)


@st.composite
def shared_options(draw, dtype):
    outputs = {"c": ["complex64", "complex128"], "f": REALS}.get(dtype.kind, INTEGERS + REALS)
    return {
        "output": draw(st.sampled_from([None] * len(outputs) + [*map(np.dtype, outputs)])),
        "cval": draw(st.sampled_from([0.0, 3, -2.5, 1 - 2j if dtype.kind == "c" else 1])),
    }


@few_on_a_gpu
@given(st.data(), arrays(shape=shapes(max_side=7)))
def test_gaussians(data, image):
    axes = data.draw(some_axes(image.host.ndim))
    options = data.draw(shared_options(image.host.dtype))
    # A derivative's last bits are not SciPy's, and an integer could show them.
    is_integer = np.dtype(options["output"] or image.host.dtype).kind in "biu"
    choices = {
        "sigma": st.sampled_from([0, 0.7, 1, 2.5]),
        "order": st.integers(0, 0 if is_integer else 3),
        "mode": modes,
        "radius": st.none() | st.integers(0, 9),
    }
    options |= {name: data.draw(one_or_each(c, len(axes))) for name, c in choices.items()}
    check("gaussian_filter", image, truncate=2.5, axes=axes, **options)
    if axes:
        options |= {name: data.draw(choice) for name, choice in choices.items()}
        check("gaussian_filter1d", image, axis=axes[0], **options | {"sigma": 1.3})


@few_on_a_gpu
@given(st.data(), arrays(shape=shapes(max_side=7)))
def test_means(data, image):
    axes = data.draw(some_axes(image.host.ndim))
    sizes = [data.draw(st.integers(1, 19)) for _ in axes]
    shifts = [data.draw(origins(size)) for size in sizes]
    options = data.draw(shared_options(image.host.dtype))
    mode = data.draw(one_or_each(modes, len(axes)))
    if image.host.dtype.kind in "iu" and image.host.dtype.itemsize > 4:
        options["output"] = np.dtype("int16")  # past 2^53, the order of a sum would show
    check("uniform_filter", image, sizes, mode=mode, origin=shifts, axes=axes, **options)
    if axes:
        check("uniform_filter1d", image, sizes[0], axes[0], origin=shifts[0], **options)


@few_on_a_gpu
@given(st.data(), arrays(shape=shapes(1, max_side=7), special=True))
def test_edges(data, image):
    name = data.draw(st.sampled_from(["sobel", "prewitt"]))
    axis = data.draw(axes_of(image.host.ndim))
    mode = data.draw(one_or_each(modes, image.host.ndim))
    options = data.draw(shared_options(image.host.dtype))
    if not np.isfinite(image.host).all():
        options["cval"] = 0.0
    check(name, image, axis, mode=mode, **options)


@few_on_a_gpu
@given(st.data(), arrays(shape=shapes(1, max_side=7)), st.integers(1, 19), modes)
def test_given_weights(data, image, size, mode):
    name = data.draw(st.sampled_from(["correlate1d", "convolve1d"]))
    weights = sample(size, "float64") / size
    weights += data.draw(st.sampled_from([0, 1, -1])) * weights[::-1]
    axis, origin = data.draw(axes_of(image.host.ndim)), data.draw(origins(size))
    options = data.draw(shared_options(image.host.dtype))
    check(name, image, weights, axis, mode=mode, origin=origin, **options)


def sorted_windows(host, footprint, mode, cval, shifts):
    """Unlike SciPy's rank filters it orders NaN, keeps 64-bit integers, and reflects many times."""
    before = [side // 2 + shift for side, shift in zip(footprint.shape, shifts, strict=True)]
    widths = [(b, side - 1 - b) for b, side in zip(before, footprint.shape, strict=True)]
    constant = {"constant_values": cval} if mode == "constant" else {}
    padded = np.pad(host, widths, NUMPY_MODES[mode], **constant)
    return np.sort(sliding_window_view(padded, footprint.shape)[..., footprint])


@few_on_a_gpu
@given(st.data(), arrays(ORDERED, shapes(1, 3, 1, 9), special=True), st.sampled_from(MODES))
def test_any_rank_of_any_footprint(data, image, mode):
    longest = data.draw(st.sampled_from([4, {1: 150, 2: 18, 3: 8}[image.host.ndim]]))
    sides = [data.draw(st.integers(1, longest)) for _ in image.host.shape]
    footprint = sample(tuple(sides), "bool") | data.draw(st.booleans())
    footprint.flat[0] = True
    shifts = [data.draw(origins(side)) for side in sides]
    rank = data.draw(st.integers(-footprint.sum(), footprint.sum() - 1))
    got = fm.ndimage.rank_filter(image.array, rank, None, footprint, None, mode, 1, shifts)
    assert_same(got, sorted_windows(image.host, footprint, mode, 1, shifts)[..., rank])


@few_on_a_gpu
@given(st.data(), arrays(ORDERED, shapes(1, 3, 4, 7), ties=True), modes)
def test_medians_take_scipys_arguments(data, image, mode):
    axes = data.draw(some_axes(image.host.ndim))
    size = [data.draw(st.integers(3, 4)) for _ in axes]
    origin = data.draw(one_or_each(origins(3), len(axes))) if image.host.ndim > 1 else 0
    options = {"mode": mode, "cval": 1.5, "origin": origin, "axes": axes}
    if axes:
        # For a vector SciPy 1.17 writes the input's dtype, whatever the output's is.
        outputs = [None, np.int16, np.float64] if image.host.ndim > 1 else [None]
        output = data.draw(st.sampled_from(outputs))
        check("median_filter", image, size, output=output, **options)


def test_percentiles_and_ranks():
    image = pair((9, 8))
    for percentile in (-20, 100):
        check("percentile_filter", image, percentile, 3)
    check("rank_filter", image, -2, footprint=np.ones((3, 3)))


def regime(name, shape, dtype, *arguments, kernels=1, **options):
    label = "-".join(map(str, [name, "x".join(map(str, shape)), dtype, arguments[0]]))
    return pytest.param(name, shape, dtype, arguments, options, kernels, id=label)


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("name", "shape", "dtype", "arguments", "options", "kernels"),
    [
        # Two axes in one step.
        regime("gaussian_filter", (101, 523), "float32", (1, 2), (0, 1)),
        regime("gaussian_filter", (2, 53, 263, 3), "uint8", 1, axes=(1, 2)),
        regime("gaussian_filter", (17, 131), "complex64", (4, 0.5), cval=1 + 2j),
        regime("uniform_filter", (67, 2111), "uint8", (4, 7), origin=(1, -2)),
        regime("uniform_filter", (37, 67, 4), "float64", (5, 33, 1)),
        regime("sobel", (70, 300), "uint8", 1, np.int16, cval=0),
        # One axis: long windows, short lines, and arrays that get a kernel for their window's size.
        regime("gaussian_filter", (211, 331), "float32", 7.3, kernels=2),
        regime("gaussian_filter", (83, 97, 3), "int16", (5.3, 5.3, 1), kernels=3),
        regime("gaussian_filter", (521, 5, 103), "float32", (1, 0, 1), kernels=2),
        regime("gaussian_filter1d", (9001,), "float32", 11),
        regime("uniform_filter", (307, 311), "float32", (45, 100), kernels=2),
        regime("uniform_filter", (6007, 7), "float32", (9, 3), kernels=2),
        regime("uniform_filter1d", (9001,), "int32", 600),
        regime("uniform_filter1d", (2, 3001), "int32", 6000),
        regime("uniform_filter1d", (2, 700, 67), "int32", 555, 1, origin=-30),
        regime("gaussian_filter1d", (300, 3), "float32", 1000, 0, truncate=2),
        # Networks, and sorted patches.
        regime("median_filter", (67, 132), "float32", 3),
        regime("median_filter", (37, 71, 3), "uint8", 5, axes=(0, 1)),
        regime("median_filter", (2003,), "float64", 9),
        regime("median_filter", (47, 53), "float32", (13, 14)),
        regime("median_filter", (2003,), "int64", 101),
        regime("median_filter", (37, 37), "uint8", 35),
        # The extremes of a large box, a side at a time.
        regime("rank_filter", (40, 3, 41), "float32", 0, (2, 1, 70), origin=(-1, 0, 9), kernels=2),
        regime("rank_filter", (37, 37), "uint8", -1, (65, 66), kernels=2),
    ],
)
def test_each_method_in_every_mode(name, shape, dtype, arguments, options, kernels):
    image = pair(shape, dtype)
    for mode in MODES:
        check(name, image, *arguments, mode=mode, **{"cval": 7} | options)
    function = getattr(fm.ndimage, name)
    assert count("kernels", lambda: function(image[1], *arguments, **options))[0] == kernels


@pytest.mark.kernels
def test_a_patch_too_large_for_a_gpus_shared_memory():
    host, array = pair((9, 10))
    footprint = np.ones((151, 150), bool)
    expected = sorted_windows(host, footprint, "reflect", 0, (0, 0))[..., footprint.size // 2]
    assert_same(fm.ndimage.median_filter(array, footprint.shape), expected)


def test_column_major_and_cropped_images_take_one_kernel():
    host, array = pair((103, 109))
    for view in (lambda x: x.T, lambda x: x[2:-1, 3:], lambda x: x[::-1]):
        check("gaussian_filter", (view(host), view(array)), (1, 2), (0, 1))
        image = view(array)
        work = lambda image=image: fm.ndimage.gaussian_filter(image, (1, 2), (0, 1))  # noqa: E731
        assert count("kernels", work)[0] == 1


def test_flat_regions_are_truncated_as_scipys_are():
    levels = np.repeat(np.arange(256, dtype=np.uint8)[:, None], 5, axis=1)
    for sigma in np.linspace(0.3, 6, 20):
        check("gaussian_filter1d", (levels, fm.asarray(levels)), sigma)


@pytest.mark.parametrize("size", [3, 49])
def test_a_mean_keeps_what_is_not_finite_to_its_windows(size):
    host = np.ones((400, 1), np.float32) * np.ones(5, np.float32)
    host[[60, 160, 260]] = [[np.nan], [np.inf], [1e30]]
    windows = sliding_window_view(np.pad(host[:, 0], size // 2, "edge"), size)
    expected = windows.mean(axis=1, dtype=np.float64)
    for got in (
        fm.ndimage.uniform_filter1d(host, size, 0)[:, 0],
        fm.ndimage.uniform_filter1d(host[:, 0].copy(), size),
    ):
        assert_close(got, expected)
        assert (fm.asnumpy(got)[expected == 1] == 1).all()


@pytest.mark.parametrize("name", ["gaussian_filter", "uniform_filter", "median_filter"])
def test_the_output_may_be_the_input_or_any_view(name):
    ours, theirs = getattr(fm.ndimage, name), getattr(scipy.ndimage, name)
    host, array = pair((8, 8))
    assert ours(array, 3, output=array) is array
    assert_close(array, theirs(host, 3), scale=1)
    whole = fm.zeros((8, 16), "float32")
    ours(host, 3, output=whole[:, ::2].T)
    assert_close(whole[:, ::2].T, theirs(host, 3), scale=1)
    assert not whole[:, 1::2].any()


def test_reals_are_truncated_and_wrap():
    host = np.array([-300.5, -1.5, 2.5, 300.7, 1e3], np.float32)
    check("correlate1d", (host, fm.asarray(host)), [1, 0.5], output=np.uint8)
    check("uniform_filter", (host, fm.asarray(host)), 1, output=np.int8)
    wide = fm.ndimage.median_filter([-1.5, 2.5, 1.5 * 2**63], 1, output=np.uint64)
    assert wide.tolist() == [2**64 - 1, 2, 3 * 2**62]


@pytest.mark.parametrize("shape", [(), (0,), (3, 0)])
@pytest.mark.parametrize("name", ["gaussian_filter", "uniform_filter", "median_filter"])
def test_nothing_to_filter(name, shape):
    host, array = pair(shape)
    assert_same(getattr(fm.ndimage, name)(array, 3), host)


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_copy_is_no_view(dtype):
    host, array = pair((3, 4), dtype)
    copy = fm.ndimage.gaussian_filter(array, 0)
    array[...] = 0
    assert_same(copy, host)


WRONG_CALLS = [
    ("gaussian_filter", {"sigma": (1, 2, 3)}, "sigma has 3 values"),
    ("gaussian_filter", {"sigma": 1, "mode": "bounce"}, "'bounce'"),
    ("gaussian_filter", {"sigma": 1, "order": -1}, "order"),
    ("gaussian_filter", {"sigma": 1, "radius": 1.5}, "radius"),
    ("gaussian_filter", {"sigma": 1, "axes": (0, -2)}, "axes"),
    ("gaussian_filter", {"sigma": 1, "axes": (2,)}, "axis 2"),
    ("gaussian_filter", {"sigma": 1, "cval": 1j}, "cval"),
    ("gaussian_filter1d", {"sigma": -1}, "sigma"),
    ("uniform_filter", {"size": 3, "origin": 2}, "origin 2"),
    ("uniform_filter1d", {"size": 0}, "size 0"),
    ("sobel", {"axis": 2}, "axis 2"),
    ("correlate1d", {"weights": []}, "weights"),
    ("convolve1d", {"weights": [1, 2], "origin": 1}, "origin 1"),
    ("median_filter", {}, "size or a footprint"),
    ("median_filter", {"footprint": [1, 1]}, r"shape \(2,\)"),
    ("median_filter", {"footprint": np.zeros((3, 3))}, "0 elements"),
    ("median_filter", {"size": 3, "mode": ["wrap", "mirror"]}, "mode"),
    ("rank_filter", {"rank": 9, "size": 3}, "rank 9"),
    ("percentile_filter", {"percentile": 101, "size": 3}, "percentile"),
]


@pytest.mark.parametrize(("name", "options", "message"), WRONG_CALLS)
def test_errors_have_scipys_types(name, options, message):
    host, array = pair((4, 5))
    with pytest.raises((TypeError, ValueError, RuntimeError)) as theirs:
        getattr(scipy.ndimage, name)(host, **options)
    with pytest.raises(theirs.type, match=f"^{name}: .*{message}"):
        getattr(fm.ndimage, name)(array, **options)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("gaussian_filter", {"sigma": 1e12}, "exceeds"),
        ("gaussian_filter", {"sigma": 1, "truncate": np.inf}, "truncate"),
        ("gaussian_filter", {"sigma": 1, "order": 101}, "order"),
        ("gaussian_filter1d", {"sigma": 1e-200}, "sigma"),
        ("correlate1d", {"weights": np.broadcast_to(1, 2**50)}, "exceeds"),
        ("median_filter", {"footprint": np.broadcast_to(1, (2**25, 2**25))}, "exceeds"),
        ("median_filter", {"size": 2000}, "at most"),
    ],
)
def test_limits_are_checked_first(name, options, message):
    with pytest.raises(ValueError, match=f"^{name}: .*{message}"):
        getattr(fm.ndimage, name)(fm.ones((4, 5)), **options)


def test_what_is_not_offered_is_named():
    host, array = pair((4, 5))
    with pytest.raises(NotImplementedError, match="complex weights"):
        fm.ndimage.correlate1d(array, [1j, 2])
    with pytest.raises(TypeError, match="ndarray"):
        fm.ndimage.sobel(array, output=host)
    with pytest.raises(TypeError, match=r"^median_filter: .*complex64"):
        fm.ndimage.median_filter(array * 1j, 3)
    with pytest.raises(RuntimeError, match=r"\(4, 5\).*\(5, 4\)"):
        fm.ndimage.sobel(array, output=array.T)
    with pytest.warns(UserWarning, match="complex"):
        assert fm.ndimage.sobel(array * 1j, output=np.float64).dtype == np.complex128
    with pytest.warns(UserWarning, match="size is ignored"):
        fm.ndimage.median_filter(array, 5, np.ones((3, 3)))
    assert_same(array, host)
