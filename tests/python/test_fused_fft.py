"""FFTs that fuse with the ops around them: each kernel's regimes, what joins, and what must not."""

import importlib
import random

import numpy as np
import pytest

import fusemat as fm
from support import ROOT, assert_close, bits, count, pair, read, wide

pytestmark = pytest.mark.usefixtures("queued_ffts")


def assert_near(result, expected, roundings=16):
    assert_close(result, expected, roundings, scale=np.abs(expected).max())


@pytest.mark.kernels
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize(
    "shape",
    [
        (70, 16),
        (3, 32),
        (35, 128),
        (5, 512),
        (3, 2048),
        (2, 8192),
        (1, 32, 37),
        (3, 256, 5),
        (2, 1024, 19),
        (1, 2048, 2),
    ],
    ids=str,
)
def test_every_kind_of_transform_at_every_size(shape, dtype):
    host, z = pair(shape, dtype)
    n = 2 * shape[1]

    def work(f, z):
        spectrum = f.fft(z, axis=1)
        signal = f.irfft(z, n, axis=1)
        return spectrum, f.ifft(spectrum, axis=1), signal, f.rfft(signal, axis=1)

    for result, expected in zip(work(fm.fft, z), work(np.fft, wide(host)), strict=True):
        assert_near(result, expected)


@pytest.mark.parametrize("n", [2**power for power in range(4, 16)])
def test_the_error_is_a_few_roundings(n):
    host, z = pair((3, n), "complex64")
    expected = np.fft.fft(wide(host))
    assert np.linalg.norm(read(fm.fft.fft(z)) - expected) < 3e-7 * np.linalg.norm(expected)


def in_place_filter(xp, x, z):
    spectrum = xp.fft.fft(z)
    spectrum *= z[0]
    return xp.fft.ifft(spectrum)


def spectrum_that_is_kept(xp, x, z):
    spectrum = xp.fft.rfft(x)
    return spectrum, abs(spectrum), xp.fft.irfft(spectrum * 2)


def crop_of_what_is_kept(xp, x, z):
    spectrum = xp.fft.fft(z)
    return spectrum, spectrum[..., 3:9] * 2


def result_over_its_input(xp, x, z):
    z[...] = xp.fft.ifft(xp.fft.fft(z) * 2)
    return z


def input_changed_afterwards(xp, x, z):
    spectrum = xp.fft.fft(z)
    again = xp.fft.fft(spectrum)
    spectrum *= 2
    return spectrum, again


def overlap_save(xp, x, z):
    frames = x.reshape(-1, 128)[:, 5:69]
    return xp.fft.irfft(xp.fft.rfft(frames) * z[0, 0, :33])[:, 16:].copy()


def five_transforms(xp, x, z):
    for _ in range(5):
        z = xp.fft.fft(z, norm="ortho")
    return z


def doppler(xp, x, z):
    moving = z[:, 2:] - 2 * z[:, 1:-1] + z[:, :-2]
    return abs(xp.fft.fft(moving * x[0, 2:, :1], 64, axis=1)) ** 2


def windowed_power(xp, x, z):
    return abs(xp.fft.rfft(x * x[0, 0], 128, norm="ortho")) ** 2


def cropped_magnitude(xp, x, z):
    return abs(xp.fft.ifft(xp.fft.fft(x, 128) * 2))[..., 7:70] + 1


KERNELS = {
    "a cast of a result": (1, lambda xp, x, z: xp.fft.fft(x * x)),
    "a window, padding and a power": (1, windowed_power),
    "a filter": (1, lambda xp, x, z: xp.fft.ifft(xp.fft.fft(z) * z)),
    "a filter in place": (1, in_place_filter),
    "a cropped magnitude": (1, cropped_magnitude),
    "a crop of a result": (1, lambda xp, x, z: xp.fft.fft(xp.sin(x), 32)),
    "a reshaped result": (1, lambda xp, x, z: xp.fft.fft(z).reshape(8, 16, 64) * x[0, :16]),
    "two spectra": (2, lambda xp, x, z: xp.fft.irfft(xp.fft.rfft(x) * xp.fft.rfft(x[..., :9], 64))),
    "an image filter": (3, lambda xp, x, z: xp.fft.irfft2(xp.fft.rfft2(x) * z[..., :33])),
    "a mean taken out": (2, lambda xp, x, z: xp.fft.rfft(x - x.mean(axis=-1, keepdims=True))),
    "overlap-save": (1, overlap_save),
    "a Doppler filter": (1, doppler),
    "a spectrum that is kept": (1, spectrum_that_is_kept),
    "a crop of what is kept": (2, crop_of_what_is_kept),
    "a result over its input": (1, result_over_its_input),
    "an input changed afterwards": (2, input_changed_afterwards),
    "five transforms": (2, five_transforms),
    "neighbouring frequencies": (2, lambda xp, x, z: xp.diff(xp.fft.fft(z))),
    "a reversed spectrum": (2, lambda xp, x, z: xp.fft.fft(z)[..., ::-1] * 2),
    "another length": (2, lambda xp, x, z: xp.fft.ifft(xp.fft.fft(z), 128)),
    "a shifted crop": (2, lambda xp, x, z: xp.fft.ifft(xp.fft.fft(z)[..., 1:], 64)),
    "a real after a complex": (2, lambda xp, x, z: xp.fft.rfft(abs(xp.fft.fft(z)))),
    "a sum": (2, lambda xp, x, z: abs(xp.fft.fft(z)).sum(axis=1)),
}  # fmt: skip


