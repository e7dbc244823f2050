"""From a click in the picture to a place in the world, and the direction of a throw at it."""

from typing import Any

import numpy as np

from hopfloom.errors import HopfloomError
from hopfloom.render.camera import TORUS_MAJOR, TORUS_MINOR, Camera, torus_shares
from hopfloom.render.view import View
from hopfloom.worlds.grid import Grid, Points

GRIP = 2.0  # matter this near the line of sight counts as pointed at


def aim(world: Any, view: View, camera: Camera, x: float, y: float) -> tuple[Points, Points]:
    """In a volume the ball flies along the line of sight. On a surface it flies within it, towards the middle."""
    grid, ray = world.grid, camera.ray(x, y)
    if view.mode == "volume":
        return _inside(grid, _in_volume(world, camera, ray)), ray
    if view.mode == "torus":
        target, directions = torus_shares(_on_torus(camera, ray)) * grid.extent, grid.directions
    else:
        axis, position = view.plane(grid) if view.mode == "slice" else (2, 0)
        target = (camera.eye + ray * (position - camera.eye[axis]) / (ray[axis] or 1e-12))[: grid.dimensions]
        directions = grid.directions[grid.directions[:, axis] == 0] if view.mode == "slice" else grid.directions
    directions = directions[directions.any(axis=1)]
    return _inside(grid, target), directions[(directions @ (grid.center - target)).argmax()]


def _in_volume(world: Any, camera: Camera, ray: Points) -> Points:
    points: Points = world.grid.points(world.occupied())
    along = (points - camera.eye) @ ray
    hit = np.flatnonzero(np.linalg.norm(points - camera.eye - along[:, None] * ray, axis=1) < GRIP)
    if len(hit):
        return points[hit[along[hit].argmin()]]
    return camera.eye + ray * ((camera.center - camera.eye) @ ray)


def _on_torus(camera: Camera, ray: Points) -> Points:
    points = camera.eye + ray * (camera.distance + camera.radius * np.linspace(-2, 2, 8000))[:, None]
    within = np.hypot(np.hypot(points[:, 0], points[:, 1]) - TORUS_MAJOR, points[:, 2]) < TORUS_MINOR
    if not within.any():
        raise HopfloomError("that missed the torus; click on it")
    return points[within.argmax()]


def _inside(grid: Grid, point: Points) -> Points:
    if (point < -grid.scale).any() or (point > grid.extent).any():
        raise HopfloomError("that is outside the box; click nearer its middle")
    return point
