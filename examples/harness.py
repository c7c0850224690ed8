"""What the examples need: counts and paths on the command line, and a clock."""

import argparse
import statistics
import timeit
from collections.abc import Callable
from pathlib import Path

import fusemat as fm

RUNS = 5


def positive_count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _picture_path(text: str) -> Path:
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{path} is not a file in a folder that exists")
    return path


def add_picture_option(parser: argparse.ArgumentParser, default: str, subject: str) -> None:
    parser.add_argument(
        "--picture",
        type=_picture_path,
        default=default,
        metavar="FILE.png",
        help=f"where to draw {subject} (default: %(default)s)",
    )


def wall_seconds(work: Callable[[], object]) -> float:
    """The median of a few runs, which leaves out what only the first one pays for."""
    return statistics.median(timeit.repeat(work, number=1, repeat=RUNS))


def print_beside_scipy(
    by_scipy: Callable[[], object],
    with_transfers: Callable[[], object],
    on_device: Callable[[], object],
) -> None:
    def without_transfers() -> None:
        _held = on_device()  # work that nobody holds would be dropped
        fm.synchronize()

    timed = {
        "SciPy": by_scipy,
        "fusemat, with transfers": with_transfers,
        "fusemat, without": without_transfers,
    }
    for name, work in timed.items():
        print(f"{name:26}{wall_seconds(work) * 1e3:10.2f} ms")
