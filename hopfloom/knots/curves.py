"""Closed curves, from a name or from points."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopfloom.errors import HopfloomError, refusal
from hopfloom.parameters import Whole
from hopfloom.worlds.grid import LATTICES, Points

MAX_CURVES = 2_000
MAX_POINTS = 2_000_000
HOPF_MAJOR, HOPF_MINOR = 0.3, 0.175  # as shares of the box's width
HOPF_POINTS = 360

CurveSpec = str | ArrayLike | Sequence[ArrayLike]


def curves(spec: CurveSpec) -> list[Points]:
    """Closed curves, each of shape (n, 3), from "hopf:N", an array of points or a list of such arrays.

    "hopf:N" is N round circles on nested tori, each linked once with every other, placed as in the default box.
    """
    if isinstance(spec, str):
        size = np.array(LATTICES["fcc12"].default_size)
        return [fibre + size / 2 for fibre in hopf_fibres(fibre_count(spec), size[0] * (HOPF_MAJOR + HOPF_MINOR))]
    return _from_points(spec)


def fibre_count(spec: str) -> int:
    match = re.fullmatch(r"\s*hopf\s*:\s*([-+]?\d{1,9})\s*", spec, re.IGNORECASE)
    if not match:
        raise HopfloomError(f"unknown curves {spec!r}; use 'hopf:N', such as 'hopf:24', or arrays of points")
    return Whole(1, MAX_CURVES).check("the N of hopf:N", int(match[1]))


def hopf_fibres(count: int, radius: float, height: float = math.inf) -> list[Points]:
    """Villarceau circles round the z axis, within `radius` of the origin and `height` of the plane z = 0.

    One is the core of the tori. The rest are shared out in proportion to each torus's minor radius.
    """
    major = radius * HOPF_MAJOR / (HOPF_MAJOR + HOPF_MINOR)
    tori = max(1, math.ceil(math.sqrt(count / 3.2) - 0.5))  # so that fibres are about as far apart as the tori
    so_far = np.rint((count - 1) * np.cumsum(np.arange(tori + 1)) / (tori * (tori + 1) / 2)).astype(int)
    thickest = min((radius - major) * min(1, (tori + 1) / 5), height)  # a few fibres leave a wider hole
    t = np.linspace(0, 2 * np.pi, HOPF_POINTS, endpoint=False)
    fibres = []
    for torus, share in enumerate(np.diff(so_far, prepend=-1)):
        minor = thickest * torus / tori
        flat = minor + major * np.cos(t) + 1j * math.sqrt(major**2 - minor**2) * np.sin(t)
        for k in range(share):
            turned = flat * np.exp(2j * np.pi * (k + torus / 2) / share)
            fibres.append(np.column_stack([turned.real, turned.imag, -minor * np.sin(t)]))
    return fibres


def resample(curve: Points, spacing: float) -> Points:
    """Evenly spaced points along a closed polygon."""
    closed = np.vstack([curve, curve[:1]])
    along = np.append(0, np.linalg.norm(np.diff(closed, axis=0), axis=1).cumsum())
    count = max(3, math.ceil(along[-1] / spacing))
    if count > MAX_POINTS:
        raise HopfloomError(f"a curve is {along[-1]:,.0f} units long in the box, too long to weave")
    stops = np.linspace(0, along[-1], count, endpoint=False)
    return np.column_stack([np.interp(stops, along, coordinate) for coordinate in closed.T])


def _from_points(spec: Any) -> list[Points]:
    wanted = "'hopf:N', an array of shape (n, 3) or a list of such arrays"
    try:
        found = [np.array(curve, float) for curve in ([spec] if np.ndim(spec[0]) == 1 else spec)]
    except (TypeError, ValueError, LookupError) as error:
        raise refusal("curves", wanted, spec) from error
    if len(found) > MAX_CURVES or sum(curve.size for curve in found) > 3 * MAX_POINTS:
        raise HopfloomError(f"curves are limited to {MAX_CURVES:,}, with {MAX_POINTS:,} points in all")
    for number, curve in enumerate(found, 1):
        if curve.ndim != 2 or curve.shape[1] != 3:
            raise refusal("curves", wanted, spec)
        if not (abs(curve) < 1e100).all():
            raise HopfloomError(f"curve {number} has a coordinate that is not a finite number")
        found[number - 1] = curve = curve[(curve != np.roll(curve, -1, axis=0)).any(axis=1)]
        if len(curve) < 3:
            raise HopfloomError(f"curve {number} has fewer than 3 different points, so it does not close")
    return found
