"""The interface of CUDAMat (V. Mnih, UTML TR 2009-004), on fusemat's fusing engine.

Matrices are 2-D, float32 and column-major, and live on an NVIDIA GPU or else on the CPU. Ops are
queued: call cuda_sync_threads() before reading a clock.
"""

from cudamat import _cudamat as _cudamat, learn
from cudamat._host import reformat
from cudamat._matrix import CUDAMatrix
from cudamat._setup import cublas_init, cublas_shutdown, init, shutdown
from fusemat._matrices import (
    CUDAMatException,
    abs,
    correlate,
    cuda_set_device,
    cuda_sync_threads,
    dot,
    empty,
    exp,
    gamma,
    kron,
    lgamma,
    log,
    log_1_plus_exp,
    mean,
    pow,
    sigmoid,
    soft_threshold,
    sqrt,
    sum,
    tanh,
    vdot,
    where,
)

__all__ = [
    "CUDAMatException",
    "CUDAMatrix",
    "abs",
    "correlate",
    "cublas_init",
    "cublas_shutdown",
    "cuda_set_device",
    "cuda_sync_threads",
    "dot",
    "empty",
    "exp",
    "gamma",
    "init",
    "kron",
    "learn",
    "lgamma",
    "log",
    "log_1_plus_exp",
    "mean",
    "pow",
    "reformat",
    "shutdown",
    "sigmoid",
    "soft_threshold",
    "sqrt",
    "sum",
    "tanh",
    "vdot",
    "where",
]
