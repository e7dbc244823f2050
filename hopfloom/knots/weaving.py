"""From curves to lattice paths that persist under the law, with proof that they are the same link."""

import functools
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.base import progress
from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Grid, Nodes, Points
from hopfloom.knots import geometry, shapes
from hopfloom.knots.geometry import Polygon
from hopfloom.knots.naming import link_jones, name_knot
from hopfloom.knots.polynomials import Polynomial

MARGIN = 4  # between fitted curves and the faces of the box
SPACING = 0.7  # of the points that guide a path
GAP, INFLATION_STEPS = 3.4, 1500
TRUSTED_CLEARANCE = 2.5  # for a curve whose knot type is beyond the budget to check
GROWTH, RETRIES, MOST_TRIAL_NODES = 1.25, 4, 30_000_000

Paths = list[tuple[Nodes, NDArray[np.uint8]]]  # the nodes of each, and their spins


@dataclass(frozen=True)
class Placement:
    """Curves, or a count of Hopf fibres, and where they go in a box."""

    what: list[Points] | int
    center: Points
    radius: float | None
    rotate: tuple[float, ...]
    fit: bool = True  # whether the curves are turned and scaled
    margin: float = MARGIN

    @classmethod
    def as_given(cls, curves: list[Points]) -> "Placement":
        center = np.mean(geometry.bounds(curves), axis=0)
        return cls([curve - center for curve in curves], center, None, (0, 0, 0), fit=False)

    def room(self, grid: Grid) -> Points:
        return np.maximum(1, np.minimum(self.center, grid.extent - self.center))

    def shapes(self, grid: Grid) -> list[Points]:
        """The curves at their full size, round the origin."""
        room = self.room(grid)
        if isinstance(self.what, int):
            radius = self.radius or 2 * min(room[:2]) * (shapes.HOPF_MAJOR + shapes.HOPF_MINOR)
            return geometry.turned(shapes.hopf_fibres(self.what, radius, max(0, room[2] - 2.5)), self.rotate)
        if not self.fit:
            return self.what
        longest_first = (0, 1, 2) if self.radius else tuple(np.argsort(-room, kind="stable"))
        curves = geometry.turned(geometry.aligned(self.what, longest_first), self.rotate)
        low, high = geometry.bounds(curves)
        curves = [curve - (low + high) / 2 for curve in curves]
        if self.radius:
            scale = self.radius / np.linalg.norm(np.vstack(curves), axis=1).max()
        else:
            scale = 2 / ((high - low) / np.maximum(room - self.margin, 1)).max()
        return [curve * scale for curve in curves]


class Woven(NamedTuple):
    paths: Paths
    skipped: list[str]  # the checks that the budget did not reach
    inflated: bool


class Unweavable(Exception):
    """One attempt has failed. The caller may try another, so this is not yet a refusal."""

    def __init__(self, fault: str, curves: list[Points] | None = None) -> None:
        self.fault, self.curves = fault, curves

    def __str__(self) -> str:
        """The message is made only when it is read, since the clearance is slow to measure and most failed trials go
        unseen.
        """
        return self.fault + (f", at a clearance of {geometry.clearance(self.curves):.2g} units" if self.curves else "")


class Uninflatable(Unweavable):
    """Inflation would take more than its budget, and is not worth another try."""


_is_reusing = ContextVar("is_reusing", default=False)


@contextmanager
def reusing() -> Iterator[None]:
    """Within this block, a weave that was made lately in such a block is not made again."""
    token = _is_reusing.set(True)
    try:
        yield
    finally:
        _is_reusing.reset(token)


def weave(grid: Grid, placement: Placement, taken: Nodes) -> Woven:
    """A closed path beside each curve, clear of `taken`, with all the invariants of the curves."""
    if _is_reusing.get():
        return _cached_weave((grid.lattice, grid.size, grid.boundary), pickle.dumps((placement, taken)))
    return _weave(grid, placement, taken)


@functools.lru_cache(16)
def _cached_weave(box: tuple[str, tuple[int, ...], str], pickled: bytes) -> Woven:
    """The arguments come pickled, since arrays cannot be keys."""
    return _weave(Grid(*box), *pickle.loads(pickled))


def _weave(grid: Grid, placement: Placement, taken: Nodes) -> Woven:
    curves = placement.shapes(grid)
    low, high = geometry.bounds(curves)
    if (low + placement.center < 0).any() or (high + placement.center > grid.size).any():
        raise HopfloomError(f"the curves reach outside the box ({grid}); move their center or reduce their radius")
    with geometry.refusing_tangles():
        wanted = invariants(geometry.polygons(curves))
        progress.report(0.25)
        try:
            return _attempt(grid, placement, curves, taken, wanted, inflate=True)
        except Unweavable as failure:
            advice = _advice(grid, placement, wanted, len(taken) > 0, inflate=not isinstance(failure, Uninflatable))
            raise HopfloomError(f"cannot weave these curves in {grid}: {failure}; {advice}") from None


