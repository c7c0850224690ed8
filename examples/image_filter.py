"""Spoils a photograph with specks, cleans it, blurs it and finds its edges, and draws all four.

The same code runs on SciPy and fusemat. The default photograph is china.jpg from scikit-learn: by
danielbuechele, https://www.flickr.com/photos/danielbuechele/6061409035/, under CC BY 2.0
(https://creativecommons.org/licenses/by/2.0/).
"""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import scipy.ndimage
from numpy.typing import NDArray
from PIL import Image, ImageOps

import fusemat as fm
from harness import add_picture_option, print_beside_scipy

CREDIT = "Photograph: china.jpg by danielbuechele on Flickr, CC BY 2.0, filtered"
SPECKS = 0.1  # of the pixels
MEDIAN_SIZE, BLUR_SIGMA, EDGE_SIGMA = 3, 4, 1
BLACK_EDGE = 150  # the strength from which an edge is drawn black


def process(xp: Any, ndimage: Any, specked: Any) -> tuple[Any, Any, Any]:
    """The cleaned and the blurred photograph, and the strength of its edges."""
    cleaned = ndimage.median_filter(specked, MEDIAN_SIZE, axes=(0, 1))
    blurred = ndimage.gaussian_filter(cleaned, BLUR_SIGMA, axes=(0, 1))
    grey = ndimage.gaussian_filter(cleaned.mean(axis=-1, dtype=xp.float32), EDGE_SIGMA)
    return cleaned, blurred, xp.hypot(ndimage.sobel(grey, 0), ndimage.sobel(grey, 1))


def read_photograph(path: Path) -> NDArray[np.uint8]:
    """Rows, columns and three colours, the right way up, and white where it is transparent."""
    try:
        with Image.open(path) as picture:
            if picture.mode.startswith(("I", "F")):  # Pillow would clip these to 255
                sys.exit(f"error: {path} has more than 8 bits a channel; save it with 8")
            upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        sys.exit(f"error: cannot read {path}: {error}")
    paper = Image.new("RGBA", upright.size, "white")
    return np.asarray(Image.alpha_composite(paper, upright).convert("RGB"))


def default_photograph() -> Path:
    package = find_spec("sklearn")  # importing it would take longer than all the rest
    if package is None or package.origin is None:
        sys.exit("error: name a photograph, or install scikit-learn for the default one")
    return Path(package.origin).parent / "datasets" / "images" / "china.jpg"


def add_specks(photograph: NDArray[np.uint8]) -> NDArray[np.uint8]:
    draws = np.random.default_rng(0).random(photograph.shape[:2], np.float32)
    specked = photograph.copy()
    specked[draws < SPECKS] = 0
    specked[draws < SPECKS / 2] = 255
    return specked


def save_panels(specked: fm.Array, results: tuple[Any, Any, Any], path: Path) -> None:
    cleaned, blurred, edges = results
    ink = (255 * (1 - edges / BLACK_EDGE)).clip(0, 255).astype(fm.uint8)
    drawing = fm.broadcast_to(ink[..., None], cleaned.shape)
    rows = [fm.concat(panels, axis=1) for panels in ((specked, cleaned), (blurred, drawing))]
    Image.fromarray(fm.asnumpy(fm.concat(rows))).save(path, "PNG")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photograph", nargs="?", type=Path, help="any picture that Pillow reads")
    add_picture_option(parser, "image_filter.png", "the results")
    options = parser.parse_args()
    if options.photograph is None:
        options.photograph = default_photograph()
        print(CREDIT)
    elif options.photograph.resolve() == options.picture.resolve():
        parser.error("--picture would overwrite the photograph")

    on_host = add_specks(read_photograph(options.photograph))
    on_device = fm.asarray(on_host)
    results = process(fm, fm.ndimage, on_device)
    expected = process(np, scipy.ndimage, on_host)
    for name, ours, theirs in zip(("median", "blur", "edges"), results, expected, strict=True):
        error = np.abs(fm.asnumpy(ours).astype(np.float32) - theirs).max()
        if not error < 0.01:
            sys.exit(f"error: the {name} can be {error:.3g} levels from SciPy's")
    rows, columns, _ = on_host.shape
    print(f"Device: {on_device.device}; {columns} by {rows} pixels; the results are SciPy's")

    print_beside_scipy(
        lambda: process(np, scipy.ndimage, on_host),
        lambda: [fm.asnumpy(x) for x in process(fm, fm.ndimage, fm.asarray(on_host))],
        lambda: process(fm, fm.ndimage, on_device),
    )
    save_panels(on_device, results, options.picture)
    print(f"The specked, cleaned and blurred photograph and its edges are in {options.picture}.")


if __name__ == "__main__":
    main()
