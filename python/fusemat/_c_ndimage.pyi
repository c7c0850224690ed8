from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from fusemat._core import Array, _DType, _Operand, _Out

_Window: TypeAlias = tuple[tuple[int, int, int, int], ...]

def separable_filter(
    x: _Operand,
    window: _Window,
    constant: complex,
    dtype: _DType,
    out: _Out,
    weights: NDArray[np.float64] | None,
) -> Array: ...
def rank_filter(
    x: _Operand,
    window: _Window,
    constant: complex,
    dtype: _DType,
    out: _Out,
    footprint: NDArray[np.bool_] | None,
    rank: int,
) -> Array: ...
def gaussian_weights(weights: NDArray[np.float64], sigma: float, order: int) -> None: ...
