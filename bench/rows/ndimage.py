"""Filters of images, colour images and volumes."""

import math
from typing import Any

import numpy as np

from bench.row import Cost, Host, Row, Shape, eager, signed, wide

# SciPy takes minutes for all of a large median, so the first rows are checked.
CHECKED_ROWS = 12


def image_filter(
    label: str, function: str, shape: Shape, reach: int, dtype: str = "float32", **options: Any
) -> Row:
    """`reach` is the most rows that a window extends below its element."""

    def inputs() -> list[Host]:
        if dtype == "uint8":
            return [np.random.default_rng(0).integers(0, 256, shape, np.uint8)]
        return signed(shape)

    def reference(x: Host) -> Host:
        from scipy import ndimage

        top = x[: CHECKED_ROWS + reach]
        filtered = getattr(ndimage, function)(top if dtype == "uint8" else wide(top), **options)
        return wide(filtered[:CHECKED_ROWS])

    size = np.dtype(dtype).itemsize * math.prod(shape)
    return Row(
        name=label,
        inputs=inputs,
        cost=Cost(read=size, written=size),
        portable=eager(lambda library, x: getattr(library.ndimage(), function)(x, **options)),
        reference=reference,
        checked=slice(CHECKED_ROWS),
        tolerance=1e-2 if dtype == "uint8" else 0,  # CuPy's integers can be a level from SciPy's
        is_routine=True,
    )


def gaussian(side: int, sigma: int) -> Row:
    name = f"gaussian{side}/{sigma}"
    return image_filter(name, "gaussian_filter", (side, side), 4 * sigma, sigma=sigma)


def colour_gaussian(side: int, sigma: int) -> Row:
    name, shape = f"gaussian{side}rgb/{sigma}", (side, side, 3)
    return image_filter(name, "gaussian_filter", shape, 4 * sigma, "uint8", sigma=(sigma, sigma, 0))


def volume_gaussian(side: int, sigma: int) -> Row:
    name = f"gaussian{side}^3/{sigma}"
    return image_filter(name, "gaussian_filter", (side,) * 3, 4 * sigma, sigma=sigma)


def uniform(side: int, size: int) -> Row:
    return image_filter(f"uniform{side}/{size}", "uniform_filter", (side, side), size, size=size)


def sobel(side: int) -> Row:
    return image_filter(f"sobel{side}", "sobel", (side, side), 1)


def median(side: int, size: int) -> Row:
    return image_filter(f"median{side}/{size}", "median_filter", (side, side), size, size=size)


ROWS = [
    gaussian(4096, 2),
    gaussian(4096, 16),
    colour_gaussian(4096, 2),
    volume_gaussian(256, 2),
    uniform(4096, 5),
    uniform(4096, 101),
    sobel(4096),
    median(4096, 3),
    median(2048, 5),
    median(512, 15),
]
