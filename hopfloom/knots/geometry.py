"""Closed curves as arrays: checking, resampling, turning, and rounding them for exact work."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points

Polygon = NDArray[np.int32]

MAX_CURVES = 2_000
MAX_POINTS = 500_000
MAX_WRITHE_POINTS = 20_000
STEPS = _native.MAX_COORDINATE  # of the grid that exact work is done on, across all the curves
OPEN_STEPS = _native.MAX_CHAIN_COORDINATE  # across an open chain, which needs room round it to be closed
SAME_POINT, TOUCHING = 2, 4  # in those steps
ROUNDINGS = 16  # grids that are tried
TOO_FINE = (
    "a part of the curve is too small beside the whole, whose size is resolved to about 1 part in 100 million; "
    "bring the far points nearer"
)


def require_within_limits(curves: int, points: int) -> None:
    if curves > MAX_CURVES:
        raise HopfloomError(f"there are {curves:,} curves, and the limit is {MAX_CURVES:,}")
    if points > MAX_POINTS:
        raise HopfloomError(f"there are {points:,} points, and the limit is {MAX_POINTS:,}; keep only every nth")


def from_arrays(given: Any) -> list[Points]:
    """One array of finite points or several, as closed curves with no point repeated."""
    curves = [np.asarray(curve, float) for curve in ([given] if np.ndim(given[0]) == 1 else given)]
    require_within_limits(len(curves), sum(map(len, curves)))
    step = extent(curves) / STEPS
    curves = [curve[distinct_points(curve, step)] for curve in curves]
    for number, curve in enumerate(curves, 1):
        if len(curve) < 3:
            raise HopfloomError(f"curve {number} has fewer than 3 different points, so it does not close")
    return curves


def distinct_points(curve: Points, step: float) -> NDArray[np.intp]:
    """The indices of the points that stay apart on a grid with this step.

    A point is kept if its edge is long enough, or ends a run of tiny edges that together are. A run that curls could
    hide a knot, so it is refused.
    """
    lengths, same = edge_lengths(curve), SAME_POINT * step
    tiny = lengths <= same
    if not tiny.any():
        return np.arange(len(curve))
    moves = np.flatnonzero(lengths > 1e-14 * abs(curve).max(axis=1))  # the others are repeats, but for rounding
    ways = (np.roll(curve, -1, axis=0) - curve)[moves] / lengths[moves, None]
    turns = np.arccos(np.einsum("ij,ij->i", ways[:-1], ways[1:]).clip(-1, 1)) * (tiny[moves[:-1]] & tiny[moves[1:]])
    if np.bincount((~tiny[moves[1:]]).cumsum(), turns).max(initial=0) > np.pi:
        raise HopfloomError(TOO_FINE)
    runs = np.where(tiny, lengths, 0).cumsum() // max(same, 1e-300)
    return np.flatnonzero(~tiny | (np.diff(runs, prepend=0) > 0))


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


def writhe(curve: Points, closed: bool = True) -> float:
    if len(curve) > MAX_WRITHE_POINTS:
        raise HopfloomError(f"writhe is limited to {MAX_WRITHE_POINTS:,} points; keep only every nth")
    return _native.writhe(curve, open=not closed)


def polygons(curves: list[Points], closed: bool = True) -> list[Polygon]:
    """The same link on whole coordinates. Curves that touch have no topology, and are refused."""
    low, high = bounds(curves)
    with refusing_tangles():
        # Long random walks have near misses, which rounding on a slightly different grid may keep.
        for attempt in range(ROUNDINGS):
            steps = (STEPS if closed else OPEN_STEPS) - 1009 * attempt
            scaled = [(curve - low) * (steps / (high - low).max()) for curve in curves]
            if _native.rounds_safely(scaled, TOUCHING, not closed):
                return [np.rint(curve).astype(np.int32) for curve in scaled]
            if (nearest := _native.clearance(scaled, TOUCHING, open=not closed)) < 1e-3:
                break
    if nearest > 1e-3 * np.median(np.concatenate([edge_lengths(curve) for curve in scaled])):
        raise HopfloomError(TOO_FINE)
    who = "the curve touches itself" if len(curves) == 1 else "the curves touch, one another or themselves"
    raise HopfloomError(f"{who}, so there is no telling which passes over; move the points apart there")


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
    """The curves, turned so that their longest, middle and shortest principal axes lie along the given axes. They are
    never mirrored.
    """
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
    """The curves, rotated about x, then y, then z."""
    turn = np.eye(3)
    for axis, angle in enumerate(np.radians(degrees)):
        plane = np.array([axis + 1, axis + 2]) % 3
        turn[:, plane] = turn[:, plane] @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return [curve @ turn for curve in curves]
