"""Closes an open curve, by a vote on what knot it holds."""

import contextlib
from collections import defaultdict

import numpy as np

from hopfloom.errors import HopfloomError
from hopfloom.knots.geometry import clearance, edge_lengths, extent, from_arrays, polygons
from hopfloom.knots.naming import Knot, name_knot
from hopfloom.worlds.grid import Points

VOTES = 32


def longest_step(curve: Points) -> float:
    return float(edge_lengths(curve)[:-1].max(initial=0))


def is_closed(curve: Points) -> bool:
    """Whether its ends are near enough to be simply joined."""
    return bool(np.linalg.norm(curve[-1] - curve[0]) <= 3 * longest_step(curve))


def close(curve: Points) -> tuple[Points, str]:
    """Runs both ends far out along each of some fixed directions. Returns a closure of the type that most give."""
    height, turn = 1 - (2 * np.arange(VOTES) + 1) / VOTES, np.arange(VOTES) * np.pi * (3 - 5**0.5)
    directions = np.column_stack([np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height])
    votes: defaultdict[object, list[tuple[Points, Knot]]] = defaultdict(list)
    for far in 2 * extent([curve]) * directions:
        closure = np.vstack([curve, curve[-1] + far, curve[0] + far])
        if (knot := _knot_of(closure)) and knot.alexander:
            votes[knot.alexander, knot.jones].append((closure, knot))

    winners = max(votes.values(), key=len, default=[])
    if 2 * len(winners) <= VOTES:
        raise HopfloomError(
            f"the curve is open, and no knot type comes of more than {len(winners)} of {VOTES} ways to close it; "
            "add points that bring its ends together"
        )
    knot, straight = min((knot for _, knot in winners), key=lambda knot: len(knot.name)), _knot_of(curve)
    if not straight or (straight.alexander, straight.jones) != (knot.alexander, knot.jones):
        curve = max((closure for closure, _ in winners), key=lambda closure: clearance([closure]))
    return curve, f"open, closed as {knot.name}, {len(winners)} of {VOTES}"


def _knot_of(curve: Points) -> Knot | None:
    with contextlib.suppress(HopfloomError):  # a closure that touches the curve has no vote
        return name_knot(polygons(from_arrays(curve))[0])
    return None
