"""The thin things in a picture of a gas: sparks for quanta in flight, and arrows of flow."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.render.segments import Segments
from hopfloom.worlds.gas import planes
from hopfloom.worlds.gas.channels import CHANNELS
from hopfloom.worlds.gas.drawing.colourings import FULL, SPECTRUM, heading
from hopfloom.worlds.gas.drawing.view import GasView
from hopfloom.worlds.gas.world import Gas

MOST_SPARKS = 3000  # of mass, and as many of light
MOST_ARROWS = 420
SPARK = (130, 200, 255)


def mass_sparks(gas: Gas, by_heading: bool) -> Segments:
    return _sparks(gas, planes.FLYING, lambda _, hops: heading(hops.T) if by_heading else np.array(SPARK))


def light_sparks(gas: Gas) -> Segments:
    frequency = np.zeros(planes.COUNT, np.intp)
    frequency[planes.PLANES["photons"]] = np.arange(len(SPECTRUM))
    return _sparks(gas, planes.PHOTONS, lambda plane, _: SPECTRUM[frequency[plane]])


def _sparks(gas: Gas, weights: NDArray[np.int8], colours: Callable[[Any, Any], Any]) -> Segments:
    nodes, plane, random_bits = gas.sample(weights, MOST_SPARKS).T
    hops = CHANNELS[plane % len(CHANNELS)].astype(np.float32)
    # Each strays a little from its site, or they would line up in rows.
    heads = gas.grid.sites(nodes) + (random_bits[:, None] >> [0, 6, 12] & 63) / 45 - 0.7
    bright = colours(plane, hops) * (0.35 + 0.65 * ((random_bits >> 18) / 63) ** 2)[:, None]
    return Segments(np.stack([heads - 0.8 * hops, heads], axis=1), np.stack([0.05 * bright, bright], axis=1))


def arrows(gas: Gas, view: GasView, to_eye: NDArray[np.float64]) -> Segments:
    """Arrows for the mean flow of mass in blocks of the box, or of the slice."""
    grid = gas.grid
    plane, sliced = view.plane(grid), view.mode == "slice"
    sides = np.delete(grid.size, abs(plane.normal).argmax()) if sliced else np.array(grid.size)
    side = max(2, 2 * round((math.prod(sides) / MOST_ARROWS) ** (1 / len(sides)) / 2))
    if sliced:
        nodes, points = plane.nodes_near(grid, max(view.slab, side) / 2)
        points -= np.outer(plane.heights(points), plane.normal)
        along = np.einsum("ni,ki->nk", points, plane.axes)
    else:
        along = points = grid.points(nodes := np.arange(grid.count, dtype=np.int32))
    blocks = (along - along.min(axis=0)) // side
    block = np.ravel_multi_index(tuple(blocks.astype(np.intp).T), tuple(blocks.max(axis=0).astype(int) + 1))
    counts = np.maximum(np.bincount(block), 1)
    means = np.array([np.bincount(block, part) / counts for part in (*points.T, *gas.weighed(planes.FLUX, nodes))]).T
    places, flux = means[:, :3], means[:, 3:]

    size = np.linalg.norm(flux, axis=1, keepdims=True)
    strength = np.minimum(size * (2 * view.exposure / FULL), 1) ** 0.5
    shown = strength[:, 0] > 0.3
    shaft = (0.9 * side * strength * flux / np.maximum(size, 1e-9))[shown]
    tips, barb = places[shown] + shaft / 2, 0.16 * np.cross(shaft, to_eye)
    starts = [tips - shaft, tips - 0.3 * shaft + barb, tips - 0.3 * shaft - barb]
    ends = np.concatenate([np.stack([start, tips], axis=1) for start in starts])
    bright = np.tile((0.7 * heading(shaft.T) + 76) * strength[shown], (3, 1))
    return Segments(ends, np.stack([0.55 * bright, bright], axis=1))
