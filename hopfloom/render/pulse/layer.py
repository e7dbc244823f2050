"""Draws a pulse: its skin, the stars above it and the overlays."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkRenderingCore import vtkPolyDataMapper

from hopfloom import _native
from hopfloom.render.actors import Shape, cell_array
from hopfloom.render.camera import TORUS_MAJOR, Camera
from hopfloom.render.pulse import labels, overlays
from hopfloom.render.pulse.colours import OF_PHASE, paint, phases
from hopfloom.render.pulse.light import to_bytes
from hopfloom.render.pulse.marks import crystal_colours, deepest_crystals
from hopfloom.render.pulse.sight import sight
from hopfloom.render.pulse.view import PulseView, rolled
from hopfloom.render.skin import SkinLayer
from hopfloom.render.style import Colours
from hopfloom.worlds.grid import Nodes
from hopfloom.worlds.machine import thread_count
from hopfloom.worlds.pulse.rings import MEETING
from hopfloom.worlds.pulse.world import Pulse

Pixels = NDArray[np.uint8]

STAR_HEIGHT = 0.012  # the most that a body floats above the skin, in the torus's major radii
GRID_FROM, NUMBERS_FROM = 3, 24  # pixels a cell
BLOOM = 0.3


class Gems(Shape):
    """Octahedra, which from straight above are diamonds."""

    SIGNS = np.indices((2, 2, 2)).reshape(3, 8).T * 2 - 1
    FACES = SIGNS[:, :, None] * np.eye(3)

    def __init__(self, renderer: Any) -> None:
        super().__init__(renderer, vtkPolyDataMapper())

    def show(self, middles: NDArray[Any], radii: NDArray[Any], colours: Pixels, camera: Camera) -> None:
        corners = middles[:, None, None] + radii[:, None, None, None] * self.FACES
        shade = np.clip(0.7 + 0.2 * self.SIGNS @ (0.5 * camera.back + 0.8 * camera.up - 0.4 * camera.right), 0, 1)
        faces = (colours[:, None] * shade[:, None]).astype(np.uint8).reshape(-1, 3)
        data = self._feed(corners.reshape(-1, 3), faces.repeat(3, axis=0))
        data.SetPolys(cell_array(np.arange(3 * len(faces)).reshape(-1, 3)))


class PulseLayer(SkinLayer):
    def __init__(self, renderer: Any) -> None:
        super().__init__(renderer)
        self._gems = Gems(renderer)
        self._touches: list[Callable[[Pixels], None]] = []
        self._haze = 0.0

    def update(self, world: Any, view: Any, camera: Camera, line_width: float) -> float:
        of_texture = copy.copy(camera)
        of_texture.shift = camera.shift - (0, rolled(world, view))
        starry = view.stars and view.look != "flat" and view.color == "lineage"
        # Bodies that are close together in the picture may have less light each, and leave more to the skin.
        room = min(1, (_cell_pixels(camera) / line_width / 2.5) ** 2)
        self._haze = round(room, 1) if starry and world.moment.has_matter else 0
        super().update(world, view, of_texture, line_width)
        self._uniforms.SetUniformf("ambient", 0.2 if world.moment.has_matter else 0.5)
        soft = view.look == "glow" and view.color not in OF_PHASE
        if soft and not (view.grid or view.numbers):
            self._uniforms.SetUniformf("cellPixels", 0)  # light has no cells

        self._touches = []
        if starry:
            self._stars(world, camera, line_width, room)
        self._cell_marks(world, view, camera)
        self._lines(world, view, camera, line_width)
        self._crystals(world, view, camera, line_width)
        return BLOOM if soft and world.moment.has_matter else 0.1 * (view.mode == "torus")

    def paint(self, world: Any, view: Any, nodes: Nodes | None) -> Colours:
        return paint(world, view, nodes, self._haze)

    def retouch(self, pixels: Pixels, camera: Camera) -> None:
        for touch in self._touches:
            touch(pixels)

    def _stars(self, pulse: Pulse, camera: Camera, line_width: float, room: float) -> None:
        bodies = pulse.bodies
        luck = (bodies["id"] * 40503 & 0xFFFF).astype(np.float32) / 0x10000  # even, and lasting
        x, y, facing, stretch = sight(camera, bodies["x"], bodies["y"], STAR_HEIGHT * luck)
        size = np.sqrt(np.sqrt(np.minimum(bodies["mass"].astype(np.float32), 48)))
        strength = np.sqrt(facing) * (0.4 + 0.7 * luck * luck) * size * (room * (1 - pulse.moment.fade))
        spots = np.stack([x, y, size * np.sqrt(stretch) * (0.45 + 0.62 * line_width), strength], axis=-1)
        self._touches.append(lambda pixels: _native.draw_stars(pixels, spots, bodies, thread_count()))

    def _crystals(self, pulse: Pulse, view: PulseView, camera: Camera, line_width: float) -> None:
        crystals = deepest_crystals(pulse) if view.crystals else np.empty(0, MEETING)
        radii = (3 + 1.5 * np.minimum(crystals["depth"], 24)) / 2 * line_width / camera.pixels_a_unit
        middles = camera.place(np.column_stack([crystals["x"], crystals["y"]]), 0 if view.mode == "flat" else radii)
        colours = to_bytes(crystal_colours(crystals["depth"]) * (1 - pulse.moment.fade))[0]
        self._gems.show(middles, radii, colours, camera)

    def _cell_marks(self, pulse: Pulse, view: PulseView, camera: Camera) -> None:
        cell_pixels = _cell_pixels(camera) / camera.supersampling
        if view.grid and view.mode == "flat" and cell_pixels >= GRID_FROM:
            self._touches.append(functools.partial(labels.draw_grid, camera=camera, cover=camera.supersampling / 2))
        if view.numbers and view.mode == "flat" and cell_pixels >= NUMBERS_FROM:
            numbers = {"phase": phases(pulse), "exposure": pulse["exposure"]}
            self._touches.append(functools.partial(labels.draw_numbers, camera=camera, **numbers))

    def _lines(self, pulse: Pulse, view: PulseView, camera: Camera, line_width: float) -> None:
        places, lights, linked = [], [], []
        for points, colour, alpha, lift in overlays.paths(pulse, view, camera.shift, _cell_pixels(camera)):
            x, y, facing, _ = sight(camera, points.real, points.imag, np.asarray(lift, np.float32))
            shown = np.minimum(1, 4 * facing) * alpha * (1 - pulse.moment.fade)
            links = (facing[:, :-1] > 0) & (facing[:, 1:] > 0)
            if view.mode == "flat":  # not across the picture, where a path wraps
                links &= np.maximum(abs(np.diff(x)), abs(np.diff(y))) < pulse.side / 2 * camera.pixels_a_unit
            places.append(np.stack([x, y], axis=-1).reshape(-1, 2))
            lights.append(np.outer(shown, colour).astype(np.uint8))
            linked.append(np.pad(links, [(0, 0), (0, 1)]).ravel())
        if places:
            links = np.concatenate(linked)
            used = links | np.roll(links, 1)
            following = np.where(links[used], np.arange(1, used.sum() + 1, dtype=np.int32), -1)
            lines = np.concatenate(places)[used], np.concatenate(lights)[used], following, 0.85 * line_width
            self._touches.append(lambda pixels: _native.draw_lines(pixels, *lines, thread_count()))


def _cell_pixels(camera: Camera) -> float:
    """About how wide a cell is drawn."""
    return camera.pixels_a_unit * (1 if camera.mode == "flat" else 4 * TORUS_MAJOR / camera.grid.size[0])
