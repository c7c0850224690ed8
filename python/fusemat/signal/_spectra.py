"""Windows, spectral estimates and detection."""

from fusemat.signal._windows import get_window

__all__ = ["get_window"]
