from collections.abc import Sequence
from typing import SupportsIndex

from fusemat._core import Array, _DType, _Integers, _Operand, _Out

def dot(a: _Operand, b: _Operand, out: _Out = None) -> Array: ...
def inner(a: _Operand, b: _Operand, /) -> Array: ...
def vdot(a: _Operand, b: _Operand, /) -> Array: ...
def kron(a: _Operand, b: _Operand) -> Array: ...
def outer(a: _Operand, b: _Operand, out: _Out = None) -> Array: ...
def vecdot(
    x1: _Operand, x2: _Operand, /, out: _Out = None, *, axis: SupportsIndex = -1
) -> Array: ...
def tensordot(a: _Operand, b: _Operand, axes: SupportsIndex | Sequence[_Integers] = 2) -> Array: ...
def cross(
    a: _Operand,
    b: _Operand,
    axisa: SupportsIndex = -1,
    axisb: SupportsIndex = -1,
    axisc: SupportsIndex = -1,
    axis: SupportsIndex | None = None,
) -> Array: ...
def trace(
    a: _Operand,
    offset: SupportsIndex = 0,
    axis1: SupportsIndex = 0,
    axis2: SupportsIndex = 1,
    dtype: _DType = None,
    out: _Out = None,
) -> Array: ...

# For the Python half alone.
def einsum(
    subscripts: str, arrays: Sequence[Array], out: _Out = None, dtype: _DType = None
) -> Array: ...
