"""Finds which of many closed curves hang together, and names each group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.knots import diagrams
from hopfloom.knots.geometry import Polygon
from hopfloom.knots.naming import APART, UNKNOT, Link, name_link


@dataclass(frozen=True)
class Group:
    """Two or more strands that could not be drawn apart.

    Attributes:
        strands: Their numbers.
        link: What they are together. None if they link too often to name, or reach right round a periodic box.
        linked: Whether their linking numbers alone prove that they hold together.
    """

    strands: list[int]
    link: Link | None
    linked: bool

    @property
    def named_link(self) -> Link | None:
        """The `link`, if the tables have a name for it."""
        return self.link if self.link and self.link.candidates else None

    @property
    def label(self) -> str:
        """The link's label. With no name it is "link of N strands", or "tangle of N strands" if that is not proved."""
        if self.named_link:
            return self.named_link.label
        return f"{'link' if self.linked else 'tangle'} of {len(self.strands):,} strands"


def groups(polygons: dict[int, Polygon], linking: NDArray[np.int32], period: tuple[int, ...] | None) -> list[Group]:
    """The groups of linked strands, sorted by their first strands.

    Args:
        polygons: By strand number.
        linking: The linking numbers, by strand number.
        period: The size of the box, if it is periodic.
    """
    found = []
    for numbers, placed in _clusters(polygons, period):
        for members in _inseparable(numbers, placed, linking):
            if not placed and members != numbers:  # by themselves, these may not reach round the box
                found += groups({k: polygons[k] for k in members}, linking, period)
                continue
            among = linking[np.ix_(members, members)]
            affordable = abs(among).sum() <= _native.MAX_CROSSINGS  # each unit of linking takes two crossings
            link = name_link([placed[k] for k in members]) if placed and affordable else None
            if not link or set(link.name.split(APART)) != {UNKNOT}:
                found.append(Group(members, link, len(_linked_sets(members, linking)) == 1))
    return sorted(found, key=lambda group: group.strands)


def _clusters(
    polygons: dict[int, Polygon], period: tuple[int, ...] | None
) -> Iterator[tuple[list[int], dict[int, Polygon] | None]]:
    """The sets of two or more polygons whose bounding boxes overlap, since no others can be linked.

    Each comes with its polygons, moved by whole periods to lie together, or with None if it meets its own repeats.
    """
    numbers = np.array(list(polygons))
    lows, highs = (np.array([end(p, axis=0) for p in polygons.values()], int) for end in (np.min, np.max))
    size = np.array(period or (4 * _native.MAX_COORDINATE,) * 3)  # so far apart that repeats never meet
    shifts, seen = np.zeros_like(lows), np.zeros(len(numbers), bool)
    for start in range(len(numbers)):
        if seen[start]:
            continue
        cluster, wraps, seen[start] = [start], False, True
        for k in cluster:
            first, last = -((highs - lows[k]) // size), (highs[k] - lows) // size
            near = np.flatnonzero((first <= last).all(axis=1))
            fresh = near[~seen[near]]
            seen[fresh], shifts[fresh] = True, shifts[k] + first[fresh]
            wraps |= bool((first[near] != last[near]).any() or (shifts[near] != shifts[k] + first[near]).any())
            cluster += fresh.tolist()
        if len(cluster) > 1:
            placed = {int(numbers[k]): (polygons[numbers[k]] + size * shifts[k]).astype(np.int32) for k in cluster}
            yield sorted(placed), None if wraps else placed


def _inseparable(numbers: list[int], placed: dict[int, Polygon] | None, linking: NDArray[np.int32]) -> list[list[int]]:
    """A diagram is drawn only where linking numbers leave a doubt, as they do for the Borromean rings."""
    sets = _linked_sets(numbers, linking)
    if len(sets) > 1 and placed and (diagram := diagrams.simplest_diagram([placed[k] for k in numbers])):
        sets = [[numbers[k] for k in piece.strands] for piece in diagrams.pieces(diagrams.untangled(diagram))]
    return [members for members in sets if len(members) > 1]


def _linked_sets(numbers: list[int], linking: NDArray[np.int32]) -> list[list[int]]:
    """The connected components of the graph of linking numbers."""
    sets, left = [], np.array(numbers)
    while len(left):
        members, left = [int(left[0])], left[1:]
        for k in members:
            joined = linking[k, left] != 0
            members += left[joined].tolist()
            left = left[~joined]
        sets.append(sorted(members))
    return sets
