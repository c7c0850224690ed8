"""The rows of the table, a module for each family."""

from bench.libraries import load
from bench.rows import (
    convolution,
    elementwise,
    factorisations,
    factors,
    filters,
    kronecker,
    ndimage,
    networks,
    plain,
    products,
    radar,
    reductions,
    routines,
    sparse,
    spectra,
)

FAMILIES = (
    networks,
    elementwise,
    plain,
    reductions,
    products,
    routines,
    factorisations,
    kronecker,
    factors,
    sparse,
    convolution,
    filters,
    spectra,
    ndimage,
    radar,
)
ROWS = {row.name: row for family in FAMILIES for row in family.ROWS}


def compile_row(name: str, gpu: int | None) -> None:
    """Leaves the row's kernels in torch.compile's disk cache."""
    library, row = load("compiled", gpu), ROWS[name]
    if form := library.form(row):
        library.wait(form(library, row.inputs())())
        library.release()
