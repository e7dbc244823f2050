"""Lattice geometry that actions share. Sites here may lie beyond the box, as a shape's do before it is laid."""

import itertools

import numpy as np
from numpy.typing import NDArray

from hopfloom.worlds.grid import Grid, Nodes, Points

Sites = NDArray[np.integer]


def nearest_sites(grid: Grid, points: Points) -> Sites:
    around = np.array(list(itertools.product((0, -1, 1), repeat=grid.dimensions)))
    near = np.rint(points / grid.scale).astype(np.int64)[:, None] + around
    distances = np.where(grid.is_site(near), ((near * grid.scale - points[:, None]) ** 2).sum(axis=-1), np.inf)
    return near[np.arange(len(near)), distances.argmin(axis=1)]


def nearest_spins(grid: Grid, vectors: Points) -> NDArray[np.uint8]:
    """A vector of no length gives 0, which is inert."""
    scores = np.einsum("nd,pd->np", vectors, grid.directions[: len(grid.ports) + 1])
    scores -= 1e-10 * np.arange(scores.shape[1])  # a tie goes to the lowest, whatever the rounding
    return scores.argmax(axis=1).astype(np.uint8)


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
