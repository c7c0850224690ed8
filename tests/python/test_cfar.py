"""fm.signal.ca_cfar, against a sum over each cell's own window."""

import itertools

import numpy as np
import pytest
from hypothesis import assume, given, strategies as st

import fusemat as fm
from strategies import laid_out, shapes
from support import assert_close, assert_values, read, sample


def reference(power, guard, training, axes, edges, pfa=None, factor=None):
    """The thresholds, in float64."""
    power = power.astype(float)
    sums, counts = np.zeros(power.shape), np.zeros(power.shape)
    places = np.indices(power.shape)
    reaches = [g + t for g, t in zip(guard, training, strict=True)]
    for offsets in itertools.product(*(range(-reach, reach + 1) for reach in reaches)):
        if all(abs(offset) <= g for offset, g in zip(offsets, guard, strict=True)):
            continue
        is_there = np.ones(power.shape, bool)
        for axis, offset, rule in zip(axes, offsets, edges, strict=True):
            if rule != "wrap":
                is_there &= (places[axis] + offset >= 0) & (
                    places[axis] + offset < power.shape[axis]
                )
        sums += np.where(is_there, np.roll(power, [-offset for offset in offsets], axes), 0)
        counts += is_there
    for axis, reach, rule in zip(axes, reaches, edges, strict=True):
        if rule == "skip":
            counts[(places[axis] < reach) | (places[axis] >= power.shape[axis] - reach)] = np.nan
    return sums * (factor / counts if factor else np.expm1(-np.log(pfa) / counts))


def noise(shape, dtype="float32"):
    return np.random.default_rng(0).exponential(10, shape).astype(dtype)


@given(shapes(1, 3, max_side=9), st.sampled_from(["float32", "float64", "uint8"]), st.data())
def test_thresholds_and_detections(shape, dtype, data):
    host, power = data.draw(laid_out(noise(shape, dtype)))
    axes = data.draw(st.lists(st.integers(0, len(shape) - 1), min_size=1, unique=True))
    guard, training = ([data.draw(st.integers(0, most)) for _ in axes] for most in (1, 2))
    assume(any(training))
    edges = [
        data.draw(st.sampled_from(["shrink", "skip"] + ["wrap"] * 2 * (2 * (g + t) < shape[axis])))
        for axis, g, t in zip(axes, guard, training, strict=True)
    ]
    level = data.draw(st.sampled_from([{"pfa": 0.1}, {"factor": 1.5}]))
    thresholds, detections = fm.signal.ca_cfar(
        power, guard, training, axes=axes, edges=edges, **level
    )
    assert thresholds.dtype == ("float32" if dtype == "float32" else "float64")
    assert detections.dtype == bool
    assert_close(thresholds, reference(host, guard, training, axes, edges, **level), 20)
    assert_values(detections, host > read(thresholds))


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("shape", "axis", "training", "edges"),
    [
        ((2, 500), 1, 8, "shrink"),
        ((301, 3), 0, 128, "wrap"),
        ((3, 400), 1, 101, "shrink"),
        ((3500,), 0, 3333, "shrink"),
    ],
)
def test_weak_noise_survives_strong_targets(shape, axis, training, edges):
    host = noise(shape) * np.float32(1e-15)
    np.moveaxis(host, axis, 0)[[5, 6]] = [[1e15], [np.inf]] if host.ndim > 1 else [1e15, np.inf]
    got = fm.signal.ca_cfar(host, 2, training, axes=axis, edges=edges)[0]
    assert_close(got, reference(host, [2], [training], [axis], [edges], pfa=1e-3), 20)


def test_the_false_alarm_rate_holds_at_the_edges():
    detections = fm.signal.ca_cfar(noise((20000, 12)), 1, 4, 0.05)[1]
    np.testing.assert_allclose(read(detections).mean(axis=0), 0.05, rtol=0.12)


def test_several_counts_choose_the_last_axes():
    host = noise((2, 9, 10))
    expected = reference(host, [1, 0], [2, 2], [1, 2], ["shrink"] * 2, pfa=1e-3)
    assert_close(fm.signal.ca_cfar(host, (1, 0), 2)[0], expected, 20)


def test_a_window_far_longer_than_the_axis():
    host = noise((7,))
    expected = reference(host, [1], [7], [0], ["shrink"], factor=2)
    assert_close(fm.signal.ca_cfar(host, 1, 2**70, factor=2)[0], expected, 20)
    assert np.isnan(read(fm.signal.ca_cfar(host, 2**70, 1)[0])).all()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"pfa": 1}, ValueError, "between 0 and 1"),
        ({"pfa": np.nan}, ValueError, "between 0 and 1"),
        ({"factor": 0}, ValueError, "positive factor"),
        ({"pfa": 0.1, "factor": 2}, ValueError, "not both"),
        ({"guard_cells": -1}, ValueError, "-1 guard"),
        ({"training_cells": 0}, ValueError, "no training cells"),
        ({"training_cells": 4, "edges": "wrap"}, ValueError, "wrap onto itself"),
        ({"training_cells": (1, 2), "axes": 0}, ValueError, "2 values for 1 axes"),
        ({"edges": "reflect"}, ValueError, "edges must be one of"),
        ({"axes": (0, -2)}, ValueError, "repeated"),
        ({"axes": ()}, ValueError, "0 axes"),
        ({"power": 1.0}, IndexError, "axis -1"),
        ({"power": sample((9,), "complex64")}, TypeError, "real, not complex64"),
    ],
)
def test_errors(arguments, error, message):
    usual = {"power": noise((9, 10)), "guard_cells": 1, "training_cells": 2}
    with pytest.raises(error, match=f"ca_cfar: .*{message}"):
        fm.signal.ca_cfar(**usual | arguments)
