"""Closed curves as arrays: checking, resampling, turning, and rounding them for exact work."""

import math
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.errors import HopfloomError, refusal
from hopfloom.worlds.grid import Points

Polygon = NDArray[np.int32]

MAX_CURVES = 2_000
MAX_POINTS = 500_000
STEPS = _native.MAX_COORDINATE  # of the grid that exact work is done on, across all the curves
SAME_POINT, TOUCHING = 3, 2  # in those steps


def require_within_limits(curves: int, points: int) -> None:
    if curves > MAX_CURVES:
        raise HopfloomError(f"there are {curves:,} curves, and the limit is {MAX_CURVES:,}")
    if points > MAX_POINTS:
        raise HopfloomError(f"there are {points:,} points, and the limit is {MAX_POINTS:,}; keep only every nth")


def from_arrays(given: Any) -> list[Points]:
    """One array of points or several, as closed curves with no point repeated."""
    wanted = "a name, a file, an array of shape (n, 3) or a list of such arrays"
    try:
        listed = [given] if np.ndim(given[0]) == 1 else given
        require_within_limits(len(listed), sum(map(len, listed)))
        curves = [np.array(curve, float) for curve in listed]
    except HopfloomError:
        raise
    except (TypeError, ValueError, LookupError, OverflowError) as error:
        raise refusal("curves", wanted, given) from error
    for number, curve in enumerate(curves, 1):
        if curve.ndim != 2 or curve.shape[1] != 3 or not len(curve):
            raise refusal("curves", wanted, given)
        if not (abs(curve) < 1e100).all():
            raise HopfloomError(f"curve {number} has a coordinate that is not a finite number")
    same = SAME_POINT * extent(curves) / STEPS
    curves = [_without_repeats(curve, same) for curve in curves]
    for number, curve in enumerate(curves, 1):
        if len(curve) < 3:
            raise HopfloomError(f"curve {number} has fewer than 3 different points, so it does not close")
    return curves


def split_by(points: Points, labels: Iterable[Hashable]) -> list[Points]:
    """A curve for each label, in the order in which they first appear."""
    numbers: dict[Hashable, int] = {}
    owners = np.array([numbers.setdefault(label, len(numbers)) for label in labels], int)
    require_within_limits(len(numbers), 0)
    return np.split(points[owners.argsort(kind="stable")], np.bincount(owners).cumsum())[:-1]


def bounds(curves: list[Points]) -> tuple[Points, Points]:
    columns = np.concatenate(curves).T.copy()
    return columns.min(axis=1), columns.max(axis=1)


def extent(curves: list[Points]) -> float:
    low, high = bounds(curves)
    return float((high - low).max())


def edge_lengths(curve: Points) -> NDArray[np.float64]:
    edges = np.diff(curve, axis=0, append=curve[:1])
    return np.sqrt(np.einsum("ij,ij->i", edges, edges))


def clearance(curves: list[Points]) -> float:
    """The least distance between two edges of different curves, or of one with half a turn between them both ways."""
    low, high = bounds(curves)
    scale = (high - low).max()
    with refusing_tangles():
        return float(scale * _native.clearance([(curve - low) / scale for curve in curves], 2))


def polygons(curves: list[Points]) -> list[Polygon]:
    """The same link on whole coordinates. Curves that touch have no topology, and are refused."""
    low, high = bounds(curves)
    scaled = [(curve - low) * (STEPS / (high - low).max()) for curve in curves]
    with refusing_tangles():
        if _native.clearance(scaled, TOUCHING) < TOUCHING:
            who = "the curve touches itself" if len(curves) == 1 else "the curves touch, one another or themselves"
            raise HopfloomError(f"{who}, so there is no telling which passes over; move the points apart there")
    return [np.rint(curve).astype(np.int32) for curve in scaled]


@contextmanager
def refusing_tangles() -> Iterator[None]:
    try:
        yield
    except _native.TooTangled as error:
        raise HopfloomError("the curves are too tangled to work on; use fewer points or fewer curves") from error


def resample(curve: Points, spacing: float) -> Points:
    """Evenly spaced points along a closed polygon."""
    closed, along = np.vstack([curve, curve[:1]]), np.append(0, edge_lengths(curve).cumsum())
    stops = np.linspace(0, along[-1], max(3, math.ceil(along[-1] / spacing)), endpoint=False)
    return np.column_stack([np.interp(stops, along, coordinate) for coordinate in closed.T])


def aligned(curves: list[Points], order: tuple[int, ...] = (0, 1, 2)) -> list[Points]:
    """Turned so that their longest, middle and shortest principal axes lie along the given axes. Never mirrored."""
    points, weights = np.concatenate(curves), np.concatenate([edge_lengths(curve) for curve in curves])
    spread = np.cov(points.T, aweights=weights + np.roll(weights, 1))
    # Rounded, so that a symmetric shape keeps its axes and is not turned by noise.
    sizes, axes = np.linalg.eigh(np.round(spread / spread.trace(), 3))
    turn = np.empty((3, 3))
    turn[:, order] = axes[:, np.argsort(-sizes, kind="stable")]
    turn *= np.sign(turn[abs(turn).argmax(axis=0), range(3)])
    turn[:, order[2]] *= np.sign(np.linalg.det(turn))
    return [curve @ turn for curve in curves]


def turned(curves: list[Points], degrees: tuple[float, ...]) -> list[Points]:
    """About x, then y, then z."""
    turn = np.eye(3)
    for axis, angle in enumerate(np.radians(degrees)):
        plane = np.array([axis + 1, axis + 2]) % 3
        turn[:, plane] = turn[:, plane] @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return [curve @ turn for curve in curves]


def _without_repeats(curve: Points, same: float) -> Points:
    """A point is kept if its edge is longer than `same`, or ends a run of tiny edges that long."""
    lengths = edge_lengths(curve)
    runs = np.where(lengths > same, 0, lengths).cumsum() // max(same, 1e-300)
    return curve[(lengths > same) | (np.diff(runs, prepend=0) > 0)]
