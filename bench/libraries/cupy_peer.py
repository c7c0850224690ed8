"""CuPy."""

import os
from typing import Any

os.environ["CUPY_TF32"] = "0"

import cupy
from cupyx.scipy import ndimage, signal, sparse, special

from bench.libraries import Library
from bench.row import Host


class Cupy(Library):
    xp = cupy
    version = cupy.__version__

    def __init__(self, gpu: int | None) -> None:
        super().__init__(gpu)
        if gpu is None:
            raise RuntimeError("CuPy needs a GPU")
        self.device = cupy.cuda.Device(gpu)
        self.device.use()

    def to_host(self, array: Any) -> Host:
        host: Host = cupy.asnumpy(array)
        return host

    def release(self) -> None:
        cupy.get_default_memory_pool().free_all_blocks()

    def wait(self, outputs: Any) -> None:
        self.device.synchronize()

    def sigmoid(self, x: Any) -> Any:
        return special.expit(x)

    def generator(self) -> Any:
        return cupy.random  # unlike its Generator, this fills a whole array in one cuRAND call

    def correlate(self, image: Any, kernel: Any) -> Any:
        return ndimage.correlate(image, kernel, mode="constant")

    def sparse(self) -> Any:
        return sparse

    def signal(self) -> Any:
        return signal

    def ndimage(self) -> Any:
        return ndimage

    def stable_argsort(self, x: Any) -> Any:
        return cupy.argsort(x)  # it has no other kind
