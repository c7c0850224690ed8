"""Work that is bound by arithmetic: matrix products."""

import numpy as np

import cudamat as cm
from bench.row import FLOAT_BYTES, SOME_ROWS, Cost, Row, expression, in_place, signed, wide


def gemm(side: int) -> Row:
    shape, size = (side, side), FLOAT_BYTES * side * side
    return Row(
        name=f"gemm{side}",
        inputs=lambda: signed(shape, shape),
        cost=Cost(read=2 * size, written=size, flops=2 * side**3),
        portable=expression(lambda _, a, b: a @ b),
        cudamat=in_place(lambda a, b, out: cm.dot(b, a, target=out), shape),
        numpy=in_place(np.matmul, shape),
        reference=lambda a, b: wide(a[SOME_ROWS]) @ wide(b),
        checked=SOME_ROWS,
    )


ROWS = [gemm(1024), gemm(4096), gemm(8192)]
