"""Builds radar.cu with nvcc, and times it beside the same chain as array expressions."""

import ctypes
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import fusemat as fm
import radar
from bench.empty_kernel import Driver
from bench.libraries import Library, default_gpu, load
from bench.measure import measure
from bench.row import Call, Host, Shape
from bench.rows import ROWS


class ByHand(Driver):
    """Works on fusemat's arrays, in the default stream."""

    def download(self, array: Any, rows: slice | None) -> Host:
        return fm.asnumpy(array[rows])


def build() -> ctypes.CDLL:
    source = Path(__file__).with_name("radar.cu")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "radar.so")
        options = ["-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC", "-lcufft"]
        subprocess.run(["nvcc", source, "-o", path, *options], check=True)
        code = ctypes.CDLL(str(path))
    code.radar_make.restype = ctypes.c_void_p
    code.radar_run.restype = ctypes.c_bool
    code.radar_run.argtypes = [ctypes.c_void_p] * 6
    return code


def by_hand(_: Library, inputs: Sequence[Host]) -> Call:
    code, (channels, pulses, samples), taps = build(), inputs[0].shape, len(inputs[1])
    if not (state := code.radar_make(channels, pulses, samples, taps)):
        raise RuntimeError("radar.cu could not make its buffers and plans")

    def shape(ranges: int) -> Shape:
        return channels, radar.DOPPLER_POINTS, ranges

    power = fm.empty(shape(samples - taps + 1), fm.float32)
    hits = fm.empty(shape(power.shape[-1] - 2 * radar.NEIGHBOURS), fm.bool)
    arrays = [*map(fm.asarray, inputs), power, hits]
    addresses = [x.__cuda_array_interface__["data"][0] for x in arrays]
    fm.synchronize()

    def call() -> tuple[fm.Array, ...]:
        if not code.radar_run(state, *addresses):
            raise RuntimeError("radar.cu failed")
        return tuple(arrays[-2:])

    return call


def radar_by_hand() -> dict[str, float]:
    """The radar chain through fusemat, and in hand-written CUDA with cuFFT."""
    if (gpu := default_gpu()) is None:
        raise RuntimeError("it needs a GPU")
    results = measure(ROWS["radar"], {"fusemat": load("fusemat", gpu)})
    results |= measure(replace(ROWS["radar"], portable=by_hand), {"radar.cu": ByHand(gpu)})
    return {f"{name} (µs)": result.microseconds() for name, result in results.items()}
