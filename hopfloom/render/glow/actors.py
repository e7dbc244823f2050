"""VTK actors that are made once and then fed NumPy arrays."""

from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkImageData, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkPointGaussianMapper, vtkPolyDataMapper, vtkTexture

from hopfloom.render.camera import Camera
from hopfloom.render.shapes import Array, Colours, Gems, Glows, Panel


def _array(values: Array, name: str = "") -> Any:
    array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
    array.SetName(name)
    return array


def _cell_array(indices: Array) -> Any:
    """VTK cells, one for each row of point indices."""
    cells = vtkCellArray()
    cells.SetData(indices.shape[1], numpy_to_vtkIdTypeArray(indices.astype(np.int64).ravel(), deep=True))
    return cells


def image_data(colours: Colours) -> Any:
    """A VTK image of the colours, with row 0 at the bottom."""
    image = vtkImageData()
    image.SetDimensions(colours.shape[1], colours.shape[0], 1)
    image.GetPointData().SetScalars(_array(colours.reshape(-1, 3)))
    return image


class Actor:
    """Unlit geometry with a colour at each point."""

    def __init__(self, renderer: Any, mapper: Any) -> None:
        self.mapper, self.actor = mapper, vtkActor()
        mapper.SetColorModeToDirectScalars()
        self.actor.SetMapper(mapper)
        self.actor.GetProperty().LightingOff()
        self.actor.VisibilityOff()
        renderer.AddActor(self.actor)

    def _feed(self, points: Array, colours: Colours) -> Any:
        data, coordinates = vtkPolyData(), vtkPoints()
        coordinates.SetData(_array(points.astype(np.float32, copy=False)))
        data.SetPoints(coordinates)
        data.GetPointData().SetScalars(_array(colours))
        self.mapper.SetInputData(data)
        self.actor.SetVisibility(len(points) > 0)
        return data


class GlowsActor(Actor):
    """Soft spots whose light adds up. With an opacity below 1 they would draw nothing, so dim their colours."""

    def __init__(self, renderer: Any) -> None:
        super().__init__(renderer, vtkPointGaussianMapper())
        self.actor.ForceTranslucentOn()  # so that it is drawn after the opaque surfaces
        self.mapper.EmissiveOn()
        self.mapper.SetScaleArray("radius")

    def show(self, glows: Glows, camera: Camera) -> None:
        light = glows.colours * np.reshape(camera.faded(glows.fade, camera.project(glows.points).depth), (-1, 1))
        data = self._feed(glows.points, light.astype(np.uint8))
        data.GetPointData().AddArray(_array(glows.radii.astype(np.float32), "radius"))


class GemsActor(Actor):
    SIGNS = np.indices((2, 2, 2)).reshape(3, 8).T * 2 - 1  # of the normal of each face
    FACES = SIGNS[:, :, None] * np.eye(3)

    def __init__(self, renderer: Any) -> None:
        super().__init__(renderer, vtkPolyDataMapper())

    def show(self, gems: Gems, camera: Camera) -> None:
        radii = gems.sizes * camera.line_width / camera.pixels_a_unit
        corners = camera.place(gems.points, radii)[:, None, None] + radii[:, None, None, None] * self.FACES
        shade = np.clip(0.7 + 0.2 * self.SIGNS @ (0.5 * camera.back + 0.8 * camera.up - 0.4 * camera.right), 0, 1)
        faces = (gems.colours[:, None] * shade[:, None]).astype(np.uint8).reshape(-1, 3)
        data = self._feed(corners.reshape(-1, 3), faces.repeat(3, axis=0))
        data.SetPolys(_cell_array(np.arange(3 * len(faces)).reshape(-1, 3)))


class TexturedActor(Actor):
    """A surface with a picture on it."""

    def __init__(self, renderer: Any, wraps: bool = False) -> None:
        super().__init__(renderer, vtkPolyDataMapper())
        self._texture = vtkTexture()
        self._texture.SetInterpolate(True)
        self._texture.SetWrap(vtkTexture.Repeat if wraps else vtkTexture.ClampToEdge)
        self.actor.SetTexture(self._texture)

    def _show_picture(self, mesh: Array, picture: Colours, tint: Array | float = 1) -> None:
        """`mesh` has shape (rows, columns, 3), and runs the same ways as `picture`. `tint` multiplies it."""
        rows, columns, _ = mesh.shape
        data = self._feed(mesh.reshape(-1, 3), (np.full(mesh.shape, 255) * tint).astype(np.uint8).reshape(-1, 3))
        corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
        data.SetPolys(_cell_array(corners + np.array([0, 1, columns + 1, columns])))
        shares = np.meshgrid(np.linspace(0, 1, columns, dtype=np.float32), np.linspace(0, 1, rows, dtype=np.float32))
        data.GetPointData().SetTCoords(_array(np.stack(shares, axis=-1).reshape(-1, 2), "shares"))
        self._texture.SetInputData(image_data(picture))


class PanelActor(TexturedActor):
    def show(self, panel: Panel, camera: Camera) -> None:
        self._show_picture(*panel)
