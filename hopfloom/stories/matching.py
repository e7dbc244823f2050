"""Recognises strands from one tick to the next by where they lie, so that it works for lines that move."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hopfloom._native import nearest_points
from hopfloom.core.grid import Points
from hopfloom.knots.strands import Strand

REACH = 2.0  # the furthest that a line may move in a tick
EXACTLY = 1e-6
SHARE, STRETCH = 0.25, 30  # two strands are related if they share this much of the shorter, or so many points
PIECE = 12  # points of a long track that a new strand must follow to be made of it
LEAP = 12  # points. A new strand that skips more of an old one than this may be another knot.


class Match(NamedTuple):
    """Some old strands and the new ones that they turned into. Either list may be empty."""

    old: list[int]
    new: list[int]
    heirs: dict[int, int]  # for a new strand, the old one that it carries on
    seam: Points | None = None  # where a new strand leaves the course of the old ones, if it does


def match(gone: list[Strand], tracks: list[Strand], fresh: list[Strand], laid: list[bool]) -> list[Match]:
    """Finds what became of what.

    Args:
        gone: The strands of the tick before that are no longer exactly there.
        tracks: The last shapes of strands that were cut earlier. They are numbered on from `gone`.
        fresh: The strands that were not exactly there at the tick before.
        laid: For each of `fresh`, whether an edit laid it. Such a strand owes nothing to a track.
    """
    old = gone + tracks
    if not old or not fresh:
        return _connected(len(gone), len(fresh), {}, {})
    sizes, new_sizes = (np.array([len(strand.nodes) for strand in strands]) for strands in (old, fresh))
    points, makers = _places(fresh), np.arange(len(fresh)).repeat(new_sizes)
    distances, nearest = _nearest(gone, points, REACH)
    if tracks:
        on_track = _nearest(tracks, points, EXACTLY)[1]
        follows = (on_track >= 0) & (distances > EXACTLY) & ~np.repeat(laid, new_sizes)
        nearest = np.where(follows, on_track + sizes[: len(gone)].sum(), nearest)
    found = np.flatnonzero(nearest >= 0)
    if fresh[0].charge:  # a point vortex cannot split, so only the nearest new one carries it on
        found = found[np.argsort(distances[found], kind="stable")]
        found = np.sort(found[np.unique(nearest[found], return_index=True)[1]])
    owners = np.searchsorted(sizes.cumsum(), nearest[found], side="right")
    pairs, counts = np.unique(owners * len(fresh) + makers[found], return_counts=True)
    olds, news = np.divmod(pairs, len(fresh))

    missing = sizes - np.bincount(owners, minlength=len(old))
    is_mostly_lost = (2 * missing > sizes) & (missing > STRETCH)
    enough = np.minimum(SHARE * np.minimum(sizes[olds], new_sizes[news]), STRETCH)
    is_on_track = (counts >= SHARE * sizes[olds]) | (counts >= PIECE)
    related = np.where(olds < len(gone), (counts >= enough) & ~is_mostly_lost[olds], is_on_track)
    shared = dict(zip(zip(olds[related].tolist(), news[related].tolist(), strict=True), counts[related], strict=True))

    # Along a new strand, the matching points of an old one follow one another, except at a seam.
    skipped = abs(np.diff(nearest[found]))
    skipped = np.where(np.diff(owners), sizes.sum(), np.minimum(skipped, sizes[owners[1:]] - skipped))
    skipped = np.maximum(skipped, np.diff(found)) * (np.diff(makers[found]) == 0)
    leaps = np.flatnonzero(skipped > LEAP)
    leaps = found[leaps[np.argsort(skipped[leaps], kind="stable")]]
    seams = dict(zip(makers[leaps].tolist(), points[leaps, : fresh[0].grid.dimensions], strict=True))
    matches = _connected(len(gone), len(fresh), shared, seams)
    for several in (each for each in matches if len(each.new) > 1):  # a scrap does not carry on a long strand
        for n in [n for n, k in several.heirs.items() if new_sizes[n] < SHARE * sizes[k]]:
            del several.heirs[n]
    return matches


def carried(gone: list[Strand], fresh: list[Strand]) -> dict[int, int]:
    """For each new line that is an old one moved a little, with its shape unchanged, the number of the old one."""
    by_shape = defaultdict(list)
    for k, strand in enumerate(gone):
        by_shape[strand.shape_key].append(k)
    moved = {}
    for n, strand in enumerate(fresh):
        alike = by_shape[strand.shape_key] if len(strand.nodes) > LEAP else []
        if near := [k for k in alike if np.linalg.norm(gone[k].path[0] - strand.path[0]) <= REACH]:
            moved[n] = near[0]
            alike.remove(near[0])
    return moved


def _places(strands: list[Strand]) -> Points:
    """The strands' points. In a flat world, a third coordinate keeps vortices of opposite signs from matching."""
    points = np.concatenate([strand.points for strand in strands])
    if points.shape[1] == 3:
        return points
    charges = np.repeat([strand.charge + 1 for strand in strands], [len(strand.nodes) for strand in strands])
    return np.column_stack([points, 2 * REACH * charges])


def _nearest(strands: list[Strand], points: Points, reach: float) -> tuple[Points, NDArray[np.int32]]:
    """For each point, the distance to the strands and the number of their nearest point, or -1 if none is in reach."""
    if not strands:
        return np.full(len(points), reach), np.full(len(points), -1, np.int32)
    grid = strands[0].grid
    period = (*grid.extent, 8 * REACH)[:3] if grid.boundary == "periodic" else None
    return nearest_points(_places(strands), points, reach, period)


def _connected(gone: int, fresh: int, shared: dict[tuple[int, int], int], seams: dict[int, Points]) -> list[Match]:
    """Gathers related strands into matches. Those that share the most points are the first to become heirs."""
    matches = {n: Match([], [n], {}) for n in range(fresh)}
    of_old: dict[int, Match] = {}
    for (k, n), _ in Counter(shared).most_common():
        ours, theirs = matches[n], of_old.get(k) or Match([k], [], {})
        if ours is not theirs:
            ours = Match(sorted(ours.old + theirs.old), sorted(ours.new + theirs.new), ours.heirs | theirs.heirs)
            matches.update(dict.fromkeys(ours.new, ours))
            of_old.update(dict.fromkeys(ours.old, ours))
        if n not in ours.heirs and k not in ours.heirs.values():
            ours.heirs[n] = k
    return [Match([k], [], {}) for k in range(gone) if k not in of_old] + [
        found._replace(seam=next((seams[n] for n in found.new if n in seams), None))
        for n, found in matches.items()
        if n == found.new[0]
    ]
