"""Signal processing, with the names, the arguments and the results of scipy.signal."""

from fusemat.signal import _convolution, _filters, _spectra
from fusemat.signal._convolution import *  # noqa: F403
from fusemat.signal._filters import *  # noqa: F403
from fusemat.signal._spectra import *  # noqa: F403

__all__: list[str] = []
__all__ += _convolution.__all__
__all__ += _filters.__all__
__all__ += _spectra.__all__
