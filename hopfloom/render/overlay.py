"""A figure's caption, colour bar and axes over a PyVista plotter. They follow its size and its camera."""

import copy
import math
from typing import Any

import numpy as np
import pyvista
from PIL import Image
from vtkmodules.vtkRenderingCore import vtkCoordinate, vtkPolyDataMapper2D, vtkTexturedActor2D

from hopfloom.render.camera import Camera
from hopfloom.render.figures import Margins
from hopfloom.render.meshes import sheet


def add_margins(scene: Any, margins: Margins, camera: Camera) -> None:
    shares, triangles = sheet(2, 2)
    window = pyvista.PolyData.from_regular_faces(np.pad(shares, [(0, 0), (0, 1)]), triangles)
    window.active_texture_coordinates = shares
    actor, mapper, coordinates = vtkTexturedActor2D(), vtkPolyDataMapper2D(), vtkCoordinate()
    coordinates.SetCoordinateSystemToNormalizedViewport()
    mapper.SetInputData(window)
    mapper.SetTransformCoordinate(coordinates)
    actor.SetMapper(mapper)
    scene.add_actor(actor, name="margins", reset_camera=False)

    def redraw(renderer: Any, _: str) -> None:
        picture = Image.new("RGBA", renderer.GetSize())
        moved = _as_moved(camera, renderer.GetActiveCamera(), picture.size)
        moved.slope *= renderer.GetRenderWindow().GetTileScale()[1]  # an enlarged screenshot is drawn tile by tile
        margins.draw(picture, moved)
        actor.SetTexture(pyvista.Texture(np.asarray(picture)))

    scene.renderer.AddObserver("StartEvent", redraw)


def _as_moved(camera: Camera, lens: Any, size: tuple[int, int]) -> Camera:
    """Our camera with the directions and the scale of VTK's, which the user may have moved."""
    moved, slope = copy.copy(camera), math.tan(math.radians(lens.GetViewAngle() / 2))
    moved.right, moved.up, moved.back = pyvista.array_from_vtkmatrix(lens.GetViewTransformMatrix())[:3, :3]
    moved.size, moved.distance = size, lens.GetDistance()
    moved.slope = lens.GetParallelScale() / moved.distance if lens.GetParallelProjection() else slope
    return moved
