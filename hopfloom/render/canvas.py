"""Turns a world and a view into a picture. Every interface shows pictures made here."""

import math
import pkgutil
import threading
from typing import Any, Self

import numpy as np
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401  (registers the OpenGL classes)
from PIL import Image
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkRenderingCore import vtkRenderer, vtkRenderWindow

from hopfloom.parameters import Several, Whole
from hopfloom.render.bloom import add_bloom, as_image
from hopfloom.render.camera import Camera
from hopfloom.render.gl import working_gl
from hopfloom.render.layer import Layer
from hopfloom.render.style import style_of
from hopfloom.render.view import View
from hopfloom.worlds.world import World

MAX_SIDE = 8192  # pixels, supersampling included
SIZE = Several(Whole(16, MAX_SIDE), 2)
_TURNS = threading.Lock()  # VTK is not made for canvases on two threads to draw at once


class Canvas:
    """An off-screen window. Use it only on the thread that made it: from any other, pictures come out black."""

    def __init__(self) -> None:
        working_gl()
        self._renderer, self._window = vtkRenderer(), vtkRenderWindow()
        self._window.SetOffScreenRendering(True)
        if self._window.IsA("vtkCocoaRenderWindow"):  # macOS aborts if any thread but the main one touches a view
            self._window.SetConnectContextToNSView(False)
        self._window.SetMultiSamples(0)  # in software, multisampling costs more than all the rest
        self._renderer.UseOITOff()  # as does sorted translucency, which light has no need of
        self._window.AddRenderer(self._renderer)
        self._read_back = vtkUnsignedCharArray()
        self._layer: tuple[object, Layer] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with _TURNS:
            self._window.Finalize()

    def draw(
        self,
        world: World[Any],
        view: View,
        size: tuple[int, int],
        *,
        fine: bool,
        dense: bool = False,
        most: float = math.inf,
    ) -> Image.Image:
        """A `fine` picture is drawn at twice the size, and reduced to smooth its edges unless the screen is `dense`.

        `most` is the count of pixels beyond which smooth edges are not worth the wait.
        """
        factor = 2 if fine and 2 * max(size) <= MAX_SIDE and (dense or math.prod(size) <= most) else 1
        with world.lock, _TURNS:
            if view.beside is None:
                return self._draw_one(world, view, size, fine, factor, dense)
            half = size[0] // 2, size[1]
            left = self._draw_one(world, view, half, fine, factor, dense)
            both = left.crop((0, 0, left.width * size[0] // half[0], left.height))
            both.paste(
                self._draw_one(world, view.replace({"color": view.beside}), half, fine, factor, dense), (left.width, 0)
            )
            return both

    def _draw_one(
        self, world: World[Any], view: View, size: tuple[int, int], fine: bool, factor: int, dense: bool
    ) -> Image.Image:
        self._window.MakeCurrent()  # or old actors would be freed in the desktop window's context, which crashes
        width, height = factor * size[0], factor * size[1]
        self._window.SetSize(width, height)
        if self._layer is None or self._layer[0] != (world.kind, view.mode):
            self._renderer.RemoveAllViewProps()
            make = pkgutil.resolve_name(style_of(world).layers[world.grid.dimensions])
            self._layer = (world.kind, view.mode), make(self._renderer)
        camera, layer = Camera(world, view, (width, height), fine, factor), self._layer[1]
        strength = layer.update(world, view, camera, factor * max(0.9, min(size) / 480))
        self._aim(camera)
        self._window.Render()

        self._window.GetRGBACharPixelData(0, 0, width - 1, height - 1, True, self._read_back, 0)
        pixels = vtk_to_numpy(self._read_back).reshape(height, width, 4)
        layer.retouch(pixels, camera)
        if factor > 1 and not dense:
            pixels = np.array(as_image(pixels).reduce(factor))
        add_bloom(pixels, strength)
        return Image.frombytes("RGB", pixels.shape[1::-1], pixels.data, "raw", "RGBX", 0, -1)  # the bottom row first

    def _aim(self, camera: Camera) -> None:
        lens = self._renderer.GetActiveCamera()
        lens.SetPosition(*camera.eye)
        lens.SetFocalPoint(*camera.focus)
        lens.SetViewUp(*camera.up)
        lens.SetViewAngle(2 * math.degrees(math.atan(camera.slope)))
        lens.SetClippingRange(
            max(camera.distance / 100, camera.distance - 2 * camera.radius), camera.distance + 2 * camera.radius
        )
