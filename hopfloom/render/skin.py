"""Draws a 2D world, flat or wrapped on a torus."""

from typing import Any

import numpy as np

from hopfloom.render.actors import Sheet
from hopfloom.render.camera import TORUS_MAJOR, TORUS_MINOR, Camera, torus_points
from hopfloom.render.textures import on_ground, skin
from hopfloom.render.view import View
from hopfloom.worlds.world import World

FLAT_GROUND, TORUS_GROUND = (7, 8, 14), (17, 19, 30)  # so that an empty world still has a shape


class FlatLayer:
    def __init__(self, renderer: Any) -> None:
        self._sheet = Sheet(renderer, smooth=False)

    def update(self, world: World[Any], view: View, camera: Camera, line_width: float) -> float:
        low = -np.array([world.grid.stride, 1]) * world.grid.scale / 2
        x, y = np.column_stack([low, low + world.grid.extent])
        self._sheet.show(np.stack(np.meshgrid(x, y, [0]), -1)[:, :, 0], on_ground(skin(world, view.color), FLAT_GROUND))
        return 0


class TorusLayer:
    def __init__(self, renderer: Any) -> None:
        self._sheet = Sheet(renderer, smooth=True, wraps=True)
        u, v = np.meshgrid(np.linspace(0, 1, 97), np.linspace(0, 1, 49))
        self._mesh = torus_points(u, v)
        core = TORUS_MAJOR * np.stack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u), 0 * u], axis=-1)
        self._normals = (self._mesh - core) / TORUS_MINOR

    def update(self, world: World[Any], view: View, camera: Camera, line_width: float) -> float:
        lamp = 0.85 * camera.back + 0.45 * camera.up - 0.27 * camera.right
        shade = np.clip(0.25 + 0.8 * self._normals @ lamp, 0.2, 1)
        self._sheet.show(self._mesh, on_ground(skin(world, view.color), TORUS_GROUND), shade)
        return 0.15
