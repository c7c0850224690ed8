"""NumPy, with as many BLAS threads as fusemat has."""

import os
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bench.libraries import Library
from bench.row import Form, Row


class Numpy(Library):
    xp = np

    def __init__(self, gpu: int | None) -> None:
        super().__init__(gpu)
        threads = int(os.environ.get("FUSEMAT_NUM_THREADS") or len(os.sched_getaffinity(0)))
        self.threads = threads
        threadpool_limits(threads, user_api="blas")
        self.version = f"{np.__version__} ({threads} BLAS threads)"

    def form(self, row: Row) -> Form:
        return row.numpy or row.portable

    def sparse(self) -> Any:
        from scipy import sparse

        return sparse

    def signal(self) -> Any:
        from scipy import signal

        return signal

    def ndimage(self) -> Any:
        from scipy import ndimage

        return ndimage

    def fft(self) -> Any:
        from scipy import fft

        return fft

    def rfft2(self, x: Any) -> Any:
        from scipy import fft  # slow to import, and unlike NumPy's it has threads

        return fft.rfft2(x, workers=self.threads)

    def stable_argsort(self, x: Any) -> Any:
        return np.argsort(x, kind="stable")
