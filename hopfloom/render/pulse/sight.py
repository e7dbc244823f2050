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


def sight(camera: Camera, x: Floats, y: Floats, lift: Floats | float = 0) -> Sight:
    """As `camera.place` and `camera.project`, in single precision and by planes: it runs on every body each frame."""
    side = camera.grid.size[0]
    u, v = (
        np.add(along, shift + 0.5, dtype=np.float32) / side for along, shift in zip((x, y), camera.shift, strict=True)
    )
    if camera.mode == "flat":
        point, facing = [(share - np.floor(share)) * side - 0.5 for share in (u, v)], np.ones_like(u)
    else:
        cos_u, sin_u, cos_v, sin_v = (wave(2 * np.pi * share) for share in (u, v) for wave in (np.cos, np.sin))
        normal = [cos_v * cos_u, cos_v * sin_u, sin_v]
        middle = [TORUS_MAJOR * cos_u, TORUS_MAJOR * sin_u, 0]
        foot, point = (
            [m + r * n for m, n in zip(middle, normal, strict=True)] for r in (TORUS_MINOR, TORUS_MINOR + lift)
        )
        facing = _facing(foot, normal, camera.eye.tolist())
    across, up, depth = (_dot(point, row) + row[3] for row in camera.projection.tolist())
    return Sight(across / depth, up / depth, facing)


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
