"""When and where two runs differ, for any kind of world."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Real
from hopfloom.base.progress import tracked
from hopfloom.core.grid import Grid, Points, point_in_words
from hopfloom.core.world import World, a_world, tick_list

MOST_TICKS = 10_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """How the difference between two runs begins and spreads.

    Args:
        first_tick: The first of `ticks` at which they differ, or None if there is none.
        point: The middle of the nodes that differ at that tick, or None.
        ticks: The ticks that were compared, in order.
        nodes: For each tick, the number of nodes that differ.
        reach: For each tick, the distance from `point` to the furthest node that differs, or 0 if none does.
    """

    first_tick: int | None
    point: Points | None
    ticks: NDArray[np.int64]
    nodes: NDArray[np.int64]
    reach: NDArray[np.float64]

    def __repr__(self) -> str:
        if self.point is None:
            return f"<Comparison: no difference up to tick {self.ticks[-1]}>"
        return (
            f"<Comparison: first differs at tick {self.first_tick}, round ({point_in_words(self.point)}); "
            f"at tick {self.ticks[-1]}, {self.nodes[-1]:,} nodes differ, up to {self.reach[-1]:.1f} away>"
        )


def compare(a: World[Any], b: World[Any], ticks: Iterable[int] | None = None, tolerance: float = 0) -> Comparison:
    """Find the first tick at which two runs differ, and how the difference spreads. The worlds stay as they are.

    A node differs if one of its registers does, or if it is the nearest to an object that does, such as a pulse's
    body. Settings count only once they have had an effect.

    Args:
        a: A world.
        b: A world of the same kind, box and registers, such as `a.displaced()` or an edited `a.fork()`.
        ticks: The ticks to compare; by default all of the longer timeline.
        tolerance: Floating-point registers count as equal where they differ by no more than this.

    Returns:
        A `Comparison`, with `first_tick`, `point`, and the arrays `ticks`, `nodes` and `reach`.

    Example:
        hl.compare(hl.open("smash"), hl.open("smash", {"throw.radius": 3})).first_tick
    """
    _check_comparable(a_world(a), a_world(b))
    asked = range(max(a.end_tick, b.end_tick) + 1) if ticks is None else ticks
    compared = np.unique(tick_list(asked, MOST_TICKS, "range(300)"))
    tolerance = Real(0, 1e38).check("tolerance", tolerance)
    a, b = a.fork(), b.fork()
    departure = a.history.departure(b.history)
    nodes, reach = np.zeros(len(compared), np.int64), np.zeros(len(compared))
    first_tick = point = None
    for row in tracked(range(np.searchsorted(compared, departure), len(compared)), "tick"):
        a.seek(tick := int(compared[row]))
        b.seek(tick)
        differs = differing_nodes(a, b, tolerance)
        nodes[row] = np.count_nonzero(differs)
        if nodes[row]:
            if point is None:
                points = a.positions.reshape(a.grid.count, -1)
                first_tick, point = tick, _middle(a.grid, points[differs])
                distances = np.linalg.norm(a.grid.shortest(points - point), axis=1)
            reach[row] = distances[differs].max()
    return Comparison(first_tick, point, compared, nodes, reach)


def differing_nodes(a: World[Any], b: World[Any], tolerance: float = 0) -> NDArray[np.bool_]:
    """For each node, whether the two worlds differ there at their present ticks."""
    grid = a.grid
    differs = np.zeros(grid.count, bool)
    for name in a.registers:
        ours, theirs = a.read(name, None), b.read(name, None)
        unequal = abs(ours - theirs) > tolerance if tolerance and ours.dtype.kind == "f" else ours != theirs
        differs |= a.layout[name].any_by_node(unequal)
    for ours, theirs in zip(a.things().values(), b.things().values(), strict=True):
        unmatched = _unmatched(ours, theirs)
        differs[grid.nodes(grid.nearest_sites(np.column_stack([unmatched["x"], unmatched["y"]])))] = True
    return differs


def _unmatched(ours: NDArray[np.void], theirs: NDArray[np.void]) -> NDArray[np.void]:
    """The records that only one of the two arrays has."""
    shared = min(len(ours), len(theirs))
    same = np.flatnonzero(ours[:shared] == theirs[:shared])  # most are, and need no sorting
    both = np.concatenate([np.delete(ours, same), np.delete(theirs, same)])
    numbers = np.column_stack([both[name] for name in both.dtype.names or ()])
    rows = numbers.view((np.void, numbers.itemsize * numbers.shape[1])).ravel()  # bytes sort faster than records
    _, firsts, counts = np.unique(rows, return_index=True, return_counts=True)
    return both[firsts[counts % 2 == 1]]


def _check_comparable(a: World[Any], b: World[Any]) -> None:
    def traits(world: World[Any]) -> dict[str, str]:
        registers = ", ".join(sorted(world.registers))
        return {"kinds": world.kind, "boxes": str(world.grid), "registers": registers}

    for (trait, ours), theirs in zip(traits(a).items(), traits(b).values(), strict=True):
        if ours != theirs:
            raise HopfloomError(f"these worlds cannot be compared, since their {trait} differ: {ours} against {theirs}")


def _middle(grid: Grid, points: Points) -> Points:
    """Offsets are taken from the circular mean, or from the box's centre along an axis that the points fill evenly."""
    turns = np.exp(2j * np.pi * points / grid.extent).mean(axis=0)
    origin = np.where(abs(turns) > 1e-6, np.rint(np.angle(turns) / (2 * np.pi) * grid.extent), grid.center)
    return (origin + grid.shortest(points - origin).mean(axis=0)) % grid.extent
