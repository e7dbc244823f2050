"""From a place in the picture to one in the world, and back again as the outline of what a tool will do."""

from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Grid, Nodes, Points
from hopfloom.core.world import World
from hopfloom.render.camera import Camera
from hopfloom.render.levels import level_shapes
from hopfloom.render.style import Aim, style_of
from hopfloom.render.torus import TORUS_MAJOR, TORUS_MINOR, torus_shares
from hopfloom.render.view import View

PICK_RADIUS = 2.0  # matter this near the line of sight counts as pointed at
SURFACE_RADIUS = 0.9  # no line passes through a solid without coming this near to a site of its surface
STEEPEST = 0.3  # the sine of the greatest angle at which a throw may leave a slice
DEPTH_JUMP = 1.5 * TORUS_MINOR  # a change of depth this large means that a drag has jumped to another part of the torus


class Missed(HopfloomError):
    pass


def aim(world: World[Any], view: View, camera: Camera, x: float, y: float, last: Aim | None = None) -> Aim:
    """The place in the world under a place in the picture. Within a drag, `last` is the aim before this one."""
    grid, ray = world.grid, camera.ray(x, y)
    if view.mode in ("volume", "surface"):
        # A drag keeps its depth, or it would hit what it has just painted and climb towards the eye.
        point = _on_plane(last.point, camera.back, camera, ray) if last else _in_volume(world, view, camera, ray)
        return Aim(_inside(grid, point), ray, last and last.point)
    directions = grid.directions[grid.directions.any(axis=1)]
    if view.mode == "torus":
        point = torus_shares(_on_torus(camera, ray)) * grid.extent - camera.half_cell
    elif view.mode == "slice":
        plane = view.plane(grid)
        point = _on_plane(plane.point, plane.normal, camera, ray)
        steepness = abs(directions @ plane.normal)  # no port may lie in a slanted plane, so take the flattest
        directions = directions[steepness <= max(STEEPEST, steepness.min() + 1e-9)]
    else:
        point = _on_plane(np.zeros(3), camera.back, camera, ray)[:2]
    point = _inside(grid, point)
    if camera.shift.any():
        point = (point - camera.shift) % grid.extent
    if last and view.mode == "torus" and np.ptp(camera.place(np.array([point, last.point])) @ camera.back) > DEPTH_JUMP:
        last = None
    return Aim(point, directions[(directions @ (grid.center - point)).argmax()], last and last.point)


def _on_plane(point: Points, normal: Points, camera: Camera, ray: Points) -> Points:
    return camera.eye + ray * ((point - camera.eye) @ normal) / (ray @ normal or 1e-12)


def _matter(world: World[Any], view: View) -> Nodes:
    """The nodes that the pointer can hit."""
    if view.mode != "surface":
        return style_of(world).matter(world)
    enclosed = [np.flatnonzero(level.excess > 0) for level in level_shapes(world, view)]
    return np.concatenate([np.empty(0, int), *enclosed]).astype(np.int32)


def _in_volume(world: World[Any], view: View, camera: Camera, ray: Points) -> Points:
    offsets = world.grid.points(_matter(world, view)) - camera.eye
    along = np.einsum("ni,i->n", offsets, ray)
    hit = np.flatnonzero(np.einsum("ni,ni->n", offsets, offsets) - along**2 < PICK_RADIUS**2)
    if len(hit):
        # Of what is in front, the first site that the line of sight touches, or else the one that it passes nearest.
        front = hit[along[hit] < along[hit].min() + 3 * PICK_RADIUS]
        gaps = np.maximum(np.linalg.norm(np.cross(offsets[front], ray), axis=1), SURFACE_RADIUS)
        return camera.eye + offsets[front[np.lexsort((along[front], gaps))[0]]]
    return _on_plane(np.array(view.focus or camera.center), camera.back, camera, ray)


def _on_torus(camera: Camera, ray: Points) -> Points:
    points = camera.eye + ray * (camera.distance + camera.radius * np.linspace(-2, 2, 2000))[:, None]
    above = np.hypot(np.hypot(points[:, 0], points[:, 1]) - TORUS_MAJOR, points[:, 2]) - TORUS_MINOR
    k = (above < 0).argmax()
    if not k:
        raise Missed("that missed the torus; click on it")
    return points[k] + (points[k - 1] - points[k]) * above[k] / (above[k] - above[k - 1])


def _inside(grid: Grid, point: Points) -> Points:
    if (point < -grid.scale).any() or (point > grid.extent).any():
        raise Missed("that is outside the box; click nearer its middle")
    return point


def footprint(view: View, camera: Camera, at: Aim, radius: float, flies: bool) -> list[Points]:
    """The preview of a tool, as lines in shares of the picture: a ring, and the flight that leads to it."""
    grid, turns = camera.grid, np.linspace(0, 2 * np.pi, 49)
    if grid.dimensions == 2:
        plane = np.eye(2)
    else:
        plane = view.plane(grid).axes if view.mode == "slice" else np.array([camera.right, camera.up])
    paths = [at.point + max(radius, 0.5) * np.column_stack([np.cos(turns), np.sin(turns)]) @ plane]
    if flies:
        back = -grid.directions[grid.nearest_spin(at.direction)]
        room = np.where(back > 0, grid.extent - at.point, at.point)[back != 0] / abs(back[back != 0])
        paths.append(at.point + np.outer(np.linspace(0, max(0, room.min()), 60), back))
    return [line for path in paths for line in _drawn(camera, path)]


def _drawn(camera: Camera, path: Points) -> list[Points]:
    """A path as lines in the picture. It is cut where it wraps round the flat view, or where the torus hides it."""
    x, y, _, facing, _ = camera.project(path)
    seen = (np.linalg.norm(np.diff(camera.place(path), axis=0), axis=1) < camera.radius) & (facing[1:] > 0)
    pieces = np.split(np.column_stack([x, y]) / camera.size, np.flatnonzero(~seen) + 1)
    return [piece for piece in pieces if len(piece) > 1]
