"""The first camera: one that frames a knot, from a side that shows it well."""

import itertools
import math
from typing import Any

import numpy as np

from hopfloom.core.grid import Points
from hopfloom.core.world import World
from hopfloom.render.caching import cached_until_changed
from hopfloom.render.style import style_of

# The half-width and half-height of the picture at a zoom of 1, in radii of the world. They allow for a knot that fills
# its box.
FRAME = 1.6, 1.32
TANGENT = math.tan(math.radians(13))  # of the angle from the middle of the picture to its top
MARGIN = 1.14
LEAST_ZOOM, MOST_ZOOM = 0.8, 8
MOST_STRANDS = 12  # more are no clearer from one side than from another
SAMPLES, DIRECTIONS = 200, 900
# In radii of the knot: how near two strands are in the picture when they overlap, and two crossings in a cluster.
OVERLAP, CLUSTER = 0.07, 0.05
END_ON = 2.0  # the overlap that a strand counts as when it is seen end on


def towards(azimuth: Any, elevation: Any) -> Points:
    """The unit vector, or a row of them, at these angles in degrees."""
    around, up = np.radians(azimuth), np.radians(elevation)
    return np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1)


def picture_axes(azimuth: float, elevation: float) -> Points:
    """The directions right, up and back towards the eye, as rows, for a camera at these angles."""
    back, right = towards(azimuth, elevation), towards(azimuth + 90, 0)
    return np.array([right, np.cross(back, right), back])


def angles_of(direction: Points) -> dict[str, float]:
    """The azimuth and elevation of a unit vector, in whole degrees."""
    x, y, z = direction
    return {"azimuth": round(np.degrees(np.arctan2(y, x))), "elevation": round(np.degrees(np.arcsin(z)))}


def facing_plane(normal: Points, azimuth: float, elevation: float) -> dict[str, float]:
    """Other angles for the camera, if from these it would see a plane nearly edge on."""
    usual = towards(azimuth, elevation)
    turned = usual + np.copysign(1, normal @ usual) * normal
    return angles_of(turned / np.linalg.norm(turned)) if abs(normal @ usual) < 0.4 else {}


@cached_until_changed
def best_angles(world: World[Any], azimuth: float, elevation: float) -> dict[str, float]:
    """The side from which a few strands are clearest. The angles that are given are the usual ones."""
    style = style_of(world)
    if not 0 < len(paths := style.strands(world)) <= MOST_STRANDS:
        return {}
    matter = np.concatenate([*paths, *([style.framed(world)] if style.framed else [])])
    distance = FRAME[1] * world.grid.extent.max() / 2 / TANGENT
    return angles_of(clearest_side(paths, matter.mean(axis=0), distance, towards(azimuth, elevation)))


@cached_until_changed
def best_frame(world: World[Any], azimuth: float, elevation: float) -> dict[str, Any]:
    """The focus and the zoom at which a world's strands and its other matter fill the picture, from any azimuth."""
    style = style_of(world)
    if style.framed is None or not (paths := style.strands(world)):
        return {}
    points = np.concatenate([style.framed(world), *paths])
    axes = picture_axes(azimuth, elevation)
    seen = np.einsum("ni,ki->kn", points, axes)
    middle = (seen.min(axis=1) + seen.max(axis=1)) / 2 @ axes
    x, y, z = (points - middle).T
    sine, cosine, outward = abs(np.sin(np.radians(elevation))), np.cos(np.radians(elevation)), np.hypot(x, y)
    reach = max(outward.max() / FRAME[0], (outward * sine + abs(z) * cosine).max() / FRAME[1])
    zoom = world.grid.extent.max() / 2 / (MARGIN * max(reach, 1e-30))
    return {"focus": tuple(middle), "zoom": round(min(max(zoom, LEAST_ZOOM), MOST_ZOOM), 2)}


def zoom_for_box(extent: Points, azimuth: float, elevation: float) -> float:
    """The zoom, of at most 1, at which all the corners of a box are in the picture."""
    corners = np.array(list(itertools.product((-1, 1), repeat=3))) * extent / extent.max()
    right, up, back = picture_axes(azimuth, elevation)
    seen = corners @ np.column_stack([right, up])
    nearness = 1 - corners @ back * TANGENT / FRAME[1]
    return min(1.0, round(0.94 / float(abs(seen / nearness[:, None] / FRAME).max()), 2))  # with a small margin


def clearest_side(paths: list[Points], middle_of_matter: Points, distance: float, usual: Points) -> Points:
    """The direction from which least of the strands overlaps. Crossings are then few, far apart and not shallow.

    The eye is `distance` away. Of sides that are about as clear, it takes the top, or the nearest to the `usual` one.
    It also prefers to have the rest of the matter, such as the tails of a protein, behind the strands.
    """
    points = _evenly_spaced(paths)
    behind = middle_of_matter - points.mean(axis=0)
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    radius = max(np.linalg.norm(points, axis=1).max(), 1e-30)
    points /= radius
    foreign = np.linalg.norm(points[:, None] - points, axis=2) > 2 * OVERLAP  # the others are near from any side
    steps = np.diff(points, axis=0)
    lengths = np.maximum(np.linalg.norm(steps, axis=1), 1e-9)
    step = np.median(lengths)
    spread = np.exp(-np.square(np.arange(-20, 21) * step / CLUSTER))

    def confusion(side: Points) -> float:
        heights = points @ side
        seen = ((points - np.outer(heights, side)) / (1 - heights * radius / distance)[:, None]).astype(np.float32)
        squares = np.square(seen).sum(axis=1)
        apart = squares + squares[:, None] - 2 * seen @ seen.T.copy()
        near = np.flatnonzero((apart < 4 * OVERLAP**2) & foreign)
        weights = np.exp(apart.take(near) / -(OVERLAP**2)) * (step / OVERLAP)
        overlaps = np.bincount(near // len(points), weights, len(points)).astype(float)
        overlaps[1:] += END_ON * (steps @ side / lengths) ** 40  # where a strand points at the eye, it has a cusp
        # The power makes three strands at one place, or two that run together, far worse than separate crossings.
        return float(np.linalg.norm(np.append(np.convolve(overlaps, spread), 1), 5) ** 2)

    turns = np.arange(DIRECTIONS)
    sides = towards(137.508 * turns - 90, np.degrees(np.arcsin(1 - 1.5 * turns / DIRECTIONS)))
    preference = 1 - 0.03 * sides @ usual - 0.05 * (turns == 0)  # from nearly overhead, the box would be askew
    preference *= 1 + 0.4 * sides @ behind / max(radius, np.linalg.norm(behind))
    return sides[np.argmin([confusion(side) for side in sides] * preference)]


def _evenly_spaced(paths: list[Points]) -> Points:
    lengths = [np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()) for path in paths]
    step = max(sum(along[-1] for along in lengths) / SAMPLES, 1e-30)
    stops = [np.arange(0, along[-1] + step / 2, step) for along in lengths]
    each = zip(paths, lengths, stops, strict=True)
    return np.vstack([np.column_stack([np.interp(at, along, axis) for axis in path.T]) for path, along, at in each])
