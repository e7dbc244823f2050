"""Turns the field's chains of aimed nodes into strands."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom.core.grid import Grid, Nodes
from hopfloom.knots.strands import Strand
from hopfloom.worlds.field.sites import within


def strands_along(grid: Grid, nodes: Nodes, spins: NDArray[np.uint8], counts: ArrayLike, closed: bool) -> list[Strand]:
    """The strands whose nodes follow one another in `nodes`. The first has `counts[0]` of them, and so on."""
    counts = np.asarray(counts, int)
    ends = counts.cumsum()
    starts, walked = ends - counts, np.zeros((len(nodes) + 1, grid.dimensions), np.int32)
    np.cumsum(grid.ports.take(spins - 1, axis=0), axis=0, out=walked[1:])
    sites = walked[:-1] + (grid.sites(nodes[starts]) - walked[starts]).repeat(counts, axis=0)
    windings = (walked[ends] - walked[starts]) // grid.size * closed
    return [
        Strand(grid, sites[start:end], nodes[start:end], tuple(winding), closed)
        for start, end, winding in zip(starts.tolist(), ends.tolist(), windings.tolist(), strict=True)
    ]


def cut_strands(grid: Grid, occupied: Nodes, spins: NDArray[np.uint8], on_cycles: Nodes) -> list[Strand]:
    """The longest chains of occupied nodes that are on no cycle, in which each node aims at the next.

    A chain ends where it would turn back, which is a collision. Where two merge, the straighter one goes on.
    """
    loose = (spins >= 1) & (spins <= len(grid.ports)) & ~np.isin(occupied, on_cycles)
    nodes, spins = occupied[loose], spins[loose]
    hops = grid.ports.take(spins - 1, axis=0)
    targets = grid.sites(nodes) + hops
    ahead = np.searchsorted(nodes, grid.nodes(targets)).clip(max=len(nodes) - 1)
    straightness = (grid.directions @ grid.directions.T)[spins, spins[ahead]]
    feeders = np.flatnonzero(within(grid, targets) & (nodes[ahead] == grid.nodes(targets)) & (straightness > -1e-9))
    feeders = feeders[np.argsort(-straightness[feeders], kind="stable")]
    fed, straightest = np.unique(ahead[feeders], return_index=True)

    # Each round doubles how far back every node looks, until it sees the head of its chain.
    heads, places = np.arange(len(nodes)), np.zeros(len(nodes), int)
    heads[fed], places[fed] = feeders[straightest], 1
    for _ in range(len(nodes).bit_length()):
        places, heads = places + places[heads], heads[heads]
    counts = np.bincount(heads, minlength=len(nodes))
    counts[(counts < 2) | (places > 0)] = 0  # a box two sites wide has rings of two nodes, which have no head
    order = np.lexsort((places, heads))
    order = order[counts[heads[order]] > 0]
    return strands_along(grid, nodes[order], spins[order], counts[counts > 0], False)
