"""The slice through a 3D world."""

from typing import Any

import numpy as np

from hopfloom import _native
from hopfloom.render.actors import Array, Sheet
from hopfloom.render.camera import Camera
from hopfloom.render.textures import on_ground, section
from hopfloom.render.view import View
from hopfloom.worlds.grid import Grid
from hopfloom.worlds.world import World

GHOST = 0.3  # the brightness of matter outside the slab
PLANE = (9, 11, 20)
FRAME = np.array([[70, 86, 130]] * 4, np.uint8)
NEXT_CORNER = np.array([1, 3, 0, 2], np.int32)


def slab_light(grid: Grid, view: View, points: Array, camera: Camera) -> Array:
    """The share of its light that each point keeps. Those that the slice hides keep none."""
    axis, position = view.plane(grid)
    light = np.clip(1.5 - (abs(points[:, axis] - position) - (view.slab - 1) / 2) / 2, GHOST, 1)
    if view.slab == 1:
        beyond = np.flatnonzero((points[:, axis] - position) * (camera.eye[axis] - position) < 0)
        sight = points[beyond] - camera.eye
        crossing = camera.eye + sight * ((position - camera.eye[axis]) / sight[:, axis])[:, None] + 0.5
        light[beyond[((crossing >= 0) & (crossing <= grid.size)).all(axis=1)]] = 0
    return light


class Slice:
    def __init__(self, renderer: Any) -> None:
        self._sheet = Sheet(renderer, smooth=True)
        self._frame: tuple[Array, float] | None = None

    def show(self, world: World[Any], view: View, line_width: float) -> None:
        axis, position = view.plane(world.grid)
        edges = [[-0.5, side - 0.5] for side in world.grid.size]
        edges[axis] = [position]
        corners = np.stack(np.meshgrid(*edges, indexing="ij"), axis=-1).squeeze(axis).swapaxes(0, 1)
        self._sheet.show(corners, on_ground(section(world, view), PLANE))
        self._frame = corners.reshape(4, 3), line_width
        # A slab is seen through, so that the matter behind its middle plane shows too.
        self._sheet.actor.SetVisibility(view.slab == 1)

    def retouch(self, pixels: Array, camera: Camera) -> None:
        """Draws its frame, if it is on show."""
        if self._frame:
            corners, width = self._frame
            _native.draw_lines(pixels, camera.project(corners).astype(np.float32), FRAME, NEXT_CORNER, width, 1)
