"""Measurements that do not fit the table. Each returns named figures."""

import os
import statistics
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import cudamat as cm
import fusemat as fm
import rbm
from bench import empty_kernel, products, scaling
from bench.fresh_process import in_fresh_process
from bench.libraries import OURS, default_gpu, load
from bench.measure import BATCHES, measure, microseconds
from bench.radar_by_hand import radar_by_hand
from bench.row import signed
from bench.rows import ROWS
from training import BATCH, batch_starts, random_weights

Figures = dict[str, float]

# Each result feeds the next op, so none can be dropped before it is planned.
HOST_STATEMENTS = {
    "fusemat": ["x = x + y", "x = x * 1.0", "x += y", "x = fm.abs(x)"],
    "cudamat": ["x.add(y)", "x.mult(1.0)", "x.add_mult(y, 0.5)", "x = x.sign()"],
}
OPS_A_FLUSH = 32
FLUSHES_A_BATCH = 1000

ONE_OFF_EXPRESSIONS = 1000
EARLY_EXIT_SHAPE = (2**14, 2**14)
LONG_SUM_ELEMENTS = 2**28
LONG_SUM_ROWS_AND_AXES = [(1, 1), (16, 1), (2**14, 1), (2**14, 0), (2**24, 0), (2**27, 0)]

TRAINING_STEPS = 100_000
MEMORY_READINGS = (1000, 10_000, 50_000, TRAINING_STEPS)


def host_time() -> Figures:
    """Microseconds an op on 4 by 4 arrays, with its share of planning, launching and release."""
    figures = {}
    for front_end, upload in (("fusemat", fm.asarray), ("cudamat", cm.CUDAMatrix)):
        for statement in HOST_STATEMENTS[front_end]:
            timer = timeit.Timer(
                stmt="; ".join([statement] * OPS_A_FLUSH + ["fm.flush()"]),
                setup="x, y = map(upload, signed((4, 4), (4, 4))); fm.synchronize()",
                globals={"fm": fm, "upload": upload, "signed": signed},
            )
            _warm_up, *batches = timer.repeat(1 + BATCHES, FLUSHES_A_BATCH)
            seconds = statistics.median(batches) / (FLUSHES_A_BATCH * OPS_A_FLUSH)
            figures[f"{front_end} `{statement}` (µs)"] = seconds * 1e6
    return figures


def empty_launch() -> Figures:
    """Our smallest kernel, flushed after each call, beside a launch of nothing."""
    gpu = default_gpu()
    figures = {} if gpu is None else empty_kernel.by_the_driver(gpu)
    results = measure(ROWS["add10x10"], {name: load(name, gpu) for name in OURS})
    figures |= {f"add10x10, {name} (µs)": x.microseconds() for name, x in results.items()}
    return figures if gpu is None else figures | empty_kernel.by_cupy(gpu)


def only_cache(folder: str) -> dict[str, str]:
    """Variables with which no kernels but those in the folder have ever been compiled."""
    return {"FUSEMAT_CACHE_DIR": folder, "CUDA_CACHE_DISABLE": "1"}


def first_step() -> Figures:
    """The first rbm steps of a process with empty caches, and of the process after it."""
    with tempfile.TemporaryDirectory() as cache:
        return {
            f"{process}: {name}": value
            for process in ("first process", "second process")
            for name, value in in_fresh_process("bench.first_step", **only_cache(cache)).items()
        }


def one_off() -> Figures:
    """Small element-wise expressions that each run once, in a process with empty caches."""
    with tempfile.TemporaryDirectory() as cache:
        return in_fresh_process("bench.one_off", str(ONE_OFF_EXPRESSIONS), **only_cache(cache))


def early_exit() -> Figures:
    """Truth tests that the first element of each row and column decides, and that none does."""
    library, figures = load("fusemat", default_gpu()), {}
    for op, undecided in (("all", np.float32(1)), ("any", np.False_)):
        x = fm.full(EARLY_EXIT_SHAPE, undecided, undecided.dtype)
        for answer_known, answer in (("end", bool(undecided)), ("start", not undecided)):
            x[0] = x[:, 0] = answer
            for axis in (None, 0, 1):
                label = f"{op} of {x.dtype}, axis {axis}, known at the {answer_known}"
                call = partial(getattr(x, op), axis=axis)
                if not np.all(fm.asnumpy(call()) == answer):
                    raise RuntimeError(f"{label}: the result is wrong")
                figures[f"{label} (µs)"] = microseconds(library, call)
    return dict(sorted(figures.items()))


def long_sums() -> Figures:
    """The largest relative error of float32 sums of uniform values, against float64."""
    x = fm.random.default_rng(0).random(LONG_SUM_ELEMENTS, dtype=fm.float32)
    host, figures = fm.asnumpy(x), {}
    for rows, axis in LONG_SUM_ROWS_AND_AXES:
        exact = host.reshape(rows, -1).sum(axis, np.float64)
        error = np.abs(fm.asnumpy(x.reshape(rows, -1).sum(axis)) / exact - 1).max()
        figures[f"sum{rows}x{x.size // rows}/{axis}"] = float(error)
    return figures


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def memory() -> Figures:
    """Memory during a long training run of an RBM that is small, so that its steps are quick."""
    images = np.random.default_rng(0).random((16 * BATCH, 16), dtype=np.float32)
    model = rbm.Rbm(images, random_weights(16, 16, scale=0.01), rbm.LEARNING_RATE)
    starts = batch_starts(len(images))
    figures = {}
    for step in range(1, TRAINING_STEPS + 1):
        model.step(next(starts))
        if step in MEMORY_READINGS:
            figures[f"step {step}: process (KiB)"] = resident_bytes() / 1024
            figures[f"step {step}: arrays (KiB)"] = fm.stats()["bytes_in_use"] / 1024
    return figures


def ten_times() -> Figures:
    """How the time and the memory of each signal function grow with ten times the length."""
    return {
        f"{case}: {name}": value
        for case in scaling.CASES
        for name, value in in_fresh_process("bench.scaling", case).items()
    }


PROBES: dict[str, Callable[[], Figures]] = {
    "host-time": host_time,
    "empty-launch": empty_launch,
    "first-step": first_step,
    "one-off": one_off,
    "early-exit": early_exit,
    "long-sums": long_sums,
    "memory": memory,
    "ten-times": ten_times,
    "radar-by-hand": radar_by_hand,
    "product-shapes": products.compare_shapes,
    "product-errors": products.compare_errors,
    "training-curves": products.compare_training,
}
