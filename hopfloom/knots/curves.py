"""Closed curves from a name, a file or points, and their invariants."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom import _native
from hopfloom.errors import HopfloomError
from hopfloom.knots import names, reading
from hopfloom.knots.geometry import from_arrays, polygons, refusing_tangles
from hopfloom.knots.naming import Knot, name_knot
from hopfloom.paths import located, looks_like_a_path
from hopfloom.worlds.grid import Points

CurveSpec = str | os.PathLike[str] | ArrayLike | Sequence[ArrayLike]


def curves(spec: CurveSpec) -> list[Points]:
    """Closed curves, each of shape (n, 3), from a name, a file, an array of points or a list of such arrays.

    Names are like "8_19", "3_1#4_1*", "borromean", "hopf:24", "torus:3,5" and "braid:1,-2,1,-2".
    """
    found = unchecked_curves(spec)
    polygons(found)  # refuses curves that touch
    return found


def unchecked_curves(spec: CurveSpec) -> list[Points]:
    if isinstance(spec, str) and (names.is_name(spec) or not looks_like_a_path(spec)):
        return names.by_name(spec)
    if isinstance(spec, str | os.PathLike):
        return reading.read(located(spec))
    return from_arrays(spec)


def identify(points: CurveSpec) -> Knot:
    """The knot type of one closed curve."""
    found = unchecked_curves(points)
    if len(found) > 1:
        raise HopfloomError(f"identify takes one curve, not {len(found)}; call it on each, or use linking")
    return name_knot(polygons(found)[0])


def linking(curves: CurveSpec) -> NDArray[np.int32]:
    """Shape (n, n): the signed linking number of each pair of closed curves."""
    with refusing_tangles():
        return _native.linking(polygons(unchecked_curves(curves)))
