"""The probes of float32 products. Each measures twice, in fresh processes: as is, and by cuBLAS."""

import json
import re
import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from operator import matmul
from typing import Any

import numpy as np

import cudamat as cm
import fusemat as fm
import mlp
import rbm
from bench.fresh_process import in_fresh_process
from bench.libraries import default_gpu, load
from bench.measure import BATCHES, time_batch
from bench.row import Host, wide
from bench.rows.networks import mlp_inputs, rbm_inputs
from image_data import digits
from training import Model, batch_starts

SHAPES = 200
SHORTEST_SIDE, LONGEST_SIDE = 16, 8192
BATCH_SECONDS = 0.002
ERROR_SHAPES = [(1024, 1024, 64), (1024, 1024, 1024), (128, 1000, 4096)]
TRAINING_STEPS = 500
TALLY = re.compile(r"redid (\d+) of (\d+) tiles and (\d+) other")


def random_shapes(seed: int) -> Iterator[tuple[int, int, int, str]]:
    """m, n and k, which half the time are multiples of 16, and which factors are transposed."""
    rng = np.random.default_rng(seed)
    for _ in range(SHAPES):
        sides = np.exp(rng.uniform(np.log(SHORTEST_SIDE), np.log(LONGEST_SIDE), 3)).astype(int)
        m, n, k = map(int, sides - sides % rng.choice([1, 16]))
        yield m, n, k, "".join(rng.choice(["N", "T"], 2))


