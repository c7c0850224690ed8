"""Spectra of long signals, analytic signals, and detection."""

from typing import Any

import numpy as np

import fusemat as fm
from bench.libraries import Library
from bench.row import FLOAT_BYTES, SOME_ROWS, Cost, Host, Row, Shape, eager, signed, wide
from bench.rows.routines import label

SEGMENT = 1024
GUARD_CELLS, TRAINING_CELLS, FALSE_ALARMS = 2, 16, 1e-3


def scipy_signal() -> Any:
    from scipy import signal  # slow to import, and only the references need it

    return signal


def of_segments(function: str, shape: Shape, written: float, segment: int = SEGMENT) -> Row:
    """One of SciPy's functions over rows. It writes so many reals for each sample."""

    def work(signal: Any, x: Any) -> Any:
        return getattr(signal, function)(x, nperseg=segment)[-1]

    size = FLOAT_BYTES * int(np.prod(shape))
    return Row(
        name=f"{function}{label(shape)}/{segment}",
        inputs=lambda: signed(shape),
        cost=Cost(read=size, written=int(written * size)),
        portable=eager(lambda library, x: work(library.signal(), x)),
        reference=lambda x: work(scipy_signal(), wide(x[SOME_ROWS])),
        checked=SOME_ROWS,
    )


def stft(shape: Shape, segment: int = SEGMENT) -> Row:
    return of_segments("stft", shape, 2, segment)


def spectrogram(shape: Shape, segment: int = SEGMENT) -> Row:
    return of_segments("spectrogram", shape, 4 / 7, segment)


def welch(shape: Shape, segment: int = SEGMENT) -> Row:
    return of_segments("welch", shape, 0, segment)


def hilbert(shape: Shape) -> Row:
    size = FLOAT_BYTES * int(np.prod(shape))
    return Row(
        name=f"hilbert{label(shape)}",
        inputs=lambda: signed(shape),
        cost=Cost(read=size, written=2 * size),
        portable=eager(lambda library, x: library.signal().hilbert(x)),
        reference=lambda x: scipy_signal().hilbert(wide(x[SOME_ROWS])),
        checked=SOME_ROWS,
    )


def thresholds_by_sums(xp: Any, power: Any) -> Any:
    """Along rows, for the cells whose training cells are all there, and not in column 0."""
    reach = GUARD_CELLS + TRAINING_CELLS
    totals = xp.cumsum(power, axis=1)
    runs = totals[:, TRAINING_CELLS:] - totals[:, :-TRAINING_CELLS]
    apart = reach + GUARD_CELLS + 1
    return (runs[:, :-apart] + runs[:, apart:]) * (FALSE_ALARMS ** (-0.5 / TRAINING_CELLS) - 1)


def cfar(shape: Shape) -> Row:
    """SciPy has no detector, so the peers take differences of running sums."""
    reach = GUARD_CELLS + TRAINING_CELLS
    inner = np.s_[:, reach + 1 : -reach]

    def detect(library: Library, power: Any) -> Any:
        if library.xp is fm:
            thresholds, detections = fm.signal.ca_cfar(
                power, GUARD_CELLS, TRAINING_CELLS, FALSE_ALARMS
            )
            return thresholds[inner], detections[inner]
        thresholds = thresholds_by_sums(library.xp, power)
        return thresholds, power[inner] > thresholds

    def reference(power: Host) -> tuple[Host, Host]:
        thresholds = thresholds_by_sums(np, wide(power[SOME_ROWS]))
        return thresholds, power[SOME_ROWS][inner] > thresholds

    def inputs() -> list[Host]:
        """Bounded noise and strong targets, so that no rounding decides a detection."""
        (power,) = signed(shape)
        power += 1
        power[:, ::50] = 100
        return [power]

    cells = int(np.prod(shape))
    return Row(
        name=f"cfar{label(shape)}",
        inputs=inputs,
        cost=Cost(read=FLOAT_BYTES * cells, written=(FLOAT_BYTES + 1) * cells),
        portable=eager(detect),
        reference=reference,
        checked=SOME_ROWS,
        tolerance=1e-3,  # for the running sums
    )


RECORDINGS = (16, 2**20)

ROWS = [
    stft(RECORDINGS),
    spectrogram(RECORDINGS),
    welch(RECORDINGS),
    hilbert(RECORDINGS),
    hilbert((4096, 4096)),
    cfar((4096, 4096)),
]
