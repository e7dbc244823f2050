"""Draws a 2D world, flat or wrapped on a torus. skin.glsl finds each pixel's cell, and lights it."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkImageData, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkTexture

from hopfloom.core.grid import Grid, Nodes, Points
from hopfloom.render.camera import Camera
from hopfloom.render.meshes import sheet
from hopfloom.render.shapes import Array, Colours, Skin
from hopfloom.render.torus import torus_surface

MOST_TEXELS = 1200  # along a side; of a larger world, only the part that is in sight is coloured


class SkinActor:
    """It uses VTK alone, since importing PyVista would delay the first picture."""

    def __init__(self, renderer: Any) -> None:
        self._mapper, self._texture, self.actor = vtkPolyDataMapper(), vtkTexture(), vtkActor()
        self._mapper.SetColorModeToDirectScalars()
        self._texture.SetInterpolate(True)
        self._texture.SetWrap(vtkTexture.Repeat)
        self.actor.SetMapper(self._mapper)
        self.actor.SetTexture(self._texture)
        self.actor.GetProperty().LightingOff()
        renderer.AddActor(self.actor)
        shaders = self.actor.GetShaderProperty()
        declarations = Path(__file__).with_name("skin.glsl").read_text(encoding="utf-8")
        shaders.AddFragmentShaderReplacement("//VTK::Light::Dec", True, "//VTK::Light::Dec\n" + declarations, False)
        call = "gl_FragData[0] = vec4(skin(actortexture, tcoordVCVSOutput, vertexColorVSOutput.rgb), 1.0);"
        shaders.AddFragmentShaderReplacement("//VTK::TCoord::Impl", True, call, False)
        self._uniforms = shaders.GetFragmentCustomUniforms()

    def show(self, skin: Skin, camera: Camera) -> None:
        grid, wrapped = camera.grid, camera.mode == "torus"
        cells = np.array(grid.shape[::-1])
        first, last = (np.zeros(2, int), cells) if wrapped else _cells_in_sight(grid, camera)
        colours, step = _colours(grid, skin.paint, first, last, camera.fine)
        texels = np.array(colours.shape[1::-1])
        cell_size = grid.extent / cells
        if wrapped:
            mesh, light = _lit_torus(camera)
        else:
            x, y = np.column_stack([first - 0.5, last - 0.5]) * cell_size[:, None]
            mesh, light = np.stack(np.meshgrid(x, y, [0]), -1)[:, :, 0], np.array([1, 0, 0]) * np.ones((2, 2, 1))
        self._mapper.SetInputData(_sheet_data(mesh, light))
        self._texture.SetInputData(image_data(colours))
        self.actor.VisibilityOn()
        self._uniforms.SetUniform2f("texels", texels.tolist())
        self._uniforms.SetUniform2f("shift", ((camera.shift - (0, skin.rolled)) / cell_size / step).tolist())
        self._uniforms.SetUniformf("staggered", grid.stride == 2 and step == 1)
        self._uniforms.SetUniformf("wrapped", wrapped)
        self._uniforms.SetUniformf("periodic", wrapped or (grid.boundary == "periodic" and all(last - first == cells)))
        sharp = skin.shows_cells and step == 1 and not wrapped
        self._uniforms.SetUniformf("cellPixels", cell_size[0] * camera.pixels_a_unit if sharp else 0)
        self._uniforms.SetUniformf("ambient", skin.ambient)
        self._uniforms.SetUniformf("solid", camera.solid)


def image_data(colours: Colours) -> Any:
    """A VTK image of the colours, with row 0 at the bottom."""
    image = vtkImageData()
    image.SetDimensions(colours.shape[1], colours.shape[0], 1)
    image.GetPointData().SetScalars(_array(colours.reshape(-1, 3), np.uint8))
    return image


def _sheet_data(mesh: Points, light: Points) -> Any:
    """A VTK mesh from rows and columns of points. The shader reads the `light` at each as its colour."""
    (shares, triangles), data, points, cells = sheet(*mesh.shape[:2]), vtkPolyData(), vtkPoints(), vtkCellArray()
    points.SetData(_array(mesh.reshape(-1, 3), np.float32))
    cells.SetData(3, numpy_to_vtkIdTypeArray(triangles.astype(np.int64).ravel(), deep=True))
    data.SetPoints(points)
    data.SetPolys(cells)
    data.GetPointData().SetScalars(_array(255 * light.reshape(-1, 3), np.uint8))
    data.GetPointData().SetTCoords(_array(shares, np.float32, "shares"))
    return data


def _array(values: Array, dtype: type, name: str = "") -> Any:
    array = numpy_to_vtk(np.ascontiguousarray(values, dtype), deep=True)
    array.SetName(name)
    return array


def _cells_in_sight(grid: Grid, camera: Camera) -> tuple[Points, Points]:
    """The first column and row in sight, and those after the last. The first row is even, which keeps odd rows
    offset.
    """
    cells = np.array(grid.shape[::-1])
    if cells.max() <= MOST_TEXELS:
        return np.zeros(2, int), cells
    half = np.array(camera.size) / 2 / camera.pixels_a_unit
    low, high = ((camera.focus[:2] + sign * half) * cells / grid.extent for sign in (-1, 1))
    first = np.clip(low - 2, 0, cells - 2).astype(int) // 2 * 2
    return first, np.clip(high + 3, first + 2, cells).astype(int)


def _colours(
    grid: Grid, paint: Callable[[Nodes | None], Colours], first: Points, last: Points, fine: bool
) -> tuple[Colours, int]:
    """The texture, and how many cells one texel spans. They are sampled during playback, and averaged at rest."""
    step = math.ceil((last - first).max() / MOST_TEXELS)
    if (last - first).prod() == grid.count and (fine or step == 1):
        colours = paint(None).reshape(*grid.shape, 3)
    else:
        columns, rows = (np.arange(a, b, 1 if fine else step, dtype=np.int32) for a, b in zip(first, last, strict=True))
        nodes = rows[:, None] * np.int32(grid.shape[1]) + columns
        colours = paint(nodes.ravel()).reshape(*nodes.shape, 3)
    return np.asarray(Image.fromarray(colours).reduce(step)) if fine and step > 1 else colours, step


def _lit_torus(camera: Camera) -> tuple[Points, Points]:
    """The mesh, and at each of its points the shade, the sheen and the light on the rim."""
    sides = 128 if camera.fine else 48
    u, v = np.meshgrid(np.linspace(0, 1, 2 * sides + 1), np.linspace(0, 1, sides + 1))
    mesh, normals = (np.stack(axes, axis=-1) for axes in torus_surface(u, v))
    to_eye = camera.eye - mesh
    lamp = 0.85 * camera.back + 0.45 * camera.up - 0.27 * camera.right
    facing = (normals * to_eye).sum(axis=-1) / np.linalg.norm(to_eye, axis=-1)
    return mesh, np.clip(np.stack([0.3 + 0.75 * normals @ lamp, normals @ lamp, 1 - facing], axis=-1), (0.25, 0, 0), 1)