def outputs(result):
    return result if isinstance(result, tuple) else (result,)


@pytest.mark.kernels
@pytest.mark.parametrize("name", KERNELS)
def test_kernel_counts(name):
    (a, x), (c, z) = pair((4, 32, 64)), pair((4, 32, 64), "complex64")
    expected_kernels, work = KERNELS[name]
    kernels, results = count("kernels", lambda: work(fm, x, z))
    for result, expected in zip(outputs(results), outputs(work(np, wide(a), wide(c))), strict=True):
        assert_near(result, expected)
    assert kernels == expected_kernels


def test_a_reduction_leaves_the_ops_on_a_spectrum_to_its_transform():
    a, x = pair((40, 64))
    with fm.explain() as explanation:
        mean_power = (abs(fm.fft.rfft(x)) ** 2).mean(axis=0)
    assert "rfft, abs, square" in str(explanation)
    assert_near(mean_power, (abs(np.fft.rfft(wide(a))) ** 2).mean(axis=0))


def test_the_radar_chain_is_four_kernels(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    detect = importlib.import_module("radar").detect
    (a, echoes), (b, matched) = pair((2, 12, 300), "complex64"), pair((21,), "complex64")
    c, window = pair((10,))
    kernels, (power, _) = count("kernels", lambda: detect(fm.fft, echoes, matched, window))
    assert_near(power, detect(np.fft, wide(a), wide(b), wide(c))[0])
    assert kernels == 4  # the filter's spectrum, compression, Doppler filters, and comparison


def test_draws_ranges_and_gathers_know_their_places():
    _, table = pair((5, 3, 40))

    def work(pause):
        rng = fm.random.default_rng(1)
        signal = rng.random((5, 3, 40), dtype="float32") + fm.take(
            table, fm.arange(40) // 2, axis=2
        )
        pause()
        spectrum = fm.fft.fft(signal, 64)
        pause()
        return bits(read(spectrum[..., 5:25] * fm.arange(300, dtype="float32").reshape(5, 3, 20)))

    assert work(lambda: None) == work(fm.flush)


def test_a_large_result_takes_the_memory_of_an_input_that_dies():
    host, z = pair((70, 4096), "complex64")
    held = [z * 2]
    fm.synchronize()
    before = fm.stats()["bytes_in_use"]
    result = fm.fft.ifft(fm.fft.fft(held.pop()) * z[0])
    fm.synchronize()
    assert fm.stats()["bytes_in_use"] == before
    assert_near(result, np.fft.ifft(np.fft.fft(wide(host) * 2) * host[0]))


def random_view(rng, x):
    axis = rng.randrange(x.ndim)
    start = rng.randrange(min(3, x.shape[axis]))
    key = rng.choice([slice(start, None), slice(20), slice(start, 25), slice(None, None, -1)])
    return x[(slice(None),) * axis + (key,)] if rng.random() < 0.8 else x.swapaxes(0, axis)


def random_step(rng, held):
    x = held[-1] if rng.random() < 0.7 else rng.choice(held)
    x = random_view(rng, x) if rng.random() < 0.25 else x
    other = rng.choice([y for y in held if y.shape == x.shape] or [x])
    choice = rng.random()
    if choice < 0.45:
        names = ["fft", "ifft", "irfft"] if x.dtype.kind == "c" else ["fft", "rfft", "rfft"]
        n, axis = rng.choice([32, 32, 32, 64]), rng.choice([2, 2, 2, 1])
        return getattr(fm.fft, rng.choice(names))(x, n, axis, rng.choice([None, "ortho"]))
    if choice < 0.6:
        x += other if other.dtype == x.dtype else 1
        return x
    return rng.choice([lambda: x + other, lambda: x * 0.5, lambda: abs(x), lambda: x - x[:1]])()


def run_program(seed, pause):
    rng = random.Random(seed)
    held = [pair((2, 32, 32), dtype)[1] for dtype in rng.sample(["float32", "complex64"], 2)]
    for _ in range(rng.randrange(3, 10)):
        held.append(random_step(rng, held))
        pause()
        if rng.random() < 0.7 and len(held) > 1:
            del held[-2]
    return [bits(read(x)) for x in held]


def test_random_programs_give_the_bits_of_their_unfused_forms(device, request):
    programs = (request.config.getoption("--programs") or (1600 if device == "cpu" else 48)) // 4
    totals = np.zeros(2)
    for seed in range(programs):
        fused = count("kernels", lambda seed=seed: run_program(seed, lambda: None))
        apart = count("kernels", lambda seed=seed: run_program(seed, fm.flush))
        assert fused[1] == apart[1], seed
        totals += fused[0], apart[0]
    assert totals[0] < 0.7 * totals[1]
