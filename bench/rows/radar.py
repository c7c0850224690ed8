"""The radar chain, as the example writes it."""

from functools import partial
from typing import Any

import numpy as np

import radar
from bench.libraries import Library
from bench.row import FLOAT_BYTES, Cost, Host, Row, expression, signed

FIRST_CHANNEL = slice(1)


def inputs(channels: int, pulses: int, samples: int, taps: int) -> list[Host]:
    echoes, matched = signed((channels, pulses, 2 * samples), (2 * taps,))
    window = np.hanning(pulses - 2).astype(np.float32)
    return [echoes.view(np.complex64), matched.view(np.complex64), window]


def detect(library: Library, *arrays: Any) -> Any:
    return radar.detect(library.fft(), *arrays)


def reference(echoes: Host, matched: Host, window: Host) -> Any:
    echoes, matched = (x.astype(np.complex128) for x in (echoes[FIRST_CHANNEL], matched))
    return radar.detect(np.fft, echoes, matched, window)


def chain(
    channels: int, pulses: int = radar.PULSES, samples: int = radar.SAMPLES, taps: int = radar.TAPS
) -> Row:
    cells = channels * radar.DOPPLER_POINTS * (samples - taps + 1)
    return Row(
        name="radar",
        inputs=partial(inputs, channels, pulses, samples, taps),
        cost=Cost(
            read=2 * FLOAT_BYTES * channels * pulses * samples, written=(FLOAT_BYTES + 1) * cells
        ),
        portable=expression(detect),
        reference=reference,
        checked=FIRST_CHANNEL,
    )


ROWS = [chain(16)]
