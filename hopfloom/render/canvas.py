"""Turns a world and a view into a picture. Every interface shows pictures made here."""

import math
import threading
from typing import Any, Self

import numpy as np
import vtkmodules.vtkRenderingOpenGL2  # noqa: F401  (registers the OpenGL classes)
from PIL import Image
from vtkmodules.vtkRenderingCore import vtkRenderWindow

from hopfloom import _native
from hopfloom.base.machine import require_memory, thread_count
from hopfloom.base.parameters import Several, Whole
from hopfloom.core.world import World
from hopfloom.render.camera import Camera
from hopfloom.render.drawing import drawing_of
from hopfloom.render.figures import Margins
from hopfloom.render.gl import working_gl
from hopfloom.render.palettes import TRANSPARENT
from hopfloom.render.raster.bloom import add_bloom, as_image
from hopfloom.render.raster.renderer import Renderer
from hopfloom.render.view import View

MAX_SIDE = 8192  # pixels, supersampling included
SIZE = Several(Whole(16, MAX_SIDE), 2)
BYTES_A_PIXEL = 50  # at the peak, in the solid style with software OpenGL
INK = 150  # on a white background, the 256ths of white light that turn dark
_DRAWING_LOCK = threading.Lock()  # VTK is not made for canvases on two threads to draw at once


class Canvas:
    """An off-screen window. Use it only on the thread that made it: from any other, pictures come out black."""

    def __init__(self) -> None:
        working_gl()
        self._window = vtkRenderWindow()
        self._window.SetOffScreenRendering(True)
        if self._window.IsA("vtkCocoaRenderWindow"):  # macOS aborts if any thread but the main one touches a view
            self._window.SetConnectContextToNSView(False)
        self._window.SetMultiSamples(0)  # in software, multisampling costs more than all the rest
        self._renderer = Renderer(self._window)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with _DRAWING_LOCK:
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
        """Draw a picture. A `fine` one is drawn at twice the size, and then reduced unless the screen is `dense`
        (HiDPI). It is RGB, or RGBA if the background is transparent.

        A picture with more than `most` pixels is not drawn at twice the size, since that would take too long.
        """
        factor = 2 if fine and 2 * max(size) <= MAX_SIDE and (dense or math.prod(size) <= most) else 1
        require_memory(BYTES_A_PIXEL * factor**2 * math.prod(size), f"a picture of {size[0]:,}×{size[1]:,} pixels")
        with world.lock, _DRAWING_LOCK:
            if view.beside is None:
                return self._draw_one(world, view, size, fine, factor, dense)
            half = size[0] // 2, size[1]
            left = self._draw_one(world, view, half, fine, factor, dense)
            both = left.crop((0, 0, left.width * size[0] // half[0], left.height))
            both.paste(self._draw_one(world, view.second(), half, fine, factor, dense), (left.width, 0))
            return both

    def _draw_one(
        self, world: World[Any], view: View, size: tuple[int, int], fine: bool, factor: int, dense: bool
    ) -> Image.Image:
        self._window.MakeCurrent()  # or old actors would be freed in the desktop window's context, which crashes
        camera = Camera(world, view, (factor * size[0], factor * size[1]), fine, factor)
        drawing = drawing_of(world, view, camera)
        pixels, gaps = self._renderer.draw(drawing, camera)
        if factor > 1 and not dense:
            pixels = np.array(as_image(pixels).reduce(factor))
        if drawing.bloom and not camera.solid:
            add_bloom(pixels, drawing.bloom * camera.glare, gaps)
        _native.lay_on_background(pixels, list(view.background_bytes), round(INK * view.paleness), thread_count())
        mode, layout = ("RGBA", "RGBa") if view.background == TRANSPARENT else ("RGB", "RGBX")
        picture = Image.frombytes(mode, pixels.shape[1::-1], pixels.data, "raw", layout, 0, -1)  # the bottom row first
        Margins(world, view).draw(picture, camera)
        return picture
