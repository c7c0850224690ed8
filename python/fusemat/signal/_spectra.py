"""Windows, spectral estimates and detection."""

from fusemat._c_spectra import hilbert
from fusemat.signal._detection import ca_cfar
from fusemat.signal._estimates import csd, istft, periodogram, spectrogram, stft, welch
from fusemat.signal._windows import get_window

__all__ = [
    "ca_cfar",
    "csd",
    "get_window",
    "hilbert",
    "istft",
    "periodogram",
    "spectrogram",
    "stft",
    "welch",
]
