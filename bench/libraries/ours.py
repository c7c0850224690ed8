"""The two front ends."""

from typing import Any

from numpy.typing import DTypeLike

import cudamat as cm
import fusemat as fm
from bench.libraries import Library
from bench.row import Form, Host, Row, Shape


class Fusemat(Library):
    xp = fm
    version = fm.__version__
    tolerance = 1e-5

    submit = staticmethod(fm.flush)

    def upload(self, host: Host) -> Any:
        return fm.asarray(host)

    def to_host(self, array: Any) -> Host:
        return fm.asnumpy(array)

    def wait(self, outputs: Any) -> None:
        fm.synchronize()

    def kernels(self) -> int:
        return fm.stats()["kernels"]

    def sigmoid(self, x: Any) -> Any:
        return fm.sigmoid(x)

    def sparse(self) -> Any:
        return fm.sparse

    def signal(self) -> Any:
        return fm.signal

    def ndimage(self) -> Any:
        return fm.ndimage


class Cudamat(Fusemat):
    """Holds the transpose of each row-major array, so that it works on the same bytes."""

    def form(self, row: Row) -> Form | None:
        return row.cudamat

    def upload(self, host: Host) -> Any:
        return cm.CUDAMatrix(host.T, copy_on_host=False)

    def download(self, array: Any, rows: slice | None) -> Host:
        return super().download(array.array.T, rows)

    def empty(self, shape: Shape, dtype: DTypeLike) -> Any:
        rows, columns = shape
        return cm.empty((columns, rows))
