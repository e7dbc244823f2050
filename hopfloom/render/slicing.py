"""The slice through a 3D world."""

from typing import Any

import numpy as np

from hopfloom.core.grid import Grid
from hopfloom.core.world import World
from hopfloom.render.camera import Camera
from hopfloom.render.shapes import Array, Lines, Panel, Shape
from hopfloom.render.textures import on_ground, section
from hopfloom.render.view import View

GHOST = 0.3  # the brightness of matter outside the slab
PLANE = (9, 11, 20)
FRAME = np.array([[70, 86, 130]] * 4, np.uint8)
NEXT_CORNER = np.array([1, 3, 0, 2], np.int32)


def slab_light(grid: Grid, view: View, points: Array, camera: Camera) -> Array:
    """The share of its light that each point keeps in the slice view. Points that the slice hides keep none."""
    axis, position = view.plane(grid)
    light = np.clip(1.5 - (abs(points[:, axis] - position) - (view.slab - 1) / 2) / 2, GHOST, 1)
    if view.slab == 1:
        beyond = np.flatnonzero((points[:, axis] - position) * (camera.eye[axis] - position) < 0)
        rays = points[beyond] - camera.eye
        crossing = camera.eye + rays * ((position - camera.eye[axis]) / rays[:, axis])[:, None] + 0.5
        light[beyond[((crossing >= 0) & (crossing <= grid.size)).all(axis=1)]] = 0
    return light


def slice_shapes(world: World[Any], view: View) -> list[Shape]:
    """The slice and its frame, if the view has one. A slab has only the frame, so that the matter behind it shows."""
    if view.mode != "slice":
        return []
    axis, position = view.plane(world.grid)
    edges = [[-0.5, side - 0.5] for side in world.grid.size]
    edges[axis] = [position]
    corners = np.stack(np.meshgrid(*edges, indexing="ij"), axis=-1).squeeze(axis).swapaxes(0, 1)
    frame = Lines(corners.reshape(4, 3), FRAME, NEXT_CORNER)
    return [Panel(corners, on_ground(section(world, view), PLANE)), frame] if view.slab == 1 else [frame]
