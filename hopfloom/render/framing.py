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
MARGIN = 1.12
MOST_STRANDS = 12  # more are no clearer from one side than from another
SAMPLES, DIRECTIONS = 260, 400
CROWDING = 0.06  # points that are nearer in the picture than this share of the knot's radius get in each other's way


def towards(azimuth: Any, elevation: Any) -> Points:
    """The unit vector, or a row of them, at these angles in degrees."""
    around, up = np.radians(azimuth), np.radians(elevation)
    return np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1)


def angles_of(direction: Points) -> dict[str, float]:
    """The azimuth and elevation of a unit vector, in whole degrees."""
    x, y, z = direction
    return {"azimuth": round(np.degrees(np.arctan2(y, x))), "elevation": round(np.degrees(np.arcsin(z)))}


@cached_until_changed
def framing(world: World[Any], usual: tuple[float, float]) -> dict[str, Any]:
    """The options of the camera for a world's strands, if it has any. `usual` is the default azimuth and elevation."""
    style, keys = style_of(world), dict[str, Any]()
    if not (paths := style.strands(world)):
        return keys
    if len(paths) <= MOST_STRANDS:
        keys |= angles_of(clearest_side(paths, towards(*usual)))
    if style.framed is not None:
        points = np.concatenate([style.framed(world), *paths])
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        for step in range(2, 60):  # towards the middle of the smallest ball that holds them
            distances = np.linalg.norm(points[:: len(points) // 2000 + 1] - middle, axis=1)
            middle += (points[:: len(points) // 2000 + 1][distances.argmax()] - middle) / (step + 20)
        reach = MARGIN * np.linalg.norm(points - middle, axis=1).max()
        if (zoom := FRAME[1] * world.grid.extent.max() / 2 / reach) > 0.7:  # or else the matter fills the box
            keys |= {"focus": tuple(middle), "zoom": round(min(zoom, 8), 2)}
    return keys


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
        return float(np.exp(apart[apart < 9 * CROWDING**2] / (-2 * CROWDING**2)).sum())

    return sides[np.argmin([overlap(side) for side in sides] * (1 - 0.01 * sides @ usual))]


def _evenly_spaced(paths: list[Points]) -> Points:
    lengths = [np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()) for path in paths]
    step = max(sum(along[-1] for along in lengths) / SAMPLES, 1e-30)
    stops = [np.arange(0, along[-1] + step / 2, step) for along in lengths]
    each = zip(paths, lengths, stops, strict=True)
    return np.vstack([np.column_stack([np.interp(at, along, axis) for axis in path.T]) for path, along, at in each])
