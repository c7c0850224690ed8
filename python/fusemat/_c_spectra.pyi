from fusemat._core import Array, _Device, _DType
from fusemat.signal._windows import WindowSpec

def get_window(
    spec: WindowSpec, length: int, dtype: _DType = None, device: _Device = None
) -> Array: ...
