"""Spectra of long signals, analytic signals, and detection."""

from collections.abc import Callable
from typing import Any

import numpy as np

import fusemat as fm
from bench.libraries import Library
from bench.row import FLOAT_BYTES, SOME_ROWS, Cost, Host, Row, Shape, eager, signed, wide
from bench.rows.routines import label

SEGMENT = 1024
GUARD_CELLS, TRAINING_CELLS, FALSE_ALARMS = 2, 16, 1e-3


def scipy_signal() -> Any:
    from scipy import signal  # slow to import

    return signal


def of_rows(
    name: str, shape: Shape, written: float, work: Callable[..., Any], signals: int = 1
) -> Row:
    """work(scipy.signal, *arrays), which writes so many reals for each sample of an array."""
    size = FLOAT_BYTES * int(np.prod(shape))
    return Row(
        name=name,
        inputs=lambda: signed(*[shape] * signals),
        cost=Cost(read=signals * size, written=int(written * size)),
        portable=eager(lambda library, *arrays: work(library.signal(), *arrays)),
        reference=lambda *arrays: work(scipy_signal(), *(wide(x[SOME_ROWS]) for x in arrays)),
        checked=SOME_ROWS,
    )


def of_segments(function: str, shape: Shape, segment: int = SEGMENT) -> Row:
    """With SciPy's defaults, but for the length of a segment."""
    written = {"stft": 2, "spectrogram": 4 / 7, "welch": 0, "csd": 0}[function]
    return of_rows(
        f"{function}{label(shape)}/{segment}",
        shape,
        written,
        lambda signal, *arrays: getattr(signal, function)(*arrays, nperseg=segment)[-1],
        signals=2 if function == "csd" else 1,
    )


def periodogram(shape: Shape) -> Row:
    return of_rows(f"periodogram{label(shape)}", shape, 0.5, lambda s, x: s.periodogram(x)[1])


def hilbert(shape: Shape) -> Row:
    return of_rows(f"hilbert{label(shape)}", shape, 2, lambda signal, x: signal.hilbert(x))


def istft(shape: Shape, segment: int = SEGMENT) -> Row:
    """Back to signals of that shape, from row-major spectra."""
    size = FLOAT_BYTES * int(np.prod(shape))
    return Row(
        name=f"istft{label(shape)}/{segment}",
        inputs=lambda: [
            np.ascontiguousarray(scipy_signal().stft(*signed(shape), nperseg=segment)[2])
        ],
        cost=Cost(read=2 * size, written=size),
        portable=eager(lambda library, spectra: library.signal().istft(spectra)[1]),
        reference=lambda spectra: scipy_signal().istft(spectra[SOME_ROWS].astype(complex))[1],
        checked=SOME_ROWS,
    )


def window(kind: str, length: int, *parameters: float) -> Row:
    named = (kind, *parameters) if parameters else kind
    return Row(
        name=f"window{length}/{kind}",
        inputs=list,
        cost=Cost(written=np.float64().nbytes * length),
        portable=eager(lambda library: library.signal().get_window(named, length)),
        reference=lambda: scipy_signal().get_window(named, length)[SOME_ROWS],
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
    *(of_segments(function, RECORDINGS) for function in ("stft", "spectrogram", "welch", "csd")),
    istft(RECORDINGS),
    periodogram((4096, 4096)),
    hilbert(RECORDINGS),
    hilbert((4096, 4096)),
    cfar((4096, 4096)),
    window("hann", 2**22),
    window("kaiser", 2**22, 8.6),
]
