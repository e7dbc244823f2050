"""The first camera: one that frames a knot, from a side that shows it well."""

from typing import Any

import numpy as np

from hopfloom.core.grid import Points
from hopfloom.core.world import World
from hopfloom.render.caching import cached_until_changed
from hopfloom.render.style import style_of

# The half-width and half-height of the picture at a zoom of 1, in radii of the world. They allow for a knot that fills
# its box.
FRAME = 1.6, 1.32
MARGIN = 1.14
LEAST_ZOOM, MOST_ZOOM = 0.8, 8
MOST_STRANDS = 12  # more are no clearer from one side than from another
SAMPLES, DIRECTIONS = 260, 400
CROWDING = 0.08  # points that are nearer in the picture than this share of the knot's radius get in each other's way


def towards(azimuth: Any, elevation: Any) -> Points:
    """The unit vector, or a row of them, at these angles in degrees."""
    around, up = np.radians(azimuth), np.radians(elevation)
    return np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1)


def angles_of(direction: Points) -> dict[str, float]:
    """The azimuth and elevation of a unit vector, in whole degrees."""
    x, y, z = direction
    if z > 0.98:  # from nearly overhead, any other azimuth would only turn the box askew
        return {"azimuth": -90, "elevation": 90}
    return {"azimuth": round(np.degrees(np.arctan2(y, x))), "elevation": round(np.degrees(np.arcsin(z)))}


@cached_until_changed
def best_angles(world: World[Any], azimuth: float, elevation: float) -> dict[str, float]:
    """The side from which a few strands are clearest. The angles that are given are the usual ones."""
    paths = style_of(world).strands(world)
    return angles_of(clearest_side(paths, towards(azimuth, elevation))) if 0 < len(paths) <= MOST_STRANDS else {}


@cached_until_changed
def best_frame(world: World[Any], elevation: float) -> dict[str, Any]:
    """The focus and the zoom at which a world's strands and its other matter fill the picture, from any azimuth."""
    style = style_of(world)
    if style.framed is None or not (paths := style.strands(world)):
        return {}
    points = np.concatenate([style.framed(world), *paths])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    x, y, z = (points - middle).T
    sine, cosine, outward = abs(np.sin(np.radians(elevation))), np.cos(np.radians(elevation)), np.hypot(x, y)
    reach = max(outward.max() / FRAME[0], (outward * sine + abs(z) * cosine).max() / FRAME[1])
    zoom = world.grid.extent.max() / 2 / (MARGIN * max(reach, 1e-30))
    return {"focus": tuple(middle), "zoom": round(min(max(zoom, LEAST_ZOOM), MOST_ZOOM), 2)}


def clearest_side(paths: list[Points], usual: Points) -> Points:
    """The direction from which least of the strands overlaps. Crossings are then few, far apart and not shallow.

    Of sides that are about as clear, it takes the nearest to the `usual` one.
    """
    points = _evenly_spaced(paths)
    points = (points - points.mean(axis=0)).astype(np.float32)
    points /= max(np.linalg.norm(points, axis=1).max(), 1e-30)
    first, second = np.triu_indices(len(points), 1)
    between = points[first] - points[second]
    squares = np.einsum("ni,ni->n", between, between)
    turns = np.arange(DIRECTIONS)
    sides = towards(137.508 * turns, np.degrees(np.arcsin((turns + 0.5) / DIRECTIONS)))
    x, y, z = between.T.copy()

    def overlap(side: Points) -> float:
        a, b, c = side.tolist()
        apart = squares - np.square(a * x + b * y + c * z)
        near = np.flatnonzero(apart < 6 * CROWDING**2)
        weights = np.exp(apart[near] / (-2 * CROWDING**2))
        crowds = 1 + np.bincount(first[near], weights, len(points)) + np.bincount(second[near], weights, len(points))
        return float(np.mean(crowds**4) ** 0.25)  # the power makes three strands at one place worse than two crossings

    return sides[np.argmin([overlap(side) for side in sides] * (1 - 0.01 * sides @ usual))]


def _evenly_spaced(paths: list[Points]) -> Points:
    lengths = [np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()) for path in paths]
    step = max(sum(along[-1] for along in lengths) / SAMPLES, 1e-30)
    stops = [np.arange(0, along[-1] + step / 2, step) for along in lengths]
    each = zip(paths, lengths, stops, strict=True)
    return np.vstack([np.column_stack([np.interp(at, along, axis) for axis in path.T]) for path, along, at in each])
