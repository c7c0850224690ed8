from typing import SupportsIndex

from fusemat._core import Array, _Device, _DType, _Operand
from fusemat.signal._segments import Segmenting
from fusemat.signal._windows import WindowSpec

def hilbert(
    x: _Operand,
    N: SupportsIndex | None = None,
    axis: SupportsIndex = -1,
) -> Array: ...
def get_window(
    spec: WindowSpec, length: int, dtype: _DType = None, device: _Device = None
) -> Array: ...
def stft(x: Array, segments: Segmenting, extension: int, completes_last: bool) -> Array: ...
def istft(spectra: Array, segments: Segmenting, time_axis: int, was_extended: bool) -> Array: ...
def spectrogram(x: Array, segments: Segmenting, mode: int) -> Array: ...
def welch(x: Array, segments: Segmenting, average: int, y: Array | None = None) -> Array: ...
def ca_cfar(
    power: Array,
    along: tuple[tuple[int, int, int, int], ...],
    factor: float | None = None,
    false_alarms: float | None = None,
) -> tuple[Array, Array]: ...