Invariants = dict[str, Polynomial | list[list[int]] | None]


def invariants(polygons: list[Polygon]) -> Invariants:
    linking = _native.linking(polygons)
    found: Invariants = {"the linking numbers": linking.tolist()}
    for number, knot in enumerate(map(name_knot, polygons), 1):
        found[f"the Alexander polynomial of curve {number}"] = knot.alexander
        found[f"the Jones polynomial of curve {number}"] = knot.jones
    if len(polygons) > 1:
        # The Borromean and Whitehead links have no linking numbers to lose. Each unit of linking takes two crossings.
        affordable = abs(linking).sum() <= _native.MAX_CROSSINGS
        found["the Jones polynomial of the whole link"] = link_jones(polygons) if affordable else None
    return found


def differences(found: Invariants, wanted: Invariants) -> tuple[list[str], list[str]]:
    """A fault for each invariant that differs, and the names of those that the budget did not reach."""
    skipped = [check for check in found if found[check] is None or wanted[check] is None]
    changed = [check for check in found if check not in skipped and found[check] != wanted[check]]
    return [f"{check} would change" for check in changed], skipped


def inflated(curves: list[Points], gap: float, room: Points) -> list[Points]:
    """The same link, with its strands pushed towards `gap` apart, within `room` of the origin along each axis."""
    # Points far closer together than the curves come to one another would only slow the inflation.
    spacing = min(1, geometry.clearance(curves) / 4)
    curves = [min(curve, geometry.resample(curve, max(spacing, 0.01)), key=len) for curve in curves]
    return _native.relax(curves, gap, 0, room.tolist(), INFLATION_STEPS)


def _attempt(
    grid: Grid, placement: Placement, curves: list[Points], taken: Nodes, wanted: Invariants, inflate: bool
) -> Woven:
    if sum(geometry.edge_lengths(curve).sum() for curve in curves) > grid.count / 4:
        raise Unweavable("they are too long for it")
    try:
        return Woven(*_proved(grid, curves, placement.center, taken, wanted), False)
    except Unweavable:
        if isinstance(placement.what, int) or not (inflate and placement.fit):
            raise
    room = np.minimum(np.maximum(placement.room(grid) - 2, 1), (placement.radius or np.inf) + 1)
    try:
        curves = inflated(curves, GAP, room)
    except _native.TooTangled:
        raise Uninflatable("they are too tangled to inflate") from None
    return Woven(*_proved(grid, curves, placement.center, taken, wanted), True)


def _proved(
    grid: Grid, curves: list[Points], center: Points, taken: Nodes, wanted: Invariants
) -> tuple[Paths, list[str]]:
    paths = _native.route(grid.native, [geometry.resample(curve, SPACING) + center for curve in curves], taken)
    faults = [f"curve {number} finds no closed path" for number, (nodes, _) in enumerate(paths, 1) if not len(nodes)]
    found = {} if faults else invariants([grid.sites(nodes) for nodes, _ in paths])
    changed, skipped = differences(found, wanted)
    faults += changed
    if any("Alexander" in check for check in skipped) and geometry.clearance(curves) < TRUSTED_CLEARANCE:
        faults.append("they are too tangled to prove, and too tight to trust")
    if faults:
        raise Unweavable(faults[0], curves)
    return paths, skipped


def _advice(grid: Grid, placement: Placement, wanted: Invariants, crowded: bool, inflate: bool) -> str:
    for growth in GROWTH ** np.arange(0 if crowded else 1, RETRIES + 1):
        progress.report(growth / GROWTH ** (RETRIES + 1))
        size = tuple(2 * round(side * growth / 2) for side in grid.size)
        if growth > 1 and (np.prod(size) / 2 > MOST_TRIAL_NODES or max(size) > _native.MAX_SIDE):
            break
        radius = placement.radius and round(placement.radius * float(growth), 1)
        larger = replace(placement, center=placement.center * size / grid.size, radius=radius)
        box = Grid(grid.lattice, size)
        try:
            _attempt(box, larger, larger.shapes(box), np.empty(0, np.int32), wanted, inflate)
        except Unweavable as failure:
            inflate &= not isinstance(failure, Uninflatable)
            continue
        if growth == 1:
            return "matter is in the way, so move the curves or set overwrite to true"
        return f"an empty box of size {size} works" + (f", with radius {radius}" if radius else "")
    return "no larger box that was tried works either, so simplify the curves"
