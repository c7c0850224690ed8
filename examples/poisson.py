"""Solves the 2-D Poisson equation by conjugate gradients, with a sparse matrix and an operator.

On the unit square, -(u_xx + u_yy) = f, and u is 0 on the edges. Second differences along x and y
make a Kronecker sum of two tridiagonal matrices, which can be formed or applied as it is.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import fusemat as fm
from harness import add_picture_option, positive_count, wall_seconds

TOLERANCE = 1e-9  # of the residual, relative to f
STEPS_BETWEEN_CHECKS = 16
WAVES = 3  # half-waves of the known solution along x
# Second differences are wrong by about h**2 / 12 times a fourth derivative.
ERROR_OVER_H_SQUARED = 30
PICTURE_SIDE = 512


def known_solution(points: int) -> tuple[fm.Array, fm.Array]:
    """u and f at the inner points of the grid, as vectors in which x runs fastest."""
    x = fm.arange(1, points + 1) / (points + 1)
    y, k = x[:, None], WAVES * fm.pi
    across = fm.exp(x) * fm.sin(k * x)
    across_xx = (1 - k**2) * across + 2 * k * fm.exp(x) * fm.cos(k * x)
    down = 4 * y * (1 - y) * fm.exp(-y)
    down_yy = 4 * (5 * y - y**2 - 4) * fm.exp(-y)
    return (across * down).reshape(-1), -(across_xx * down + across * down_yy).reshape(-1)


def second_difference(points: int) -> fm.sparse.spmatrix:
    weights = np.array([-1, 2, -1]) * (points + 1) ** 2
    return fm.sparse.diags(weights, [-1, 0, 1], shape=(points, points))


def conjugate_gradients(
    matrix: fm.sparse.spmatrix | fm.linalg.KroneckerSum, f: fm.Array
) -> tuple[fm.Array, int]:
    """The solution, and the steps that it took."""
    u, residual, direction = fm.zeros_like(f), f.copy(), f.copy()
    squares = residual @ residual
    goal = TOLERANCE**2 * float(squares)
    steps = 0
    # Only this test waits for the device. Between tests the steps queue up, and their ops fuse.
    while float(squares) > goal:
        for _ in range(STEPS_BETWEEN_CHECKS):
            product = matrix @ direction
            length = squares / fm.maximum(direction @ product, sys.float_info.min)
            u += length * direction
            residual -= length * product
            before, squares = squares, residual @ residual
            direction = residual + squares / fm.maximum(before, sys.float_info.min) * direction
        steps += STEPS_BETWEEN_CHECKS
    return u, steps


def directly(operator: fm.linalg.KroneckerSum, f: fm.Array) -> tuple[fm.Array, int]:
    """By the factors' eigenvectors, which the operator keeps after its first solution."""
    u = operator.solve(f)
    fm.synchronize()  # only so that the clock sees the work
    return u, 0


def save_picture(fields: list[fm.Array], points: int, path: Path) -> None:
    """Draws them side by side, each to its own scale: red above 0 and blue below."""
    scaled = [(x / abs(x).max()).reshape(points, points)[::-1] for x in fields]
    levels = fm.asnumpy(fm.concat(scaled, axis=1))
    colours = np.stack([1 + levels.clip(max=0), 1 - np.abs(levels), 1 - levels.clip(min=0)], -1)
    picture = Image.fromarray((255 * colours).astype(np.uint8))
    picture.resize((len(fields) * PICTURE_SIDE, PICTURE_SIDE)).save(path, "PNG")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--points", type=positive_count, default=255, help="along each side (default: %(default)s)"
    )
    add_picture_option(parser, "poisson.png", "the solution and its error")
    options = parser.parse_args()

    points = options.points
    exact, f = known_solution(points)
    t = second_difference(points)
    operator = fm.linalg.KroneckerSum(t, t)
    methods = {
        "CG, sparse matrix": partial(conjugate_gradients, fm.sparse.kronsum(t, t), f),
        "CG, operator": partial(conjugate_gradients, operator, f),
        "operator.solve": partial(directly, operator, f),
    }
    print(f"Device: {f.device}; {points} by {points} unknowns in {f.dtype}")
    print(f"{'':20}{'steps':>8}{'ms':>10}{'error':>10}")
    for name, method in methods.items():
        u, steps = method()
        error = float(abs(u - exact).max())
        if not error <= ERROR_OVER_H_SQUARED / (points + 1) ** 2:
            sys.exit(f"error: by {name}, u is {error:.1e} from the known solution")
        print(f"{name:20}{steps:8}{wall_seconds(method) * 1e3:10.2f}{error:10.1e}")
    save_picture([u, u - exact], points, options.picture)
    print(f"The errors are those of the grid. The solution and its error are in {options.picture}.")


if __name__ == "__main__":
    main()
