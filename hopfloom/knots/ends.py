"""Decides from a chain's points whether its ends are joined."""

import math
from itertools import pairwise

import numpy as np

from hopfloom.core.grid import Points
from hopfloom.knots.geometry import edge_lengths

SLACK = 1.2  # how much longer than the steps that it is compared with a closing edge may be
NEARBY = 3  # steps: ends further apart than this are open
FEW_STICKS = 12
MOST_PIECES = 1000  # that an edge is cut into


def looks_closed(points: Points) -> bool | None:
    """True if the gap between the ends is like any other step, False if it is far longer, and None in doubt."""
    lengths = edge_lengths(points)
    gap, steps = lengths[-1], lengths[:-1][lengths[:-1] > 0]
    if len(steps) < 5:  # too few for a knot, but enough for a ring of a link
        return len(steps) >= 2
    ranked = np.sort(steps)
    # Quantiles, so that a few long steps, such as missing residues, do not count.
    short, usual = ranked[int(0.15 * len(steps))], ranked[min(int(0.85 * len(steps)), len(steps) - 2)]
    beside_gap = steps[[0, 1, -2, -1]]
    if gap <= SLACK * max(usual * min(usual / short, 2), beside_gap.min()):  # uneven steps allow a longer one
        return True
    if len(steps) < FEW_STICKS and ranked[-1] > SLACK * ranked[0] and gap <= NEARBY * ranked[-1]:
        return True
    # A curve that was closed by hand, or has long straight sides, has other steps as long as its gap.
    return None if gap <= max(NEARBY * usual, SLACK * ranked[-2], SLACK * beside_gap.max()) else False


def plainly_closed(curve: Points, added: int = 0) -> Points:
    """The same closed curve, in a form that is read as closed again, and not as a chain that jumps across a box.

    Its closing edge, and the edges to its last `added` points, are cut into ordinary steps where that is needed.
    """
    if not added and looks_closed(curve):
        return curve
    step, own = np.median(edge_lengths(curve)), len(curve) - added
    pieces = [curve[: own - 1]]
    for start, end in pairwise([*curve[own - 1 :], curve[0]]):
        count = min(math.ceil(np.linalg.norm(end - start) / step), MOST_PIECES)
        pieces.append(np.linspace(start, end, count, endpoint=False))
    return np.vstack(pieces)
