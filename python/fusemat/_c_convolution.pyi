from fusemat._core import Array, _DType, _Integers

def convolve(
    a: object,
    b: object,
    mode: str,
    method: str,
    axes: _Integers | None = None,
    dtype: _DType = None,
    confines: bool = False,
) -> Array: ...
def correlate(
    a: object,
    b: object,
    mode: str,
    method: str,
    axes: _Integers | None = None,
    dtype: _DType = None,
    confines: bool = False,
) -> Array: ...
def choose_conv_method(
    a: object,
    b: object,
    mode: str,
    method: str,
    axes: _Integers | None = None,
    dtype: _DType = None,
    confines: bool = False,
) -> str: ...
def convolve2d(
    a: object, b: object, mode: str, method: str, boundary: str, fill: complex | None = None
) -> Array: ...
def correlate2d(
    a: object, b: object, mode: str, method: str, boundary: str, fill: complex | None = None
) -> Array: ...
