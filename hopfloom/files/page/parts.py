"""Turns each shape into a part of a page's frame: the name of a builder in parts.js, and the arrays that it takes."""

import math
from typing import Any

import numpy as np

from hopfloom.render import shapes
from hopfloom.render.camera import Camera
from hopfloom.render.meshes import segments_of, surface_of
from hopfloom.render.shapes import Array, Shape

MOST_TEXELS = 1024  # along a side of a skin; a larger one is averaged down
MOST_VOXELS = 64  # along a side of fog, likewise
STAR = 0.75  # the radius of a star of size 1, in line widths

Part = dict[str, Any]


def part_of(shape: Shape, camera: Camera) -> Part | None:
    """None for the grid and the numbers of a flat world, which only suit one zoom."""
    match shape:
        case shapes.Tubes(paths, radii, colours):  # a page builds its own mesh, which is many times larger
            lines = {"points": paths.points, "counts": paths.counts, "closed": paths.closed.astype(np.uint8)}
            return {"draw": "tubes", **lines, "radii": radii, "colours": colours}
        case shapes.Balls(nodes, radii):
            return {"draw": "balls", "points": camera.grid.points(nodes), "radii": radii, "colours": shape.lit}
        case shapes.Glows(points, colours, radii):
            return {"draw": "spots", "points": points, "radii": radii, "colours": _dimmed(colours, 1)}
        case shapes.Stars(points, colours, sizes, brightness, lift):
            places, radii = camera.place(points, lift), sizes * (STAR * camera.line_width / camera.pixels_a_unit)
            return {"draw": "spots", "points": places, "radii": radii, "colours": _dimmed(colours, brightness)}
        case shapes.Lines():
            return _segments(shape, camera)
        case shapes.Fog():
            return _fog(shape, camera)
    if (surface := surface_of(shape, camera, most_texels=MOST_TEXELS)) is None:
        return None
    mesh = {"points": surface.points, "triangles": surface.triangles}
    if surface.picture is None:  # a page works out its normals
        return {"draw": "surface", **mesh, "colours": surface.colours}
    picture = {"texels": _texels(surface.picture), "width": surface.picture.shape[1], "shares": surface.shares}
    return {"draw": "picture", **mesh, "normals": surface.normals, **picture, "lit": camera.mode == "torus"}


def _dimmed(colours: Array, brightness: Array | float) -> shapes.Colours:
    return np.minimum(colours * np.asarray(brightness, np.float32)[..., None], 255).astype(np.uint8)


def _texels(colours: Array) -> shapes.Colours:
    """A row for each, with the alpha that WebGL needs."""
    return np.pad(colours.reshape(-1, 3), [(0, 0), (0, 1)], constant_values=255)


def _segments(lines: shapes.Lines, camera: Camera) -> Part:
    points, ends = segments_of(lines, camera)
    colours = _dimmed(lines.colours, lines.brightness)
    return {"draw": "lines", "points": points[ends.ravel()], "colours": colours[ends.ravel()]}


def _fog(fog: shapes.Fog, camera: Camera) -> Part:
    grid = camera.grid
    step = 2 * math.ceil(max(grid.size) / MOST_VOXELS / 2)  # even, so that each voxel has as many nodes
    box = np.pad(grid.spread(fog.colours), [*((0, -side % step) for side in grid.size[::-1]), (0, 0)])
    corners = np.array([np.zeros(3), box.shape[2::-1]]) - 0.5
    for axis in range(3):
        box = np.add.reduceat(box, range(0, box.shape[axis], step), axis, np.uint32)
    brightest = max(1, int(box.max()))  # the bytes span the fog's own range, so that faint fog keeps its shades
    gain = float(fog.gain * brightest / 255 * grid.stride / step**3)
    texels = _texels((box * 255 // brightest).astype(np.uint8))
    return {"draw": "fog", "points": corners, "texels": texels, "sides": box.shape[2::-1], "gain": gain}
