"""VTK actors that are made once and then fed NumPy arrays."""

from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkImageData, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper, vtkTexture

from hopfloom.render.shapes import Array, Colours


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


class TexturedActor:
    """An unlit surface with a picture on it."""

    def __init__(self, renderer: Any) -> None:
        self._mapper, self._texture, self.actor = vtkPolyDataMapper(), vtkTexture(), vtkActor()
        self._mapper.SetColorModeToDirectScalars()
        self._texture.SetInterpolate(True)
        self._texture.SetWrap(vtkTexture.Repeat)
        self.actor.SetMapper(self._mapper)
        self.actor.SetTexture(self._texture)
        self.actor.GetProperty().LightingOff()
        renderer.AddActor(self.actor)

    def _show_picture(self, points: Array, faces: Array, shares: Array, picture: Colours, tint: Array) -> None:
        """`shares` has the place of each point in the picture, and `tint` multiplies the picture there."""
        data, coordinates = vtkPolyData(), vtkPoints()
        coordinates.SetData(_array(points.astype(np.float32)))
        data.SetPoints(coordinates)
        data.SetPolys(_cell_array(faces))
        data.GetPointData().SetScalars(_array((np.full(points.shape, 255) * tint).astype(np.uint8)))
        data.GetPointData().SetTCoords(_array(shares.astype(np.float32), "shares"))
        self._mapper.SetInputData(data)
        self._texture.SetInputData(image_data(picture))
        self.actor.VisibilityOn()
