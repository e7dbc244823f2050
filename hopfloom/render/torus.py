"""The torus that a 2D world is wrapped on. Its functions work on one array for each axis, and keep their precision."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.core.grid import Points

Floats = NDArray[Any]
Axes = list[Any]  # x, y and z, each an array or a number

TORUS_MAJOR, TORUS_MINOR = 1.0, 0.46


def torus_surface(u: Floats, v: Floats) -> tuple[Axes, Axes]:
    """The points and the normals at shares `u` of the long way round, and `v` of the short way from the outside."""
    cos_u, sin_u, cos_v, sin_v = (wave(2 * np.pi * share) for share in (u, v) for wave in (np.cos, np.sin))
    ring = TORUS_MAJOR + TORUS_MINOR * cos_v
    return [ring * cos_u, ring * sin_u, TORUS_MINOR * sin_v], [cos_v * cos_u, cos_v * sin_u, sin_v]


def torus_shares(point: Points) -> Points:
    """The inverse of `torus_surface`, for one point."""
    x, y, z = point
    return np.array([math.atan2(y, x), math.atan2(z, math.hypot(x, y) - TORUS_MAJOR)]) / (2 * np.pi) % 1


def dot(first: Axes, second: Axes) -> Floats:
    return sum((a * b for a, b in zip(first[1:], second[1:], strict=False)), first[0] * second[0])


def facing(point: Axes, normal: Axes, eye: Axes) -> Floats:
    """The cosine between the normal and the direction to the eye, or 0 where the torus hides the point."""
    ray = [to - start for to, start in zip(eye, point, strict=True)]
    length = np.sqrt(dot(ray, ray))
    ray = [part / length for part in ray]
    # Along the ray, the torus's quartic is t·(t³ + at² + bt + c). The ray enters it again if the cubic dips below 0.
    along, level = dot(point, ray), dot(point, point) + TORUS_MAJOR**2 - TORUS_MINOR**2
    a = 4 * along
    b = 4 * along**2 + 2 * level - 4 * TORUS_MAJOR**2 * dot(ray[:2], ray[:2])
    c = 4 * along * level - 8 * TORUS_MAJOR**2 * dot(point[:2], ray[:2])
    t = np.maximum(np.sqrt(np.maximum(a * a - 3 * b, 0)) - a, 0) / 3
    return np.maximum(dot(normal, ray), 0) * (((t + a) * t + b) * t + c > 0)
