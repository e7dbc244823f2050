"""Paths that the law keeps to: no two share a node, and no hop turns by more than one port from the last."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.machine import require_memory
from hopfloom.core.grid import Grid, Points
from hopfloom.worlds.field.sites import Sites


class Nest(NamedTuple):
    """Every site of a polygon or a disc. Those on a ring have a spin; `oct8` leaves some between its rings."""

    offsets: Sites
    ring: NDArray[np.int32]  # its radius, in node spacings
    spins: NDArray[np.uint8]
    spins_back: NDArray[np.uint8]  # for the same rings to run clockwise
    along: NDArray[np.float64]  # the share of the way round


def smallest_ring(grid: Grid) -> int:
    return 2 if grid.lattice == "oct8" else 1


def nest(grid: Grid, radius: int, shape: str) -> Nest:
    """Rings that run anticlockwise, each the rim of the polygon or disc of its radius."""
    hops = grid.ports[[0, 4]] if grid.dimensions == 3 else grid.ports  # on fcc12, in a plane across (1, -1, 1)
    square = len(hops) == 8
    reach = radius + 1 if square else math.ceil(1.16 * (radius + 2))
    require_memory(100 * (2 * reach) ** 2, "rings this large")
    i, j = np.indices((2 * reach + 1,) * 2, np.int32) - reach  # hops along two of the plane's ports
    x, y = (i, j) if square else (i + j / 2, j * math.sqrt(0.75))
    if shape == "circle":
        ring = np.rint(np.hypot(x, y)).astype(np.int32)
    elif square:
        ring = np.maximum(np.maximum(abs(i), abs(j)), np.ceil((abs(i) + abs(j) - 0.5) / math.sqrt(2)).astype(np.int32))
    else:
        ring = np.maximum(np.maximum(abs(i), abs(j)), abs(i + j))
    touching = [(1, 0), (0, 1)] + [(1, -1)] * (not square)
    beyond = np.maximum.reduce([np.roll(ring, (s * a, s * b), (0, 1)) for a, b in touching for s in (1, -1)])

    inside = ring <= radius
    offsets = np.outer(i[inside], hops[0]) + np.outer(j[inside], hops[1 + square])
    ring, on_rim = ring[inside], np.flatnonzero(((beyond > ring) & (ring >= smallest_ring(grid)))[inside])
    path = on_rim[np.lexsort((np.arctan2(y[inside][on_rim], x[inside][on_rim]), ring[on_rim]))]
    forward, back = np.zeros((2, len(ring)), np.uint8)
    along = np.zeros(len(ring))
    while True:  # a disc's rim has corners that are too sharp, and cutting them leaves none
        first, last = np.searchsorted(ring[path], ring[path]), np.searchsorted(ring[path], ring[path], "right")
        place = np.arange(len(path)) - first
        following = first + (place + 1) % (last - first)
        aims = grid.nearest_spins((offsets[path[following]] - offsets[path]) * grid.scale)
        if not len(corners := following[~gentle_turns(grid)[aims, aims[following]]]):
            break
        path = np.delete(path, corners)
    degree = len(grid.ports)
    forward[path], back[path[following]] = aims, (aims + degree // 2 - 1) % degree + 1
    along[path] = place / (last - first)
    return Nest(offsets, ring, forward, back, along)


def gentle_turns(grid: Grid) -> NDArray[np.bool_]:
    """A table by two spins: whether a node keeps the second when quanta arrive along the first."""
    return grid.directions @ grid.directions.T > 0.49


def beaded(along: NDArray[np.float64]) -> NDArray[np.float64]:
    """The share of its peak that a strand holds at each place, with a bead at each whole number. Beads show it
    moving.
    """
    return 0.6 + 0.4 * np.cos(2 * np.pi * along)


class Tracks(NamedTuple):
    sites: Sites
    spins: NDArray[np.uint8]
    heads: Sites  # where each goes on from


def follow(grid: Grid, curves: Points, heads: Sites, headings: NDArray[np.uint8]) -> Tracks:
    """A track along each of `curves`, whose shape is (tracks, points, dimensions) with points about a hop apart.

    Each starts at its head, having come along its heading, which may be 0 for none.
    """
    steps = np.diff(curves, axis=1)
    lengths = np.maximum(np.linalg.norm(steps, axis=-1), 1e-9)
    require_memory(int(150 * lengths.sum()), "lanes this long")
    tangents, hops = steps / lengths[..., None], grid.ports * grid.scale
    units, allowed = grid.directions[1 : len(hops) + 1], gentle_turns(grid)[:, 1 : len(hops) + 1]
    allowed[0] = True
    widest = 0.7 if grid.lattice == "oct8" else 0.49  # the cosine at which a port no longer flanks the curve
    heads, headings, places = heads.copy(), headings.copy(), np.zeros(len(curves), int)
    sites, spins = [heads[:0]], [headings[:0]]
    going = np.flatnonzero(places < steps.shape[1])
    for _ in range(2 * int(lengths.sum(axis=1).max()) + 2 * len(hops)):
        if not len(going):
            break
        here = going, places[going]
        tangent = tangents[here]
        landings = (heads[going] * grid.scale - curves[here])[:, None] + hops
        ahead, aim = np.einsum("npd,nd->np", landings, tangent), np.einsum("pd,nd->np", units, tangent)
        astray = (landings**2).sum(axis=-1) - ahead**2
        costs = np.where(aim > widest, astray.round(9), 1e12 * (2 - aim))
        ports = np.where(allowed[headings[going]], costs, np.inf).argmin(axis=1)
        headings[going] = ports + 1
        sites.append(heads[going])
        spins.append(headings[going])
        heads[going] += grid.ports[ports]
        places[going] += np.clip(np.rint(ahead[np.arange(len(going)), ports] / lengths[here]), 0, 4).astype(int)
        going = going[places[going] < steps.shape[1]]
    return Tracks(np.concatenate(sites), np.concatenate(spins), heads)
