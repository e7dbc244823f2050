"""Shapes as triangle meshes, for the solid style and for other programs."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from PIL import Image

from hopfloom import _native
from hopfloom.render import shapes
from hopfloom.render.camera import Camera
from hopfloom.render.shapes import Array, Paths, Shape, Surface, Tubes
from hopfloom.render.textures import on_ground
from hopfloom.render.torus import torus_surface

GROUND = (16, 18, 30)  # so that an empty 2D world still has a shape
TORUS_SIDES = 64
MOST_TEXELS = 2048  # along a side of a skin; a larger one is averaged down
MOST_TRIANGLES = 2_000_000  # beyond this, tubes get fewer sides
GEM_SIGNS = np.indices((2, 2, 2)).reshape(3, 8).T * 2 - 1  # of the normal of each face


def surfaces_of(drawn: Iterable[Shape], camera: Camera, sides: int = 16) -> Iterator[Surface]:
    """A mesh for each shape that has one. Light, such as fog and thin lines, has none."""
    for shape in drawn:
        if (surface := surface_of(shape, camera, sides)) and len(surface.triangles):
            yield surface


def surface_of(shape: Shape, camera: Camera, sides: int = 16, most_texels: int = MOST_TEXELS) -> Surface | None:
    """Tubes, balls and levels are watertight. The points are in the space that the camera looks at."""
    match shape:
        case Surface():
            return shape
        case Tubes():
            return _tubes(_with_beads(shape), sides)
        case shapes.Balls(nodes, radii):
            alone = Paths(camera.grid.points(nodes), np.ones(len(nodes), np.int32), np.zeros(len(nodes), bool))
            return _tubes(Tubes(alone, radii, shape.lit), sides)
        case shapes.Level():
            return _level(shape, camera)
        case shapes.Gems():
            return _gems(shape, camera)
        case shapes.Panel(corners, shares, picture):
            fan = np.arange(1, len(corners) - 1)[:, None] * [0, 1, 1] + [0, 0, 1]
            normal = np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)
            normals = np.tile(normal / np.linalg.norm(normal), (len(corners), 1))
            return Surface(corners, fan, normals, _white(corners), picture, shares)
        case shapes.Skin():
            return _skin(shape, camera, most_texels)
    return None


def segments_of(lines: shapes.Lines, camera: Camera) -> tuple[Array, Array]:
    """The points in the space that the camera looks at, and a pair of their indices for each straight piece."""
    points, starts = camera.place(lines.points, lines.lift), np.flatnonzero(lines.following >= 0)
    pairs = np.column_stack([starts, lines.following[starts]])
    if camera.mode == "flat":  # a line is cut where it wraps round
        pairs = pairs[(abs(points[pairs[:, 0]] - points[pairs[:, 1]])[:, :2] < camera.grid.center).all(axis=1)]
    return points, pairs


def to_polydata(surface: Surface) -> Any:
    """A PyVista mesh. Its point arrays are `colors` and the normals, and the texture coordinates if it has them."""
    import pyvista

    mesh = pyvista.PolyData.from_regular_faces(surface.points.astype(np.float32, copy=False), surface.triangles)
    mesh.point_data.set_scalars(surface.colours, "colors")
    mesh.point_data.active_normals = surface.normals.astype(np.float32, copy=False)
    if surface.shares is not None:
        mesh.active_texture_coordinates = surface.shares.astype(np.float32)
    return mesh


def sheet(rows: int, columns: int) -> tuple[Array, Array]:
    """For a sheet of points: how far each is along the columns and the rows, from 0 to 1, and the triangles."""
    shares = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=-1).reshape(-1, 2)
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return shares, (corners + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


def _white(points: Array) -> shapes.Colours:
    return np.full(points.shape, 255, np.uint8)


def _tubes(tubes: Tubes, sides: int) -> Surface:
    paths = tubes.paths
    while sides > 4 and sides * (2 * len(paths.points) + sides * len(paths.counts)) > MOST_TRIANGLES:
        sides -= 1
    points, triangles, normals, sources = _native.tube_mesh(*paths, tubes.radii.astype(np.float32), sides)
    return Surface(points, triangles, normals, tubes.colours.take(sources, axis=0))


def _with_beads(tubes: Tubes) -> Tubes:
    """A path that is smaller than its own thickness becomes a ball, since its tube would fold into itself."""
    (points, counts, closed), radii = tubes.paths, tubes.radii
    starts = counts.cumsum() - counts
    is_tiny = (np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)).max(axis=1) < radii[starts]
    kept = ~is_tiny.repeat(counts)
    kept[starts] = True
    paths = Paths(points[kept], np.where(is_tiny, np.int32(1), counts), closed & ~is_tiny)
    return Tubes(paths, radii[kept], tubes.colours[kept])


def _level(level: shapes.Level, camera: Camera) -> Surface:
    import pyvista

    # A rim of values that are not beyond the level closes the surface at the walls. No value may be exactly on the
    # level, or the triangles round it would collapse.
    tiny = np.float32(1e-4) * abs(level.excess).max()
    box = camera.grid.filled(level.excess)
    box[abs(box) < tiny] = -tiny
    box = np.pad(box, 1, constant_values=-abs(level.excess).max())
    volume = pyvista.ImageData(dimensions=box.shape[::-1], origin=(-1, -1, -1))
    volume.point_data["excess"] = box.ravel()
    mesh = volume.contour([0], method="flying_edges", compute_normals=True, compute_scalars=False)
    if not mesh.n_points:
        return Surface(np.empty((0, 3)), np.empty((0, 3), np.int32), np.empty((0, 3)), np.empty((0, 3), np.uint8))
    points, normals = np.array(mesh.points), np.array(mesh.point_data.active_normals)
    return Surface(points, np.array(mesh.regular_faces), normals, np.tile(level.colour, (len(points), 1)))


def _gems(gems: shapes.Gems, camera: Camera) -> Surface:
    radii = gems.sizes * camera.line_width / camera.pixels_a_unit
    faces = GEM_SIGNS[:, :, None] * np.eye(3)
    faces = np.where(GEM_SIGNS.prod(axis=1)[:, None, None] > 0, faces, faces[:, ::-1])  # each runs anticlockwise
    corners = (camera.place(gems.points, radii)[:, None, None] + radii[:, None, None, None] * faces).reshape(-1, 3)
    normals = np.tile(GEM_SIGNS.repeat(3, axis=0) / math.sqrt(3), (len(radii), 1))
    return Surface(corners, np.arange(len(corners)).reshape(-1, 3), normals, gems.colours.repeat(24, axis=0))


def _skin(skin: shapes.Skin, camera: Camera, most_texels: int) -> Surface:
    grid = camera.grid
    picture = skin.paint(None).reshape(*grid.shape, 3)
    if (step := math.ceil(max(grid.shape) / most_texels)) > 1:
        picture = np.asarray(Image.fromarray(picture).reduce(step))
    elif grid.stride == 2:  # odd rows are set over by half a cell
        picture = picture.repeat(2, axis=1)
        picture[1::2] = np.roll(picture[1::2], 1, axis=1)
    shares, triangles = sheet(TORUS_SIDES + 1, 2 * TORUS_SIDES + 1) if camera.mode == "torus" else sheet(2, 2)
    if camera.mode == "torus":
        points, normals = (np.column_stack(axes) for axes in torus_surface(*(shares % 1).T))
    else:
        points, normals = np.pad(shares * grid.extent - camera.half_cell, [(0, 0), (0, 1)]), np.eye(3)[[2] * 4]
    shares -= (camera.shift - (0, skin.rolled)) / grid.extent
    return Surface(points, triangles, normals, _white(points), on_ground(picture, GROUND), shares)
