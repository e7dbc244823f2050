"""Draws shapes in three steps: meshes with VTK, then the other opaque things, and then light over them."""

import math
from collections import Counter
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkFloatArray, vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkRenderer

from hopfloom import _native
from hopfloom.base.machine import thread_count
from hopfloom.render import shapes
from hopfloom.render.camera import Camera
from hopfloom.render.meshes import surface_of
from hopfloom.render.raster import labels, light
from hopfloom.render.raster.skin import SkinActor
from hopfloom.render.raster.solids import SolidActor
from hopfloom.render.shapes import Array, Drawing, Shape

SHADOW_REACH = 0.045  # in heights of the picture
MOST_MESHED, THIN = 8000, 16  # tubes of more points than this, and of fewer pixels in radius, are drawn without a mesh


def aim(lens: Any, camera: Camera) -> None:
    """Point a VTK camera as ours is."""
    distance, reach = camera.usual_distance, 2 * camera.radius + np.linalg.norm(camera.focus - camera.center)
    lens.SetPosition(*(camera.focus + distance * camera.back))
    lens.SetFocalPoint(*camera.focus)
    lens.SetViewUp(*camera.up)
    lens.SetViewAngle(2 * math.degrees(math.atan(camera.slope * camera.distance / distance)))
    lens.SetParallelProjection(camera.parallel)
    lens.SetParallelScale(camera.slope * camera.distance)
    lens.SetClippingRange(max(distance / 100, distance - reach), distance + reach)


class Renderer:
    def __init__(self, window: Any) -> None:
        self._window, self._renderer = window, vtkRenderer()
        self._colours, self._depths = vtkUnsignedCharArray(), vtkFloatArray()
        window.AddRenderer(self._renderer)
        self._actors: dict[tuple[type, int], Any] = {}  # they are kept, since making one compiles its shaders

    def draw(self, drawing: Drawing, camera: Camera) -> tuple[Array, Array | None]:
        """The pixels, which last until the next drawing, and the gaps between glowing tubes, if there are any.

        The pixels have shape (height, width, 4), with the bottom row first. The fourth byte says how much is covered
        by opaque things. The gaps have a byte for each pixel.
        """
        (pixels, depths), gaps = self._draw_meshes(drawing, camera), None
        axes = [vector.tolist() for vector in (camera.eye, camera.right, camera.up, camera.back)]
        lens = camera.grid.native, axes, camera.pixels_a_unit * camera.distance
        for shape in drawing.shapes:
            match shape:
                case shapes.Balls(nodes, radii, colours, glow) if depths is not None:
                    _native.draw_balls(pixels, depths, *lens, nodes, radii, colours, glow, thread_count())
                case shapes.Tubes() if depths is not None and not camera.solid:
                    gaps = np.zeros(depths.shape, np.uint8) if gaps is None else gaps
                    light.draw_tubes(pixels, depths, gaps, shape, camera)
                case shapes.Tubes() if depths is not None and _too_fine_for_a_mesh(shape, camera):
                    light.draw_rods(pixels, depths, shape, camera)
        if camera.solid and depths is not None:
            _shade(pixels, depths, drawing, camera)
        for shape in drawing.shapes:
            match shape:
                case shapes.Panel() if depths is not None:  # after the shadows, which would falsify its colours
                    light.draw_panel(pixels, depths, shape, camera)
                case shapes.Fog() if depths is not None:
                    _native.draw_fog(pixels, depths, *lens, *shape, camera.fine, thread_count())
                case shapes.Lines():
                    light.draw_lines(pixels, depths, shape, camera)
                case shapes.Glows():
                    light.draw_glows(pixels, shape, camera)
                case shapes.Stars():
                    light.draw_stars(pixels, shape, camera)
                case shapes.CellGrid():
                    labels.draw_grid(pixels, camera)
                case shapes.CellLabels(lines):
                    labels.draw_numbers(pixels, camera, lines)
        return pixels, gaps

    def _draw_meshes(self, drawing: Drawing, camera: Camera) -> tuple[Array, Array | None]:
        """The pixels and, in 3D, their depths along the line of sight, which are infinite where there is nothing."""
        (width, height), in_3d = camera.size, camera.grid.dimensions == 3
        if not self._show_actors(drawing, camera):
            return np.zeros((height, width, 4), np.uint8), np.full((height, width), np.inf, np.float32)
        aim(lens := self._renderer.GetActiveCamera(), camera)
        self._window.SetSize(width, height)
        self._window.Render()
        self._window.GetRGBACharPixelData(0, 0, width - 1, height - 1, True, self._colours, 0)
        pixels = vtk_to_numpy(self._colours).reshape(height, width, 4)
        if not in_3d:
            return pixels, None
        self._window.GetZbufferData(0, 0, width - 1, height - 1, self._depths)
        depths, (near, far) = vtk_to_numpy(self._depths).reshape(height, width), lens.GetClippingRange()
        empty = depths == 1
        if camera.parallel:
            depths *= far - near
            depths += near + camera.distance - camera.usual_distance
        else:
            np.divide(near * far / (far - near), np.subtract(far / (far - near), depths, out=depths), out=depths)
        np.copyto(depths, np.inf, where=empty)
        return pixels, depths

    def _show_actors(self, drawing: Drawing, camera: Camera) -> bool:
        """Whether there are any."""
        for actor in self._actors.values():
            actor.actor.VisibilityOff()
        counts = Counter[type]()
        for make, shape in filter(None, (_actor_for(shape, camera) for shape in drawing.shapes)):
            counts[make] += 1
            if (key := (make, counts[make])) not in self._actors:
                self._actors[key] = make(self._renderer)
            self._actors[key].show(shape, camera)
        return bool(counts)


def _too_fine_for_a_mesh(tubes: shapes.Tubes, camera: Camera) -> bool:
    return len(tubes.radii) > MOST_MESHED and tubes.radii.max() * camera.pixels_a_unit < THIN


def _actor_for(shape: Shape, camera: Camera) -> tuple[type, Shape] | None:
    match shape:
        case shapes.Skin():
            return SkinActor, shape
        case shapes.Tubes() if camera.solid and not _too_fine_for_a_mesh(shape, camera):
            pixels = shape.radii.max(initial=0) * camera.pixels_a_unit
            surface = surface_of(shape, camera, int(np.clip((4 if camera.fine else 2.7) * math.sqrt(pixels), 4, 32)))
        case shapes.Level() | shapes.Gems() | shapes.Surface():
            surface = surface_of(shape, camera)
        case _:
            return None
    return (SolidActor, surface) if surface and len(surface.triangles) else None


def _shade(pixels: Array, depths: Array, drawing: Drawing, camera: Camera) -> None:
    tubes = [shape for shape in drawing.shapes if isinstance(shape, shapes.Tubes)]
    radius = max((float(each.radii.max(initial=0)) for each in tubes), default=0)
    gap = light.gap_round(radius, camera) if radius else 0
    step = 2.2 * radius + 3 * gap / camera.pixels_a_unit
    reach = max(1, SHADOW_REACH * camera.size[1])
    _native.shade_by_depth(pixels, depths, camera.pixels_a_unit, reach, gap, step, thread_count())
