"""Finds moving targets in the echoes of a pulse-Doppler radar, and draws the range-Doppler map.

Each channel records the echoes of a train of chirps: noise, strong clutter that stands still, and
a few targets that are weaker than the noise. The same plain array code runs on SciPy and fusemat.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray
from PIL import Image, ImageDraw

import fusemat as fm
from harness import add_picture_option, positive_count, print_beside_scipy

PULSES, SAMPLES, TAPS = 128, 9000, 1000
RANGE_POINTS, DOPPLER_POINTS = 16384, 256
NEIGHBOURS = 4  # on each side
THRESHOLD = 1.5  # times the neighbours' sum
TARGETS = {(64, 900), (100, 3100), (128, 4000), (170, 4010), (200, 7200)}  # Doppler bin and range
TARGET_AMPLITUDE, CLUTTER_AMPLITUDE = 0.25, 30  # beside noise of 1
PICTURE_DECIBELS, RANGES_IN_A_PIXEL = 50, 8


def detect(fft: Any, echoes: Any, matched: Any, window: Any) -> tuple[Any, Any]:
    """The power in each channel, Doppler bin and range, and where it stands out in range."""
    spectra = fft.fft(echoes, RANGE_POINTS) * fft.fft(matched, RANGE_POINTS)
    ranges = fft.ifft(spectra)[..., len(matched) - 1 : echoes.shape[-1]]
    moving = ranges[:, 2:] - 2 * ranges[:, 1:-1] + ranges[:, :-2]
    power = abs(fft.fft(moving * window[:, None], DOPPLER_POINTS, 1)) ** 2
    cells = power.shape[-1] - 2 * NEIGHBOURS
    around = [power[..., i : i + cells] for i in range(2 * NEIGHBOURS + 1)]
    middle = around.pop(NEIGHBOURS)
    return power, middle > THRESHOLD * sum(around[1:], around[0])


def simulate(channels: int) -> list[NDArray[Any]]:
    """The echoes, the chirp's matched filter, and a window for the pulses."""
    rng = np.random.default_rng(0)

    def noise(*shape: int) -> NDArray[Any]:
        parts = rng.standard_normal((*shape, 2), np.float32) * np.float32(0.5**0.5)
        return parts.view(np.complex64)[..., 0]

    chirp = np.exp(1j * np.pi * (np.arange(TAPS) - TAPS / 2) ** 2 / TAPS)
    echoes = noise(channels, PULSES, SAMPLES) + CLUTTER_AMPLITUDE * noise(SAMPLES)
    for doppler, distance in TARGETS:
        turns = np.exp(2j * np.pi * doppler / DOPPLER_POINTS * np.arange(PULSES))
        echoes[..., distance : distance + TAPS] += TARGET_AMPLITUDE * np.outer(turns, chirp)
    return [echoes, chirp[::-1].conj().astype(np.complex64), np.hanning(PULSES - 2).astype("f4")]


def confirmed(power: fm.Array, hits: fm.Array) -> set[tuple[int, int]]:
    """The cells that every channel detects, in the strongest Doppler bin of their range."""
    total = power.sum(axis=0)[:, NEIGHBOURS:-NEIGHBOURS]
    found = hits.all(axis=0) & (total == total.max(axis=0))
    return {(doppler, cell + NEIGHBOURS) for doppler, cell in fm.argwhere(found).tolist()}


def save_map(power: fm.Array, targets: set[tuple[int, int]], path: Path) -> None:
    """Range runs to the right and Doppler downwards, with a ring around each target."""
    total = power.sum(axis=0)[:, : power.shape[-1] // RANGES_IN_A_PIXEL * RANGES_IN_A_PIXEL]
    strongest = total.reshape(DOPPLER_POINTS, -1, RANGES_IN_A_PIXEL).max(axis=-1)
    levels = 1 + 10 * fm.log10(strongest / strongest.max()) / PICTURE_DECIBELS
    grey = fm.asnumpy((255 * levels.clip(0, 1)).astype(fm.uint8))
    picture = Image.fromarray(grey).convert("RGB")
    for doppler, distance in targets:
        x = distance // RANGES_IN_A_PIXEL
        ImageDraw.Draw(picture).ellipse((x - 12, doppler - 12, x + 12, doppler + 12), outline="red")
    picture.save(path, "PNG")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--channels", type=positive_count, default=16, help="3 or more (default: %(default)s)"
    )
    add_picture_option(parser, "radar.png", "the map")
    options = parser.parse_args()
    if options.channels < 3:
        parser.error("--channels: with fewer than 3, noise alone is confirmed as targets")

    on_host = simulate(options.channels)
    on_device = [fm.asarray(x) for x in on_host]
    power, hits = detect(fm.fft, *on_device)
    expected, _ = detect(scipy.fft, *on_host)
    error = np.linalg.norm(fm.asnumpy(power) - expected) / np.linalg.norm(expected)
    if not error < 1e-4:
        sys.exit(f"error: the map is {error:.1e} from SciPy's")
    targets = confirmed(power, hits)
    print(f"Device: {power.device}; {options.channels} by {PULSES} by {SAMPLES} samples")
    for doppler, distance in sorted(targets):
        print(f"target at Doppler bin {doppler}, range {distance}")
    if targets != TARGETS:
        sys.exit(f"error: the planted targets are at {sorted(TARGETS)}")

    print_beside_scipy(
        lambda: detect(scipy.fft, *on_host),
        lambda: fm.asnumpy(detect(fm.fft, *map(fm.asarray, on_host))[1]),
        lambda: detect(fm.fft, *on_device),
    )
    save_map(power, targets, options.picture)
    print(f"The range-Doppler map is in {options.picture}.")


if __name__ == "__main__":
    main()
