"""Draws shapes as light.

VTK draws the surfaces and the glows. Software OpenGL is too slow for the other shapes, so native loops add those to
VTK's pixels afterwards.
"""

import math
from collections import Counter
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkRenderer

from hopfloom import _native
from hopfloom.base.machine import thread_count
from hopfloom.render import shapes
from hopfloom.render.camera import Camera
from hopfloom.render.glow import labels
from hopfloom.render.glow.actors import GemsActor, GlowsActor, PanelActor
from hopfloom.render.glow.skin import SkinActor
from hopfloom.render.shapes import Array, Drawing

ACTORS: dict[type, Any] = {
    shapes.Glows: GlowsActor,
    shapes.Gems: GemsActor,
    shapes.Panel: PanelActor,
    shapes.Skin: SkinActor,
}


class GlowRenderer:
    def __init__(self, window: Any) -> None:
        self._window, self._renderer, self._read_back = window, vtkRenderer(), vtkUnsignedCharArray()
        self._renderer.UseOITOff()  # light adds up in any order, and sorting it is slow in software
        window.AddRenderer(self._renderer)
        self._actors: dict[tuple[type, int], Any] = {}  # they are kept, since making one compiles its shaders

    def draw(self, drawing: Drawing, camera: Camera) -> Array:
        """Shape (height, width, 4), with the bottom row first and no bloom yet. It lasts until the next drawing."""
        self._show_actors(drawing, camera)
        self._aim(camera)
        width, height = camera.size
        self._window.SetSize(width, height)
        self._window.Render()
        self._window.GetRGBACharPixelData(0, 0, width - 1, height - 1, True, self._read_back, 0)
        pixels = vtk_to_numpy(self._read_back).reshape(height, width, 4)

        axes = [vector.tolist() for vector in (camera.eye, camera.right, camera.up, camera.back)]
        volume, depths = (pixels, camera.grid.native, axes, camera.pixels_a_unit * camera.distance), None
        for shape in drawing.shapes:
            match shape:
                case shapes.Balls(nodes, radii, colours, glow):
                    depths = _native.draw_balls(*volume, nodes, radii, colours, glow, thread_count())
                case shapes.Fog(colours, gain):
                    _native.draw_fog(*volume, colours, gain, depths, thread_count())
                case shapes.Lines():
                    _draw_lines(pixels, shape, camera, depths)
                case shapes.Stars():
                    _draw_stars(pixels, shape, camera)
                case shapes.CellGrid():
                    labels.draw_grid(pixels, camera)
                case shapes.CellLabels(lines):
                    labels.draw_numbers(pixels, camera, lines)
        return pixels

    def _show_actors(self, drawing: Drawing, camera: Camera) -> None:
        for actor in self._actors.values():
            actor.actor.VisibilityOff()
        counts = Counter[type]()
        for shape in drawing.shapes:
            if make := ACTORS.get(type(shape)):
                counts[make] += 1
                if (key := (make, counts[make])) not in self._actors:
                    self._actors[key] = make(self._renderer)
                self._actors[key].show(shape, camera)

    def _aim(self, camera: Camera) -> None:
        lens = self._renderer.GetActiveCamera()
        lens.SetPosition(*camera.eye)
        lens.SetFocalPoint(*camera.focus)
        lens.SetViewUp(*camera.up)
        lens.SetViewAngle(2 * math.degrees(math.atan(camera.slope)))
        nearest = max(camera.distance / 100, camera.distance - 2 * camera.radius)
        lens.SetClippingRange(nearest, camera.distance + 2 * camera.radius)


def _draw_lines(pixels: Array, lines: shapes.Lines, camera: Camera, depths: Array | None) -> None:
    """`depths` has the distance to the ball at each pixel, if there are balls."""
    x, y, depth, facing, _ = camera.project(lines.points, lines.lift)
    places, following = np.column_stack([x, y]).astype(np.float32, copy=False), lines.following
    light = lines.brightness * camera.faded(lines.fade, depth)
    if camera.grid.dimensions == 2:
        # A line is cut where the torus hides it, and where it wraps round a flat world.
        cut = (facing == 0) | (facing[following] == 0) | (following < 0)
        if camera.mode == "flat":
            cut |= (abs(places - places[following]) >= camera.grid.center * camera.pixels_a_unit).any(axis=1)
        joined = ~cut
        joined[following[~cut]] = True
        following, light = np.where(cut, np.int32(-1), following), light * np.minimum(1, 4 * facing) * joined
    elif depths is not None:
        columns, rows = np.clip(places, 0, np.subtract(camera.size, 1)).astype(np.intp).T
        hidden, starts = depths[rows, columns] < depth, np.flatnonzero(following >= 0)
        hidden[starts] = hidden[following[starts]] = hidden[starts] | hidden[following[starts]]
        light = light * ~hidden
    colours = (lines.colours * np.asarray(light)[..., None]).astype(np.uint8)
    _native.draw_lines(pixels, places, colours, following, lines.width * camera.line_width, thread_count())


def _draw_stars(pixels: Array, stars: shapes.Stars, camera: Camera) -> None:
    x, y, _, facing, stretch = camera.project(stars.points, stars.lift)
    radii = stars.sizes * np.sqrt(stretch) * (0.45 + 0.62 * camera.line_width)
    spots = np.stack([x, y, radii, np.sqrt(facing) * stars.brightness], axis=-1, dtype=np.float32)
    _native.draw_stars(pixels, spots, stars.colours, thread_count())
