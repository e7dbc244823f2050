"""VTK actors that are made once and then fed NumPy arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkImageData, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkPointGaussianMapper, vtkPolyDataMapper, vtkTexture

from hopfloom.render.style import Colours

Array = NDArray[Any]


def _array(values: Array, name: str = "") -> Any:
    array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
    array.SetName(name)
    return array


def cell_array(indices: Array) -> Any:
    """One cell a row."""
    cells = vtkCellArray()
    cells.SetData(indices.shape[1], numpy_to_vtkIdTypeArray(indices.astype(np.int64).ravel(), deep=True))
    return cells


def image_data(colours: Colours) -> Any:
    """Row 0 is the bottom one."""
    image = vtkImageData()
    image.SetDimensions(colours.shape[1], colours.shape[0], 1)
    image.GetPointData().SetScalars(_array(colours.reshape(-1, 3)))
    return image


class Shape:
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


class Splats(Shape):
    """Soft spots whose light adds up. With an opacity below 1 they would draw nothing, so dim their colours."""

    def __init__(self, renderer: Any) -> None:
        super().__init__(renderer, vtkPointGaussianMapper())
        self.actor.ForceTranslucentOn()  # so as to be drawn after the lines
        self.mapper.EmissiveOn()
        self.mapper.SetScaleArray("radius")

    def show(self, points: Array, light: Array, radii: Array) -> None:
        data = self._feed(points, light.astype(np.uint8))
        data.GetPointData().AddArray(_array(radii.astype(np.float32), "radius"))


class Sheet(Shape):
    """A surface with a picture on it."""

    def __init__(self, renderer: Any, *, smooth: bool, wraps: bool = False) -> None:
        super().__init__(renderer, vtkPolyDataMapper())
        self._texture = vtkTexture()
        self._texture.SetInterpolate(smooth)
        self._texture.SetWrap(vtkTexture.Repeat if wraps else vtkTexture.ClampToEdge)
        self.actor.SetTexture(self._texture)

    def show(self, mesh: Array, picture: Colours, tint: Array | float = 1) -> None:
        """`mesh` has shape (rows, columns, 3), and runs the same ways as `picture`. `tint` multiplies it."""
        rows, columns, _ = mesh.shape
        data = self._feed(mesh.reshape(-1, 3), (np.full(mesh.shape, 255) * tint).astype(np.uint8).reshape(-1, 3))
        corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
        data.SetPolys(cell_array(corners + np.array([0, 1, columns + 1, columns])))
        shares = np.meshgrid(np.linspace(0, 1, columns, dtype=np.float32), np.linspace(0, 1, rows, dtype=np.float32))
        data.GetPointData().SetTCoords(_array(np.stack(shares, axis=-1).reshape(-1, 2), "shares"))
        self._texture.SetInputData(image_data(picture))
