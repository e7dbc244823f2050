"""Finds the vortices of two quantities, which are the places where both are zero."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.core.grid import Grid
from hopfloom.knots.strands import Strand, Topology


def trace_vortices(grid: Grid, re: NDArray[Any], im: NDArray[Any]) -> Topology:
    """The lines on which `re` and `im` are both zero, or in a flat world the points. docs/superfluid.md has the method.

    Round a line, the phase of `re + i·im` grows by the right hand. Round a point of charge 1 it grows anticlockwise.

    Args:
        grid: The box.
        re: A value for each node. NaN counts as 0.
        im: The same.

    Returns:
        The vortices as strands, with those of the most points first.
    """
    with np.errstate(over="ignore"):
        sites, nodes, counts, windings, closed, charges = _native.trace_vortices(
            grid.native, np.asarray(re, np.float32), np.asarray(im, np.float32)
        )
    sites, windings, ends = sites[:, : grid.dimensions], windings[:, : grid.dimensions], counts.cumsum()
    columns = (column.tolist() for column in (ends - counts, ends, windings, closed.astype(bool), charges))
    found = [
        Strand(grid, sites[start:end], nodes[start:end], tuple(winding), is_closed, _native.VORTEX_STEPS, charge)
        for start, end, winding, is_closed, charge in zip(*columns, strict=True)
    ]
    found.sort(key=lambda line: -len(line.nodes))
    return Topology([line for line in found if line.closed], lambda: [line for line in found if not line.closed])
