"""Names the knot in an open chain, by a vote among many ways to close it."""

import functools
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.errors import HopfloomError
from hopfloom.knots.diagrams import Diagram
from hopfloom.knots.geometry import OPEN_STEPS, Polygon, clearance, distinct_points, extent, polygons
from hopfloom.knots.naming import MAX_WRITHE_POINTS, Knot, name_diagram
from hopfloom.worlds.grid import Points

CLOSURES = 100
LEADING_TYPES = 3  # that a label lists
CLOSURES_TRIED = 16  # for the one with the most clearance

Code = tuple[tuple[int, ...], tuple[int, ...]]  # a diagram's visits and signs
NO_POINTS: Polygon = np.empty((0, 3), np.int32)


class Vote(NamedTuple):
    """A knot type, and the share of a chain's closures that give it."""

    name: str
    hand: str
    share: float

    def __str__(self) -> str:
        return f"{self.name}{f' ({self.hand})' * ('mirror' in self.hand)} {self.share:.0%}"


@dataclass(frozen=True, repr=False, kw_only=True)
class OpenKnot(Knot):
    """The type that most closures of an open chain have. It is never `certain`."""

    votes: tuple[Vote, ...]  # every type that a closure gave, the commonest first

    @property
    def share(self) -> float:
        """The share of the closures that give this type. Above 0.5 it has a majority."""
        return self.votes[0].share

    @property
    def tally(self) -> str:
        """The leading types and their shares, as text."""
        leading = ", ".join(map(str, self.votes[:LEADING_TYPES]))
        return leading if self.share > 0.5 else f"no majority: {leading}"

    @property
    def label(self) -> str:
        return f"{self.name} (open; {self.tally})"

    @functools.cached_property
    def writhe(self) -> float:
        """The Gauss sum over pairs of the chain's own edges."""
        if len(self.polygon) > MAX_WRITHE_POINTS:
            raise HopfloomError(f"writhe is limited to {MAX_WRITHE_POINTS:,} points; keep only every nth")
        return _native.writhe(self.polygon.astype(float), open=True)


def type_of(knot: Knot) -> Hashable:
    """Equal for knots that their polynomials do not tell apart."""
    return knot.alexander, knot.jones


def chain_polygon(points: Points, closed: bool = False) -> tuple[Polygon, NDArray[np.intp]]:
    """A chain on the grid of open chains, without repeated points, and the indices of those that are left."""
    kept = distinct_points(points, extent([points]) / OPEN_STEPS, closed)
    return polygons([points[kept]], closed=False)[0] if len(kept) > 1 else np.zeros((1, 3), np.int32), kept


def name_open_chain(chain: Polygon, closures: int = CLOSURES) -> OpenKnot:
    """The leading type of a chain from `chain_polygon`, with the vote."""
    ranked = count_votes(chain, closures)
    known = {part.name: getattr(ranked[0][0], part.name) for part in fields(Knot)}
    votes = tuple(Vote(knot.name, knot.hand, count / closures) for knot, count in ranked)
    return OpenKnot(**known | {"certain": False, "polygon": chain}, votes=votes)


def count_votes(chain: Polygon, closures: int) -> list[tuple[Knot, int]]:
    """Each type with its count of closures, the commonest first, and the simpler first among equals."""
    codes, of_ray = _native.closures(chain, _rays(closures))
    named = [(*_named(codes[index] if index >= 0 else None), count) for index, count in Counter(of_ray).items()]
    simplest: dict[Hashable, Knot] = {}
    counts: Counter[Hashable] = Counter()
    for knot, kind, count in sorted(
        named, key=lambda entry: np.inf if entry[0].crossings is None else entry[0].crossings
    ):
        simplest.setdefault(kind, knot)
        counts[kind] += count
    return [(simplest[kind], count) for kind, count in counts.most_common()]


def closed_as_voted(points: Points, knot: OpenKnot) -> Points:
    """The chain with two more points, outside it, that close it into its leading type."""
    codes, of_ray = _native.closures(knot.polygon, rays := _rays(CLOSURES))
    winners = [k for k, index in enumerate(of_ray) if _named(codes[index] if index >= 0 else None)[1] == type_of(knot)]
    ends, margin, options = points[[-1, 0]], extent([points]) / 8, []
    for ray in rays[winners[:: -(-len(winners) // CLOSURES_TRIED)]]:
        way = ray / np.linalg.norm(ray.astype(float))
        options.append(np.vstack([points, ends + np.outer((points @ way).max() + margin - ends @ way, way)]))
    return max(options, key=lambda closure: clearance([closure]))


@functools.lru_cache(maxsize=4096)
def _named(code: Code | None) -> tuple[Knot, Hashable]:
    knot = name_diagram(code and Diagram([list(code[0])], list(code[1])), NO_POINTS)
    return knot, type_of(knot)


@functools.cache
def _rays(count: int) -> Polygon:
    """Evenly spread directions, longer than any chain is wide, and ordered so that each run of them is a patch."""
    # A Fibonacci spiral, shifted so that no ray lies in a plane of a lattice.
    height, turn = 1 - (2 * np.arange(count) + 1.01) / count, 0.7 + np.arange(count) * np.pi * (3 - 5**0.5)
    ways = np.column_stack([np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height])

    def in_patches(rays: Polygon) -> Polygon:
        if len(rays) < 2:
            return rays
        ordered = rays[rays[:, np.ptp(rays, axis=0).argmax()].argsort(kind="stable")]
        return np.vstack([in_patches(half) for half in np.array_split(ordered, 2)])

    return in_patches(np.rint(2 * OPEN_STEPS * ways).astype(np.int32))
