"""The phase that winds once round each of some vortices, and each node's distance from them.

The phase jumps by a whole turn across a surface that the vortices bound, and is otherwise as smooth as it can be. So it
solves Poisson's equation, with sources only on that surface. The surface hangs from the vortices like a curtain, down
the last axis, and is closed by a lid at the floor of the box.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage
from scipy.spatial import KDTree

from hopfloom.core.grid import Grid, Points
from hopfloom.knots.geometry import resample

Box = NDArray[np.float32]  # a value at each whole coordinate, indexed [x, y, z], whether or not a site is there

TURN = np.float32(2 * np.pi)
FINE = 0.1  # the spacing of the points that stand for a curve
COARSE, EXACT_WITHIN = 3, 6  # distances are taken at every third coordinate, and again at the nodes within 6 units


class Circulation(NamedTuple):
    """Each has a value for every node."""

    phase: NDArray[np.float32]  # from −π to π, and about 0 far from the vortices
    distance: NDArray[np.float32]


def round_curves(grid: Grid, curves: list[Points]) -> Circulation:
    """The phase grows round each closed curve by the right hand. In a periodic box, the curves may cross its faces."""
    curves = [resample(curve, FINE) for curve in curves]
    shift = _shift_into_box(grid, points := np.vstack(curves))
    # A curve becomes a path from cube to cube. Each step along x or y has a strip of the curtain below it.
    strips = np.zeros((2, *grid.size), np.float32)  # the top of each strip, among the links along x and along y
    for curve in curves:
        cubes = np.floor(curve + shift).astype(int)
        (x, y, z), (next_x, next_y, _) = cubes.T, np.roll(cubes, -1, axis=0).T
        np.add.at(strips[1], (np.maximum(x, next_x), y, z), x - next_x)
        np.add.at(strips[0], (next_x, np.maximum(y, next_y), z), next_y - y)
    across_x, across_y = _hung(strips)
    return _circulation(grid, [across_x, across_y], across_y[..., 0].cumsum(axis=1) - across_y[..., 0], shift, points)


def round_points(grid: Grid, points: Points, charges: NDArray[np.integer]) -> Circulation:
    """In a flat box. The phase grows anticlockwise round a charge of 1. Unless it has walls, they must add up to 0."""
    shift = _shift_into_box(grid, points / grid.scale)
    strips = np.zeros(grid.size, np.float32)
    np.add.at(strips, tuple((np.floor(points / grid.scale + shift).astype(int) % grid.size).T), -charges)
    across_x = _hung(strips)
    return _circulation(grid, [across_x], across_x[:, 0].cumsum() - across_x[:, 0], shift, points)


def search_tree(grid: Grid, points: Points) -> KDTree:
    """For finding the nearest of these points, also across the faces of a periodic box."""
    period = grid.extent if grid.boundary == "periodic" else None
    points = points if period is None else points % period % period  # twice, since −1e-20 % 5 is 5
    return KDTree(points, boxsize=period, balanced_tree=False, compact_nodes=False)


def _shift_into_box(grid: Grid, sites: Points) -> NDArray[np.int64]:
    """The whole shift that brings them to the middle of a periodic box."""
    middle = (sites.min(axis=0) + sites.max(axis=0)) / 2
    return np.rint(np.subtract(grid.size, 1) / 2 - middle).astype(int) * (grid.boundary == "periodic")


def _hung(tops: Box) -> Box:
    return tops[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _circulation(grid: Grid, curtain: list[Box], lid: Box, shift: NDArray[np.int64], points: Points) -> Circulation:
    """`curtain` has the turns that the phase jumps by along each link of the other axes, and `lid` along the last."""
    weights = 1 / grid.scale**2
    source = np.zeros(grid.size, np.float32)
    for axis, jumps in enumerate(curtain):
        source += weights[axis] * (jumps - np.roll(jumps, 1, axis))
    # The lid cuts the links from the floor to what is beyond it: the ceiling, vacuum half a link away, or nothing.
    source[..., 0] -= weights[-1] * lid * {"periodic": 1, "open": 2, "wall": 0}[grid.boundary]
    source[..., -1] += weights[-1] * lid * (grid.boundary == "periodic")
    turns = np.roll(_solve_poisson(grid, source), -shift, range(grid.dimensions))
    sites = grid.sites(np.arange(grid.count, dtype=np.int32))
    turns = turns[tuple(sites.T)]
    if grid.boundary != "open":  # any constant may be added to the phase
        turns -= _mean_direction(turns)
    return Circulation(TURN * (turns - np.rint(turns)), _distances(grid, sites, points))


def _mean_direction(turns: NDArray[np.float32]) -> float:
    """In turns. It is rounded, since the last bits of NumPy's sines differ between processors."""
    return round(256 * float(np.arctan2(np.sin(TURN * turns).sum(), np.cos(TURN * turns).sum()) / TURN)) / 256


def _solve_poisson(grid: Grid, source: Box) -> Box:
    """The values whose laplacian is `source`. They repeat, are level at a wall, or are zero at an open edge."""
    # Wave number k has `first + step * k` half wavelengths across the box.
    forward, backward, first, step = {
        "periodic": (fft.rfftn, fft.irfftn, 0, 2),
        "wall": (fft.dctn, fft.idctn, 0, 1),
        "open": (fft.dstn, fft.idstn, 1, 1),
    }[grid.boundary]
    waves = forward(source)
    stiffness: Any = sum(
        ((2 - 2 * np.cos(np.pi * (first + step * k) / side)) / scale**2).astype(np.float32)
        for k, side, scale in zip(np.indices(waves.shape, sparse=True), grid.size, grid.scale, strict=True)
    )
    return backward(waves / np.where(stiffness > 0, -stiffness, np.inf), s=grid.size)


def _distances(grid: Grid, sites: NDArray[np.int32], points: Points) -> NDArray[np.float32]:
    shape = (np.array(grid.size) - 1) // COARSE + 2
    sparse = points[:: round(1 / FINE)] if grid.dimensions == 3 else points
    coarse = search_tree(grid, sparse).query(np.moveaxis(np.indices(shape), 0, -1) * (COARSE * grid.scale))[0]
    distance = ndimage.map_coordinates(coarse, sites.T / COARSE, np.float32, order=1)
    near = distance < EXACT_WITHIN
    distance[near] = search_tree(grid, points).query(sites[near] * grid.scale)[0]
    return distance
