"""Where points of the field fall in the picture, and whether the torus hides them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom.render.camera import TORUS_MAJOR, TORUS_MINOR, Camera

Floats = NDArray[Any]


class Sight(NamedTuple):
    x: Floats  # pixels, from the bottom left
    y: Floats
    facing: Floats  # the cosine between the skin's normal and the way to the eye, or 0 where it is hidden
    stretch: Floats  # the area of a cell there, over the mean


def sight(camera: Camera, x: Floats, y: Floats, lift: Floats | float = 0) -> Sight:
    """As `camera.place` and `camera.project`, in single precision and by planes: it runs on every body each frame."""
    side, (right, up) = camera.grid.size[0], camera.shift + 0.5
    u, v = np.add(x, right, dtype=np.float32) / side, np.add(y, up, dtype=np.float32) / side
    if camera.mode == "flat":
        point = [(share - np.floor(share)) * side - 0.5 for share in (u, v)]
        facing = stretch = np.ones_like(u)
    else:
        cos_u, sin_u, cos_v, sin_v = (wave(2 * np.pi * share) for share in (u, v) for wave in (np.cos, np.sin))
        stretch, normal = 1 + TORUS_MINOR / TORUS_MAJOR * cos_v, [cos_v * cos_u, cos_v * sin_u, sin_v]
        foot = [TORUS_MAJOR * stretch * cos_u, TORUS_MAJOR * stretch * sin_u, TORUS_MINOR * sin_v]
        point = [start + lift * outward for start, outward in zip(foot, normal, strict=True)]
        facing = _facing(foot, normal, camera.eye.tolist())
    across, above, depth = (_dot(point, row) + row[3] for row in camera.projection.tolist())
    return Sight(across / depth, above / depth, facing, stretch)


def _dot(first: list[Any], second: list[Any]) -> Floats:
    return sum((a * b for a, b in zip(first[1:], second[1:], strict=False)), first[0] * second[0])


def _facing(foot: list[Floats], normal: list[Floats], eye: list[float]) -> Floats:
    ray = [to - start for to, start in zip(eye, foot, strict=True)]
    length = np.sqrt(_dot(ray, ray))
    ray = [part / length for part in ray]
    # Along the ray, the torus's quartic is t·(t³ + at² + bt + c). The ray enters it again if the cubic dips below 0.
    along, level = _dot(foot, ray), _dot(foot, foot) + TORUS_MAJOR**2 - TORUS_MINOR**2
    a = 4 * along
    b = 4 * along**2 + 2 * level - 4 * TORUS_MAJOR**2 * _dot(ray[:2], ray[:2])
    c = 4 * along * level - 8 * TORUS_MAJOR**2 * _dot(foot[:2], ray[:2])
    t = np.maximum(np.sqrt(np.maximum(a * a - 3 * b, 0)) - a, 0) / 3
    return np.maximum(_dot(normal, ray), 0) * (((t + a) * t + b) * t + c > 0)
