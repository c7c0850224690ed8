from typing import Any, TypeAlias

from numpy.typing import NDArray

from fusemat._core import Array, _Device, _DType, _Operand
from fusemat.signal._windows import WindowSpec

_Resampling: TypeAlias = tuple[int, int, int, complex]

def lfilter(
    b: _Operand, a: _Operand, x: _Operand, axis: int, zi: _Operand | None = None
) -> Array | tuple[Array, Array]: ...
def sosfilt(
    sos: _Operand, x: _Operand, axis: int, zi: _Operand | None = None
) -> Array | tuple[Array, Array]: ...
def lfilter_zi(b: _Operand, a: _Operand, device: _Device = None) -> Array: ...
def sosfilt_zi(sos: _Operand, device: _Device = None) -> Array: ...
def upfirdn(x: _Operand, axis: int, how: _Resampling, h: _Operand) -> Array: ...
def resample_poly(
    x: _Operand,
    axis: int,
    how: _Resampling,
    taps: _Operand | None = None,
    window: WindowSpec | None = None,
) -> Array: ...
def firwin(
    numtaps: int,
    cutoffs: NDArray[Any],
    pass_zero: bool,
    window: WindowSpec,
    scale: bool,
    dtype: _DType = None,
    device: _Device = None,
) -> Array: ...
