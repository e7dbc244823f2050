"""Putting shapes into a box. Their sites may lie beyond its edges."""

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.grid import Grid, Nodes

Sites = NDArray[np.integer]


def landing(grid: Grid, sites: Sites) -> tuple[Nodes, NDArray[np.intp]]:
    """The nodes that sites land on, in order, and for each the index of the last site to land there.

    A periodic box wraps, and others clip.
    """
    kept = np.flatnonzero(within(grid, sites))[::-1]
    nodes, first = np.unique(grid.nodes(sites[kept]), return_index=True)
    return nodes, kept[first]


def within(grid: Grid, sites: Sites) -> NDArray[np.bool_]:
    if grid.boundary == "periodic":
        return np.ones(sites.shape[:-1], bool)
    return np.asarray(((sites >= 0) & (sites < grid.size)).all(axis=-1))
