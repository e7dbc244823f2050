"""Refuses blocks of points that could as well be the frames of one curve as the components of a link."""

import itertools

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.grid import Points
from hopfloom.knots.readers.chains import is_ring, lengths, step_lengths, typical

MOST_COMPARED = 6  # blocks


def require_components(blocks: list[Points], remedy: str) -> None:
    """Refuses blocks that are about to be read as components, if one is nearly a copy of another, point for point."""
    for (j, first), (k, second) in itertools.combinations(enumerate(blocks[:MOST_COMPARED], 1), 2):
        if len(first) == len(second) >= 10:
            radius = _spread(first)
            if lengths(second - first).mean() < min(max(typical(step_lengths(first)), 0.1 * radius), 0.3 * radius):
                raise HopfloomError(
                    f"it is ambiguous: blocks {j} and {k} nearly coincide, so they could be two frames of one curve "
                    f"or two components of a link; {remedy}"
                )


def require_frames(blocks: list[Points], remedy: str) -> None:
    """Refuses a few blocks that are about to be read as frames, if they are rings that sit together as a link's do."""
    if not 2 <= len(blocks) <= MOST_COMPARED or not all(len(b) >= 4 and (abs(b) < 1e100).all() for b in blocks):
        return
    first, second = blocks[:2]
    bond, radius = typical(step_lengths(first)), _spread(first)
    if not (is_ring(first) and is_ring(second)) or _spread(second - first) < 0.3 * radius:
        return
    is_drawn = all(_thickness(block) < 0.01 * radius for block in (first, second))
    is_congruent = abs(_spread(second) - radius) < 0.02 * radius
    overlaps = (first.min(axis=0) <= second.max(axis=0)).all() and (second.min(axis=0) <= first.max(axis=0)).all()
    if overlaps and (is_drawn or is_congruent):
        from scipy.spatial import KDTree

        if KDTree(first).query(second)[0].min() > 0.7 * bond:
            raise HopfloomError(
                f"it is ambiguous: its {len(blocks)} blocks of {len(first):,} points could be the frames of one curve "
                f"or the components of a link; {remedy}"
            )


def _spread(points: Points) -> float:
    """The radius of gyration."""
    return float(np.sqrt(points.var(axis=0).sum()))


def _thickness(points: Points) -> float:
    """The spread across the plane that fits the points best."""
    return float(np.sqrt(abs(np.linalg.eigvalsh(np.cov(points.T))[0])))
