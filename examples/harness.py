"""What the examples need: counts and paths on the command line, and a clock."""

import argparse
import statistics
import timeit
from collections.abc import Callable
from pathlib import Path

RUNS = 5


def positive_count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def picture_path(text: str) -> Path:
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{path} is not a file in a folder that exists")
    return path


def wall_seconds(work: Callable[[], object]) -> float:
    """The median of a few runs, which leaves out what only the first one pays for."""
    return statistics.median(timeit.repeat(work, number=1, repeat=RUNS))