def checked_seconds(a: fm.Array, b: fm.Array) -> float:
    rows, columns = (slice(side % 4, None, side // 4) for side in (a.shape[0] - 1, b.shape[1] - 1))
    x, y = wide(fm.asnumpy(a[rows])), wide(fm.asnumpy(b[:, columns]))
    if not np.all(np.abs(fm.asnumpy((a @ b)[rows, columns]) - x @ y) <= 1e-5 * (abs(x) @ abs(y))):
        raise RuntimeError(f"the product of {a.shape} and {b.shape} is wrong")
    batch = partial(time_batch, load("fusemat", default_gpu()), partial(matmul, a, b))
    calls = 2 + int(BATCH_SECONDS / (batch(4) / 4))
    return statistics.median(batch(calls) for _ in range(BATCHES)) / calls


def shapes() -> dict[str, Any]:
    """For each shape, its microseconds and whether our kernel took it."""
    pool = fm.random.default_rng(0).standard_normal((2, LONGEST_SIDE**2), dtype=fm.float32)

    def factor(side: int, rows: int, columns: int, layout: str) -> fm.Array:
        flat = pool[side, : rows * columns]
        return flat.reshape(rows, columns) if layout == "N" else flat.reshape(columns, rows).T

    figures = {}
    for m, n, k, layouts in random_shapes(seed=0):
        a, b = factor(0, m, k, layouts[0]), factor(1, k, n, layouts[1])
        with fm.explain() as plan:
            _held = a @ b
        figures[f"{m}x{n}x{k} {layouts}"] = (
            checked_seconds(a, b) * 1e6,
            "fused product" in str(plan),
        )
    return figures


def factor_pairs(m: int, n: int, k: int) -> Iterator[tuple[str, Host, Host]]:
    rng = np.random.default_rng([m, n, k])
    draws: dict[str, Callable[[tuple[int, int]], Any]] = {
        "normal": rng.standard_normal,
        "uniform": rng.random,
        "log-normal": partial(rng.lognormal, 0, 2),
        "log-uniform": lambda shape: 10 ** rng.uniform(-15, 15, shape) * rng.choice([-1, 1], shape),
        "mostly zero": lambda shape: rng.standard_normal(shape) * (rng.random(shape) < k**-0.5),
    }
    for name, draw in draws.items():
        yield name, draw((m, k)).astype(np.float32), draw((k, n)).astype(np.float32)
    a, b = rng.random((m, k // 2), np.float32), rng.random((k // 2, n), np.float32)
    yield "cancelling", np.hstack([a, a]), np.vstack([b, -b * np.float32(1.0001)])


def errors() -> dict[str, Any]:
    """The largest error of an element, over the same element of |a| @ |b|, in units of 2^-23."""
    figures = {}
    for m, n, k in ERROR_SHAPES:
        for name, a, b in factor_pairs(m, n, k):
            error = np.abs(fm.asnumpy(fm.asarray(a) @ fm.asarray(b)) - wide(a) @ wide(b))
            sizes = np.maximum(wide(abs(a)) @ wide(abs(b)), np.finfo(np.float64).tiny)
            figures[f"{name}, {m}x{n}x{k}"] = float(np.max(error / sizes)) * 2**23
    return figures


def train(model: Model, images: int) -> dict[str, Any]:
    cm.CUDAMatrix.init_random(seed=1)
    starts = batch_starts(images)
    with fm.explain() as plans:
        curve = [model.step(next(starts)) for _ in range(TRAINING_STEPS)]
    tallies = np.array(TALLY.findall(str(plans)), int).reshape(-1, 3)
    return {"curve": curve, "tally": tallies.sum(axis=0).tolist(), "products": len(tallies)}


def training() -> dict[str, Any]:
    """Each step's error, and how much of the products was redone in plain float32."""
    cm.cublas_init()
    pictures = np.random.default_rng(0).permutation(digits()[0])
    pictures = pictures.reshape(len(pictures), -1)
    images, targets, hidden_weights, output_weights = mlp_inputs()
    models: dict[str, tuple[Model, int]] = {
        "rbm": (rbm.Rbm(images, rbm_inputs()[1], rbm.LEARNING_RATE), len(images)),
        "rbm on digits": (
            rbm.Rbm(pictures, rbm.initial_weights(pictures.shape[1]), rbm.LEARNING_RATE),
            len(pictures),
        ),
        "mlp": (
            mlp.Mlp(images, targets, (hidden_weights, output_weights), mlp.LEARNING_RATE),
            len(images),
        ),
    }
    return {name: train(*model) for name, model in models.items()}


def measure_both(name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    measure = partial(in_fresh_process, "bench.products", name)
    return measure(FUSEMAT_MATMUL="auto"), measure(FUSEMAT_MATMUL="cublas")


def compare_shapes() -> dict[str, float]:
    ours, theirs = measure_both("shapes")
    figures: dict[str, float] = {}
    for label, is_ours in (("our kernel", True), ("left to cuBLAS", False)):
        ratios = {key: theirs[key][0] / x[0] for key, x in ours.items() if x[1] == is_ours}
        figures[f"{label}: shapes"] = len(ratios)
        if ratios:
            figures[f"{label}: geometric mean speed-up"] = statistics.geometric_mean(
                ratios.values()
            )
            for extreme in (min, max):
                key = extreme(ratios, key=ratios.__getitem__)
                figures[f"{label}: {extreme.__name__}, {key}"] = ratios[key]
    return figures


def compare_errors() -> dict[str, float]:
    ours, theirs = measure_both("errors")
    if wrong := [key for key in ours if not ours[key] <= max(2 * theirs[key], 4)]:
        raise RuntimeError(f"the error is above twice cuBLAS's, and above 2^-21: {wrong}")
    return {
        f"{key}: {name}": errors[key]
        for key in ours
        for name, errors in (("fusemat", ours), ("cuBLAS", theirs))
    }


def compare_training() -> dict[str, float]:
    ours, theirs = measure_both("training")
    figures: dict[str, float] = {}
    for name, run in ours.items():
        gaps = np.abs(np.divide(run["curve"], theirs[name]["curve"]) - 1)
        redone_tiles, tiles, redone_elements = run["tally"]
        figures |= {
            f"{name}: first error": run["curve"][0],
            f"{name}: last error": run["curve"][-1],
            f"{name}: largest relative gap to cuBLAS's": float(gaps.max()),
            f"{name}: products": run["products"],
            f"{name}: tiles": tiles,
            f"{name}: tiles redone": redone_tiles,
            f"{name}: other elements redone": redone_elements,
        }
    return figures


if __name__ == "__main__":
    measurements: dict[str, Callable[[], Any]] = {
        "shapes": shapes,
        "errors": errors,
        "training": training,
    }
    print(json.dumps(measurements[sys.argv[1]]()))
