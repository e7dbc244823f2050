"""Draws a gas: solid sites as balls, the rest as glowing fog, and quanta in flight as sparks."""

from typing import Any

import numpy as np

from hopfloom import _native
from hopfloom.render.actors import Array
from hopfloom.render.camera import Camera
from hopfloom.render.gas.amounts import solid_weights
from hopfloom.render.gas.colours import LOOKS, TOUCHING
from hopfloom.render.gas.lines import Lines, arrows, box_edges, light_sparks, mass_sparks
from hopfloom.render.gas.view import GasView
from hopfloom.render.layer import Layer
from hopfloom.render.slicing import Slice, slab_light
from hopfloom.worlds.gas.world import Gas
from hopfloom.worlds.grid import Grid
from hopfloom.worlds.machine import thread_count

FOG = 50  # the light that white gives, along the mean side of the box
HAZE = 0.02  # the share of the box that fog fills when it is halved, since a full box would hide itself
GHOST = 0.8  # the share of the fog that is left round a slice of one plane
LARGEST_BALL = 1.05
BLOOM, SLICE_BLOOM = 0.5, 0.2


class GasLayer(Layer):
    def __init__(self, renderer: Any) -> None:
        self._slice = Slice(renderer)
        self._placed: tuple[Grid, Array] | None = None

    def update(self, gas: Gas, view: GasView, camera: Camera, line_width: float) -> float:
        grid, look = gas.grid, LOOKS[view.color]
        sliced = view.mode == "slice"
        flat = sliced and view.slab == 1
        self._line_width = line_width
        self._lines = [box_edges(grid), *([arrows(gas, view, camera.back)] if view.arrows else [])]
        if sliced:
            self._slice.show(gas, view, line_width)

        def kept(points: Array) -> Array:
            return slab_light(grid, view, points, camera) if sliced else np.ones(len(points), np.float32)

        self._fog = (look.fog if look.fog and view.solids else look.colouring.paint)(gas, view, None)
        self._gain = FOG / np.cbrt(grid.extent.prod()) * (GHOST / (1 + _filled(self._fog) / HAZE) if flat else 1)
        if sliced:
            self._fog = (self._fog * kept(self._positions(gas))[:, None] ** 1.4).astype(np.uint8)
        if not flat:
            self._gain /= 1 + _filled(self._fog) / HAZE

        solid = gas.weighed(solid_weights(gas))[0] if view.solids and not flat else np.empty(0, np.int32)
        nodes = np.flatnonzero(solid).astype(np.int32)
        nodes = nodes[kept(grid.points(nodes)) == 1] if sliced else nodes
        radii = np.minimum(np.cbrt(solid[nodes] / TOUCHING) * 0.5**0.5, LARGEST_BALL).astype(np.float32)
        self._balls = (nodes, radii, *look.balls(gas, view, nodes)) if len(nodes) else None

        if view.sparks and not flat:
            sparks = [mass_sparks(gas, view.color == "flow")] if look.mass_sparks else []
            sparks += [light_sparks(gas)] if look.light_sparks else []
            self._lines += [Lines(ends, light * kept(ends[:, 1])[:, None, None] ** 1.5) for ends, light in sparks]
        return SLICE_BLOOM if flat else BLOOM

    def retouch(self, pixels: Array, camera: Camera) -> None:
        self._slice.retouch(pixels, camera)
        frame = [vector.tolist() for vector in (camera.eye, camera.right, camera.up, camera.back)]
        stage, threads = (pixels, camera.grid.native, frame, camera.pixels_a_unit * camera.distance), thread_count()
        depths = _native.draw_balls(*stage, *self._balls, threads) if self._balls else None
        _native.draw_fog(*stage, self._fog, self._gain, depths, threads)

        ends, light = (np.concatenate(part).reshape(-1, 3) for part in zip(*self._lines, strict=True))
        x, y, depth = camera.projected(ends)
        places = np.column_stack([x / depth, y / depth]).astype(np.float32)
        light = light * np.clip(0.9 - (depth - camera.distance) * (0.35 / camera.radius), 0.4, 1)[:, None]
        if depths is not None:
            columns, rows = np.clip(places, 0, np.subtract(camera.size, 1)).astype(np.intp).T
            light[(depths[rows, columns] < depth).reshape(-1, 2).any(axis=1).repeat(2)] = 0
        following = np.where(np.arange(len(places)) % 2, -1, np.arange(len(places)) + 1).astype(np.int32)
        _native.draw_lines(pixels, places, light.astype(np.uint8), following, 0.8 * self._line_width, threads)

    def _positions(self, gas: Gas) -> Array:
        if self._placed is None or self._placed[0] is not gas.grid:
            self._placed = gas.grid, gas.positions.reshape(-1, 3).astype(np.float32)
        return self._placed[1]


def _filled(fog: Array) -> float:
    """The share of the box that would hold the fog's light, were it all as bright as most of that light is."""
    light = np.square(fog[:: len(fog) // 30_000 | 1].sum(axis=1, dtype=np.float32))
    return float(light.mean() ** 2 / max(np.square(light).mean(), 1))
