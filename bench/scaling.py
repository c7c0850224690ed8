"""Time and peak memory of a signal function on its usual input, and on ten copies end to end.

`python -m bench.scaling NAME` prints one case as JSON. Each needs a process, which has one peak.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

import fusemat as fm
from bench.libraries import default_gpu, load
from bench.measure import microseconds, relative_error
from bench.row import Shape, signed
from fusemat import ndimage, signal

TIMES = 10
SIGNAL, IMAGE = (3 * 2**22,), (4096, 4096)  # whole segments, blocks and periods of resampling
CHECKED_ITEMS = 64


@dataclass(frozen=True)
class Case:
    shape: Shape
    work: Callable[[fm.Array], Any]  # the first axis of its result ends with the signal
    tolerance: float = 1e-5


@cache
def taps(*shape: int) -> fm.Array:
    return fm.asarray(signed(shape)[0])


LOW_PASS = np.array([0.02, 0.04, 0.02, 1, -1.56, 0.64], np.float32)
POLES = np.stack([LOW_PASS] * 4)

CASES = {
    "convolve": Case(SIGNAL, lambda x: signal.convolve(x, taps(31))),
    "fftconvolve": Case(SIGNAL, lambda x: signal.fftconvolve(x, taps(1024))),
    "oaconvolve": Case(SIGNAL, lambda x: signal.oaconvolve(x, taps(1024))),
    "correlate2d": Case(IMAGE, lambda x: signal.correlate2d(x, taps(5, 5), "same")),
    "lfilter": Case(SIGNAL, lambda x: signal.lfilter(LOW_PASS[:3], LOW_PASS[3:], x)),
    "sosfilt": Case(SIGNAL, lambda x: signal.sosfilt(POLES, x)),
    "upfirdn": Case(SIGNAL, lambda x: signal.upfirdn(taps(63), x, 3, 2)),
    "resample_poly": Case(SIGNAL, lambda x: signal.resample_poly(x, 2, 3)),
    "hilbert": Case(SIGNAL, signal.hilbert),
    "stft": Case(SIGNAL, lambda x: signal.stft(x, nperseg=1024)[-1].T),
    "spectrogram": Case(SIGNAL, lambda x: signal.spectrogram(x, nperseg=1024, noverlap=256)[-1].T),
    # The long signal has a few more segments, across the joins.
    "welch": Case(SIGNAL, lambda x: signal.welch(x, nperseg=1024)[-1], tolerance=1e-3),
    "ca_cfar": Case(SIGNAL, lambda x: signal.ca_cfar(x, 2, 16)[0]),
    "gaussian_filter": Case(IMAGE, lambda x: ndimage.gaussian_filter(x, 2)),
    "uniform_filter": Case(IMAGE, lambda x: ndimage.uniform_filter(x, 9)),
    "sobel": Case(IMAGE, ndimage.sobel),
    "median_filter": Case(IMAGE, lambda x: ndimage.median_filter(x, 3)),
}


def growth(case: Case) -> dict[str, float]:
    """The long result is checked against the usual one, with which it must end."""
    library = load("fusemat", default_gpu())
    x = fm.asarray(signed(case.shape)[0])
    times, peaks, ends = [], [], []
    for copies in (1, TIMES):
        x = fm.concatenate([x] * copies) if copies > 1 else x
        fm.synchronize()
        times.append(microseconds(library, partial(case.work, x)))
        result = case.work(x)
        ends.append(fm.asnumpy(result[-CHECKED_ITEMS:]))
        peaks.append(fm.stats()["peak_bytes"])
        del result
    if not relative_error(ends[1:], ends[:1]) <= case.tolerance:
        raise RuntimeError("the long result is wrong")
    return {"time (times)": times[1] / times[0], "peak memory (times)": peaks[1] / peaks[0]}


if __name__ == "__main__":
    print(json.dumps(growth(CASES[sys.argv[1]])))
