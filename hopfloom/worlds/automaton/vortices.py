"""Lays vortices in a world whose law has @weaving, and proves them by tracing the result."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from hopfloom.base import progress
from hopfloom.base.errors import HopfloomError
from hopfloom.base.machine import require_memory
from hopfloom.core.actions.throw import Throw
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Points
from hopfloom.knots import circulation, geometry, weaving
from hopfloom.knots.circulation import Circulation
from hopfloom.knots.strands import Strand, topology
from hopfloom.knots.vortices import trace_vortices
from hopfloom.laws.conditions import value_under
from hopfloom.laws.declarations import read_law
from hopfloom.laws.runner import Runner, Tiles
from hopfloom.laws.world import LawWorld
from hopfloom.worlds.automaton import room

GAP = 3  # the least distance between vortices, in radii of a core
RING, FLIGHT = 3, 8  # a thrown ring's usual radius, in radii of a core, and its longest run-up, in its own radii


class VortexWeaver:
    """Works out edits for a world as it is now, on a copy of its `registers`."""

    def __init__(self, world: LawWorld[Any], registers: Tiles) -> None:
        self._world, self._grid, self._law = world, world.grid, read_law(world.settings.law_text)
        require_memory(200 * self._grid.count, f"weaving in {self._grid}")
        self._copy = Runner(self._law, self._grid, world.arguments["seed"], 1)
        self._copy.configure(settings := vars(world.settings))
        self._copy.restore(registers)
        self._core = float(value_under(self._copy.program.core, settings))
        if not 0 < self._core < max(self._grid.extent):
            raise HopfloomError(f"a vortex's core must be above 0 and smaller than the box, not {self._core:g}")
        self._gap = max(GAP * self._core, weaving.GAP)
        present = topology(world)
        lines = [strand.points for strand in present.strands + present.open_strands]
        self._before = self._tree(np.vstack(lines)) if lines else None  # the vortices that it has already

    def weave(self, placement: weaving.Placement, overwrite: bool) -> Edit:
        curves = room.fitted(self._grid, placement, self._gap)
        if not overwrite and self._room_beside(np.vstack([geometry.resample(c, 0.5) for c in curves])) < self._gap:
            advice = "move them, or clear the box first"
            raise HopfloomError(f"the curves come within {self._gap:.3g} units of a vortex; {advice}")
        return self._lines(curves)

    def place(self, points: Points, charges: NDArray[np.integer]) -> Edit:
        """Point vortices, in a flat world."""
        grid = self._grid
        if grid.boundary != "wall" and charges.sum():
            raise HopfloomError("without walls, a box needs as many positive vortices as negative ones")
        room.require_room(grid, [points], 0, "move them")
        nearest = min(self._tree(points).query(points, 2)[0][:, 1].min(), self._room_beside(points))
        if nearest < self._gap:
            raise HopfloomError(f"two vortices are {nearest:.3g} units apart, and their cores need {self._gap:.3g}")
        edit, found = self._traced(circulation.round_points(grid, points, charges), len(points))
        if [strand.charge for strand in self._nearest(found, points)] != charges.tolist():
            raise self._unproved("a vortex has the wrong sign")
        return edit

    def throw(self, throw: Throw) -> Edit:
        """A ring flies along its axis, by the right hand. In a flat world it is a pair."""
        grid, least = self._grid, math.ceil(5.1 * self._gap) / 10
        radius = max(RING * self._core, least) if throw.radius is None else throw.radius
        if radius < least:
            raise HopfloomError(f"a ring of radius {radius:g} is too tight for its core; radius {least:g} works")
        grid.nearest_site("target", throw.target)  # which refuses one outside the box
        way = grid.vector("direction", throw.direction) / math.hypot(*throw.direction)
        ring = radius * _circle_round(way)
        run_ups = [throw.hops] if throw.hops is not None else np.linspace(FLIGHT * radius, 0, 4 * FLIGHT + 1)
        starts = [ring + throw.target - way * run_up for run_up in run_ups]
        # By default it starts as far back as it can without crossing a face of the box, if there is such a place.
        inside = [start for start in starts if room.is_inside(grid, [start], self._gap)] or starts[-1:]
        start = next((start for start in inside if self._room_beside(start) >= self._gap), None)
        if start is None:
            raise HopfloomError("the ring would start on another vortex; change its target, direction or hops")
        room.require_room(grid, [start], self._gap, "change its target, radius or hops")
        return self._lines([start]) if grid.dimensions == 3 else self.place(start, np.array([1, -1]))

    def _room_beside(self, points: Points) -> float:
        """The distance from these points to the nearest vortex that the world has already."""
        return self._before.query(points)[0].min() if self._before else math.inf

    def _tree(self, points: Points) -> KDTree:
        return circulation.search_tree(self._grid, points)

    def _lines(self, curves: list[Points]) -> Edit:
        progress.report(0.25)
        edit, found = self._traced(circulation.round_curves(self._grid, curves), len(curves))
        progress.report(0.75)
        strands = self._nearest(found, np.array([curve[0] for curve in curves]))
        if len(set(strands)) < len(curves) or not all(strand.is_loop_in_space for strand in strands):
            raise self._unproved("the vortices are not one closed line for each curve")
        polygons = []
        for curve, strand in zip(curves, strands, strict=True):
            distances, places = self._tree(guide := geometry.resample(curve, 0.5)).query(strand.points)
            if distances.max() > self._gap:
                raise self._unproved("a vortex strays from its curve")
            if np.vdot(np.gradient(guide, axis=0)[places], np.gradient(strand.path, axis=0)) < 0:
                raise self._unproved("a vortex runs against its curve")
            repeat = np.rint((geometry.bounds([curve])[0] - geometry.bounds([strand.path])[0]) / self._grid.extent)
            polygons.append((strand.polygon + repeat * strand.period).astype(np.int32))
        with geometry.refusing_tangles():
            faults, _ = weaving.differences(weaving.invariants(polygons), weaving.invariants(geometry.polygons(curves)))
        if faults:
            raise self._unproved(faults[0])
        return edit

    def _traced(self, given: Circulation, count: int) -> tuple[Edit, list[Strand]]:
        """The edit that the law's @weaving makes, and the closed vortices that the world would then have."""
        assert self._law.vortices
        registers = self._copy.weave(*given, self._world.tick)
        found = trace_vortices(self._grid, *(self._copy.read(name, None) for name in self._law.vortices.quantities))
        if self._before is None and len(found.strands + found.open_strands) > count:
            raise self._unproved("it has more vortices than were asked for")
        return Edit.of(registers), found.strands

    def _nearest(self, strands: list[Strand], points: Points) -> list[Strand]:
        """The strand that passes each point."""
        if strands:
            distances, places = self._tree(np.vstack([strand.points for strand in strands])).query(points)
        if not strands or distances.max() > self._gap / 2:
            raise self._unproved("a vortex is missing")
        ends = np.cumsum([len(strand.points) for strand in strands])
        return [strands[number] for number in np.searchsorted(ends, places, "right")]

    def _unproved(self, fault: str) -> HopfloomError:
        cause = "an earlier vortex may be in its way, so move it or clear the box first"
        if self._before is None:
            cause = "the box may be too disturbed, or the law's @weaving may not turn its two quantities with the phase"
        return HopfloomError(f"the weave was traced, and {fault}; {cause}")


def _circle_round(axis: Points) -> Points:
    """Of radius 1, by the right hand. In a plane it is two points, the first of them on the left of the axis."""
    if len(axis) == 2:
        return np.outer([1, -1], [-axis[1], axis[0]])
    across = np.cross(axis, np.eye(3)[abs(axis).argmin()])
    across, angles = across / np.linalg.norm(across), np.linspace(0, 2 * np.pi, 96, endpoint=False)
    return np.outer(np.cos(angles), across) + np.outer(np.sin(angles), np.cross(axis, across))
