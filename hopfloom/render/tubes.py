"""Strands as tubes. Neither smoothing nor thickness changes what is knotted, or makes two of them touch."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from hopfloom import _native
from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.render.camera import Camera
from hopfloom.render.shapes import Array, Colours, Paths, Tubes
from hopfloom.render.view import View

# By style: the thickness, in radii of the world, of a strand that is 12 of them long. More strand is drawn thinner.
USUAL_THICKNESS = {"glow": 0.048, "solid": 0.095}
EVEN_SHARE = 0.7  # unless a thickness is asked for, the one that is chosen fits this share of the strands
SLIMNESS = 10  # a loop is at least this many of its tube's radii long, so that its hole stays open


def paths_of(lines: Sequence[Points], closed: Sequence[bool]) -> Paths:
    counts = np.array([len(line) for line in lines], np.int32)
    return Paths(np.concatenate([np.empty((0, 3)), *lines]), counts, np.array(closed, bool) & (counts >= 3))


def smoothed(paths: Paths, passes: int, leash: float = 1.0) -> Paths:
    """Each pass averages neighbouring points. A point strays about a `leash` at most, and never through a strand."""
    return paths._replace(points=_native.smooth_paths(*paths, passes, leash))


def usual_thickness(length: float, view: View, radius: float) -> float:
    """For strands of this total length, in a world of this radius."""
    share = min(1, (12 * radius / max(length, radius)) ** 0.7)
    return USUAL_THICKNESS[view.style] * radius * 2 ** (round(16 * math.log2(share)) / 16)  # in steps, for the cache


def tubes_along(paths: Paths, colours: Colours, view: View, camera: Camera, passes: int, leash: float = 1.0) -> Tubes:
    """Smooth tubes of the view's `thickness`, or else of one that suits them. They taper where they would touch."""
    thickness = view.thickness or usual_thickness(paths.lengths.sum(), view, camera.radius)
    key = (np.ascontiguousarray(part).tobytes() for part in paths)
    try:
        fitted = _fitted(*key, passes, leash, min(thickness / 2, camera.radius), view.thickness is None)
    except _native.TooTangled as error:
        remedy = "a smaller thickness" if view.thickness else "fewer points or fewer curves"
        raise HopfloomError(f"the strands are too tangled to draw as tubes that do not touch; use {remedy}") from error
    return Tubes(*fitted, colours)


@functools.lru_cache(maxsize=2)  # the field's strands stay where they are from one tick to the next
def _fitted(
    points: bytes, counts: bytes, closed: bytes, passes: int, leash: float, radius: float, even: bool
) -> tuple[Paths, Array]:
    paths = Paths(np.frombuffer(points).reshape(-1, 3), np.frombuffer(counts, np.int32), np.frombuffer(closed, bool))
    paths, lengths = smoothed(paths, passes, leash), paths.lengths
    radii = _native.fit_radii(*paths, radius)
    if even and len(radii):
        radii = np.minimum(radii, max(float(np.quantile(radii, 1 - EVEN_SHARE)), radius / 4))
    return paths, np.minimum(radii, np.where(paths.closed, lengths / SLIMNESS, radius).repeat(paths.counts))
