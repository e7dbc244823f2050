"""Names the knot in an open chain, by a vote among many ways to close it."""

import functools
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.core.grid import Points
from hopfloom.knots.diagrams import Diagram
from hopfloom.knots.geometry import OPEN_STEPS, STEPS, Polygon, clearance, distinct_points, extent, polygons
from hopfloom.knots.naming import Knot, name_diagram

CLOSURES, RECOUNT = 100, 600  # the closures of a vote, and of a second vote if the first is close
LEAST_SHARE = 0.03  # rarer types are not named, which in a dense tangle would be most of the work
LEADING_TYPES = 3  # that a label lists
# Each end is joined to a point on a sphere round the chain's centroid, and those to an apex. Both distances are
# multiples of the chain's radius. The apex is far enough out that its edges miss the chain.
SPHERE, APEX = 1.2, 2.0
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

    is_open = True

    closures: int  # how many voted
    votes: tuple[Vote, ...]  # the leading types, the commonest first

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


def type_of(knot: Knot) -> Hashable:
    """A key that is equal for knots that their polynomials do not tell apart."""
    return knot.alexander, knot.jones


def chain_polygon(points: Points) -> tuple[Polygon, NDArray[np.intp]]:
    """A chain on the grid of open chains, without repeated points, and the indices of those that are left."""
    kept = distinct_points(points, extent([points]) / OPEN_STEPS)
    return polygons([points[kept]], closed=False)[0] if len(kept) > 1 else np.zeros((1, 3), np.int32), kept


def name_open_chain(chain: Polygon, closures: int = CLOSURES) -> OpenKnot:
    """The leading type of a chain from `chain_polygon`, with the vote."""
    ranked = _count_votes(chain, closures)
    first, second = [*(len(voters) for _, voters in ranked), 0][:2]
    # A lead within three standard errors may be chance. In a dense tangle no type leads, and a recount shows nothing.
    if first - second < 3 * (first + second) ** 0.5 and first > closures / 4 and closures < RECOUNT:
        return name_open_chain(chain, RECOUNT)
    known = {part.name: getattr(ranked[0][0], part.name) for part in fields(Knot)}
    votes = tuple(Vote(knot.name, knot.hand, len(voters) / closures) for knot, voters in ranked)
    known.update(certain=False, polygon=chain)
    return OpenKnot(**known, closures=closures, votes=votes)


def leading_hash(chain: Polygon, closures: int) -> int | None:
    """The commonest `alexander_hash` of the closures. It is a quick vote, which names nothing and ignores hands.

    Its sphere is as large as the grid allows, so that a far tail does not sway it.
    """
    _, hashes, of_closure = _close(chain, closures, distant=True)
    return Counter(hashes[index] if index >= 0 else None for index in of_closure).most_common(1)[0][0]


def closing_points(points: Points, knot: OpenKnot) -> Points:
    """Three points outside a chain that close it into its leading type."""
    _, voters = _count_votes(knot.polygon, knot.closures)[0]
    center = points.mean(axis=0)
    tried = _closures(knot.closures)[voters[:: -(-len(voters) // CLOSURES_TRIED)]]
    options = [np.vstack([points, center + closure]) for closure in _radius(points - center) * tried]
    return max(options, key=lambda closure: clearance([closure]) / extent([closure]))[-3:]


def _close(chain: Polygon, closures: int, distant: bool = False) -> tuple[list[Code], list[int], list[int]]:
    """The different diagrams, the hash of each, and each closure's index into them, or -1 if it is too tangled."""
    centered = chain - chain.mean(axis=0).astype(np.int32)
    radius = (STEPS - 1) / APEX if distant else _radius(centered.astype(float)) + 100  # a margin for rounding
    return _native.close_chain(centered, (radius * _closures(closures)).astype(np.int32).reshape(-1, 3))


def _radius(centered: Points) -> float:
    return float(np.einsum("ij,ij->i", centered, centered).max() ** 0.5)


def _count_votes(chain: Polygon, closures: int) -> list[tuple[Knot, list[int]]]:
    """The leading types, each with the closures that give it: the commonest first, and the simpler among equals."""
    diagrams, hashes, of_closure = _close(chain, closures)
    codes, keys = [*diagrams, None], [*hashes, None]  # the index -1 stands for too tangled
    sizes = Counter(keys[index] for index in of_closure)
    common = {key for key, size in sizes.items() if size >= LEAST_SHARE * closures} or {sizes.most_common(1)[0][0]}
    voters = defaultdict(list)
    for closure, index in enumerate(of_closure):
        if keys[index] in common:
            voters[index].append(closure)
    types: dict[Hashable, tuple[Knot, list[int]]] = {}
    simplest: dict[int | None, int] = {}
    nameless: dict[int | None, Knot] = {}  # if the simplest diagram with a hash has no name, the rest are not tried
    for index in sorted(voters, key=lambda index: len(diagrams[index][1]) if index >= 0 else np.inf):
        knot = nameless.get(keys[index]) or _named(codes[index])
        if simplest.setdefault(keys[index], index) == index and not knot.candidates:
            nameless[keys[index]] = knot
        types.setdefault(type_of(knot), (knot, []))[1].extend(voters[index])
    first, *others = sorted(types.values(), key=lambda entry: -len(entry[1]))
    return [first, *(entry for entry in others if len(entry[1]) >= LEAST_SHARE * closures)]


@functools.lru_cache(maxsize=4096)
def _named(code: Code | None) -> Knot:
    return name_diagram(code and Diagram([list(code[0])], list(code[1])), NO_POINTS)


@functools.cache
def _closures(count: int) -> Points:
    """Shape (count, 3, 3): the three points of each closure, for a chain of radius 1 round the origin.

    The pairs of directions are spread evenly, and ordered so that neighbours are alike.
    """
    # An additive recurrence: multiples of the powers of the root of x^5 = x + 1 fill four dimensions evenly.
    spread = (0.5 + np.arange(1, count + 1)[:, None] / 1.1673039782614187 ** np.arange(1, 5)) % 1
    height, turn = 2 * spread[:, :2] - 1, 2 * np.pi * spread[:, 2:]
    ways = np.stack([np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height], axis=2)

    def in_patches(pairs: Points) -> Points:
        if len(pairs) < 2:
            return pairs
        ordered = pairs[pairs[:, np.ptp(pairs, axis=0).argmax()].argsort(kind="stable")]
        return np.vstack([in_patches(half) for half in np.array_split(ordered, 2)])

    ends = in_patches(ways.reshape(count, 6)).reshape(count, 2, 3)
    between = ends.sum(axis=1)
    return np.insert(SPHERE * ends, 1, APEX * between / np.linalg.norm(between, axis=1, keepdims=True), axis=1)
